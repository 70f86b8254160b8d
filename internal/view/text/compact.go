package text

import (
	"fmt"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// appendCompact appends a function in the --stdio2 layout.
func (l *layout) appendCompact(dst []byte, f *listing.Function) []byte {
	l = l.of(f)
	if l.LineSums {
		dst = l.appendLineSums(dst, f)
	}
	dst = l.appendRows(l.appendCompactHeader(dst, f), f, newArrowed(l, f), f.LibraryFolds())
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
	dst = append(dst, '\n')
	if len(l.events) > 0 {
		dst = append(l.appendTitles(dst), " │\n"...)
	}
	return dst
}
