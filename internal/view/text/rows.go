package text

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file holds the right-hand side of rows, which all layouts share.

func (l *layout) appendRows(dst []byte, f *listing.Function, m margins, folds listing.Folds) []byte {
	for _, warning := range f.Warnings {
		dst = l.appendWarning(m.appendAbove(dst, 0), warning)
	}
	for row := range f.FoldedRows(folds) {
		switch i := row.First; {
		case row.Kind == listing.InstRow:
			dst = l.appendInstruction(m.appendBeside(dst, i), f, i)
		case row.Kind == listing.GapRow:
			dst = l.appendGap(m.appendAbove(dst, i), f, row.Region)
		case l.Source:
			dst = l.appendSource(m.appendAbove(dst, i), f, row.Frame, folds.Depth(row.Frame), l.LineNumbers || !l.Compact)
		}
	}
	return dst
}

// appendInstruction appends instruction i and its remarks.
func (l *layout) appendInstruction(dst []byte, f *listing.Function, i int) []byte {
	if l.RawBytes {
		dst = spell.AppendEncoding(dst, f, i)
	}
	dst = l.asm.Append(dst, f, i)

	for remark := range f.Remarks(i, l.remarks...) {
		if l.shows(remark, f, i) {
			dst = l.appendRemark(dst, remark)
		}
	}
	return append(dst, '\n')
}

// remarkKinds returns the remarks that a style has, in their order.
func (s *Style) remarkKinds(c *listing.Catalog) (kinds []listing.RemarkKind) {
	add := func(kind listing.RemarkKind, wanted bool) {
		if wanted {
			kinds = append(kinds, kind)
		}
	}
	add(listing.ConstantRemark, s.forPeople())
	add(listing.DeadEndRemark, s.forPeople())
	add(listing.DataRemark, c.Types)
	add(listing.BranchRemark, c.HasBranches())
	add(listing.PositionRemark, s.LineSums && !s.forPeople())
	add(listing.BackendRemark, s.ShowOrigin)
	// Scripts read the plain layout, so it points at causes only when asked for the hot regions.
	add(listing.CauseRemark, s.Compact || c.Hot)
	add(listing.FindingRemark, len(c.Findings()) > 0 && !s.Brief)
	add(listing.PositionRemark, s.forPeople() && (s.Source || s.LineSums))
	return kinds
}

func (l *layout) shows(remark listing.Remark, f *listing.Function, i int) bool {
	switch r := remark.(type) {
	case listing.Cause:
		return r.Of(l.events...)
	case listing.Position:
		hasNoRow := r.Telling() == nil && r.Line != 0
		heat := profile.HeatOf(l.peak(f.Entry, f.Blamed(i)))
		return l.LineSums && heat != profile.Cold || hasNoRow && heat == profile.Hot
	}
	return true
}

// remarkStyles has what goes before each kind of remark, and its colour.
var remarkStyles = [...]struct {
	lead  string
	color ink
}{
	listing.DataRemark:     {"\t\t# data-type: ", cyan},
	listing.BranchRemark:   {"  # ", cyan},
	listing.ConstantRemark: {"  # ", cyan},
	listing.DeadEndRemark:  {"  ", faint},
	listing.CauseRemark:    {"  ", yellow},
	listing.FindingRemark:  {"  ", yellow},
	listing.PositionRemark: {" // ", noInk},
	listing.BackendRemark:  {"  ", faint},
}

func (l *layout) appendRemark(dst []byte, remark listing.Remark) []byte {
	style, from := remarkStyles[remark.Kind()], len(dst)
	if l.Brief && remark.Kind() == listing.DataRemark {
		style.lead = "  # data-type: " // a tab has no one width
	}
	dst = spell.AppendRemark(append(dst, style.lead...), remark, l.FullPaths)
	if len(dst) == from+len(style.lead) {
		return dst[:from]
	}
	return l.paint(dst, from, style.color)
}

// appendSource appends a source line, indented by how deeply it is inlined.
func (l *layout) appendSource(dst []byte, f *listing.Function, frame *listing.SourceFrame, depth int, number bool) []byte {
	const numberWidth, deepest, longestBrief = 5, 16, 90
	from := len(dst)
	if number && !frame.Library {
		dst = append(strconv.AppendUint(dst, uint64(frame.Line), 10), ' ')
	}
	if number {
		dst = spell.AlignLeft(dst, from, numberWidth)
	}
	dst = spell.AppendBlanks(dst, 2*min(depth, deepest))
	text := strings.TrimSpace(frame.Text)
	if l.Brief {
		text = ansi.TruncateWc(text, longestBrief, "…")
	}
	dst = l.paint(printable.Append(dst, text), from, cyan)
	if spell.NeedsOrigin(f, frame) {
		from = len(dst)
		if text != "" {
			dst = append(dst, "  "...)
		}
		dst = l.paint(l.appendOrigin(append(dst, "// "...), frame), from, faint)
	}
	return append(dst, '\n')
}

func (l *layout) appendOrigin(dst []byte, frame *listing.SourceFrame) []byte {
	if l.forPeople() {
		return spell.AppendShortOrigin(dst, frame, l.FullPaths)
	}
	return spell.AppendOrigin(dst, frame, l.FullPaths)
}

// appendGap says what a listing leaves out, so that the samples shown and not shown add up.
func (l *layout) appendGap(dst []byte, f *listing.Function, gap listing.Region) []byte {
	return append(l.paint(spell.AppendGap(dst, gap, l.peak(f.Entry, f.Sum(gap))), len(dst), faint), '\n')
}

func (l *layout) appendWarning(dst []byte, warning string) []byte {
	return append(l.paint(printable.Append(append(dst, "// "...), warning), len(dst), yellow), '\n')
}

// appendLineSums lists the function's lines by cost, as perf's -l does. What was inlined into a line counts for
// it, and is broken down beneath it.
func (l *layout) appendLineSums(dst []byte, f *listing.Function) []byte {
	if len(f.Frames) == 0 || len(l.events) == 0 {
		return dst
	}
	dst = fmt.Appendf(dst, "\nSorted summary for file %s\n%s\n\n", printable.String(f.Image.Name), strings.Repeat("-", 46))
	for _, line := range f.HotLines(nil) {
		dst = spell.AppendPosition(append(l.appendFigures(dst, f.Entry, line.Costs, line.Under), ' '), line, l.FullPaths)
		dst = l.appendInlinedSums(append(dst, '\n'), f, line)
	}
	return dst
}

func (l *layout) appendInlinedSums(dst []byte, f *listing.Function, caller *listing.SourceFrame) []byte {
	if profile.HeatOf(max(l.peak(f.Entry, caller.Costs), l.peakUnder(f.Entry, caller.Under))) == profile.Cold {
		return dst
	}
	for _, line := range f.HotLines(caller) {
		dst = append(spell.AppendBlanks(dst, l.width()+2*line.Depth-1), "of which"...)
		dst = l.appendOrigin(append(l.appendFigures(dst, f.Entry, line.Costs, line.Under), ' '), line)
		dst = l.appendInlinedSums(append(dst, '\n'), f, line)
	}
	return dst
}
