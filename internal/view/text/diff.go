package text

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// DiffStyle is the user's choice of what a comparison shows.
type DiffStyle struct {
	Style
	// Rows is how many functions the table lists. Zero lists all.
	Rows int
	// Whole shows minor lines and instructions too.
	Whole bool
}

// comparison formats a [diff.Diff].
type comparison struct {
	DiffStyle
	diff *diff.Diff
	// All costs are in one unit, so that they can be compared at a glance.
	unit     string
	scale    float64
	decimals int
}

const diffCell = 10

// WriteDiff writes the table of functions, and then each function that has been aligned.
func WriteDiff(w io.Writer, d *diff.Diff, style DiffStyle) error {
	c := comparison{DiffStyle: style, diff: d, unit: "ms", scale: 1e6, decimals: 1}
	if !d.Timer {
		c.unit, c.scale = "", 1
		for _, unit := range []string{"k", "M", "G"} {
			if float64(max(d.Total.Old.Period, d.Total.New.Period)) >= 1e5*c.scale {
				c.unit, c.scale = unit, 1000*c.scale
			}
		}
		c.decimals = len(c.unit)
	}
	dst := c.appendFindings(c.appendTable(nil))
	for _, f := range d.Functions {
		if f.Sections != nil {
			dst = c.appendFunction(dst, f)
		}
	}
	_, err := w.Write(dst)
	return err
}

func (c *comparison) appendTable(dst []byte) []byte {
	d := c.diff
	dst = fmt.Appendf(dst, "old: %s, %d samples of %s\n", printable.String(d.Old.Name), d.Total.Old.Samples, printable.String(d.Old.Event()))
	dst = fmt.Appendf(dst, "new: %s, %d samples of %s\n", printable.String(d.New.Name), d.Total.New.Samples, printable.String(d.New.Event()))
	dst = append(dst, "~ marks a change that is within sampling noise\n\n"...)
	from := len(dst)
	for _, title := range []string{"Old", "New", "Change"} {
		dst = fmt.Appendf(dst, "%*s", diffCell, strings.TrimSpace(title+" "+c.unit))
	}
	dst = append(c.paint(fmt.Appendf(dst, "%*s  Function", diffCell, ""), from, bold), '\n')
	dst = append(c.appendChange(dst, d.Total), "  [total]\n"...)
	listed := d.Functions
	if c.Rows > 0 {
		listed = listed[:min(len(listed), c.Rows)]
	}
	for _, f := range listed {
		dst = append(c.appendName(append(c.appendChange(dst, f.Change), "  "...), f), '\n')
	}
	if rest := d.Functions[len(listed):]; len(rest) > 0 {
		dst = fmt.Appendf(c.appendChange(dst, d.Sum(rest)), "  [%d more, which --rows 0 lists]\n", len(rest))
	}
	return dst
}

func (c *comparison) appendName(dst []byte, f *diff.Function) []byte {
	where := spell.Path(f.Image, c.FullPaths)
	if f.File != "" {
		where += ", " + spell.Path(f.File, c.FullPaths)
	}
	dst = printable.Append(dst, f.Name)
	return c.paint(append(dst, "  ("+where+")"...), len(dst), faint)
}

// appendCosts appends the old and the new cost. Zeros are left blank.
func (c *comparison) appendCosts(dst []byte, change diff.Change) []byte {
	for _, period := range []uint64{change.Old.Period, change.New.Period} {
		from := len(dst)
		if period > 0 {
			dst = fmt.Appendf(dst, " %.*f", c.decimals, float64(period)/c.scale)
		}
		dst = spell.AlignRight(dst, from, diffCell)
	}
	return dst
}

// appendChange appends the costs, their difference, and that as a percentage.
func (c *comparison) appendChange(dst []byte, change diff.Change) []byte {
	if !change.Sampled() {
		return spell.AppendBlanks(dst, 4*diffCell)
	}
	relative, color, mark := "", faint, "~"
	if percent, ok := change.Percent(); ok && math.Abs(percent) < 1000 {
		relative = fmt.Sprintf("%+.1f%%", percent)
	} else if ok {
		relative = fmt.Sprintf("%+.0f%%", percent)
	}
	if change.Significant() {
		if color, mark = red, " "; change.Delta() < 0 {
			color = green
		}
	}
	dst = c.appendCosts(dst, change)
	return c.paint(fmt.Appendf(dst, " %+*.*f %s%*s", diffCell-1, c.decimals, change.Delta()/c.scale, mark, diffCell-2, relative), len(dst), color)
}

