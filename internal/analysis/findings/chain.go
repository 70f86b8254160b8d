package findings

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// chain is the instructions that lead from a carried value to its next one, in order.
type chain struct {
	insts   []int
	latency int
}

// findDependencyChain finds loops that go at the pace of a chain of operations which each pass hands to the next.
func findDependencyChain(s *search) {
	const (
		minLatency   = 3
		minLoopShare = 0.5
		width        = 4 // instructions that a processor starts in a cycle
		maxChains    = 2 // more of them overlap enough
	)
	for _, r := range s.regions {
		if !r.isInnermost() || r.calls() {
			continue
		}
		chains := r.chains()
		if len(chains) == 0 {
			continue
		}
		longest := chains[0]
		if longest.latency < minLatency || 2*width*longest.latency < 3*len(r.running) {
			continue
		}
		insts, separate := critical(chains)
		if separate > maxChains || r.share(insts...) < minLoopShare || slices.ContainsFunc(insts, r.hasOtherCause) {
			continue
		}
		c := r.claim(Likely, insts...)
		c.at = r.place(r.hottestFirst(insts)[0])
		c.text = fmt.Sprintf("Each pass waits for the last one's result, through %s of about %d cycles in all.",
			counted(len(longest.insts), "operation"), longest.latency)
		c.advice = "Work on several independent values in each pass, or shorten the chain."
		if r.isFloatSum(longest) {
			c.text += " The compiler may not reorder a floating-point sum."
			c.advice = "Keep several partial sums and add them at the end, or allow reordering, as -ffast-math does."
		}
		s.report(c)
	}
}

// critical returns the instructions of the chains that are about as slow as the first, and how many of those chains
// share none with a slower one.
func critical(chains []chain) (insts []int, separate int) {
	seen := map[int]bool{}
	for _, c := range chains {
		if 4*c.latency < 3*chains[0].latency {
			break
		}
		if !slices.ContainsFunc(c.insts, func(i int) bool { return seen[i] }) {
			separate++
		}
		for _, i := range c.insts {
			if !seen[i] {
				seen[i] = true
				insts = append(insts, i)
			}
		}
	}
	return insts, separate
}

// hasOtherCause reports whether the samples on a link of a chain may be there for another reason than its latency.
func (r *region) hasOtherCause(i int) bool {
	e := &r.effects[i]
	if r.isExplained(i) && r.share(i) > 0.25 || e.Packed && (e.Size == 0 || e.Class == disasm.Add || e.Class == disasm.MultiplyAdd) {
		return true
	}
	if _, m := r.pointer(i); m.pace != irregular || r.reach(i) <= secondLevel || r.share(i) < 0.25 {
		return false
	}
	seen := r.addresses(i)
	if len(seen) < minSnapshots {
		seen = r.nodes(i, i)
	}
	bytes, measured := footprint(seen)
	return !measured || bytes > secondLevel && !r.inOrder(seen)
}

func (r *region) isFloatSum(c chain) bool {
	return !slices.ContainsFunc(c.insts, func(i int) bool {
		e := &r.effects[i]
		return e.Class != disasm.Move && (!e.Float || e.Class != disasm.Add && e.Class != disasm.Subtract)
	})
}

// chains returns the slowest chain of each carried value that has one, the slowest of all first.
func (r *region) chains() []chain {
	type step struct {
		latency int
		from    *value
	}
	var chains []chain
	slowest := make([]step, len(r.pass.order)) // by value: the way there from the start, if there is one
	for _, start := range r.pass.carried() {
		clear(slowest)
		for _, v := range r.pass.order[start.id+1:] {
			for _, in := range v.operands {
				if in != start && slowest[in.id].from == nil {
					continue
				}
				latency := slowest[in.id].latency + r.latency(v, in)
				if best := &slowest[v.id]; best.from == nil || latency > best.latency {
					*best = step{latency, in}
				}
			}
		}
		end := r.pass.ends[start.source]
		c := chain{latency: slowest[end.id].latency}
		for v := end; slowest[v.id].from != nil; v = slowest[v.id].from {
			if v.inst >= 0 {
				c.insts = append(c.insts, v.inst)
			}
		}
		if len(c.insts) > 0 {
			slices.Reverse(c.insts)
			chains = append(chains, c)
		}
	}
	slices.SortStableFunc(chains, func(a, b chain) int { return b.latency - a.latency })
	return chains
}

// loadLatency is that of a load which hits, or which gets its value from a store just before.
const loadLatency = 4

// latency returns the cycles from one operand of a value to the value.
func (r *region) latency(v, operand *value) int {
	if v.origin != computed {
		return 0
	}
	if r.pass.values[v.inst] != v { // the update of a base
		return 1
	}
	e := &r.effects[v.inst]
	cycles := operationLatency(e)
	if slices.Contains(v.address, operand) || v.pointer == nil && e.Access&disasm.Write != 0 {
		cycles += loadLatency
	}
	return cycles
}

// operationLatency returns roughly the cycles that recent processors take, apart from any access to memory.
func operationLatency(e *disasm.Effects) int {
	switch e.Class {
	case disasm.Move, disasm.Nop:
		return 0
	case disasm.Divide, disasm.SquareRoot:
		return 14
	case disasm.MultiplyAdd, disasm.Convert:
		return 4
	case disasm.Multiply:
		return 3
	case disasm.Add, disasm.Subtract, disasm.MinMax:
		if e.Float {
			return 3
		}
	default:
	}
	return 1
}
