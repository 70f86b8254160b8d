package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// findMispredict finds branches that the processor fails to foresee. The time shows where the branch lands, on
// instructions that cost nothing.
func findMispredict(s *search) {
	for _, r := range s.regions {
		for _, i := range r.running {
			block := &r.Graph.Blocks[r.Graph.BlockOf(i)]
			if r.Insts[i].Flow != disasm.Jump || len(block.Succs) < 2 {
				continue
			}
			c := r.claim(Likely, i)
			for _, next := range block.Succs {
				c.samples = append(c.samples, r.landing(next)...)
			}
			if !s.matters(c.samples, minClaimShare) {
				continue
			}
			confidence, text, ok := r.mispredicts(i)
			if !ok {
				continue
			}
			c.confidence, c.text = confidence, text
			c.advice = "Make the choice without a branch, by arithmetic or a conditional move, or sort the data so that like cases come together."
			if !r.Insts[i].Conditional {
				c.advice = "Group like cases together, or look the result up in a table in place of jumping."
			}
			s.report(c)
		}
	}
}

// landing returns the samples at the start of a block: before its first instruction has finished, or just after.
func (b *body) landing(block int) []int {
	blocks := b.Graph.Blocks
	runsOn := func(block int) bool { // it is one instruction, whose samples land in the next block
		return blocks[block].End-blocks[block].First == 1 && b.Insts[blocks[block].First].Flow == disasm.Next && block+1 < len(blocks)
	}
	from, to := blocks[block].First, min(b.firstOf(block)+2, blocks[block].End)
	if runsOn(block) {
		to++
	}
	if block > 0 && runsOn(block-1) && b.runs[block-1] {
		from++
	}
	samples := slices.Concat(b.recorded[from:to]...)
	return slices.DeleteFunc(samples, func(n int) bool { return b.search.taken[n] })
}

// firstOf returns the first instruction of a block that is no padding.
func (b *body) firstOf(block int) int {
	i := b.Graph.Blocks[block].First
	for i+1 < b.Graph.Blocks[block].End && b.effects[i].Class == disasm.Nop {
		i++
	}
	return i
}

func (r *region) mispredicts(i int) (confidence Confidence, text string, ok bool) {
	const minRecords, minRate, minMissShare = 20, 0.05, 0.1
	switch counters := r.Counters[i]; {
	case counters.Taken >= minRecords:
		rate := float64(counters.Mispredicted) / float64(counters.Taken)
		return Certain, fmt.Sprintf("This branch was mispredicted %s of the times that it was taken.", percent(rate)), rate >= minRate
	case counters.BranchMisses >= minMissShare:
		return Certain, fmt.Sprintf("This branch has %s of the mispredictions.", percent(counters.BranchMisses)), true
	}
	if !r.branchesOnData(i) {
		return "", "", false
	}
	gathering := 2.0 // times the usual cost of an instruction
	if passTime, known := r.passTime(); known && r.isInnermost() && !r.calls() {
		// At 3 GHz and four instructions a cycle, with a misprediction in one pass of five.
		if passTime < float64(len(r.running))/12+1 {
			return "", "", false
		}
		gathering = 1.3
	}
	if !r.gathers(i, gathering) || r.goesByRuns(i) {
		return "", "", false
	}
	return Likely, "This branch depends on data, and samples gather wherever it lands, as they do after a wrong guess.", true
}

// branchesOnData tells a branch on data from one that only counts passes.
func (r *region) branchesOnData(i int) bool {
	v := r.pass.values[i]
	if v == nil || r.Insts[i].Flow != disasm.Jump || r.isBoundsCheck(i) {
		return false
	}
	_, m := r.pointer(i)
	return m.pace != fixed || slices.ContainsFunc(v.operands, func(v *value) bool { return r.pass.motionOf(v).pace == irregular })
}

// gathers reports whether the places where a branch lands hold more samples than their instructions explain.
func (r *region) gathers(i int, times float64) bool {
	here := r.Graph.BlockOf(i)
	succs := r.Graph.Blocks[here].Succs
	if len(succs) > 2 {
		succs = slices.DeleteFunc(slices.Clone(succs), func(b int) bool { return len(r.landing(b)) == 0 })
	}
	usual := r.density(append(slices.Clone(succs), here), func(int) bool { return false })
	var total, least, mostIdle float64 = 0, math.Inf(1), 0
	for _, next := range succs {
		landed := r.countOf(r.landing(next))
		total += landed
		least = min(least, landed)
		if e := &r.effects[r.firstOf(next)]; e.Access == 0 && operationLatency(e) <= 1 {
			mostIdle = max(mostIdle, landed)
		}
	}
	if !r.Insts[i].Conditional {
		return len(succs) > 2 && total >= 4*minSamples && total >= 1.25*times*usual*float64(len(succs))
	}
	return least >= minSamples && least >= 0.75*times*usual && mostIdle >= times*usual
}

// goesByRuns reports whether one side of a branch is never seen over a long stretch of the loop's counter, as with
// sorted data. Such a branch is easy to foresee.
func (r *region) goesByRuns(i int) bool {
	reg, _, ok := r.counter()
	if !ok {
		return false
	}
	seen := r.valuesOf(reg)
	slices.SortFunc(seen, func(a, b sighting) int { return cmp.Compare(a.value, b.value) })
	for _, side := range r.Graph.Blocks[r.Graph.BlockOf(i)].Succs {
		inside, run, longest := 0.0, 0.0, 0.0
		for _, s := range seen {
			run++
			if r.Graph.BlockOf(s.at) == side {
				inside++
				run = 0
			}
			longest = max(longest, run)
		}
		const chance = 0.001
		if inside > 0 && inside*math.Pow(1-longest/float64(len(seen)), inside) < chance {
			return true
		}
	}
	return false
}
