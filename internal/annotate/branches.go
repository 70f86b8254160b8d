package annotate

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// BranchStats is what branch stacks show of one instruction.
type BranchStats struct {
	// Runs is how often it ran between two recorded branches.
	Runs uint64
	// Taken is how many recorded branches leave from it, and Mispredicted how many of those were not foreseen.
	Taken, Mispredicted uint64
	// Targets lists where an indirect branch went, most often first.
	Targets []BranchTarget

	ends uint64 // how many of the Runs it ended by branching
	// The runs that ended here and were timed, and their instructions.
	timing
	insts uint64
}

// timing sums the cycles of some runs.
type timing struct{ timed, cycles, fastest, slowest uint64 }

func (t *timing) add(other timing) {
	if t.timed == 0 || other.timed > 0 && other.fastest < t.fastest {
		t.fastest = other.fastest
	}
	t.slowest = max(t.slowest, other.slowest)
	t.timed += other.timed
	t.cycles += other.cycles
}

// BranchTarget is one destination of an indirect branch.
type BranchTarget struct {
	Target
	Count uint64
}

// TakenPercent returns how often the branch was taken when it was reached. The oldest entry of a stack does not
// count, since the times that it was passed by before that are unknown.
func (b *BranchStats) TakenPercent() (float64, bool) {
	return 100 * float64(b.ends) / float64(b.Runs), b.Runs > 0
}

// MispredictedPercent returns the share of taken branches that were mispredicted. Hardware records no others.
func (b *BranchStats) MispredictedPercent() float64 {
	return 100 * float64(b.Mispredicted) / float64(max(b.Taken, 1))
}

// Timing returns the mean cycles of the straight runs that this branch ended, and their instructions per cycle.
func (b *BranchStats) Timing() (cycles, ipc float64, ok bool) {
	return float64(b.cycles) / float64(b.timed), float64(b.insts) / float64(b.cycles), b.cycles > 0
}

// CycleRange returns the least and the most cycles that one of those runs took.
func (b *BranchStats) CycleRange() (least, most uint64) { return b.fastest, b.slowest }

// branchCounts is the part of the branch stacks that lies in one function.
type branchCounts struct {
	edges map[edge]*edgeCount
	runs  map[run]*runCount
}

type edge struct {
	from disasm.Addr
	to   Place
}

// run is code that ran straight through, from one branch's destination to the next branch.
type run struct{ first, last disasm.Addr }

type edgeCount struct{ taken, mispredicted uint64 }

func (c *edgeCount) add(other edgeCount) {
	c.taken += other.taken
	c.mispredicted += other.mispredicted
}

type runCount struct {
	runs uint64
	timing
}

func (c *runCount) add(other runCount) {
	c.runs += other.runs
	c.timing.add(other.timing)
}

func (e *Entry) branchCounts() *branchCounts {
	if e.branches == nil {
		e.branches = &branchCounts{map[edge]*edgeCount{}, map[run]*runCount{}}
	}
	return e.branches
}

func (f *Function) branchStats(i int) *BranchStats {
	stats := f.edit(i)
	if stats.Branch == nil {
		stats.Branch = new(BranchStats)
	}
	return stats.Branch
}

func (f *Function) placeBranches() {
	if f.branches == nil {
		return
	}
	f.placeRuns()
	for edge, count := range f.branches.edges {
		i, ok := f.Index(edge.from)
		if !ok {
			continue
		}
		stats := f.branchStats(i)
		stats.Taken += count.taken
		stats.Mispredicted += count.mispredicted
		if in := &f.Insts[i]; in.Ref != disasm.Branch && (in.Flow == disasm.Jump || in.Flow == disasm.Call) {
			target := Target{Addr: edge.to.Addr}
			if edge.to.Image != nil {
				target = f.profile.target(edge.to.Image, edge.to.Addr)
			}
			stats.Targets = append(stats.Targets, BranchTarget{target, count.taken})
		}
	}
	for _, stats := range f.stats {
		if stats.Branch != nil {
			slices.SortFunc(stats.Branch.Targets, func(a, b BranchTarget) int {
				return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Addr, b.Addr), cmp.Compare(a.Name, b.Name))
			})
		}
	}
}

func (f *Function) placeRuns() {
	// A run that passes a branch which is always taken spans an interrupt or a lost entry, and is dropped.
	barriers := make([]int, len(f.Insts)+1)
	for i := range f.Insts {
		in := &f.Insts[i]
		if barriers[i+1] = barriers[i]; in.Flow != disasm.Next && !in.Conditional {
			barriers[i+1]++
		}
	}
	steps := make([]uint64, len(f.Insts)+1) // how Runs changes at each instruction
	for run, count := range f.branches.runs {
		first, inside := f.Index(run.first)
		last, ends := f.Index(run.last)
		if !inside || !ends || barriers[first] != barriers[last] {
			continue
		}
		steps[first] += count.runs
		steps[last+1] -= count.runs
		stats := f.branchStats(last)
		stats.ends += count.runs
		stats.add(count.timing)
		stats.insts += count.timed * uint64(last-first+1)
	}
	var runs uint64
	for i := range f.Insts {
		if runs += steps[i]; runs > 0 {
			f.branchStats(i).Runs = runs
		}
	}
}
