// Package listed makes an image of what a recording itself says of places in a binary, for when that cannot be had.
// It knows functions, lines and inline frames at those places, and nothing between them.
package listed

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// Place is the source of the instruction at an offset.
type Place struct {
	Offset image.Offset
	Frames []Frame // from the innermost inlined copy outwards; there is at least one
}

// Frame is a position in a function. What is unknown is zero.
type Frame struct {
	Function    string // as the linker saw it
	File        string
	Start, Line debuginfo.Line // of the function, and of the position
	Column      uint32
}

// Function returns the name of the function that holds the code.
func (p Place) Function() string { return p.Frames[len(p.Frames)-1].Function }

// Join returns the places of some lists in order, one for each offset, whichever list comes first.
func Join(lists ...[]Place) []Place {
	places := slices.Concat(lists...)
	slices.SortFunc(places, func(a, b Place) int {
		if a.Offset != b.Offset {
			return cmp.Compare(a.Offset, b.Offset)
		}
		return slices.CompareFunc(b.Frames, a.Frames, compareFrames) // one that says more comes first
	})
	return slices.CompactFunc(places, func(a, b Place) bool { return a.Offset == b.Offset })
}

func compareFrames(a, b Frame) int {
	return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Column, b.Column), cmp.Compare(a.Start, b.Start))
}

// Image returns the image of some places, with the reason why it has no code. It is foreign wherever the recording came
// from, since no file of this machine vouches for the paths in it.
func Image(name string, places []Place, reason error) *image.Image {
	places = Join(places)
	return &image.Image{
		Name: name, Listed: true, Foreign: true,
		Layout:  image.Shifted(0),
		Symbols: symbolsOf(places),
		Text:    image.NoText{Reason: reason},
		Debug:   image.Lines{Table: sync.OnceValues(func() ([]debuginfo.Span, error) { return spansOf(places), nil })},
	}
}

// symbols has one function for each name, from its first place to its last. Those of others may lie between, as
// where a function has a cold part, so an address is looked up among the places.
type symbols struct {
	functions []image.Symbol
	at        map[disasm.Addr]int
}

func symbolsOf(places []Place) *symbols {
	s := &symbols{at: make(map[disasm.Addr]int, len(places))}
	named := map[string]int{}
	for _, place := range places {
		name, addr := place.Function(), disasm.Addr(place.Offset)
		i, known := named[name]
		if !known {
			i = len(s.functions)
			named[name] = i
			s.functions = append(s.functions, image.Symbol{Name: name, Addr: addr})
		}
		s.functions[i].Size = uint64(addr-s.functions[i].Addr) + 1
		s.at[addr] = i
	}
	return s
}

func (s *symbols) Function(addr disasm.Addr) (image.Symbol, bool) {
	if i, ok := s.at[addr]; ok {
		return s.functions[i], true
	}
	return image.Symbol{}, false
}

func (s *symbols) Symbol(addr disasm.Addr) (image.Symbol, bool) { return s.Function(addr) }
func (s *symbols) Functions() []image.Symbol                    { return slices.Clone(s.functions) }
func (s *symbols) Aliases(image.Symbol) []string                { return nil }

// spansOf gives each place a span of one byte. Copies of a function that are called from one position count as one.
func spansOf(places []Place) []debuginfo.Span {
	files := map[string]*debuginfo.File{"": nil}
	scopes := map[debuginfo.Scope]*debuginfo.Scope{}
	spans := make([]debuginfo.Span, len(places))
	for i, place := range places {
		span := &spans[i]
		span.Start = disasm.Addr(place.Offset)
		span.End = span.Start + 1
		for _, frame := range slices.Backward(place.Frames) {
			file, known := files[frame.File]
			if !known {
				file = &debuginfo.File{Path: frame.File}
				files[frame.File] = file
			}
			scope := debuginfo.Scope{Name: frame.Function, Decl: debuginfo.Pos{File: file, Line: frame.Start}, Caller: span.Scope, Call: span.Pos}
			if scopes[scope] == nil {
				scopes[scope] = new(scope)
			}
			span.Scope = scopes[scope]
			span.Pos = debuginfo.Pos{File: file, Line: frame.Line, Column: frame.Column}
		}
	}
	return spans
}
