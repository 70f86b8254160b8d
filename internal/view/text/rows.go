package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file holds the right-hand side of rows, which both layouts share.

// appendInstruction appends instruction i and its remarks.
func (l *listing) appendInstruction(dst []byte, f *annotate.Function, i int) []byte {
	if l.RawBytes {
		dst = spell.AppendEncoding(dst, f, i)
	}
	dst = spell.Asm{Pad: true, Labels: l.Compact, Offsets: l.Offsets}.Append(dst, f, i)

	if l.profile.Types {
		dst = l.appendRemark(dst, "\t\t# data-type: ", spell.AppendData, f, i)
	}
	if l.profile.HasBranches {
		dst = l.appendRemark(dst, "  # ", spell.AppendBranch, f, i)
	}
	if l.LineSums {
		if frame := f.Frame(i); frame != nil && annotate.HeatOf(l.peak(f.Entry, f.Stats(i).Costs)) != annotate.Cold {
			dst = spell.AppendPosition(append(dst, " // "...), frame, l.FullPaths)
		}
	}
	if l.ShowOrigin {
		dst = l.paint(append(append(append(dst, "  ["...), f.Backend(i)...), ']'), len(dst), faint)
	}
	// Scripts read the plain layout, so it points at causes only when asked for the hot regions.
	if (l.Compact || l.profile.Hot) && slices.ContainsFunc(l.events, func(event int) bool { return f.LikelyCause(i, event) }) {
		dst = l.paint(append(dst, "  "+spell.LikelyCause...), len(dst), yellow)
	}
	return append(dst, '\n')
}

// appendRemark appends what word has to say of instruction i, if anything, after a lead.
func (l *listing) appendRemark(dst []byte, lead string, word func([]byte, *annotate.Function, int) []byte, f *annotate.Function, i int) []byte {
	from := len(dst)
	if dst = word(append(dst, lead...), f, i); len(dst) == from+len(lead) {
		return dst[:from]
	}
	return l.paint(dst, from, cyan)
}

// appendSource appends a source line, indented by how deeply it is inlined.
func (l *listing) appendSource(dst []byte, f *annotate.Function, frame *annotate.Frame, number bool) []byte {
	const numberWidth, deepest = 5, 16
	from := len(dst)
	if number {
		dst = spell.AlignLeft(append(strconv.AppendUint(dst, uint64(frame.Line), 10), ' '), from, numberWidth)
	}
	dst = spell.AppendBlanks(dst, 2*min(frame.Depth, deepest))
	text := strings.TrimSpace(frame.Text)
	dst = l.paint(printable.Append(dst, text), from, cyan)
	if spell.NeedsOrigin(f, frame) {
		if from = len(dst); text != "" {
			dst = append(dst, "  "...)
		}
		dst = l.paint(spell.AppendOrigin(append(dst, "// "...), frame, l.FullPaths), from, faint)
	}
	return append(dst, '\n')
}

// appendGap says what a listing leaves out, so that the samples shown and not shown add up.
func (l *listing) appendGap(dst []byte, f *annotate.Function, gap annotate.Region) []byte {
	return append(l.paint(spell.AppendGap(dst, gap, l.peak(f.Entry, f.Sum(gap))), len(dst), faint), '\n')
}

func (l *listing) appendWarning(dst []byte, warning string) []byte {
	return append(l.paint(printable.Append(append(dst, "// "...), warning), len(dst), yellow), '\n')
}

// appendLineSums lists the function's lines by cost, as perf's -l does. What was inlined into a line counts for
// it, and is broken down beneath it.
func (l *listing) appendLineSums(dst []byte, f *annotate.Function) []byte {
	if len(f.Frames) == 0 || len(l.events) == 0 {
		return dst
	}
	dst = fmt.Appendf(dst, "\nSorted summary for file %s\n%s\n\n", printable.String(f.Image.Name), strings.Repeat("-", 46))
	for _, line := range f.HotLines(nil) {
		dst = spell.AppendPosition(append(l.appendCosts(dst, f.Entry, line.Costs), ' '), line, l.FullPaths)
		dst = l.appendInlinedSums(append(dst, '\n'), f, line)
	}
	return dst
}

func (l *listing) appendInlinedSums(dst []byte, f *annotate.Function, caller *annotate.Frame) []byte {
	if annotate.HeatOf(l.peak(f.Entry, caller.Costs)) == annotate.Cold {
		return dst
	}
	for _, line := range f.HotLines(caller) {
		dst = append(spell.AppendBlanks(dst, len(l.events)*l.cell()+2*line.Depth-1), "of which"...)
		dst = spell.AppendOrigin(append(l.appendCosts(dst, f.Entry, line.Costs), ' '), line, l.FullPaths)
		dst = l.appendInlinedSums(append(dst, '\n'), f, line)
	}
	return dst
}
