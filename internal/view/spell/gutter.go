package spell

import (
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/listing"
)

// Gutter is the jump arrows of a function, drawn in box characters to the left of its rows.
type Gutter struct {
	lanes  int
	arrows []flow.Arrow
	cells  []stroke // lanes+1 for each instruction: the outermost lane first, and the arrow's tip last
}

// stroke is the directions in which lines leave a cell.
type stroke uint8

const (
	up stroke = 1 << iota
	down
	left
	right
	tip
)

// NewGutter lays out the jumps that start and end in the function's regions, in at most so many lanes.
func NewGutter(f *listing.Function, lanes int) Gutter {
	shown := func(i int) bool {
		at := sort.Search(len(f.Regions), func(r int) bool { return f.Regions[r].End > i })
		return at < len(f.Regions) && f.Regions[at].First <= i
	}
	arrows := f.Graph().Arrows(lanes, func(from, to int) bool { return shown(from) && shown(to) })
	if len(arrows) == 0 {
		return Gutter{}
	}
	g := Gutter{arrows: arrows}
	for _, a := range arrows {
		g.lanes = max(g.lanes, a.Lane+1)
	}
	width := g.Width()
	g.cells = make([]stroke, len(f.Insts)*width)
	for _, a := range arrows {
		column := g.lanes - 1 - a.Lane
		for at := a.Top*width + column; at < a.Bottom*width; at += width {
			g.cells[at] |= down
			g.cells[at+width] |= up
		}
		for _, from := range a.From {
			g.join(from, column)
		}
		g.join(a.To, column)
		g.row(a.To)[g.lanes] |= tip
	}
	return g
}

// join draws a line from a column to instruction i.
func (g *Gutter) join(i, column int) {
	row := g.row(i)
	row[column] |= right
	for c := column + 1; c < len(row); c++ {
		row[c] |= left | right
	}
}

// Width returns the number of columns that the gutter takes.
func (g *Gutter) Width() int {
	if g.lanes == 0 {
		return 0
	}
	return g.lanes + 1
}

// Column returns the column that the jump at instruction i runs along, or 0 if it is not drawn.
func (g *Gutter) Column(i int) int {
	for _, a := range g.arrows {
		if slices.Contains(a.From, i) {
			return g.lanes - 1 - a.Lane
		}
	}
	return 0
}

func (g *Gutter) row(i int) []stroke { return g.cells[i*g.Width():][:g.Width()] }

// glyphs has the character of each stroke. With the blank's padding, all have the same number of bytes.
const (
	glyphs    = "   ╵╷│╴┘┐┤╶└┌├─┴┬┼→"
	glyphSize = len("→")
)

// Append appends the gutter beside instruction i.
func (g *Gutter) Append(dst []byte, i int) []byte {
	for _, s := range g.row(i) {
		dst = min(s, tip).append(dst)
	}
	return dst
}

// AppendAbove appends the gutter of a row that stands just above instruction i.
func (g *Gutter) AppendAbove(dst []byte, i int) []byte {
	for _, s := range g.row(i) {
		var passing stroke
		if s&up != 0 {
			passing = up | down
		}
		dst = passing.append(dst)
	}
	return dst
}

// append takes no branch, since blanks and lines follow no pattern that the processor could predict.
func (s stroke) append(dst []byte) []byte {
	glyph := glyphs[glyphSize*int(s):][:glyphSize]
	size := 1
	if s != 0 {
		size = glyphSize
	}
	return append(dst, glyph[0], glyph[1], glyph[2])[:len(dst)+size]
}

// FlowMark returns the one-column sign, as perf has it, of where instruction i passes control.
func FlowMark(f *listing.Function, i int) string {
	switch to, local := f.Graph().Target(i); {
	case local && to <= i:
		return "↑"
	case local:
		return "↓"
	case f.Insts[i].Flow == disasm.Jump, f.Insts[i].Flow == disasm.Call:
		return "→"
	case f.Insts[i].Flow == disasm.Return:
		return "←"
	}
	return " "
}
