package table

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/short"
)

// Screen is the room that a report has on a terminal, where it is for people. Zero is no limit.
type Screen struct{ Width, Height int }

// topOf returns the rows of a table that fit in its share of the screen.
func (s *Screen) topOf(t *report.Table, tables int) *report.Table {
	const fewest, frame = 5, 10 // rows; lines around them
	top := *t
	if s.Height > 0 {
		top.Shown = min(t.Shown, max(s.Height/tables-frame, fewest))
	}
	top.Rows = t.Rows[:top.Shown]
	return &top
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
	type function struct {
		path    string
		address uint64
	}
	namesakes := map[string]function{}
	shared := map[string]bool{}
	for _, row := range rows {
		f := function{row.Path, row.Address}
		if other, seen := namesakes[row.Function]; seen && other != f && other.path == f.path && !row.Inlined {
			shared[row.Function] = true
		}
		if !row.Inlined {
			namesakes[row.Function] = f
		}
	}

	rows = slices.Clone(rows)
	var fields []*string
	for i, row := range rows {
		place := *row.Place
		rows[i] = new(*row)
		rows[i].Place = &place
		if shared[place.Function] && place.Function != "" && !place.Inlined {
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
