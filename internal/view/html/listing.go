package html

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

const arrowLanes = 8

// function is the listing of one function. What every row has is stored by column, which halves the size of the page.
type function struct {
	digest
	Address      string   `json:"address"` // in hex, since a script's numbers have 53 bits
	Size         uint64   `json:"size"`
	Warnings     []string `json:"warnings,omitempty"`
	Instructions int      `json:"instructions"`
	Callers      []target `json:"callers,omitempty"`
	MoreCallers  int      `json:"moreCallers,omitempty"`

	Offset []uint64 `json:"offset"`
	Text   []string `json:"text"`
	Frame  []int    `json:"frame"` // an index in Frames, or -1
	Loop   []int    `json:"loop"`  // the innermost one's index in Loops, or -1
	// Data is an index in Accesses of what the instruction touches, or -1. It is empty without types.
	Data     []int    `json:"data,omitempty"`
	Accesses []access `json:"accesses,omitempty"`
	// Extra is an object with an [extra] for some rows. As a map it would take longer to encode than all the rest.
	Extra json.RawMessage `json:"extra"`

	Arrows []arrow `json:"arrows,omitempty"`
	Loops  []loop  `json:"loops,omitempty"`

	// Frames holds each frame's number among all the lines of Excerpts, and its caller or -1.
	Frames   [][2]int  `json:"frames,omitempty"`
	Excerpts []excerpt `json:"excerpts,omitempty"`

	lines []line // of all the excerpts
	extra extra  // the one being encoded, which anywhere else would be allocated
}

// digest is what the index needs to know of a listing.
type digest struct {
	// Trimmed is set if it has only the code around its samples, for lack of room.
	Trimmed bool `json:"trimmed,omitempty"`

	hasSource bool
	branches  []branch
	copies    map[string]uint64 // the offset of the hottest instruction of each inlined function
}

// extra is what only some rows have.
type extra struct {
	Gap    int  `json:"gap,omitempty"` // the row stands for this many instructions that are left out
	Cost   cost `json:"cost,omitempty"`
	Under  cost `json:"under,omitempty"`
	Blamed cost `json:"blamed,omitempty"`

	Flow string `json:"flow,omitempty"`
	// To is where it jumps or calls. With Indirect set, its text does not say.
	To       []target `json:"to,omitempty"`
	Indirect bool     `json:"indirect,omitempty"`

	Cause        []int     `json:"cause,omitempty"` // the events of whose samples it is the likely cause
	Because      string    `json:"because,omitempty"`
	Finding      *int      `json:"finding,omitempty"` // an index in the page's findings
	Note         string    `json:"note,omitempty"`    // a constant that it reads, or a failure that it leads to
	Branch       string    `json:"branch,omitempty"`
	Mispredicted uint64    `json:"mispredicted,omitempty"`
	Latency      []float64 `json:"latency,omitempty"` // by event
}

