package spell

import (
	"fmt"
	"path/filepath"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/short"
)

// Names is [short.Names] that also tells apart functions of one whole name, such as overloads and static functions.
// The zero value shortens each name on its own.
type Names struct {
	short.Names
	namesakes map[functionKey]string
}

type functionKey struct {
	image *image.Image
	addr  disasm.Addr
}

func keyOf(f *resolve.Function) functionKey { return functionKey{f.Image, f.Symbol.Addr} }

// NewNames shortens the names of the functions that are shown together, and of others such as inlined ones.
func NewNames(functions []*resolve.Function, others ...string) Names {
	sharers := make(map[string][]*resolve.Function, len(functions))
	seen := make(map[functionKey]bool, len(functions))
	for _, f := range functions {
		if !seen[keyOf(f)] {
			seen[keyOf(f)] = true
			sharers[f.Name()] = append(sharers[f.Name()], f)
		}
	}
	names := Names{namesakes: map[functionKey]string{}}
	wholes := append(make([]string, 0, len(others)+len(functions)), others...)
	for name, group := range sharers {
		if len(group) == 1 {
			wholes = append(wholes, name)
			continue
		}
		for i, whole := range tellApart(group) {
			names.namesakes[keyOf(group[i])] = whole
			wholes = append(wholes, whole)
		}
	}
	names.Names = short.New(wholes)
	return names
}

// TargetNames shortens the names that the instructions in a function's regions refer to.
func TargetNames(f *listing.Function) Names {
	wholes := []string{f.Name()}
	for _, region := range f.Regions {
		for i := region.First; i < region.End; i++ {
			if in := &f.Insts[i]; in.Ref != disasm.NoRef && !f.Holds(in.Target) {
				wholes = append(wholes, f.Target(i).Name)
			}
		}
	}
	return Names{Names: short.New(wholes)}
}

// tellApart names functions of one name by their parameters, or else their binaries, or else their addresses.
func tellApart(group []*resolve.Function) []string {
	spellings := []func(*resolve.Function) string{
		withParameters,
		func(f *resolve.Function) string { return f.Name() + " in " + filepath.Base(f.Image.Name) },
		withAddress,
		func(f *resolve.Function) string { return withAddress(f) + " in " + f.Image.Name },
	}
	wholes := make([]string, len(group))
	for _, spelling := range spellings {
		distinct := map[string]bool{}
		for i, f := range group {
			wholes[i] = spelling(f)
			distinct[wholes[i]] = true
		}
		if len(distinct) == len(group) {
			break
		}
	}
	return wholes
}

func withAddress(f *resolve.Function) string {
	if f.Image.Listed {
		return f.Name()
	}
	return fmt.Sprintf("%s at %x", f.Name(), f.Symbol.Addr)
}

func withParameters(f *resolve.Function) string {
	if f.Name() == f.Symbol.Name || f.Symbol.Name == "" {
		return f.Name()
	}
	return image.DemangleFull(f.Symbol.Name)
}

// Function returns the text for a function.
func (n Names) Function(f *resolve.Function) string {
	if whole, ok := n.namesakes[keyOf(f)]; ok {
		return n.Of(whole)
	}
	return n.Of(f.Name())
}

// Target returns the text for the symbol that holds a target in an image.
func (n Names) Target(img *image.Image, t resolve.Target) string {
	if whole, ok := n.namesakes[functionKey{img, t.Addr - disasm.Addr(t.Offset)}]; ok {
		return n.Of(whole)
	}
	return n.Of(t.Name)
}

// Within returns the names cut to a number of columns, and still all different.
func (n Names) Within(width int) Names { return Names{n.Names.Within(width), n.namesakes} }
