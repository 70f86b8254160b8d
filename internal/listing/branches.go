package listing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// BranchStats is what branch stacks show of one instruction.
type BranchStats struct {
	// Runs is how often it ran between two recorded branches.
	Runs uint64
	// Outcomes counts the recorded branches that leave from it.
	profile.Outcomes
	// Targets lists where an indirect branch went, most often first.
	Targets []BranchTarget

	// StartsBlock is set for the first instruction of a basic block, and Conditional for a branch that may fall through.
	StartsBlock, Conditional bool

	ended profile.Timing // the runs that it ended by branching
	insts uint64         // in those of them that were timed
}

// BranchTarget is one destination of an indirect branch.
type BranchTarget struct {
	resolve.Target
	Count uint64
}

// TakenPercent returns how often a conditional branch was taken when it was reached. The oldest entry of a stack does not
// count, since the times that it was passed by before that are unknown.
func (b *BranchStats) TakenPercent() (float64, bool) {
	return 100 * float64(b.ended.Runs) / float64(b.Runs), b.Runs > 0 && b.Conditional
}

// MispredictedPercent returns the share of taken branches that were mispredicted. Hardware records no others.
func (b *BranchStats) MispredictedPercent() float64 {
	return 100 * float64(b.Mispredicted) / float64(max(b.Taken, 1))
}

// Timing returns the mean cycles of the straight runs that this branch ended, and their instructions per cycle.
func (b *BranchStats) Timing() (cycles, ipc float64, ok bool) {
	return float64(b.ended.Cycles) / float64(b.ended.Timed), float64(b.insts) / float64(b.ended.Cycles), b.ended.Cycles > 0
}

// CycleRange returns the least and the most cycles that one of those runs took.
func (b *BranchStats) CycleRange() (least, most uint64) { return b.ended.Fastest, b.ended.Slowest }

// Misprediction is a branch that the processor did not always foresee.
type Misprediction struct {
	*resolve.Location
	BranchStats
}

// Mispredicted returns the profile's branches that were mispredicted, most often first.
func (c *Catalog) Mispredicted() (ranked []Misprediction) {
	sums := map[profile.LocationID]profile.Outcomes{}
	for _, branch := range c.Branches {
		sum := sums[branch.From]
		sum.Add(branch.Outcomes)
		sums[branch.From] = sum
	}
	for _, id := range slices.Sorted(maps.Keys(sums)) {
		if sums[id].Mispredicted > 0 {
			ranked = append(ranked, Misprediction{&c.Locations()[id], BranchStats{Outcomes: sums[id]}})
		}
	}
	slices.SortStableFunc(ranked, func(a, b Misprediction) int { return cmp.Compare(b.Mispredicted, a.Mispredicted) })
	return ranked
}

func (f *Function) branchStats(i int) *BranchStats {
	stats := f.edit(i)
	if stats.Branch == nil {
		g := f.Graph()
		stats.Branch = &BranchStats{StartsBlock: g.Blocks[g.BlockOf(i)].First == i, Conditional: f.Insts[i].Conditional}
	}
	return stats.Branch
}

func (f *Function) placeBranches() {
	if len(f.branches)+len(f.runs) == 0 {
		return
	}
	f.placeRuns()
	locations := f.profile.Locations()
	for _, branch := range f.branches {
		i, ok := f.Index(locations[branch.From].Addr)
		if !ok {
			continue
		}
		stats := f.branchStats(i)
		stats.Add(branch.Outcomes)
		if in := &f.Insts[i]; in.Ref != disasm.Branch && (in.Flow == disasm.Jump || in.Flow == disasm.Call) {
			to := &locations[branch.To]
			stats.Targets = append(stats.Targets, BranchTarget{f.catalog.Names.Target(to.Image, to.Addr), branch.Taken})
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
		barriers[i+1] = barriers[i]
		if in.Flow != disasm.Next && !in.Conditional {
			barriers[i+1]++
		}
	}
	steps := make([]uint64, len(f.Insts)+1) // how Runs changes at each instruction
	locations := f.profile.Locations()
	for _, run := range f.runs {
		first, inside := f.Index(locations[run.First].Addr)
		last, ends := f.Index(locations[run.Last].Addr)
		if !inside || !ends || barriers[first] != barriers[last] {
			continue
		}
		steps[first] += run.Runs
		steps[last+1] -= run.Runs
		stats := f.branchStats(last)
		stats.ended.Add(run.Timing)
		stats.insts += run.Timed * uint64(last-first+1)
	}
	var runs uint64
	for i := range f.Insts {
		runs += steps[i]
		if runs > 0 {
			f.branchStats(i).Runs = runs
		}
	}
}