type access struct {
	Text  string `json:"text"`
	Brief string `json:"brief"`
	// Table is the name of its type among those that have samples.
	Table  string `json:"table,omitempty"`
	Offset uint64 `json:"offset"`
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

// A function's memory is reused once it has been packed.
var spareFunctions = sync.Pool{New: func() any { return new(function) }}

func (l *function) reset(f *listing.Function) {
	*l = function{
		Address: hex(f.Addr), Size: f.Symbol.Size, Warnings: f.Warnings, Instructions: len(f.Insts),
		Offset: l.Offset[:0], Text: l.Text[:0], Frame: l.Frame[:0], Loop: l.Loop[:0], Data: l.Data[:0], Accesses: l.Accesses[:0],
		Extra: append(l.Extra[:0], '{'), Arrows: l.Arrows[:0], Frames: l.Frames[:0], lines: l.lines[:0],
	}
}

// addExtra gives x to the row that is about to be added.
func (l *function) addExtra(x extra) {
	if len(l.Extra) > len("{") {
		l.Extra = append(l.Extra, ',')
	}
	l.extra = x
	l.Extra = strconv.AppendInt(append(l.Extra, '"'), int64(len(l.Text)), 10)
	l.Extra = appendJSON(append(l.Extra, `":`...), &l.extra)
}

// list makes l the listing of a function.
func (w *writer) list(l *function, f *listing.Function) {
	l.reset(f)
	var text []byte
	frames := w.addSource(l, f)
	g := f.Graph()
	self := w.target(f.Function, f.Symbol.Addr)
	rowOf := slices.Repeat([]int{-1}, len(f.Insts))
	for row := range f.Rows() {
		i := row.First
		frame, loop := -1, -1
		text = text[:0]
		switch row.Kind {
		case listing.SourceRow:
			continue
		case listing.GapRow:
			l.addExtra(extra{Gap: row.End - row.First, Cost: w.within(f, f.Sum(row.Region))})
		case listing.InstRow:
			rowOf[i] = len(l.Text)
			loop = g.LoopOf(i)
			text = w.appendInstruction(text, f, i)
			if innermost := f.Frame(i); innermost != nil {
				frame = frames[innermost.Index]
			}
			if hasExtra(f, i) {
				l.addExtra(w.extra(f, i, self))
			}
			if stats := f.Stats(i).Branch; stats != nil && stats.Taken > 0 {
				l.branches = append(l.branches, w.branch(f, i, stats))
			}
		}
		l.Offset = append(l.Offset, uint64(f.Insts[i].Addr-f.Addr))
		l.Text = append(l.Text, string(text))
		l.Frame = append(l.Frame, frame)
		l.Loop = append(l.Loop, loop)
	}

	l.Extra = append(l.Extra, '}')
	l.copies = w.hottestCopies(f)
	l.Callers, l.MoreCallers = w.callers(f)
	if w.catalog.Types && f.Image.DWARF() != nil {
		w.addAccesses(l, f, rowOf)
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
}

func (w *writer) appendInstruction(dst []byte, f *listing.Function, i int) []byte {
	return spell.Asm{Labels: true, Short: &w.names, Constants: true}.Append(dst, f, i)
}

func (w *writer) addAccesses(l *function, f *listing.Function, rowOf []int) {
	for range l.Text {
		l.Data = append(l.Data, -1)
	}
	accesses := f.Accesses()
	numbers := slices.Repeat([]int{-1}, len(accesses.Distinct)) // of each in l.Accesses
	byText := map[string]int{}                                  // a read and a write of one member are worded alike
	var text []byte
	for i, row := range rowOf {
		a := accesses.At(i)
		if row < 0 || a.Type == nil {
			continue
		}
		number := &numbers[accesses.Of[i]]
		if *number < 0 {
			text = spell.AppendRemark(text[:0], listing.DataUse{Access: a}, false)
			if _, known := byText[string(text)]; !known {
				whole := string(text)
				byText[whole] = len(l.Accesses)
				l.Accesses = append(l.Accesses, w.access(a, whole))
			}
			*number = byText[string(text)]
		}
		l.Data[row] = *number
	}
}

// access words an access briefly as the type's bare name and the innermost member.
func (w *writer) access(a *datatype.Access, text string) access {
	whole := a.Name()
	name := w.typeName(whole)
	brief := name
	for _, keyword := range []string{"struct ", "class ", "union "} {
		brief = strings.TrimPrefix(brief, keyword)
	}
	brief, _, _ = strings.Cut(brief, "<")
	if field := a.Field(); field != "" {
		brief += "." + field[strings.LastIndexByte(field, '.')+1:]
	}
	return access{strings.Replace(text, whole, name, 1), brief, w.tables[a.Type], a.Offset}
}

// hasExtra reports whether there is more to say of an instruction than every row has.
func hasExtra(f *listing.Function, i int) bool {
	stats := f.Stats(i)
	return f.Insts[i].Flow != disasm.Next || stats.Costs != nil || stats.Under != nil || stats.Branch != nil ||
		f.Blamed(i) != nil || f.Finding(i) != nil || f.Remark(i, listing.ConstantRemark) != nil
}

func (w *writer) extra(f *listing.Function, i int, self target) extra {
	stats, in, blamed := f.Stats(i), &f.Insts[i], f.Blamed(i)
	x := extra{
		Cost:     w.within(f, stats.Costs),
		Under:    w.under(f, stats.Under),
		Flow:     unless(spell.FlowMark(f, i), " "),
		To:       w.destinations(f, i, self),
		Indirect: (in.Flow == disasm.Call || in.Flow == disasm.Jump) && in.Ref != disasm.Branch,
	}
	if blamed.Samples() > 0 && !slices.Equal(blamed, stats.Costs) {
		x.Blamed = w.within(f, blamed)
	}
	for _, latency := range f.Latencies(i) {
		x.Latency = append(x.Latency, math.Round(latency))
	}
	for remark := range f.Remarks(i, listing.ConstantRemark, listing.DeadEndRemark, listing.BranchRemark, listing.CauseRemark, listing.FindingRemark) {
		words := string(spell.AppendRemark(nil, remark, false))
		switch r := remark.(type) {
		case listing.Cause:
			x.Cause, x.Because = r.Events, words
		case *listing.Finding:
			x.Finding = new(slices.Index(w.catalog.Findings(), r))
		case *listing.BranchStats:
			x.Branch, x.Mispredicted = words, r.Mispredicted
		default:
			x.Note = words
		}
	}
	return x
}
