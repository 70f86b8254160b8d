package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// DiffStyle is the user's choice of what a comparison shows.
type DiffStyle struct {
	Style
	// Rows is how many functions the table lists. Zero lists all.
	Rows int
	// Whole shows minor lines and instructions too.
	Whole bool
	// Columns is the width that names and code are cut to. Zero cuts nothing.
	Columns int
}

// comparison formats a [diff.Diff].
type comparison struct {
	DiffStyle
	diff  *diff.Diff
	words *spell.Comparison
	cell  int // the width of a cost
}

// The widths of a percentage with the mark before it, and of an interval.
const relativeCell, intervalCell = 10, 8

// WriteDiff writes the table of functions, and then each function that has been aligned.
func WriteDiff(w io.Writer, d *diff.Diff, style DiffStyle) error {
	c := comparison{DiffStyle: style, diff: d, words: spell.NewComparison(d)}
	for _, widest := range []string{c.words.WithUnit("Old"), c.words.Amount(d.Total.Old), c.words.Amount(d.Total.New)} {
		c.cell = max(c.cell, len(widest)+2)
	}
	dst := c.appendFindings(c.appendTable(c.appendPreamble(nil)))
	for _, f := range d.Aligned() {
		dst = c.appendFunction(dst, f)
	}
	_, err := w.Write(dst)
	return err
}

func (c *comparison) appendPreamble(dst []byte) []byte {
	d := c.diff
	dst = fmt.Appendf(dst, "old: %s, %s\n", printable.String(d.Old.Name()), spell.Measured(&d.Old, d.Total.Old))
	dst = fmt.Appendf(dst, "new: %s, %s\n", printable.String(d.New.Name()), spell.Measured(&d.New, d.Total.New))
	return append(dst, strings.Join(c.words.Legend(), "\n")+"\n\n"...)
}

func (c *comparison) appendTable(dst []byte) []byte {
	d := c.diff
	heading := fmt.Sprintf("%*s%*s%*s%*s", c.cell, c.words.WithUnit("Old"), c.cell, c.words.WithUnit("New"), c.cell, "Change", relativeCell, "")
	if d.Repeated() {
		heading += fmt.Sprintf("%*s", intervalCell, "Noise")
	}
	dst = append(c.paint(append(dst, heading+"  Function"...), len(dst), bold), '\n')
	dst = append(c.appendFigures(dst, d.Total), "[total]\n"...)
	listed := d.Functions
	if c.Rows > 0 {
		listed = listed[:min(len(listed), c.Rows)]
	}
	names := c.namesWithin(listed, c.room(len(heading)+2))
	for _, f := range listed {
		dst = append(c.appendName(c.appendFigures(dst, f.Change), f, names, len(heading)+2), '\n')
	}
	if rest := d.Functions[len(listed):]; len(rest) > 0 {
		sum := d.Sum(rest)
		if d.Children {
			sum = diff.Change{} // they overlap
		}
		dst = fmt.Appendf(c.appendFigures(dst, sum), "[%d more; --rows 0 lists all]\n", len(rest))
	}
	return dst
}

// appendFigures appends what comes before a name in the table.
func (c *comparison) appendFigures(dst []byte, change diff.Change) []byte {
	dst = c.appendChange(dst, change)
	if c.diff.Repeated() {
		dst = c.paint(fmt.Appendf(dst, " %*s", intervalCell-1, spell.Interval(change)), len(dst), faint)
	}
	return append(dst, "  "...)
}

// room returns how many columns there are from one on.
func (c *comparison) room(column int) int {
	const least, unlimited = 20, 1 << 20
	if c.Columns == 0 {
		return unlimited
	}
	return max(c.Columns-column, least)
}

func (c *comparison) namesWithin(functions []*diff.Function, width int) short.Names {
	names := short.Names{}
	for _, f := range functions {
		names[f.Title] = c.words.Names.Of(f.Title)
	}
	return names.Within(width)
}

// appendName appends a function's name, which starts at a column, and as much of where it is as fits.
func (c *comparison) appendName(dst []byte, f *diff.Function, names short.Names, column int) []byte {
	const leastWhere = 8
	name := names.Of(f.Title)
	dst = append(dst, name...)
	room := c.room(column) - short.Width(name) - len("  ()")
	where := spell.Where(f, c.FullPaths)
	if room < min(leastWhere, len(where)) {
		return dst
	}
	return c.paint(append(dst, "  ("+short.Fit(where, room)+")"...), len(dst), faint)
}

// appendCosts appends the old and the new cost. Zeros are left blank.
func (c *comparison) appendCosts(dst []byte, change diff.Change) []byte {
	return fmt.Appendf(dst, "%*s%*s", c.cell, c.words.Amount(change.Old), c.cell, c.words.Amount(change.New))
}

// changeWidth returns the width of what appendChange appends.
func (c *comparison) changeWidth() int { return 3*c.cell + relativeCell }

// appendChange appends the costs, their difference, and that as a percentage.
func (c *comparison) appendChange(dst []byte, change diff.Change) []byte {
	if !change.Costs() {
		return spell.AppendBlanks(dst, c.changeWidth())
	}
	color, mark := red, " "
	switch {
	case !change.Significant():
		color, mark = faint, "~"
	case change.Delta() < 0:
		color = green
	}
	dst = c.appendCosts(dst, change)
	return c.paint(fmt.Appendf(dst, "%*s %s%*s", c.cell, c.words.Delta(change), mark, relativeCell-2, spell.Relative(change)), len(dst), color)
}
