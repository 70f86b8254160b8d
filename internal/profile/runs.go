package profile

import (
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// CommandRun is one run of the recorded command. A recording that does not know its runs is one, with no times.
type CommandRun struct {
	perfdata.Run
	// UserOnly is set if the kernel was not sampled, so that the system time has no samples.
	UserOnly bool
}

func commandRuns(runs []perfdata.Run, events []input.Event) []CommandRun {
	userOnly := !slices.ContainsFunc(events, func(e input.Event) bool { return !e.Dummy && !e.UserOnly })
	if len(runs) == 0 {
		runs = []perfdata.Run{{Status: perfdata.Unfinished}}
	}
	all := make([]CommandRun, len(runs))
	for i, run := range runs {
		all[i] = CommandRun{run, userOnly}
	}
	return all
}

// runAt returns the number of the run that was the last to start by some time.
func runAt(runs []perfdata.Run, time uint64) int32 {
	later, _ := slices.BinarySearchFunc(runs, time, func(run perfdata.Run, time uint64) int {
		if run.Start <= time {
			return -1
		}
		return 1
	})
	return int32(max(later, 1))
}

// KeepRuns returns a profile of some of the runs, whose samples must have been told apart [ByRun].
func (p *Profile) KeepRuns(keep []bool) *Profile {
	part := p.Filter(func(count *Count) bool { return keep[p.Labels[count.Labels].Run-1] })
	part.CommandRuns = nil
	numbers := make([]int32, 1+len(keep))
	for i, run := range p.CommandRuns {
		if keep[i] {
			part.CommandRuns = append(part.CommandRuns, run)
			numbers[1+i] = int32(len(part.CommandRuns))
		}
	}
	part.Labels = slices.Clone(p.Labels)
	for i := range part.Labels {
		part.Labels[i].Run = numbers[part.Labels[i].Run]
	}
	return part
}
