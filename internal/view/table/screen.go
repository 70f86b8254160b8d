package table

import (
	"bufio"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/short"
)

// Screen is the room that a report has on a terminal, where it is for people. Zero is no limit.
type Screen struct{ Width, Height int }

// share returns the room for the rows of one of several tables.
func (s *Screen) share(tables int) *Screen {
	const fewest, frame = 5, 10 // rows; lines around them
	if s.Height == 0 {
		return &Screen{s.Width, math.MaxInt}
	}
	return &Screen{s.Width, max(s.Height/max(tables, 1)-frame, fewest)}
}

// topOf returns the rows of a table that fit.
func (s *Screen) topOf(t *report.Table) *report.Table {
	top := *t
	top.Shown = min(t.Shown, s.Height)
	top.Rows = t.Rows[:top.Shown]
	return &top
}

// writeScreenOfGraphs writes rows with their graphs, less the lines that only space those out, until the screen is full.
// It returns how many rows it began.
func (l *layout) writeScreenOfGraphs(out *bufio.Writer, skipFirst bool) (rows int) {
	draw := func(name func(string) string) (lines []string) {
		for rows = 0; rows < l.table.Shown && len(lines) < l.Screen.Height; rows++ {
			text := l.appendGraph(l.appendRow(nil, rows), l.table.Rows[rows], skipFirst, name)
			isSpacer := func(line string) bool { return strings.Trim(line, "| ") == "" }
			lines = append(lines, slices.DeleteFunc(strings.Split(string(text), "\n"), isSpacer)...)
		}
		return lines
	}
	var wholes []string
	draw(func(whole string) string {
		wholes = append(wholes, whole)
		return "name"
	})
	lines := draw(short.New(wholes).Of)
	if len(lines) > l.Screen.Height {
		lines = append(lines[:l.Screen.Height-1], "# The graph goes on; --tui browses it.")
	}
	for _, line := range lines {
		if name := strings.TrimLeft(line, "|-%. 0123456789"); l.Screen.Width > 0 {
			lead := line[:len(line)-len(name)]
			line = short.Fit(lead+short.Fit(name, max(l.Screen.Width-len(lead), 1)), l.Screen.Width)
		}
		fmt.Fprintln(out, line)
	}
	return rows
}

// appendRest says what the screen had no room for.
func appendRest(dst []byte, t *report.Table, shown int) []byte {
	if shown == t.Shown {
		return dst
	}
	var percent float64
	for _, row := range t.Rows[shown:t.Shown] {
		percent += t.Percent(row.Self, 0)
	}
	return fmt.Appendf(dst, "# %d more rows have %.2f%%; --stdio or a pipe gives them all.\n", t.Shown-shown, percent)
}

// withShortNames returns rows whose functions and types have short names.
func withShortNames(rows []*report.Row) []*report.Row {
	type function struct{ path, name string }
	addresses := map[function]uint64{}
	shared := map[function]bool{} // by several functions of one binary
	for _, row := range rows {
		if f := (function{row.Path, row.Function}); f.name != "" && !row.Inlined {
			other, seen := addresses[f]
			shared[f] = shared[f] || seen && other != row.Address
			addresses[f] = row.Address
		}
	}

	rows = slices.Clone(rows)
	var fields []*string
	for i, row := range rows {
		place := *row.Place
		rows[i] = new(*row)
		rows[i].Place = &place
		if shared[function{place.Path, place.Function}] && !place.Inlined {
			place.Function += fmt.Sprintf(" at %x", place.Address)
		}
		fields = append(fields, &place.Function, &place.Inline, &place.Near, &place.Type, &place.Own.Function)
	}
	wholes := make([]string, len(fields))
	for i, field := range fields {
		wholes[i] = *field
	}
	names := short.New(wholes)
	for _, field := range fields {
		*field = names.Of(*field)
	}
	return rows
}

// fitScreen narrows the widest keys until the columns fit.
func (l *layout) fitScreen() {
	const gap, narrowest = 2, 8
	total := 0
	for _, c := range l.columns {
		total += gap + c.width
	}
	for ; l.Screen.Width > 0 && total > l.Screen.Width; total-- {
		var widest *column
		for i := range l.columns {
			if c := &l.columns[i]; c.IsKey() && c.width > narrowest && (widest == nil || c.claim() > widest.claim()) {
				widest = c
			}
		}
		if widest == nil {
			break
		}
		widest.width--
	}
	for _, c := range l.columns {
		texts := short.Names{}
		for _, cell := range c.cells {
			texts[cell] = cell
		}
		texts = texts.Within(c.width)
		for i, cell := range c.cells {
			c.cells[i] = texts[cell]
		}
	}
}

// claim weighs a column's width, so that the names of commands and binaries give way to those of functions.
func (c *column) claim() int {
	if c.Column == report.Comm || c.Column == report.DSO {
		return 3 * c.width
	}
	return c.width
}
