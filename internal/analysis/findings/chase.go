package findings

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// firstLevel is the size of the smallest cache on most processors.
const firstLevel = 32 << 10

// findPointerChase finds loads whose address comes from the same load one pass earlier.
func findPointerChase(s *search) {
	const minLoopShare = 0.4
	for _, r := range s.regions {
		// An interpreter's loop carries many values through much code, and has no one access that stands out.
		const minAccessShare = 0.1
		if !slices.ContainsFunc(r.running, func(i int) bool { return r.touchesData(i) && r.share(i) >= minAccessShare }) {
			continue
		}
		for _, start := range r.pass.carried() {
			links, accesses := r.chase(start)
			if len(links) == 0 || r.share(accesses...) < minLoopShare {
				continue
			}
			accesses = r.hottestFirst(accesses)
			link := r.hottestFirst(links)[0]
			seen := r.nodes(accesses[0], link)
			bytes, measured := footprint(seen)
			if measured && (bytes <= firstLevel || r.inOrder(seen)) || !measured && r.reach(link) <= firstLevel {
				continue // it is a chain of hits
			}
			c := r.claim(Certain, slices.Concat(accesses[:1], links, accesses[1:])...)
			c.words = func() (text, advice string) {
				text = fmt.Sprintf("Each pass gets its address from the last pass's load%s, so the loads cannot overlap.", of(r.variable(link)))
				if measured {
					text += fmt.Sprintf(" The addresses spread over about %s.", size(bytes))
				}
				return text, "Keep the items in an array in the order of their use, or follow several chains at once."
			}
			s.report(c)
		}
	}
}

// chase returns the loads through which a carried value becomes that of the next pass, and every access that
// waits for it.
func (r *region) chase(start *value) (links, accesses []int) {
	derived := make([]bool, len(r.pass.order)) // by value
	derived[start.id] = true
	isDerived := func(v *value) bool { return derived[v.id] }
	waits := func(v *value) bool { return v.pointer != nil && slices.ContainsFunc(v.address, isDerived) }
	for _, v := range r.pass.order[start.id+1:] {
		if waits(v) && r.Graph.LoopOf(v.inst) == r.loop {
			accesses = append(accesses, v.inst)
		}
		if v.origin == joined || v.origin == computed && r.carriesPointer(v.inst) {
			derived[v.id] = waits(v) && r.effects[v.inst].Op == disasm.Load || slices.ContainsFunc(v.inputs, isDerived)
		}
	}
	seen := make([]bool, len(derived))
	for work := []*value{r.pass.ends[start.source]}; len(work) > 0; work = work[1:] {
		v := work[0]
		if !derived[v.id] || seen[v.id] {
			continue
		}
		seen[v.id] = true
		switch {
		case v.pointer != nil:
			if e := &r.effects[v.inst]; e.Op == disasm.Load && e.Width >= 2 && waits(v) && r.Graph.LoopOf(v.inst) == r.loop {
				links = append(links, v.inst)
			}
		case slices.Contains(v.sum.terms, term{start, 1}) && v != start && len(v.sum.terms) > 1:
			return nil, nil // it steps on by a length that it read
		default:
			work = append(work, v.inputs...)
		}
	}
	return links, accesses
}

// carriesPointer reports whether an instruction only copies, scales, masks or offsets its input.
func (b *body) carriesPointer(i int) bool {
	e := &b.effects[i]
	return e.Op != disasm.Other || e.Class == disasm.And || e.Class == disasm.Choose || e.Class == disasm.Move
}

// nodes returns the addresses that a chase visits. A link that overwrites its own base leaves the next one there.
func (r *region) nodes(hottest, link int) []sighting {
	seen := r.addresses(hottest)
	e := &r.effects[link]
	if len(seen) >= minSnapshots || e.Dst == disasm.NoReg || link+1 == len(r.Insts) {
		return seen
	}
	scale := uint64(1)
	if e.Dst == e.Mem.Index {
		scale = uint64(e.Mem.Scale)
	} else if e.Dst != e.Mem.Base || e.Width != 8 {
		return nil
	}
	seen = r.valuesAt(link+1, e.Dst)
	for n := range seen {
		seen[n].value *= scale
	}
	return seen
}

// reach returns the most bytes that instruction i can range over, by its index or by the variable that it is in.
func (r *region) reach(i int) int64 {
	bytes := r.pass.span(*r.pass.values[i].pointer)
	if bytes <= firstLevel || !r.search.matters(r.blamed[i], minShare) {
		return bytes // types are not worth reading
	}
	if global := r.Access(i).Global; global != nil && global.Type.Size > 0 {
		bytes = min(bytes, int64(min(global.Type.Size, unbounded)))
	}
	return bytes
}
