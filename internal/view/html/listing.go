package html

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

const arrowLanes = 8

// function is the listing of one function. What every row has is stored by column, which halves the size of the page.
type function struct {
	Address      string   `json:"address"` // in hex, since a script's numbers have 53 bits
	Warnings     []string `json:"warnings,omitempty"`
	Instructions int      `json:"instructions"`

	Offset []uint64 `json:"offset"`
	Text   []string `json:"text"`
	Frame  []int    `json:"frame"` // an index in Frames, or -1
	Loop   []int    `json:"loop"`  // the innermost one's index in Loops, or -1
	// Data is an index in Accesses of what the instruction touches, or -1. It is empty without types.
	Data     []int          `json:"data,omitempty"`
	Accesses []access       `json:"accesses,omitempty"`
	Extra    map[int]*extra `json:"extra"` // by row

	Arrows []arrow `json:"arrows,omitempty"`
	Loops  []loop  `json:"loops,omitempty"`

	// Frames holds each frame's number among all the lines of Excerpts, and its caller or -1.
	Frames   [][2]int  `json:"frames,omitempty"`
	Excerpts []excerpt `json:"excerpts,omitempty"`

	hasSource bool
}

// extra is what only some rows have.
type extra struct {
	Gap    int    `json:"gap,omitempty"` // the row stands for this many instructions that are left out
	Cost   cost   `json:"cost,omitempty"`
	Under  cost   `json:"under,omitempty"`
	Blamed cost   `json:"blamed,omitempty"`
	Cause  []int  `json:"cause,omitempty"` // the events of whose samples it is the likely cause
	Branch string `json:"branch,omitempty"`
	Flow   string `json:"flow,omitempty"`
	// Finding is one more than the index of the finding that stands here.
	Finding int `json:"finding,omitempty"`
	// To is the function and the offset that it jumps to or calls.
	To []uint64 `json:"to,omitempty"`
}

type access struct {
	Text  string `json:"text"`
	Type  string `json:"type"`
	Field string `json:"field,omitempty"`
}

// arrow and loop give rows.
type arrow struct {
	To   int   `json:"to"`
	From []int `json:"from"`
	Lane int   `json:"lane"`
}

type loop struct {
	Header int  `json:"header"`
	Depth  int  `json:"depth"`
	Cost   cost `json:"cost,omitempty"`
}

func (w *writer) listing(f *listing.Function) *function {
	l := &function{Address: strconv.FormatUint(uint64(f.Addr), 16), Warnings: f.Warnings, Instructions: len(f.Insts), Extra: map[int]*extra{}}
	frames, g := w.addSource(l, f), f.Graph()
	rowOf := slices.Repeat([]int{-1}, len(f.Insts))
	var text []byte
	for row := range f.Rows() {
		i, at := row.First, len(l.Text)
		frame, loop := -1, -1
		switch text = text[:0]; row.Kind {
		case listing.SourceRow:
			continue
		case listing.GapRow:
			l.Extra[at] = &extra{Gap: row.End - row.First, Cost: w.within(f, f.Sum(row.Region))}
		case listing.InstRow:
			rowOf[i], loop, text = at, g.LoopOf(i), spell.Asm{Labels: true}.Append(text, f, i)
			if number, ok := frames[f.Frame(i)]; ok {
				frame = number
			}
			if x := w.extra(f, i); x != nil {
				l.Extra[at] = x
			}
		}
		l.Offset, l.Text = append(l.Offset, uint64(f.Insts[i].Addr-f.Addr)), append(l.Text, string(text))
		l.Frame, l.Loop = append(l.Frame, frame), append(l.Loop, loop)
	}

	if w.catalog.Types {
		l.addAccesses(f, rowOf)
	}
	for _, a := range g.Arrows(arrowLanes, func(from, to int) bool { return rowOf[from] >= 0 && rowOf[to] >= 0 }) {
		for at, from := range a.From {
			a.From[at] = rowOf[from]
		}
		l.Arrows = append(l.Arrows, arrow{rowOf[a.To], a.From, a.Lane})
	}
	for id, costs := range f.LoopCosts() {
		l.Loops = append(l.Loops, loop{rowOf[g.Blocks[g.Loops[id].Header].First], g.Loops[id].Depth, w.within(f, costs)})
	}
	return l
}

func (l *function) addAccesses(f *listing.Function, rowOf []int) {
	l.Data = slices.Repeat([]int{-1}, len(l.Text))
	numbers := map[string]int{}
	var text []byte
	for i, row := range rowOf {
		if row < 0 || f.Access(i).Type == nil {
			continue
		}
		text = spell.AppendRemark(text[:0], listing.DataUse{Access: f.Access(i)}, false)
		number, ok := numbers[string(text)]
		if !ok {
			number, numbers[string(text)] = len(l.Accesses), len(l.Accesses)
			l.Accesses = append(l.Accesses, access{string(text), f.Access(i).Name(), f.Access(i).Field()})
		}
		l.Data[row] = number
	}
}

// extra returns nil for an instruction of which there is no more to say.
func (w *writer) extra(f *listing.Function, i int) *extra {
	stats, in, blamed := f.Stats(i), &f.Insts[i], f.Blamed(i)
	if f.Finding(i) == nil && stats.Costs == nil && stats.Under == nil && stats.Branch == nil && blamed == nil && in.Flow == disasm.Next {
		return nil
	}
	x := &extra{
		Cost:  w.within(f, stats.Costs),
		Under: figures(stats.Under, func(event int) float64 { return f.PercentUnder(w.Measure, stats.Under, event) }),
		Flow:  strings.TrimSpace(spell.FlowMark(f, i)),
	}
	if blamed.Samples() > 0 && !slices.Equal(blamed, stats.Costs) {
		x.Blamed = w.within(f, blamed)
	}
	for remark := range f.Remarks(i, listing.BranchRemark, listing.CauseRemark, listing.FindingRemark) {
		switch r := remark.(type) {
		case listing.Cause:
			x.Cause = r.Events
		case *listing.Finding:
			x.Finding = 1 + slices.Index(w.catalog.Findings, r)
		case *listing.BranchStats:
			x.Branch = string(spell.AppendRemark(nil, r, false))
		}
	}
	if in.Ref == disasm.Branch {
		target := f.Target(i)
		if id, ok := w.ids[start{f.Image, target.Addr - disasm.Addr(target.Offset)}]; ok {
			x.To = []uint64{uint64(id), target.Offset}
		}
	}
	return x
}
