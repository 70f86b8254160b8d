package profile

import (
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/perfdata"
)

// Branch is the entries of branch stacks that went from one place to another.
type Branch struct {
	From, To LocationID
	Outcomes
}

// Outcomes counts the times that a branch was taken, and those of them that were not foreseen.
type Outcomes struct{ Taken, Mispredicted uint64 }

// Add adds other to o.
func (o *Outcomes) Add(other Outcomes) {
	o.Taken += other.Taken
	o.Mispredicted += other.Mispredicted
}

// Run is code that ran straight through, from one branch's destination to the next branch.
type Run struct {
	First, Last LocationID
	Timing
}

// Timing counts the times that some code ran, and sums the cycles of those that were timed.
type Timing struct{ Runs, Timed, Cycles, Fastest, Slowest uint64 }

// Add adds other to t.
func (t *Timing) Add(other Timing) {
	if t.Timed == 0 || other.Timed > 0 && other.Fastest < t.Fastest {
		t.Fastest = other.Fastest
	}
	t.Slowest = max(t.Slowest, other.Slowest)
	t.Runs += other.Runs
	t.Timed += other.Timed
	t.Cycles += other.Cycles
}

// branchCounter is one worker's sums of branch stacks.
type branchCounter struct {
	branches intern.Table[[2]input.Site, Outcomes]
	runs     intern.Table[[2]input.Site, Timing]
}

func (c *branchCounter) add(s *input.Sample, record input.BranchRecord) {
	var landed input.Site
	for _, b := range slices.Backward(s.Branches) {
		if b.Flags&perfdata.NotTaken != 0 {
			continue
		}
		from, to := s.Resolve(b.From), s.Resolve(b.To)
		outcomes := c.branches.At(from.Hash(to.Hash(0)), [2]input.Site{from, to})
		outcomes.Taken++
		if b.Flags&perfdata.Mispredicted != 0 {
			outcomes.Mispredicted++
		}
		if record == input.EveryBranch && landed.Object == from.Object && landed.Offset <= from.Offset {
			cycles := uint64(b.Flags.Cycles())
			run := c.runs.At(landed.Hash(from.Hash(0)), [2]input.Site{landed, from})
			run.Add(Timing{Runs: 1, Timed: min(cycles, 1), Cycles: cycles, Fastest: cycles, Slowest: cycles})
		}
		landed = to
	}
}
