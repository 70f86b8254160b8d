package diff

import (
	"slices"
	"time"

	"github.com/hotasm/hotasm/internal/profile"
)

// Kernel is the name of the time in the kernel, where that was not sampled in every run.
const Kernel = "[kernel]"

// tick is the usual step by which a kernel parts system from user time.
const tick = 4 * time.Millisecond

// settleKernel makes the sides count the same time where some run did not sample the kernel. If system times can stand
// in for the samples, it returns the row for both, and otherwise it leaves the kernel out.
func (d *Diff) settleKernel() *Function {
	runs := slices.Concat(d.Old.Catalog.CommandRuns, d.New.Catalog.CommandRuns)
	if !slices.ContainsFunc(runs, func(run profile.CommandRun) bool { return run.UserOnly }) {
		return nil
	}
	unknown := slices.ContainsFunc(runs, func(run profile.CommandRun) bool { return run.UserOnly && !run.Timed })
	if d.Timer && !d.Filtered && !unknown {
		return &Function{Name: Kernel, Reason: "system time, not sampled"}
	}
	for _, s := range d.sides() {
		all := s.compared
		s.compared = all.Filter(func(count *profile.Count) bool { return !inKernel(all, count.Location) })
		if len(s.compared.Counts) < len(all.Counts) {
			d.note(s.Name() + ": its samples in the kernel are left out, since not every run sampled that")
		}
	}
	return nil
}

func inKernel(p *profile.Profile, id profile.LocationID) bool {
	return p.Locations()[id].Binary.Kind.InKernel()
}

// systemTime returns the time in the kernel that has no samples.
func (s *Side) systemTime() (sum Amount) {
	for i, run := range s.Catalog.CommandRuns {
		if run.UserOnly {
			mean := float64(run.System) / float64(s.Runs())
			sum.add(Amount{Period: mean, squares: mean * float64(tick)})
			s.addToRun(&sum, float64(run.System), i)
		}
	}
	return sum
}
