package load

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// listed makes an image of the names that a recording has for an object whose code cannot be had. A function reaches
// from the first to the last of a run of places that have its name.
func (l *Loader) listed(object *input.Object, reason error) *image.Image {
	names := slices.SortedFunc(slices.Values(object.Names), func(a, b input.Name) int { return cmp.Compare(a.Offset, b.Offset) })
	var functions []image.Symbol
	for i, name := range names {
		if i == 0 || name.Function != names[i-1].Function {
			functions = append(functions, image.Symbol{Name: name.Function, Addr: disasm.Addr(name.Offset)})
		}
		last := &functions[len(functions)-1]
		last.Size = uint64(name.Offset) - uint64(last.Addr) + 1
	}
	return &image.Image{
		Name: object.Path, Arch: l.recorded.Arch,
		Layout: image.Shifted(0), Symbols: image.TableOf(functions...), Text: image.NoText{Reason: reason}, Debug: image.NoDebug{},
	}
}
