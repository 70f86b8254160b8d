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
	m := addressed{l, f}
	if len(l.events) == 0 {
		dst = fmt.Appendf(dst, "\n%016x <%s>:\n", f.Addr, spell.Title(f.Entry))
	} else {
		dst = m.appendAbove(l.appendPlainHeader(dst, f), 0)
		dst = fmt.Appendf(dst, "0    %#x <%s>:\n", f.Addr, spell.Title(f.Entry))
	}
	return l.appendRows(dst, f, m, nil)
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