func (c *comparison) appendFunction(dst []byte, f *diff.Function) []byte {
	dst = append(dst, '\n')
	dst = append(c.appendChange(dst, f.Change), "  "...)
	dst = append(c.paint(c.appendName(dst, f), len(dst), bold), '\n')
	dst = append(append(dst, strings.Repeat("─", 4*diffCell+56)...), '\n')
	hidden := func(line *diff.Line) bool { return line.Minor && !c.Whole }
	for _, section := range f.Sections {
		lines := slices.DeleteFunc(slices.Clone(section.Lines), hidden)
		if len(lines) > 0 && len(f.Sections) > 1 {
			dst = append(c.appendChange(dst, section.Change), "  "...)
			dst = append(c.paint(append(dst, c.sectionTitle(section)...), len(dst), bold), '\n')
		}
		for _, line := range lines {
			dst = c.appendRows(c.appendLine(dst, line), line.Rows)
		}
	}
	if lines, sum := c.diff.Minor(f); lines > 0 && !c.Whole {
		dst = c.appendChange(dst, sum)
		dst = append(c.paint(fmt.Appendf(dst, "  ... lines with little cost: %d, which -s shows", lines), len(dst), faint), '\n')
	}
	return dst
}

func (c *comparison) sectionTitle(s *diff.Section) string {
	switch {
	case s.File == "":
		return "code of no line"
	case s.Inlined:
		return "inlined " + printable.String(s.Name) + ", " + spell.Path(s.File, c.FullPaths)
	}
	return strings.TrimPrefix(printable.String(s.Name)+", "+spell.Path(s.File, c.FullPaths), ", ")
}

// appendLine appends a line's number in each build, and its text. A mark says whose text that is.
func (c *comparison) appendLine(dst []byte, line *diff.Line) []byte {
	var numbers, texts [2]string
	for i, source := range []*diff.Source{line.OldSource, line.NewSource} {
		if source != nil {
			numbers[i], texts[i] = strconv.Itoa(int(source.Number)), printable.String(strings.TrimSpace(source.Text))
		}
	}
	row := func(dst []byte, oldNumber, newNumber, mark, text string) []byte {
		return append(c.paint(append(dst, strings.TrimRight(fmt.Sprintf(" %5s %5s %s %s", oldNumber, newNumber, mark, text), " ")...), len(dst), cyan), '\n')
	}
	dst = c.appendChange(dst, line.Change)
	switch {
	case line.Match == diff.Same:
		return row(dst, numbers[0], numbers[1], " ", texts[1])
	case line.Match == diff.Edited:
		return row(spell.AppendBlanks(row(dst, numbers[0], "", "-", texts[0]), 4*diffCell), "", numbers[1], "+", texts[1])
	case line.NewSource == nil:
		return row(dst, numbers[0], "", "-", cmp.Or(texts[0], "(no text)"))
	case line.OldSource == nil:
		return row(dst, "", numbers[1], "+", cmp.Or(texts[1], "(no text)"))
	case texts[1] != "":
		return row(dst, numbers[0], numbers[1], "?", "new: "+texts[1])
	case texts[0] != "":
		return row(dst, numbers[0], numbers[1], "?", "old: "+texts[0])
	}
	return row(dst, numbers[0], numbers[1], "?", "(no text)")
}

func (c *comparison) appendRows(dst []byte, rows []diff.Row) []byte {
	const indent = 2*diffCell + 14
	for i, row := range rows {
		if row.Minor && !c.Whole {
			if i == 0 || !rows[i-1].Minor {
				dst = append(spell.AppendBlanks(dst, 2*diffCell+indent), "  ...\n"...)
			}
			continue
		}
		in, mark, color := row.NewInst, "  ", noInk
		if row.NewInst == nil {
			in, mark, color = row.OldInst, "- ", red
		} else if row.OldInst == nil {
			mark, color = "+ ", green
		}
		dst = spell.AppendBlanks(c.appendCosts(dst, row.Change), indent)
		from := len(dst)
		dst = append(spell.AppendHex(append(dst, mark...), in.Addr()), ":  "...)
		dst = c.paint(spell.Asm{Pad: true, Labels: true}.Append(dst, in.Function, in.Index), from, color)
		if row.LikelyCause() {
			dst = c.paint(append(dst, "  ◀ likely cause"...), len(dst), yellow)
		}
		dst = append(dst, '\n')
	}
	return dst
}
