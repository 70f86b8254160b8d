package tui

import (
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/listing"
)

// visit is one visit to a function.
type visit struct {
	window
	entry   *listing.Entry
	inlined *listing.InlinedFunction // whose copies in the entry are meant, or nil
	node    *calltree.Node           // that it was opened from, or nil
	route   *route                   // nil if it was come to by no call
	doc     *document                // nil until it is built
	refused recipe                   // one that could not replace doc
	// landing is where the visit starts, if landed is set. Otherwise it starts at the hottest instruction.
	landing disasm.Addr
	landed  bool

	rows        []listing.Row
	folds       listing.Folds
	interleaved bool
	stale       bool  // rows does not follow from doc and folds
	trail       []int // the instructions that jumps were followed from
	shift       int   // columns scrolled to the right

	pane        window
	outline     []listing.OutlineLine // nil until there is a pane
	paneHasKeys bool
}

func (l *visit) ready() bool { return l.doc != nil && l.doc.err == nil }

// row returns the row under the cursor. Its First is the instruction that the cursor stands for.
func (l *visit) row() listing.Row { return l.rows[l.cursor] }

// adopt takes a new build of the function, and keeps what the user has folded.
func (l *visit) adopt(doc *document) {
	old, oldFolds := l.doc, l.folds
	l.doc, l.stale, l.outline = doc, true, nil
	if !l.ready() {
		return
	}
	l.folds = doc.NewFolds()
	if oldFolds == nil || len(old.Frames) != len(doc.Frames) {
		l.paneHasKeys = false
		return
	}
	twins := map[*listing.SourceFrame]*listing.SourceFrame{}
	for i, frame := range old.Frames {
		twins[frame] = doc.Frames[i]
		twins[frame.Run()] = doc.Frames[i].Run()
	}
	for frame, folded := range oldFolds {
		l.folds[twins[frame]] = folded
	}
	for i := range l.rows {
		l.rows[i].Frame = twins[l.rows[i].Frame]
	}
}

// figured returns the entry whose figures the visit shows.
func (l *visit) figured() *listing.Entry {
	if l.ready() {
		return l.doc.Entry
	}
	return l.entry
}

// arrange makes the rows, if something has changed. The cursor keeps its instruction and its place on the screen.
func (l *visit) arrange(interleaved bool, event int, calls bool) {
	if !l.stale && l.interleaved == interleaved {
		return
	}
	var at listing.Row
	if len(l.rows) > 0 {
		at = l.row()
	} else {
		at.First, l.centre = l.start(event, calls), true
	}
	l.rows = slices.Grow(l.rows[:0], 2*len(l.doc.Insts))
	for row := range l.doc.FoldedRows(l.folds) {
		if row.Kind != listing.SourceRow || interleaved && l.tells(row.Frame) {
			l.rows = append(l.rows, row)
		}
	}
	l.count, l.interleaved, l.stale = len(l.rows), interleaved, false

	cursor := l.rowOf(at.First)
	if at.Kind == listing.SourceRow {
		line := l.folds.Shown(at.Frame)
		for row, r := range l.rows[:cursor] {
			if r.Frame == line {
				cursor = row
			}
		}
	}
	l.top += cursor - l.cursor
	l.cursor = cursor
}

// tells reports whether a line is worth a row. A bare number is not: the foot of the screen has that.
func (l *visit) tells(line *listing.SourceFrame) bool {
	_, foldable := l.folds[line]
	return line.Text != "" || line.Caller != nil || foldable
}

func (l *visit) start(event int, calls bool) int {
	if i, ok := l.doc.Index(l.landing); ok && l.landed {
		return i
	}
	if hot := l.doc.Hottest(event, calls); len(hot) > 0 {
		return hot[0]
	}
	return 0
}

// rowOf returns the row of instruction i, or of the gap that holds it.
func (l *visit) rowOf(i int) int {
	return sort.Search(len(l.rows), func(row int) bool { return l.rows[row].First > i }) - 1
}

func (l *visit) goTo(i int) {
	l.reveal(l.rowOf(i))
	l.paneHasKeys = false
}

// cycle goes some steps through the instructions that have samples, hottest first. No steps go to the hottest.
func (m *model) cycle(steps int) {
	l := m.current()
	hot := l.doc.Hottest(m.event, m.showsCalls())
	if len(hot) == 0 {
		m.message = "No samples of " + m.catalog.Events[m.event].Name + " were taken in this function."
		return
	}
	next := 0
	if at := slices.Index(hot, l.row().First); at >= 0 && steps != 0 {
		next = (at + steps + len(hot)) % len(hot)
	}
	l.goTo(hot[next])
}

// follow does what Enter does in a function.
func (m *model) follow() {
	l := m.current()
	row := l.row()
	i := row.First
	to, local := l.doc.Graph().Target(i)
	switch {
	case m.inPane() || row.Kind == listing.SourceRow:
		if _, foldable := l.folds[m.line()]; foldable {
			m.fold()
		} else if m.inPane() {
			l.paneHasKeys = false
		} else {
			l.goTo(i)
		}
	case row.Kind == listing.GapRow && l.doc.Inlined != "":
		m.enter(m.catalog.EntryAt(l.entry.Image, l.entry.Symbol.Addr), l.doc.Insts[i].Addr)
	case row.Kind == listing.GapRow:
		m.message = "Run without --hot to see these instructions."
	case local:
		l.trail = append(l.trail, i)
		l.goTo(to)
	case l.doc.Insts[i].Flow == disasm.Return:
		m.toList()
	case l.doc.Insts[i].Flow == disasm.Jump, l.doc.Insts[i].Flow == disasm.Call:
		m.followCall(l, i)
	default:
		m.message = "Enter follows a jump, a call or a return."
	}
}

func (m *model) enter(e *listing.Entry, at disasm.Addr) {
	m.open = append(m.open, &visit{entry: e, landing: at, landed: true})
}

// back undoes the last jump or call that was followed.
func (m *model) back() {
	l := m.current()
	if last := len(l.trail) - 1; last >= 0 {
		l.goTo(l.trail[last])
		l.trail = l.trail[:last]
	} else {
		m.toList()
	}
}

// toList goes one function back towards the home screen.
func (m *model) toList() {
	l := m.current()
	l.centre, l.trail = true, nil
	m.open = m.open[:len(m.open)-1]
}

// leave is toList, except that it quits from a function that was asked for by name.
func (m *model) leave() {
	if m.Direct && len(m.open) == 1 {
		m.quit()
	} else {
		m.toList()
	}
}
