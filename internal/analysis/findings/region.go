package findings

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// region is a loop without the loops inside it, or the part of a function that is in no loop.
type region struct {
	*body
	loop  int   // in the graph, or -1
	insts []int // in address order
	// running is the instructions of a usual pass, without the nops.
	running []int
	count   float64
	pass    *pass
}

func (b *body) hotRegions() []*region {
	if !b.isClassified() {
		return nil
	}
	all := make([]region, len(b.Graph.Loops)+1)
	weights := make([]uint64, len(all))
	b.runs = b.runningBlocks()
	for n, block := range b.Graph.Blocks {
		loop := b.Graph.LoopOf(block.First)
		r := &all[loop+1]
		r.body, r.loop = b, loop
		for i := block.First; i < block.End; i++ {
			r.insts = append(r.insts, i)
			r.count += b.cost(i)
			weights[loop+1] += b.search.weightOf(b.blamed[i])
			if b.runs[n] && b.effects[i].Class != disasm.Nop {
				r.running = append(r.running, i)
			}
		}
	}
	var hot []*region
	for n := range all {
		if r := &all[n]; r.count >= minSamples && len(r.running) > 0 && float64(weights[n]) >= minRegionShare*float64(b.search.weight) {
			r.pass = newPass(r)
			hot = append(hot, r)
		}
	}
	return hot
}

// runningBlocks marks the blocks that have samples, and those that a pass through one of them cannot avoid.
func (b *body) runningBlocks() []bool {
	g := b.Graph
	runs := make([]bool, len(g.Blocks))
	var work []int
	for i := range b.Insts {
		if block := g.BlockOf(i); len(b.blamed[i])+len(b.recorded[i]) > 0 && !runs[block] {
			runs[block] = true
			work = append(work, block)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		block := &g.Blocks[work[0]]
		loop := g.LoopOf(block.First)
		for _, neighbours := range [...][]int{block.Preds, block.Succs} {
			within := slices.DeleteFunc(slices.Clone(neighbours), func(n int) bool { return !g.Holds(loop, g.Blocks[n].First) })
			if len(within) == 1 && !runs[within[0]] {
				runs[within[0]] = true
				work = append(work, within[0])
			}
		}
	}
	return runs
}

func (r *region) isLoop() bool { return r.loop >= 0 }

// isInnermost reports whether it is a loop with no other inside.
func (r *region) isInnermost() bool {
	return r.isLoop() && len(r.pass.insts) == len(r.insts)
}

// share returns the part of the region's samples that some instructions caused.
func (r *region) share(insts ...int) float64 { return r.cost(insts...) / r.count }

// where returns the instructions of a usual pass that have a property.
func (r *region) where(has func(i int) bool) []int {
	return slices.DeleteFunc(slices.Clone(r.running), func(i int) bool { return !has(i) })
}

// calls reports whether a usual pass makes a call.
func (r *region) calls() bool {
	return slices.ContainsFunc(r.running, func(i int) bool { return r.Insts[i].Flow == disasm.Call })
}

// density returns the mean cost of an instruction in some blocks, but for those that are set aside.
func (b *body) density(blocks []int, aside func(i int) bool) float64 {
	cost, insts := 1.0, 1.0 // so that a handful of samples proves nothing
	for _, block := range slices.Compact(slices.Sorted(slices.Values(blocks))) {
		for i := b.Graph.Blocks[block].First; i < b.Graph.Blocks[block].End; i++ {
			if !aside(i) && b.effects[i].Class != disasm.Nop {
				cost += b.cost(i)
				insts++
			}
		}
	}
	return cost / max(insts-1, 1)
}

// stall returns how many times the cost of its neighbours instruction i has.
func (r *region) stall(i int) float64 {
	const enough = 8 // instructions to compare with
	here := r.Graph.BlockOf(i)
	block := &r.Graph.Blocks[here]
	blocks := []int{here}
	if block.End-block.First < enough {
		for _, b := range slices.Concat(block.Preds, block.Succs) {
			if r.runs[b] {
				blocks = append(blocks, b)
			}
		}
	}
	// In a loop that was unrolled, the copies of the instruction are no neighbours to go by.
	isCopy := func(other int) bool {
		a, b := &r.effects[i], &r.effects[other]
		_, m := r.pointer(other)
		return other == i || m.pace == irregular && a.Class == b.Class && a.Width == b.Width && a.Mem.Base == b.Mem.Base
	}
	return r.cost(i) / r.density(blocks, isCopy)
}
