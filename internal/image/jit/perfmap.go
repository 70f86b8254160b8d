package jit

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// ReadMap returns the names in a perf-PID.map, whose lines are START SIZE NAME, the numbers in hexadecimal. It skips
// other lines, as the last may be unfinished.
//
// A map has no times. Where it gives one address to different functions, the name says so and names neither.
func ReadMap(f *mapped.File) (image.Symbols, error) {
	var places []place
	var names []string
	if err := mapped.Guard(func() error {
		for line := range bytes.FieldsFuncSeq(bytes.TrimPrefix(f.Data, []byte("\ufeff")), isLineEnd) {
			start, rest, okStart := cutHex(string(line))
			size, name, okSize := cutHex(rest)
			if okStart && okSize && name != "" && size <= math.MaxUint64-start {
				places = append(places, place{start: start, end: start + size, code: int32(len(names))})
				names = append(names, name)
			}
		}
		return nil
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	if len(names) == 0 && len(f.Data) > 0 {
		return nil, fmt.Errorf("%s has no line of the form START SIZE NAME", f.Path)
	}

	x := timeless(places, func(a, b int32) bool { return names[a] == names[b] })
	var functions []image.Symbol
	previous := NoCode
	for i := 0; i+1 < len(x.bounds); i++ {
		start, size := x.bounds[i], x.bounds[i+1]-x.bounds[i]
		code, _ := x.Find(start, 0)
		switch code {
		case NoCode:
		case previous:
			functions[len(functions)-1].Size += size
		case Ambiguous:
			functions = append(functions, image.Symbol{Name: Reused, Addr: disasm.Addr(start), Size: size})
		default:
			functions = append(functions, image.Symbol{Name: names[code], Addr: disasm.Addr(start), Size: size})
		}
		previous = code
	}
	return image.TableOf(functions...), nil
}

// Reused names the parts of a map that several functions claim.
const Reused = "[address reused]"

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

func cutHex(s string) (n uint64, rest string, ok bool) {
	s = strings.TrimSpace(s)
	end := strings.IndexAny(s, " \t")
	if end < 0 {
		return 0, "", false
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(s[:end]), "0x"), 16, 64)
	return n, strings.TrimSpace(s[end:]), err == nil
}
