package json

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/hotasm/hotasm/internal/view/spell"
)

// A listing can have millions of instructions, so its document is appended piece by piece and not reflected.
// A key is given as it is written, with the comma or brace before it and the colon after.

// AppendString appends a JSON string.
func AppendString[S string | []byte](dst []byte, s S) []byte {
	for i := range len(s) {
		if c := s[i]; c-' ' > '~'-' ' || c == '"' || c == '\\' {
			return appendValue(dst, "", string(s))
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

// appendValue appends, after a key, a value that holds nothing which JSON lacks.
func appendValue[T any](dst []byte, key string, value T) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	dst = slices.Grow(append(dst, key...), encoded.Len())
	// JSON lets DEL and the C1 controls stand, but a terminal would act on them.
	for _, r := range string(bytes.TrimSpace(encoded.Bytes())) {
		if r >= 0x7f && r < 0xa0 {
			dst = strconv.AppendInt(append(dst, `\u00`...), int64(r), 16)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// writeValue writes a whole document.
func writeValue[T any](w io.Writer, doc T) error {
	_, err := w.Write(append(appendValue(nil, "", doc), '\n'))
	return err
}

// each converts the elements of a list. The result is an array in JSON even if it is empty.
func each[From, To any](list []From, convert func(From) To) []To {
	out := make([]To, len(list))
	for i, element := range list {
		out[i] = convert(element)
	}
	return out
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

func appendFigure(dst []byte, key string, x float64) []byte {
	return strconv.AppendFloat(append(dst, key...), x, 'f', 2, 64)
}

// AppendKnown appends a string after its key, unless it is empty.
func AppendKnown(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return AppendString(append(dst, key...), value)
}

// AppendFlag appends true after a key, unless the flag is clear.
func AppendFlag(dst []byte, key string, set bool) []byte {
	if !set {
		return dst
	}
	return append(append(dst, key...), "true"...)
}

// AppendID appends the number of a process, a thread or a CPU after its key.
func AppendID(dst []byte, key string, id int32) []byte {
	return strconv.AppendInt(append(dst, key...), int64(id), 10)
}
