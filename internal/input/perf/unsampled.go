package perf

import (
	"fmt"
	"slices"
	"time"

	"github.com/hotasm/hotasm/perfdata"
)

// Unsampled says, a line each, what large parts of the time of some runs no sample can show.
func Unsampled(runs []perfdata.Run, kernelSampled bool) (notes []string) {
	const (
		leastSystem  = 20 * time.Millisecond // the kernel parts user from system time by its ticks
		leastWaiting = 200 * time.Millisecond
	)
	total := Total(runs)
	busy, elapsed := total.User+total.System, total.Elapsed()
	if !total.Timed {
		return nil
	}
	if !kernelSampled && total.System >= leastSystem && total.System >= busy/20 {
		notes = append(notes, fmt.Sprintf("%.0f%% of the processor time (%.2f s of %.2f s) was in the kernel, which was not sampled; "+
			"to see it, record as root or with kernel.perf_event_paranoid at 1, and without :u",
			100*total.System.Seconds()/busy.Seconds(), total.System.Seconds(), busy.Seconds()))
	}
	if busy < elapsed/3 && elapsed-busy >= leastWaiting {
		notes = append(notes, fmt.Sprintf("the program mostly waited: it ran for %.2f s of %.2f s, and samples show only running",
			busy.Seconds(), elapsed.Seconds()))
	}
	return notes
}

// Total returns the run that some would make, one straight after another.
func Total(runs []perfdata.Run) perfdata.Run {
	total := perfdata.Run{Timed: len(runs) > 0}
	for _, r := range runs {
		total.End += r.End - r.Start
		total.User += r.User
		total.System += r.System
		total.Timed = total.Timed && r.Timed
	}
	return total
}

// SamplesKernel reports whether any event samples the kernel. If none does, the runs' system time has no samples.
func SamplesKernel(h *perfdata.Header) bool {
	return slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool {
		return !e.Attr.Dummy() && e.Attr.Flags&perfdata.AttrExcludeKernel == 0
	})
}
