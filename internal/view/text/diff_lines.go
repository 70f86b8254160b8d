package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// aligned formats the two builds of one function.
type aligned struct {
	*comparison
	digits int // of a line's number
}

func (c *comparison) appendFunction(dst []byte, f *diff.Function) []byte {
	const ruleWidth = 96
	column := c.changeWidth() + 2
	names := c.namesWithin([]*diff.Function{f}, c.room(column))
	dst = append(c.appendChange(append(dst, '\n'), f.Change), "  "...)
	dst = append(c.paint(c.appendName(dst, f, names, column), len(dst), bold), '\n')
	dst = append(dst, strings.Repeat("─", min(ruleWidth, c.room(0)))+"\n"...)

	a := aligned{comparison: c, digits: digitsOf(f)}
	hidden := func(line *diff.Line) bool { return line.Minor && !c.Whole }
	for _, section := range f.Sections {
		lines := slices.DeleteFunc(slices.Clone(section.Lines), hidden)
		if len(lines) > 0 && len(f.Sections) > 1 {
			dst = append(c.appendChange(dst, section.Change), "  "...)
			dst = append(c.paint(append(dst, c.cut(c.sectionTitle(section), column)...), len(dst), bold), '\n')
		}
		for _, line := range lines {
			dst = a.appendRows(a.appendLine(dst, line), line.Rows)
		}
	}
	if lines, sum := c.diff.Minor(f); lines > 0 && !c.Whole {
		dst = c.appendChange(dst, sum)
		dst = append(c.paint(fmt.Appendf(dst, "  ... minor lines: %d, which -s shows", lines), len(dst), faint), '\n')
	}
	return dst
}

func digitsOf(f *diff.Function) (digits int) {
	for _, section := range f.Sections {
		for _, line := range section.Lines {
			for _, source := range []*diff.Source{line.OldSource, line.NewSource} {
				number, _ := spellSource(source)
				digits = max(digits, len(number))
			}
		}
	}
	return digits
}

func spellSource(source *diff.Source) (number, text string) {
	if source == nil {
		return "", ""
	}
	return strconv.Itoa(int(source.Number)), printable.String(strings.TrimSpace(source.Text))
}

// cut ends a text that starts at a column where the screen does.
func (c *comparison) cut(text string, column int) string {
	if len(text) <= c.room(column) {
		return text
	}
	return ansi.TruncateWc(text, c.room(column), "…")
}

func (c *comparison) sectionTitle(s *diff.Section) string {
	if s.File == "" {
		return "code of no line"
	}
	title := strings.TrimPrefix(c.words.Names.Of(s.Name)+", "+spell.Path(s.File, c.FullPaths), ", ")
	if s.Inlined {
		return "inlined " + title
	}
	return title
}

// markColumn returns where a line's mark is.
func (a aligned) markColumn() int { return a.changeWidth() + 2*a.digits + 4 }

// appendLine appends a line's number in each build, and its text. A mark says whose text that is.
func (a aligned) appendLine(dst []byte, line *diff.Line) []byte {
	oldNumber, oldText := spellSource(line.OldSource)
	newNumber, newText := spellSource(line.NewSource)
	row := func(dst []byte, oldNumber, newNumber, mark, text string) []byte {
		text = fmt.Sprintf("  %*s %*s %s %s", a.digits, oldNumber, a.digits, newNumber, mark, a.cut(text, a.markColumn()+2))
		return append(a.paint(append(dst, strings.TrimRight(text, " ")...), len(dst), cyan), '\n')
	}
	dst = a.appendChange(dst, line.Change)
	switch {
	case line.Match == diff.Same:
		return row(dst, oldNumber, newNumber, " ", newText)
	case line.Match == diff.Edited:
		dst = row(dst, oldNumber, "", "-", oldText)
		return row(spell.AppendBlanks(dst, a.changeWidth()), "", newNumber, "+", newText)
	case line.NewSource == nil:
		return row(dst, oldNumber, "", "-", cmp.Or(oldText, "(no text)"))
	case line.OldSource == nil:
		return row(dst, "", newNumber, "+", cmp.Or(newText, "(no text)"))
	case newText != "":
		return row(dst, oldNumber, newNumber, "?", "new: "+newText)
	case oldText != "":
		return row(dst, oldNumber, newNumber, "?", "old: "+oldText)
	}
	return row(dst, oldNumber, newNumber, "?", "(no text)")
}

// appendRows appends instructions under their line's text, or on a narrow screen, straight after their costs.
func (a aligned) appendRows(dst []byte, rows []diff.Row) []byte {
	const comfortable = 56
	column := a.markColumn()
	if a.room(column) < comfortable {
		column = 2*a.cell + 2
	}
	for i, row := range rows {
		switch {
		case !row.Minor || a.Whole:
			dst = spell.AppendBlanks(a.appendCosts(dst, row.Costs()), column-2*a.cell)
			dst = append(a.appendInst(dst, row, column), '\n')
		case i == 0 || !rows[i-1].Minor:
			dst = append(spell.AppendBlanks(dst, column), "  ...\n"...)
		}
	}
	return dst
}

func (a aligned) appendInst(dst []byte, row diff.Row, column int) []byte {
	in, mark, color := row.NewInst, "  ", noInk
	if row.NewInst == nil {
		in, mark, color = row.OldInst, "- ", red
	} else if row.OldInst == nil {
		mark, color = "+ ", green
	}
	remark := ""
	if row.LikelyCause() {
		remark = "  ◀ likely cause"
	}
	text := append(spell.AppendHex([]byte(mark), in.Addr()), ":  "...)
	text = spell.Asm{Pad: true, Labels: true, Short: &a.words.Names}.Append(text, in.Function, in.Index)
	dst = a.paint(append(dst, a.cut(string(text), column+short.Width(remark))...), len(dst), color)
	return a.paint(append(dst, remark...), len(dst), yellow)
}
