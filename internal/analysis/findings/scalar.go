package findings

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// findScalar finds simple loops over adjacent elements that use no vectors, or narrower ones than the processor has.
func findScalar(s *search) {
	const minLoopShare = 0.5
	for _, r := range s.regions {
		streams := r.streams()
		if len(streams) == 0 || !r.isInnermost() || !r.isUniform() || slices.ContainsFunc(streams, r.resistsVectors) {
			continue
		}
		open := r.where(func(i int) bool { return !r.isExplained(i) })
		if r.share(open...) < minLoopShare {
			continue
		}
		var vector uint8
		var accesses []int
		for _, st := range streams {
			accesses = append(accesses, st.insts...)
		}
		for _, i := range r.running {
			if e := &r.effects[i]; e.Packed && (e.Access != 0 || e.Class != disasm.Move) {
				vector = max(vector, e.Size)
			}
		}
		accesses = r.hottestFirst(accesses)
		element := r.effects[accesses[0]].Width
		c := r.claim(Likely, slices.Concat(accesses, r.hottestFirst(open))...)
		switch {
		case element < 16 && vector <= 16 && !r.effects[accesses[0]].Packed:
			c.text = fmt.Sprintf("The loop goes over adjacent elements%s, %s at a time, and uses no vectors.", of(r.variable(accesses[0])), counted(element, "byte"))
			c.advice = "Let the compiler use vectors: build with -O3 and mark pointers that cannot overlap, or write it with vector operations."
		case 0 < vector && vector < s.VectorSize && r.isOwnCode():
			c.text = fmt.Sprintf("The loop uses vectors of %d bytes, and this processor has vectors of %d.", vector, s.VectorSize)
			c.advice = "Build for the processor, as with -march=x86-64-v3 or -C target-cpu=native."
		default:
			continue
		}
		s.report(c)
	}
}

func (r *region) isOwnCode() bool { return r.search.Own(r.place(r.running[0])) }

// isUniform reports whether every pass does the same simple work, for a number of passes known at the start.
func (r *region) isUniform() bool {
	for _, i := range r.running {
		e, v := &r.effects[i], r.pass.values[i]
		_, m := r.pointer(i)
		switch {
		case v == nil, m.pace == irregular, e.Atomic, e.Repeats, e.Class == disasm.Divide && !e.Float:
			return false
		case e.Class == disasm.Multiply && !e.Float && e.Size == 8: // few processors do that in vectors
			return false
		case r.Insts[i].Flow == disasm.Jump:
			if r.branchesOnData(i) {
				return false
			}
		case e.Class == disasm.Unclassified, e.Class >= disasm.Prefetch, e.ReadsFlags && e.Class != disasm.Choose:
			return false
		}
	}
	return !slices.ContainsFunc(r.chains(), func(c chain) bool { return !r.isReduction(c) })
}

// isReduction reports whether a chain gives the same result in any order, and nothing else uses its steps.
func (r *region) isReduction(c chain) bool {
	last := r.pass.values[c.insts[len(c.insts)-1]]
	if len(c.insts) <= 2 && (r.effects[last.inst].Step != 0 || r.pass.motionOf(last).pace != irregular) {
		return true // a counter
	}
	classes := map[disasm.Class]bool{}
	for _, i := range c.insts {
		e := &r.effects[i]
		if e.Float && !e.Packed && e.Class != disasm.Move {
			return false
		}
		classes[e.Class] = true
	}
	for _, i := range r.running {
		uses := slices.ContainsFunc(r.pass.values[i].inputs, func(in *value) bool { return slices.Contains(c.insts, in.inst) })
		if uses && !slices.Contains(c.insts, i) && r.pass.motionOf(last).pace == irregular {
			return false
		}
	}
	delete(classes, disasm.Move)
	delete(classes, disasm.Compare)
	return len(classes) <= 1 && !classes[disasm.Multiply] && !classes[disasm.Shift]
}

// resistsVectors reports whether a stream leaves gaps, or reads what an earlier pass wrote.
func (r *region) resistsVectors(st stream) bool {
	if !st.known || st.step == 0 {
		return true
	}
	if element, used := st.element(); used != element {
		return true
	}
	lowest := slices.Min(st.offsets)
	for n, i := range st.insts {
		if r.effects[i].Access&disasm.Write != 0 && st.offsets[n]-lowest >= st.step {
			return true
		}
	}
	return false
}
