package text

import (
	"fmt"
	"io"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/symbolize"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// fewMisses is how many groups, and how many functions of each, are listed unless all are asked for.
const fewMisses = 8

// WriteMisses sums up the samples that are on no instruction.
func WriteMisses(w io.Writer, p *annotate.Profile, all bool) {
	misses := p.Misses()
	if len(misses) == 0 {
		return
	}
	var missed uint64
	for _, m := range misses {
		missed += m.Costs.Samples()
	}
	if total := p.Samples(); total > 0 {
		writeShare(w, missed, total, "are not annotated")
	}
	for i, m := range misses {
		if i == fewMisses && !all {
			writeRest(w, missed, len(misses)-i)
			return
		}
		missed -= m.Costs.Samples()
		writeGroup(w, m.Costs.Samples(), m.Image, m.Reason)
		for j, e := range m.Functions {
			if j == fewMisses && !all {
				fmt.Fprintf(w, "%16s and %d more functions, which -v lists\n", "", len(m.Functions)-j)
				break
			}
			fmt.Fprintf(w, "%16d %s\n", e.Costs.Samples(), spell.Title(e))
		}
	}
}

// WriteUnnamed sums up the samples, out of a total, that have no function.
func WriteUnnamed(w io.Writer, misses []symbolize.Miss, total uint64, all bool) {
	var missed uint64
	for _, m := range misses {
		missed += m.Samples
	}
	if missed > 0 {
		writeShare(w, missed, total, "have no function")
	}
	for i, m := range misses {
		switch {
		case i == fewMisses && !all:
			writeRest(w, missed, len(misses)-i)
			return
		case m.Samples == 0:
			fmt.Fprintf(w, "hotasm: callers or branches in %s have no function: %s\n", printable.String(m.Image), printable.String(m.Reason))
		default:
			writeGroup(w, m.Samples, m.Image, m.Reason)
		}
		missed -= m.Samples
	}
}

func writeShare(w io.Writer, missed, total uint64, lack string) {
	fmt.Fprintf(w, "hotasm: %d of %d samples (%.1f%%) %s:\n", missed, total, 100*float64(missed)/float64(total), lack)
}

func writeGroup(w io.Writer, samples uint64, image, reason string) {
	fmt.Fprintf(w, "%8d in %s: %s\n", samples, printable.String(image), printable.String(reason))
}

func writeRest(w io.Writer, samples uint64, groups int) {
	fmt.Fprintf(w, "%8d in %d more groups, which -v lists\n", samples, groups)
}
