package profile

import (
	"slices"
	"time"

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

// Usage is what some runs took together by the system's own accounts, whether or not it was sampled.
type Usage struct {
	Runs                  int
	Elapsed, User, System time.Duration
	// Unsampled is the system time of the runs in which the kernel was not sampled.
	Unsampled time.Duration
}

// UsageOf sums some runs. The result is zero unless all of them were timed.
func UsageOf(runs []CommandRun) (u Usage) {
	for _, run := range runs {
		if !run.Timed {
			return Usage{}
		}
		u.Runs++
		u.Elapsed += run.Elapsed()
		u.User += run.User
		u.System += run.System
		if run.UserOnly {
			u.Unsampled += run.System
		}
	}
	return u
}

// Waited returns the time for which no processor can have been running the program.
func (u Usage) Waited() time.Duration { return max(0, u.Elapsed-u.User-u.System) }

// MostlyWaited reports whether the samples are of the lesser part of the elapsed time. The shortest of runs are
// all start-up, and say nothing.
func (u Usage) MostlyWaited() bool {
	const least = 50 * time.Millisecond
	return 2*u.Waited() > u.Elapsed && u.Waited() > least*time.Duration(u.Runs)
}
