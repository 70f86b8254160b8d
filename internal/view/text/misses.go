package text

import (
	"fmt"
	"io"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// WriteMisses sums up the samples that are on no instruction. Unless all is set, it keeps to the largest groups
// and their hottest functions.
func WriteMisses(w io.Writer, p *annotate.Profile, all bool) {
	const few = 8
	misses := p.Misses()
	if len(misses) == 0 {
		return
	}
	var missed, total uint64
	for _, m := range misses {
		missed += m.Costs.Samples()
	}
	for _, e := range p.Events {
		total += e.Total.Samples
	}
	if total > 0 {
		fmt.Fprintf(w, "hotasm: %d of %d samples (%.1f%%) are not annotated:\n", missed, total, 100*float64(missed)/float64(total))
	}
	for i, m := range misses {
		if i == few && !all {
			fmt.Fprintf(w, "%8d in %d more groups, which -v lists\n", missed, len(misses)-i)
			return
		}
		missed -= m.Costs.Samples()
		fmt.Fprintf(w, "%8d in %s: %s\n", m.Costs.Samples(), printable.String(m.Image), printable.String(m.Reason))
		for j, e := range m.Functions {
			if j == few && !all {
				fmt.Fprintf(w, "%16s and %d more functions, which -v lists\n", "", len(m.Functions)-j)
				break
			}
			fmt.Fprintf(w, "%16d %s\n", e.Costs.Samples(), spell.Title(e))
		}
	}
}
