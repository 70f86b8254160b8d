// Package listed makes an image of what a recording itself says of locations in a binary, for when that cannot be had.
// It knows functions, lines and inline frames at those locations, and nothing between them.
package listed

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// Location is the source of the instruction at an offset.
type Location struct {
	Offset image.Offset
	Lines  []Line // from the innermost inlined copy outwards; there is at least one
}

// Line is a position in a function. What is unknown is zero.
type Line struct {
	Function    string // as the linker saw it
	File        string
	Start, Line debuginfo.Line // of the function, and of the position
	Column      uint32
}

// Function returns the name of the function that holds the code.
func (l Location) Function() string { return l.Lines[len(l.Lines)-1].Function }

// Join returns the locations of some lists in order, one for each offset, whichever list comes first.
func Join(lists ...[]Location) []Location {
	locations := slices.Concat(lists...)
	slices.SortFunc(locations, func(a, b Location) int {
		if a.Offset != b.Offset {
			return cmp.Compare(a.Offset, b.Offset)
		}
		return slices.CompareFunc(b.Lines, a.Lines, compareLines) // one that says more comes first
	})
	return slices.CompactFunc(locations, func(a, b Location) bool { return a.Offset == b.Offset })
}

func compareLines(a, b Line) int {
	return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Column, b.Column), cmp.Compare(a.Start, b.Start))
}

// Image returns the image of some locations, with the reason why it has no code. It is foreign wherever the recording came
// from, since no file of this machine vouches for the paths in it.
func Image(name string, locations []Location, reason error) *image.Image {
	locations = Join(locations)
	return &image.Image{
		Name: name, Listed: true, Foreign: true,
		Layout:  image.Shifted(0),
		Symbols: symbolsOf(locations),
		Text:    image.NoText{Reason: reason},
		Debug:   image.Lines{Table: sync.OnceValues(func() ([]debuginfo.Span, error) { return spansOf(locations), nil })},
	}
}

// symbols has one function for each name, from its first location to its last. Those of others may lie between, as
// where a function has a cold part, so an address is looked up among the locations.
type symbols struct {
	functions []image.Symbol
	at        map[disasm.Addr]int
}

func symbolsOf(locations []Location) *symbols {
	s := &symbols{at: make(map[disasm.Addr]int, len(locations))}
	named := map[string]int{}
	for _, location := range locations {
		name, addr := location.Function(), disasm.Addr(location.Offset)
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

// spansOf gives each location a span of one byte. Copies of a function that are called from one position count as one.
func spansOf(locations []Location) []debuginfo.Span {
	files := map[string]*debuginfo.File{"": nil}
	scopes := map[debuginfo.Scope]*debuginfo.Scope{}
	spans := make([]debuginfo.Span, len(locations))
	for i, location := range locations {
		span := &spans[i]
		span.Start = disasm.Addr(location.Offset)
		span.End = span.Start + 1
		for _, line := range slices.Backward(location.Lines) {
			file, known := files[line.File]
			if !known {
				file = &debuginfo.File{Path: line.File}
				files[line.File] = file
			}
			scope := debuginfo.Scope{Name: line.Function, Decl: debuginfo.Pos{File: file, Line: line.Start}, Caller: span.Scope, Call: span.Pos}
			if scopes[scope] == nil {
				scopes[scope] = new(scope)
			}
			span.Scope = scopes[scope]
			span.Pos = debuginfo.Pos{File: file, Line: line.Line, Column: line.Column}
		}
	}
	return spans
}
