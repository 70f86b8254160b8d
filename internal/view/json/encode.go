package json

import (
	"bytes"
	stdjson "encoding/json"
	"strconv"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// A listing can have millions of instructions, so the document is appended piece by piece and not reflected.

// AppendString appends a JSON string.
func AppendString[S string | []byte](dst []byte, s S) []byte {
	for i := range len(s) {
		if c := s[i]; c-' ' > '~'-' ' || c == '"' || c == '\\' {
			return appendEscaped(dst, string(s))
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

func appendEscaped(dst []byte, s string) []byte {
	var quoted bytes.Buffer
	encoder := stdjson.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	// JSON lets DEL and the C1 controls stand, but a terminal would act on them.
	for _, r := range string(bytes.TrimSpace(quoted.Bytes())) {
		if r >= 0x7f && r < 0xa0 {
			dst = strconv.AppendInt(append(dst, `\u00`...), int64(r), 16)
		} else {
			dst = append(dst, string(r)...)
		}
	}
	return dst
}

// AppendAddress appends an address as a hex string.
func AppendAddress[T ~uint64](dst []byte, addr T) []byte {
	return append(spell.AppendHex(append(dst, `"0x`...), addr), '"')
}

// AppendList appends an array whose elements item appends.
func AppendList[T any](dst []byte, list []T, item func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, element := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = item(dst, element)
	}
	return append(dst, ']')
}

func appendCount(dst []byte, key string, n uint64) []byte {
	return strconv.AppendUint(append(dst, key...), n, 10)
}

func appendFigure(dst []byte, key string, x float64) []byte {
	return strconv.AppendFloat(append(dst, key...), x, 'f', 2, 64)
}

// appendSamples appends key and one count for each event. With no events, it appends nothing.
func (d *document) appendSamples(dst []byte, key string, costs annotate.Costs) []byte {
	return d.appendByEvent(dst, key, costs, func(c annotate.Cost) uint64 { return c.Samples })
}

func (d *document) appendPeriods(dst []byte, costs annotate.Costs) []byte {
	return d.appendByEvent(dst, `,"period":`, costs, func(c annotate.Cost) uint64 { return c.Period })
}

func (d *document) appendByEvent(dst []byte, key string, costs annotate.Costs, figure func(annotate.Cost) uint64) []byte {
	if len(d.profile.Events) == 0 {
		return dst
	}
	dst = append(append(dst, key...), '[')
	for event := range d.profile.Events {
		dst = append(strconv.AppendUint(dst, figure(costs.At(event)), 10), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}
