package resolve

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// list gives a binary whose code cannot be had an image of the names that its recording has. A function reaches from
// the first to the last of a run of places that have its name.
func (b *Binary) list(reason error) {
	names := slices.SortedFunc(slices.Values(b.Names), compareNames)
	var functions []image.Symbol
	for i, name := range names {
		if i == 0 || name.Function != names[i-1].Function {
			functions = append(functions, image.Symbol{Name: name.Function, Addr: disasm.Addr(name.Offset)})
		}
		last := &functions[len(functions)-1]
		last.Size = uint64(name.Offset) - uint64(last.Addr) + 1
	}
	b.Image = namesOnly(b.Path, functions, reason)
	b.Err = nil
	b.listed = true
}

func compareNames(a, b input.Name) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Function, b.Function))
}

// namesOnly returns an image that has functions, and a reason for having no code.
func namesOnly(name string, functions []image.Symbol, reason error) *image.Image {
	return &image.Image{
		Name: name, Layout: image.Shifted(0), Symbols: image.TableOf(functions...), Text: image.NoText{Reason: reason}, Debug: image.NoDebug{},
	}
}

// Join returns one binary for two of the same path and [Build], whichever comes first. Where their names are all that
// they have, it has those of both.
func (b *Binary) Join(other *Binary) *Binary {
	if other.Compare(b) < 0 {
		b, other = other, b
	}
	if !b.listed || b == other {
		return b
	}
	object := *b.Object
	object.Names = slices.Concat(b.Names, other.Names)
	slices.SortFunc(object.Names, compareNames)
	object.Names = slices.Compact(object.Names)
	both := &Binary{Object: &object, names: b.names}
	both.list(b.noCode())
	return both
}
