package text

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// appendPlain appends a function in perf's --stdio layout. With no events, what is left resembles objdump's.
func (l *layout) appendPlain(dst []byte, f *listing.Function) []byte {
	if l.LineSums {
		dst = l.appendLineSums(dst, f)
	}
	rule, margin := " :   ", strings.Repeat(" ", l.width())+" : "
	if len(l.events) == 0 {
		rule, margin = "    ", "  "
		dst = fmt.Appendf(dst, "\n%016x <%s>:\n", f.Addr, spell.Title(f.Entry))
	} else {
		dst = l.appendPlainHeader(dst, f)
		dst = fmt.Appendf(dst, "%s0    %#x <%s>:\n", margin, f.Addr, spell.Title(f.Entry))
	}
	for _, warning := range f.Warnings {
		dst = l.appendWarning(append(dst, margin...), warning)
	}
	for row := range f.Rows() {
		switch i := row.First; row.Kind {
		case listing.InstRow:
			dst = append(l.appendStats(dst, f, f.Stats(i)), rule...)
			dst = append(spell.AppendHex(dst, f.Insts[i].Addr), ":   "...)
			dst = l.appendInstruction(dst, f, i)
		case listing.SourceRow:
			if l.Source {
				dst = l.appendSource(append(dst, margin...), f, row.Frame, row.Frame.Depth, true)
			}
		case listing.GapRow:
			dst = l.appendGap(append(dst, margin...), f, row.Region)
		}
	}
	return dst
}

func (l *layout) appendPlainHeader(dst []byte, f *listing.Function) []byte {
	from := len(dst)
	dst = append(l.appendTitles(dst), " |\tSource code & Disassembly of "...)
	dst = append(append(dst, spell.Path(f.Image.Name, l.FullPaths)...), " for "...)
	dst = l.appendEventNames(dst)
	dst = fmt.Appendf(dst, " (%d samples, percent: %s)", f.Costs.At(l.events[0]).Samples, l.Measure)
	dashes := strings.Repeat("-", len(dst)-from+l.width()+1)
	return append(append(append(l.paint(dst, from, bold), '\n'), dashes...), '\n')
}
