package text

import (
	"fmt"
	"io"

	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
)

// fewMisses is how many groups, and how many functions of each, are listed unless all are asked for.
const fewMisses = 8

// What the samples of a miss lack, as [WriteMisses] says it.
const (
	NotAnnotated = "are not annotated"
	NoFunction   = "have no function"
)

// WriteMisses sums up the samples, out of a total, that lack something.
func WriteMisses(w io.Writer, misses []profile.Miss, total uint64, lack string, all bool) {
	var missed uint64
	for _, m := range misses {
		missed += m.Costs.Samples()
	}
	if missed > 0 {
		fmt.Fprintf(w, "hotasm: %d of %d samples (%.1f%%) %s:\n", missed, total, 100*float64(missed)/float64(total), lack)
	}
	for i, m := range misses {
		image, reason, samples := printable.String(m.Image), printable.String(m.Reason), m.Costs.Samples()
		switch {
		case i == fewMisses && !all:
			fmt.Fprintf(w, "%8d in %d more groups, which -v lists\n", missed, len(misses)-i)
			return
		case samples == 0:
			fmt.Fprintf(w, "hotasm: callers or branches in %s have no function: %s\n", image, reason)
		default:
			fmt.Fprintf(w, "%8d in %s: %s\n", samples, image, reason)
		}
		missed -= samples
		for j, f := range m.Functions {
			if j == fewMisses && !all {
				fmt.Fprintf(w, "%16s and %d more functions, which -v lists\n", "", len(m.Functions)-j)
				break
			}
			fmt.Fprintf(w, "%16d %s\n", f.Costs.Samples(), printable.String(f.Name))
		}
	}
}
