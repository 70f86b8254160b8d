package tui

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file lays a listing out: figures, loops, arrows and labels to the left of each row, and a strip to the right.

func (m *model) drawFunction(l *visit, a area) []string {
	if l.route == nil || a.height < leastPreview {
		return m.drawCode(l, a)
	}
	return append([]string{m.routeLine(l)}, m.drawCode(l, area{a.x, a.y + 1, a.width, a.height - 1})...)
}

func (m *model) drawCode(l *visit, a area) []string {
	if !l.ready() {
		return m.drawListing(l, a)
	}
	a.height--
	var lines []string
	if left := a.width * 9 / 20; m.split() {
		lines = m.join(m.drawPane(l, area{0, a.y, left, a.height}), m.drawListing(l, area{left + 1, a.y, a.width - left - 1, a.height}))
	} else {
		lines = m.drawListing(l, a)
	}
	return append(lines, m.theme.bar.behind(m.detail(l)))
}

func (m *model) drawListing(l *visit, a area) []string {
	t := &m.theme
	if !l.ready() {
		if l.doc == nil {
			return note(a, "Reading…")
		}
		return note(a, "The code cannot be shown:", l.doc.err.Error())
	}

	l.place(area{a.x, a.y + 1, a.width - 1, a.height - 1})
	d := drawing{model: m, l: l, f: l.doc.Function, from: -1, to: -1, labelWidth: len(m.asm().AppendLabel(nil, l.doc.Function, l.entry.Symbol.End())) + 2}
	if m.JumpCounts {
		d.labelWidth += len("99 ")
	}
	if to, ok := d.f.Graph().Target(l.row().First); ok && l.row().Kind == listing.InstRow {
		d.from, d.to, d.lane = l.row().First, to, l.doc.gutter.Column(l.row().First)
	}
	if m.split() {
		d.linked = m.line()
	}
	lines := l.lines(d.row)
	for y := range lines {
		lines[y] += d.strip(y)
	}
	return append([]string{t.faint.on(fit(d.heading(), a.width))}, lines...)
}

// drawing is what the rows of one frame share.
type drawing struct {
	*model
	l          *visit
	f          *listing.Function
	labelWidth int
	// The jump under the cursor, if any, and its column in the gutter.
	from, to, lane int
	linked         *listing.SourceFrame // the line that the source pane marks
}

func (d *drawing) heading() string {
	heading := d.headings(d.Value.Title(), true)
	if d.showsCalls() {
		heading += d.headings("Callees", false)
	}
	if d.branches {
		cycles := "Cycles"
		if d.cycleRange {
			cycles += "(min/max)"
		}
		heading += d.branchCells("Taken", "Missed", "IPC", cycles)
	}
	return heading + " │"
}

func (d *drawing) row(at int) string {
	row, t := d.l.rows[at], &d.theme
	stats, label := new(listing.Stats), ""
	if row.Kind == listing.InstRow {
		stats, label = d.f.Stats(row.First), d.label(row.First)
	}
	line := d.figures(stats.Costs, d.percentIn(d.l))
	if d.showsCalls() {
		line += d.figures(stats.Under, d.percentUnder(d.l))
	}
	if d.branches {
		line += d.branchFigures(stats.Branch)
	}
	line += " " + d.loopMark(at) + d.arrows(row) + alignRight(label, d.labelWidth) + " "
	line = fit(line+d.l.shifted(d.highlight(d.rowText(d.l, row, t))), d.l.width)
	switch {
	case at == d.l.cursor && d.current() != nil && !d.inPane():
		return t.cursor.behind(line)
	case d.linked != nil && row.Kind == listing.InstRow && d.f.Frame(row.First).Within(d.linked):
		return t.linked.behind(line)
	}
	return line
}

