package perf

import (
	"fmt"
	"time"

	"github.com/hotasm/hotasm/perfdata"
)

// Unsampled says, a line each, what large parts of the time of some runs no sample can show.
func Unsampled(runs []perfdata.Run, kernelSampled bool) (notes []string) {
	const (
		leastSystem  = 20 * time.Millisecond // the kernel parts user from system time by its ticks
		leastWaiting = 200 * time.Millisecond
	)
	total := perfdata.Total(runs)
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
