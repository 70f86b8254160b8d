// Package table lays out a report: as perf report --stdio does, or as JSON.
package table

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Style adjusts the text.
type Style struct {
	Columns []report.Column
	// Widths holds fixed widths for the first columns, to which keys are cut. Zero fits a column to its values.
	Widths []int
	// Separator, if set, goes between columns in place of two blanks, and never within one.
	Separator string
	// Header holds comment lines to start with, and Fixed those that name the values of columns which were left out.
	Header, Fixed string
	Graph         GraphStyle
	Bare          bool // print no comments
	FullPaths     bool // of source files
	LongNames     bool // of binaries
	// Screen, if set, asks for short names and no more than fits.
	Screen *Screen
}

const bufferSize = 64 << 10

// Write prints a report as text.
//
//nolint:errcheck // the buffer keeps its first error for Flush
func Write(w io.Writer, r *report.Report, style Style) error {
	out := bufio.NewWriterSize(w, bufferSize)
	switch {
	case style.Bare:
	case style.Screen != nil:
		out.WriteString(style.Header + style.Fixed)
	default:
		out.WriteString(cmp.Or(style.Header, "# Add --header to see where and how this was recorded.\n#\n"))
		fmt.Fprintf(out, "%s#\n# Total Lost Samples: %d\n#\n", style.Fixed, r.Lost)
	}
	if style.Screen != nil {
		style.Screen = style.Screen.share(len(r.Tables))
	}
	for _, whole := range r.Tables {
		t := whole
		if style.Screen != nil {
			t = style.Screen.topOf(whole)
			t.Rows = withShortNames(t.Rows)
		}
		l := newLayout(r, t, &style)
		if !style.Bare {
			writeTotals(out, r, t)
			l.writeHeadings(out)
		}
		written := l.writeRows(out)
		out.Write(appendRest(nil, whole, written))
		if !style.Bare && style.Screen == nil {
			out.WriteString("\n\n")
		}
	}
	return out.Flush()
}

func writeTotals(out io.Writer, r *report.Report, t *report.Table) {
	var total profile.Cost
	var names []string
	for _, e := range t.Events {
		total.Add(e.Total)
		names = append(names, e.Name)
	}
	title, plural := strings.Join(names, ", "), ""
	if len(names) > 1 {
		plural = "s"
	}
	if t.Group != "" {
		title = strings.Replace(t.Group, "{anon_group}", "anon group", 1) + " { " + title + " }"
	}
	count, units := total.Samples, " KMG"
	for count > 1000 && len(units) > 1 {
		count, units = count/1000, units[1:]
	}
	fmt.Fprintf(out, "# Samples: %d%c of event%s '%s'\n# Event count (approx.): %d\n", count, units[0], plural, printable.String(title), total.Period)
	byData := r.Has(report.Type, report.TypeOff, report.TypeLine)
	bySource := r.Has(report.SrcLine, report.SrcFile, report.Inline, report.Own) && !r.Has(report.SymOff)
	for _, e := range t.Events {
		switch name := printable.String(e.Name); {
		case (byData || bySource) && r.Skid.Shifts(e.Trigger):
			fmt.Fprintf(out, "# Samples of %s are blamed on their cause; --skid=0 turns this off.\n", name)
		case byData && !e.Timer() && !e.Precise():
			fmt.Fprintf(out, "# Samples of %s skid, so their types are approximate; record with :pp, or with perf mem.\n", name)
		}
	}
	fmt.Fprint(out, "#\n")
}

// layout is the columns of one table.
type layout struct {
	*Style
	table   *report.Table
	columns []column
}

type column struct {
	report.Column
	heading string
	width   int
	cells   []string // of a key, by row
}

// figureWidth returns the room that a figure has for each event.
func figureWidth(c report.Column) int {
	if c == report.Children || c == report.Overhead {
		return 8
	}
	return 12
}

func newLayout(r *report.Report, t *report.Table, style *Style) *layout {
	l := &layout{Style: style, table: t}
	for i, kind := range style.Columns {
		c := column{Column: kind, heading: headings[kind], width: figureWidth(kind) * len(t.Events)}
		if kind == report.Overhead && r.Children {
			c.heading = "Self"
		}
		if kind.IsKey() {
			l.fit(&c)
		}
		if i < len(style.Widths) && style.Widths[i] > 0 && kind.IsKey() {
			c.width = style.Widths[i]
		}
		l.columns = append(l.columns, c)
	}
	if style.Screen != nil {
		l.fitScreen()
	}
	return l
}

