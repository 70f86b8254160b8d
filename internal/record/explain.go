package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/perfdata"
)

// explain says what the samples leave out.
func (r *recording) explain() {
	result, h := r.result, r.journal.header
	if len(result.Runs) == 0 {
		return
	}
	if result.Samples == 0 {
		result.warn("nothing was sampled: %s", r.whyNothing())
		return
	}
	if r.journal.setIDs {
		result.warn("a program was not sampled: %s", setIDs)
	}
	if slices.ContainsFunc(result.Runs, func(run perfdata.Run) bool { return run.Status != result.Runs[0].Status }) {
		result.warn("the runs did not all end with the same status, so they may not have done the same work")
	}
	result.Notes = perf.Unsampled(result.Runs, perf.SamplesKernel(h))
}

const setIDs = "it is setuid or setgid, has file capabilities or cannot be read, and the kernel stops following such a " +
	"program as it starts; run it as its owner, or as root with -a"

func (r *recording) whyNothing() string {
	opts, h := r.opts, r.journal.header
	total := perf.Total(r.result.Runs)
	busy := total.User + total.System
	first := &h.Events[0].Attr
	countsTime := first.Timer() || first.Type == perfdata.PMUHardware && first.Config == 0
	events := strings.Join(r.result.Events, " or ")
	switch {
	case r.result.Lost > 0:
		return "every sample was lost; give -m a larger size"
	case r.journal.setIDs:
		return "the program ran, but " + setIDs
	case opts.Delay > 0 && total.Elapsed() <= opts.Delay*time.Duration(len(r.result.Runs)):
		return "it was over before the delay of -D was"
	case !total.Timed && opts.Cgroups != nil && countsTime:
		return "nothing in the control group ran; it was idle, or its processes are in another"
	case total.Timed && busy == 0:
		return fmt.Sprintf("it was idle for all of the %s; record while it has work", total.Elapsed().Round(time.Millisecond))
	case !countsTime && !perf.SamplesKernel(h):
		return fmt.Sprintf("too few %s occurred in user code, and the kernel is not sampled; lower -c, or run as root", events)
	case !countsTime:
		return fmt.Sprintf("too few %s occurred; lower -c", events)
	case total.Timed && !perf.SamplesKernel(h) && total.System > total.User:
		return fmt.Sprintf("it ran in the kernel (%s), which is not sampled; run as root", total.System.Round(time.Microsecond))
	}
	ran := cmp.Or(busy, total.Elapsed()).Round(time.Microsecond)
	return fmt.Sprintf("it ran for only %s where and when it was sampled; give it more work, or raise -F", ran)
}
