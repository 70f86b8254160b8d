package text

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

const arrowLanes = 6

// appendCompact appends a function in the --stdio2 layout: labels only where needed, and jump arrows.
func (l *layout) appendCompact(dst []byte, f *listing.Function) []byte {
	if l.LineSums {
		dst = l.appendLineSums(dst, f)
	}
	dst = l.appendCompactHeader(dst, f)
	margin := strings.Repeat(" ", l.width()) + " │ "
	for _, warning := range f.Warnings {
		dst = l.appendWarning(append(dst, margin...), warning)
	}

	var gutter spell.Gutter
	if l.Arrows {
		gutter = spell.NewGutter(f, arrowLanes)
	}
	jumps := f.Graph().JumpsTo()
	labelWidth := len(l.asm.AppendLabel(nil, f, f.Symbol.End())) + len(" : ")
	if l.JumpCounts {
		labelWidth += len("99 ")
	}
	folds := f.LibraryFolds()
	for row := range f.FoldedRows(folds) {
		i := row.First
		if row.Kind == listing.SourceRow && !l.Source {
			continue
		}
		if row.Kind != listing.InstRow {
			dst = append(dst, margin...)
			dst = spell.AppendBlanks(l.paint(gutter.AppendAbove(dst, i), len(dst), faint), labelWidth)
			if row.Kind == listing.GapRow {
				dst = l.appendGap(dst, f, row.Region)
			} else {
				dst = l.appendSource(dst, f, row.Frame, folds.Depth(row.Frame), l.LineNumbers)
			}
			continue
		}
		in := &f.Insts[i]
		dst = append(l.appendStats(dst, f, f.Stats(i)), " │ "...)
		dst = l.paint(gutter.Append(dst, i), len(dst), faint)
		from := len(dst)
		if l.JumpCounts && jumps[i] > 0 {
			dst = append(strconv.AppendInt(dst, int64(jumps[i]), 10), ' ')
		}
		if spell.HasLabel(in, jumps[i], l.OffsetLevel) {
			dst = append(l.asm.AppendLabel(dst, f, in.Addr), ": "...)
		}
		dst = append(spell.AlignRight(dst, from, labelWidth), spell.FlowMark(f, i)...)
		dst = l.appendInstruction(append(dst, ' '), f, i)
	}
	return append(dst, '\n')
}

func (l *layout) appendCompactHeader(dst []byte, f *listing.Function) []byte {
	if len(l.events) > 0 {
		cost := f.Costs.At(l.events[0])
		dst = l.appendEventNames(fmt.Appendf(dst, "Samples: %d of event '", cost.Samples))
		dst = fmt.Appendf(dst, "', %.2f%% of all, Event count (approx.): %d, [percent: %s]\n",
			l.catalog.Share(f.Costs, l.events[0]), cost.Period, l.Measure)
	}
	dst = l.paint(fmt.Appendf(dst, "%s() %s", spell.Title(f.Entry), printable.String(f.Image.Name)), len(dst), bold)
	if dst = append(dst, '\n'); len(l.events) > 0 {
		dst = append(l.appendTitles(dst), " │\n"...)
	}
	return dst
}