// fit words a key's cells. As in perf, the rows under the limit count for the width too.
func (l *layout) fit(c *column) {
	c.width, c.cells = len(c.heading), make([]string, len(l.table.Rows))
	type value struct {
		task  *report.Task
		place *report.Place
	}
	worded, isTask := map[value]string{}, c.IsTask()
	for i, row := range l.table.Rows {
		key := value{place: row.Place}
		if isTask {
			key = value{task: row.Task}
		}
		if text, known := worded[key]; known {
			c.cells[i] = text
			continue
		}
		c.cells[i] = l.cell(c.Column, row)
		if l.Separator != "" {
			c.cells[i] = strings.ReplaceAll(c.cells[i], l.Separator, ".")
		}
		worded[key] = c.cells[i]
		c.width = max(c.width, l.widthOf(c.cells[i]))
		if c.Column == report.DSO && (row.DSO == "[unknown]" || row.Mode != 0 && row.Function == "") {
			c.width = max(c.width, 16) // perf leaves room for an address
		}
	}
}

func (l *layout) writeHeadings(out *bufio.Writer) {
	line, dots := []byte("# "), []byte("# ")
	for i, c := range l.columns {
		if i > 0 {
			line, dots = l.appendGap(line), l.appendGap(dots)
		}
		if c.IsKey() {
			line = l.appendCut(line, c.heading, c.width, true)
		} else {
			line = fmt.Appendf(line, "%*s", c.width, c.heading)
		}
		dots = append(dots, strings.Repeat(".", c.width)...)
	}
	fmt.Fprintf(out, "%s\n", line)
	if l.Separator == "" {
		fmt.Fprintf(out, "%s\n#\n", dots)
	}
}

// writeRows returns how many rows it wrote. It draws several rows' graphs at a time, since nearly all the work is theirs.
//
//nolint:errcheck // the buffer keeps its first error for Flush
func (l *layout) writeRows(out *bufio.Writer) int {
	rows := l.table.Rows[:l.table.Shown]
	if len(rows) == 0 || rows[0].Tree == nil {
		for i := range rows {
			out.Write(l.appendRow(out.AvailableBuffer(), i))
		}
		return len(rows)
	}
	// As in perf, a graph does not repeat the function that leads a row.
	first := l.columns[slices.IndexFunc(l.columns, func(c column) bool { return c.IsKey() })]
	if l.Screen != nil {
		return l.writeScreenOfGraphs(out, first.Column == report.Sym)
	}
	draw := func(i int) []byte {
		return l.appendGraph(l.appendRow(nil, i), rows[i], first.Column == report.Sym, printable.String)
	}
	for text := range parallel.Ordered(parallel.UpTo(len(rows)), draw) {
		out.Write(text)
	}
	return len(rows)
}

func (l *layout) appendGap(dst []byte) []byte {
	if l.Separator == "" {
		return append(dst, "  "...)
	}
	return append(dst, l.Separator...)
}

func (l *layout) appendRow(dst []byte, i int) []byte {
	for n := range l.columns {
		c := &l.columns[n]
		if n > 0 || l.Separator == "" {
			dst = l.appendGap(dst)
		}
		if c.IsKey() {
			dst = l.appendCut(dst, c.cells[i], c.width, n < len(l.columns)-1)
			continue
		}
		start := len(dst)
		for event := range l.table.Events {
			dst = l.appendFigure(dst, c.Column, l.table.Rows[i], event)
		}
		dst = spell.AlignLeft(dst, start, c.width)
	}
	return append(dst, '\n')
}

func (l *layout) appendFigure(dst []byte, c report.Column, row *report.Row, event int) []byte {
	var buf [24]byte
	figure := buf[:0]
	switch c {
	case report.Samples:
		figure = strconv.AppendUint(figure, row.Self[event].Samples, 10)
	case report.Period:
		figure = strconv.AppendUint(figure, row.Self[event].Period, 10)
	case report.Children:
		figure = append(strconv.AppendFloat(figure, l.table.Percent(row.Total, event), 'f', 2, 64), '%')
	default:
		figure = append(strconv.AppendFloat(figure, l.table.Percent(row.Self, event), 'f', 2, 64), '%')
	}
	dst = append(dst, ' ')
	if l.Separator == "" {
		dst = spell.AppendBlanks(dst, figureWidth(c)-1-len(figure))
	}
	return append(dst, figure...)
}

// appendCut appends as much of a text as fits a width, and if pad is set, fills it.
func (s *Style) appendCut(dst []byte, text string, width int, pad bool) []byte {
	if s.widthOf(text) > width {
		text = strings.ToValidUTF8(text[:width], "")
	}
	dst = append(dst, text...)
	if pad {
		return spell.AppendBlanks(dst, width-s.widthOf(text))
	}
	return dst
}

// widthOf counts bytes as perf does, or on a screen, columns.
func (s *Style) widthOf(text string) int {
	if s.Screen != nil {
		return short.Width(text)
	}
	return len(text)
}
