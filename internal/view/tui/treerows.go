package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// treeRows is a tree as rows that open and close.
type treeRows struct {
	window
	rows  []treeRow
	stale bool
	shift int // levels of indentation that are scrolled out to the left
}

type treeRow struct {
	limb
	depth int
}

// settleRows makes the rows if something has changed, and puts the window's cursor on the tree's.
func (t *tree) settleRows() {
	r := &t.rows
	if r.stale {
		r.rows = t.appendRows(r.rows[:0], t.top, 0)
		r.count, r.stale = len(r.rows), false
	}
	if r.cursor >= r.count || r.rows[r.cursor].limb != t.cursor() {
		r.reveal(slices.IndexFunc(r.rows, func(row treeRow) bool { return row.limb == t.cursor() }))
	}
}

func (t *tree) appendRows(rows []treeRow, parent *calltree.Node, depth int) []treeRow {
	for _, child := range parent.Children() {
		l := t.limbFrom(child)
		rows = append(rows, treeRow{l, depth})
		if t.open[l.last] {
			rows = t.appendRows(rows, l.last, depth+1)
		}
	}
	return rows
}

// expand opens the cursor's row, or if it is open goes on down the path.
func (t *tree) expand() {
	switch n := t.cursor().last; {
	case n.IsLeaf():
	case !t.open[n]:
		t.setOpen(n, true)
	default:
		t.goTo(t.limbFrom(t.next(n)).last)
	}
}

// collapse closes the cursor's row, or if it is closed the one above.
func (t *tree) collapse() {
	if n := t.cursor().last; !t.open[n] || n.IsLeaf() {
		t.ascend()
	}
	t.setOpen(t.cursor().last, false)
}

// ascend goes up the path, and closes a row that has nothing above it.
func (t *tree) ascend() {
	if above := t.cursor().first.Parent; above != t.top {
		t.goTo(above)
	} else {
		t.setOpen(t.cursor().last, false)
	}
}

func (m *model) drawRows(t *tree, a area) []string {
	const meterWidth = 6
	r := &t.rows
	r.place(area{a.x, a.y + 1, a.width, a.height - 1})
	inSight := r.rows[r.top:min(r.top+r.height, r.count)]
	imageWidth := 0
	for _, row := range inSight {
		imageWidth = min(max(imageWidth, len("Binary"), short.Width(m.binaryOf(row.last))), a.width/7)
	}
	figuresWidth := 2 * m.Value.Width()
	heading := alignRight("Total", figuresWidth/2) + alignRight("Self", figuresWidth/2)
	if t.top.Upwards() {
		figuresWidth /= 2
		heading = alignRight(m.Value.Title(), figuresWidth)
	}
	heading += blanks(1 + meterWidth)
	room := a.width - len(heading) - imageWidth - 4

	// A deep tree slides left, as little as it can, to leave the cursor's name most of the room.
	depth := r.rows[r.cursor].depth
	shallowest := slices.MinFunc(inSight, func(a, b treeRow) int { return a.depth - b.depth }).depth
	r.shift = max(min(r.shift, depth-1), shallowest-1, depth-max(room/5, 1), 0)

	columns := func(figures, name, image string) string {
		return spread(figures+" "+name, " "+fit(image, imageWidth)+" ", a.width)
	}
	names := "Function, and what it called"
	if t.top.Upwards() {
		names = "Sampled function, and its callers"
	}
	return append([]string{m.theme.faint.on(columns(heading, names, "Binary"))}, r.lines(func(at int) string {
		row := r.rows[at]
		percent := m.Measure.Of(row.first.Total, t.top.Total)
		figures := m.figure(row.first.Total, percent)
		if !t.top.Upwards() {
			figures += m.figure(row.last.Self, m.Measure.Of(row.last.Self, t.top.Total))
		}
		figures += " " + m.theme.heatOf(percent).on(meter(percent/100, meterWidth))
		indent := m.indent(t, row, room/2)
		line := columns(figures, indent+m.limbText(t, row.limb, room-short.Width(indent)), m.theme.faint.on(m.binaryOf(row.last)))
		if at == r.cursor {
			return m.theme.cursor.behind(line)
		}
		return line
	})...)
}

func (m *model) binaryOf(n *calltree.Node) string {
	if isCut(n.Frame) {
		return ""
	}
	return spell.Path(n.Location.Binary.Path, m.FullPaths)
}

// indent returns what comes before a row's name. A row whose depth is out of sight, on either side, gives it as a number.
func (m *model) indent(t *tree, row treeRow, widest int) string {
	mark := "▸ "
	switch {
	case row.last.IsLeaf():
		mark = "  "
	case t.open[row.last]:
		mark = "▾ "
	}
	width := 2 * (row.depth - t.rows.shift)
	lead := blanks(width)
	if width < 0 || width > widest {
		lead = m.theme.faint.on(alignRight(fmt.Sprint(row.depth, " "), min(width, widest)))
	}
	return lead + m.theme.accent.on(mark)
}

// limbText names a limb in a number of columns.
func (m *model) limbText(t *tree, l limb, width int) string {
	note, style := "", ink("")
	switch {
	case isCut(l.last.Frame):
		style = m.theme.warning
	case l.isRun():
		note = fmt.Sprintf(" +%d", len(l.nodes())-2)
	case l.last.Inlined:
		note = " inlined"
	}
	if t.library[l.last.Frame] {
		style = m.theme.library
	}
	if note == " +0" || width < 4*len(note) {
		note = ""
	}
	return m.highlight(style.on(t.limbName(l, width-len(note)))) + m.theme.faint.on(note)
}

// limbName gives both ends of a run if it can, or else the one that leads on.
func (t *tree) limbName(l limb, width int) string {
	const joint = " ⋯ "
	last := t.name(l.last.Frame)
	if !l.isRun() {
		return short.Label(last, width)
	}
	room := width - short.Width(joint)
	first := short.Label(t.name(l.first.Frame), max(room/2, room-short.Width(last)))
	both := first + joint + short.Label(last, room-short.Width(first))
	if room < 2*legible || strings.HasSuffix(both, "…") {
		return "⋯" + short.Label(last, width-1)
	}
	return both
}
