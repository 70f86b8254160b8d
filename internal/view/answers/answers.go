// Package answers lays out what package addr2line finds: as binutils does, or as JSON.
package answers

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/hotasm/hotasm/internal/addr2line"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/samples"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Style is a choice of binutils' flags.
type Style struct {
	Addresses, Functions, Pretty, BaseNames bool
	Data                                    bool
	Digits                                  int // of an address
}

// Append appends an answer as text.
func (s *Style) Append(dst []byte, a *addr2line.Answer) []byte {
	// gap is what parts two pieces of an answer.
	gap := func(pretty string) string {
		if s.Pretty {
			return pretty
		}
		return "\n"
	}
	if s.Addresses {
		dst = fmt.Appendf(dst, "0x%0*x%s", s.Digits, uint64(a.Addr), gap(": "))
	}
	switch {
	case s.Data && a.Symbol == "":
		return append(dst, "??\n"...)
	case s.Data:
		return fmt.Appendf(printable.Append(dst, a.Symbol), "+%#x\n", a.Offset)
	case len(a.Frames) == 0:
		if s.Functions {
			dst = append(append(dst, "??"...), gap(" ")...)
		}
		return append(dst, "??:0\n"...)
	}
	for depth, frame := range a.Frames {
		if depth > 0 && s.Pretty {
			dst = append(dst, " (inlined by) "...)
		}
		if s.Functions {
			dst = append(printable.Append(dst, cmp.Or(frame.Function, "??")), gap(" at ")...)
		}
		dst = append(s.appendPosition(dst, frame), '\n')
	}
	return dst
}

func (s *Style) appendPosition(dst []byte, frame resolve.Line) []byte {
	if frame.File == nil {
		return append(dst, "??:?"...)
	}
	dst = append(append(dst, spell.Path(frame.File.Path, !s.BaseNames)...), ':')
	if frame.Line == 0 {
		return append(dst, '?')
	}
	dst = strconv.AppendUint(dst, uint64(frame.Line), 10)
	if frame.Discriminator != 0 {
		dst = append(strconv.AppendUint(append(dst, " (discriminator "...), uint64(frame.Discriminator), 10), ')')
	}
	return dst
}

// AppendJSON appends an answer as an object on a line.
func AppendJSON(dst []byte, a *addr2line.Answer) []byte {
	dst = json.AppendAddress(append(dst, `{"address":`...), a.Addr)
	if len(a.Frames) > 0 {
		dst = json.AppendList(append(dst, `,"frames":`...), a.Frames, samples.AppendFrame)
	}
	if a.Symbol != "" {
		dst = fmt.Appendf(json.AppendString(append(dst, `,"sym":`...), a.Symbol), `,"symoff":%d`, a.Offset)
	}
	return append(dst, "}\n"...)
}
