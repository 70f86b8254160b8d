package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// findBoundsCheck finds checks of an index that hold a real share of a loop.
func findBoundsCheck(s *search) {
	const minLoopShare = 0.1
	for _, r := range s.regions {
		if !r.isLoop() {
			continue
		}
		checks := r.where(r.isBoundsCheck)
		insts := slices.Clone(checks)
		for _, i := range checks {
			if v := r.pass.values[i]; v != nil && v.flags != nil && v.flags.origin == computed && r.effects[v.flags.inst].Class == disasm.Compare {
				insts = append(insts, v.flags.inst)
			}
		}
		// A check that counts the passes would be needed anyway.
		exits := r.where(func(i int) bool { return r.Insts[i].Conditional && r.exit(i) >= 0 })
		if len(checks) == 0 || len(exits) == 1 || r.share(insts...) < minLoopShare {
			continue
		}
		c := r.claim(Certain, r.hottestFirst(insts)...)
		c.text = fmt.Sprintf("The loop has %s of an index, in %d of its %d instructions.", counted(len(checks), "check"), len(insts), len(r.running))
		c.advice = "Cut the slices to one length before the loop, or iterate over them, so that the compiler can prove the index."
		s.report(c)
	}
}

// exit returns the block outside the loop that the branch at instruction i leads to, or -1.
func (r *region) exit(i int) int {
	for _, next := range r.Graph.Blocks[r.Graph.BlockOf(i)].Succs {
		if !r.Graph.Holds(r.loop, r.Graph.Blocks[next].First) {
			return next
		}
	}
	return -1
}

// isBoundsCheck reports whether instruction i is a branch that leaves the loop only to report a bad index.
func (r *region) isBoundsCheck(i int) bool {
	if !r.Insts[i].Conditional || r.exit(i) < 0 {
		return false
	}
	const reach = 16
	at := r.Graph.Blocks[r.exit(i)].First
	for range reach {
		in := &r.Insts[at]
		to, jumps := r.Graph.Target(at)
		switch {
		case in.Flow == disasm.Call:
			return reportsBadIndex(r.calleeName(at))
		case jumps && !in.Conditional:
			at = to
		case in.Flow == disasm.Next && at+1 < len(r.Insts):
			at++
		default:
			return false
		}
	}
	return false
}

func reportsBadIndex(name string) bool {
	return hasAnyPrefix(name, "runtime.panicBounds", "runtime.panicIndex", "runtime.panicSlice", "core::slice::index::slice_", "std::__throw_out_of_range") ||
		strings.HasSuffix(name, "::panic_bounds_check")
}