func (d *drawing) branchFigures(stats *listing.BranchStats) string {
	var taken, missed, speed, cycles string
	if stats != nil {
		if stats.Mispredicted > 0 {
			missed = strconv.FormatUint(stats.Mispredicted, 10)
		}
		if percent, ok := stats.TakenPercent(); ok {
			taken = fmt.Sprintf("%.1f%%", percent)
		}
		if mean, ipc, ok := stats.Timing(); ok {
			speed, cycles = fmt.Sprintf("%.2f", ipc), fmt.Sprintf("%.1f", mean)
			if least, most := stats.CycleRange(); d.cycleRange {
				cycles += fmt.Sprintf("(%d/%d)", least, most)
			}
		}
	}
	return d.branchCells(taken, missed, speed, cycles)
}

func (d *drawing) branchCells(taken, missed, ipc, cycles string) string {
	if d.cycleRange {
		cycles = alignRight(cycles, 16)
	}
	return fmt.Sprintf(" %6s %6s %5s %6s", taken, missed, ipc, cycles)
}

// loopMark is the rule beside the figures. It is heavy within a loop, and gives the depth where that changes.
func (d *drawing) loopMark(at int) string {
	g, row := d.f.Graph(), d.l.rows[at]
	depth := g.Depth(row.First)
	switch {
	case depth == 0 || row.Kind == listing.GapRow:
		return d.theme.faint.on("│")
	case at == d.l.top || g.LoopOf(d.l.rows[at-1].First) != g.LoopOf(row.First):
		return d.theme.loopInk(depth).on(strconv.FormatInt(int64(min(depth, 35)), 36))
	}
	return d.theme.loopInk(depth).on("┃")
}

// arrows returns the gutter, with the jump under the cursor drawn over it.
func (d *drawing) arrows(row listing.Row) string {
	gutter, t, i := d.l.doc.gutter, &d.theme, row.First
	if !d.Arrows || gutter.Width() == 0 {
		return ""
	}
	own, top, bottom := row.Kind == listing.InstRow, min(d.from, d.to), max(d.from, d.to)
	text := gutter.AppendAbove(nil, i)
	if own {
		text = gutter.Append(nil, i)
	}
	cells := []rune(string(text))
	var over string
	switch {
	case own && (i == top || i == bottom):
		corner, tip := "┗", "━"
		if i == top {
			corner = "┏"
		}
		if i == d.to {
			tip = "▶"
		}
		over = corner + strings.Repeat("━", len(cells)-d.lane-2) + tip
	case i > top && i <= bottom:
		over = "┃"
	}
	return t.faint.on(string(cells[:d.lane])) + t.accent.on(over) + t.faint.on(string(cells[d.lane+len([]rune(over)):]))
}

func (d *drawing) label(i int) string {
	jumps := d.l.doc.jumps[i]
	if !d.verbatim && !spell.HasLabel(&d.f.Insts[i], jumps, d.OffsetLevel) {
		return ""
	}
	label := string(d.asm().AppendLabel(nil, d.f, d.f.Insts[i].Addr)) + ":"
	if d.JumpCounts && jumps > 0 {
		label = fmt.Sprintf("%d %*s", jumps, d.labelWidth-len(" 99 "), label)
	}
	if i == d.to {
		return d.theme.accent.on(label)
	}
	return d.theme.faint.on(label)
}

// strip returns a cell of the scroll bar, which shows the heat of its share of the whole function.
func (d *drawing) strip(y int) string {
	l := d.l
	if l.count <= l.height {
		return " "
	}
	first, end := l.stripRow(y), l.stripRow(y+1)
	part := listing.Region{First: l.rows[first].First, End: len(d.f.Insts)}
	if end < l.count {
		part.End = l.rows[end].First
	}
	color, cell := d.theme.heatOf(d.f.Percent(profile.Measure{}, d.f.Sum(part), d.event)), "▐"
	if color == "" {
		color, cell = d.theme.faint, "▕"
	}
	if first < l.top+l.height && end > l.top {
		cell = "█"
	}
	return color.on(cell)
}

// stripRow returns the first row that a cell of the strip stands for.
func (l *visit) stripRow(y int) int { return y * l.count / l.height }
