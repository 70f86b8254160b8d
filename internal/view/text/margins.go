package text

import (
	"strconv"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// margins writes the left-hand side of a function's rows.
type margins interface {
	// appendBeside starts the row of instruction i, and appendAbove any other row that comes before it.
	appendBeside(dst []byte, i int) []byte
	appendAbove(dst []byte, i int) []byte
}

// addressed is the margins of perf's --stdio.
type addressed struct {
	*layout
	f *listing.Function
}

func (a addressed) appendBeside(dst []byte, i int) []byte {
	rule := " :   "
	if len(a.events) == 0 {
		rule = "    "
	}
	dst = append(a.appendStats(dst, a.f, a.f.Stats(i)), rule...)
	return append(spell.AppendHex(dst, a.f.Insts[i].Addr), ":   "...)
}

func (a addressed) appendAbove(dst []byte, _ int) []byte {
	if len(a.events) == 0 {
		return append(dst, "  "...)
	}
	return append(spell.AppendBlanks(dst, a.width()), " : "...)
}

// arrowed is the margins of --stdio2: labels only where needed, and jump arrows.
type arrowed struct {
	*layout
	f          *listing.Function
	gutter     spell.Gutter
	jumps      []int32
	labelWidth int
}

func newArrowed(l *layout, f *listing.Function) *arrowed {
	const lanes = 6
	a := &arrowed{layout: l, f: f, jumps: f.Graph().JumpsTo()}
	if l.Arrows {
		a.gutter = spell.NewGutter(f, lanes)
	}
	a.labelWidth = len(l.asm.AppendLabel(nil, f, f.Symbol.End())) + len(" : ")
	if l.JumpCounts {
		a.labelWidth += len("99 ")
	}
	return a
}

func (a *arrowed) appendBeside(dst []byte, i int) []byte {
	in := &a.f.Insts[i]
	dst = append(a.appendStats(dst, a.f, a.f.Stats(i)), " │ "...)
	dst = a.paint(a.gutter.Append(dst, i), len(dst), faint)
	from := len(dst)
	if a.JumpCounts && a.jumps[i] > 0 {
		dst = append(strconv.AppendInt(dst, int64(a.jumps[i]), 10), ' ')
	}
	if spell.HasLabel(in, a.jumps[i], a.OffsetLevel) {
		dst = append(a.asm.AppendLabel(dst, a.f, in.Addr), ": "...)
	}
	dst = append(spell.AlignRight(dst, from, a.labelWidth), spell.FlowMark(a.f, i)...)
	return append(dst, ' ')
}

func (a *arrowed) appendAbove(dst []byte, i int) []byte {
	dst = append(spell.AppendBlanks(dst, a.width()), " │ "...)
	return spell.AppendBlanks(a.paint(a.gutter.AppendAbove(dst, i), len(dst), faint), a.labelWidth)
}
