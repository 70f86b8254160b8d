package findings

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// pass is one trip through a region, as a graph of the values that it computes.
type pass struct {
	*region
	insts   []int // with those of inner loops
	written disasm.RegSet
	values  map[int]*value // by instruction
	order   []*value       // each after its operands
	// starts holds the locations that the pass uses, and ends what they hold when it goes round.
	starts    map[location]*value
	locations []location
	cells     int
	ends      state
}

func newPass(r *region) *pass {
	p := &pass{region: r, values: map[int]*value{}, starts: map[location]*value{}}
	g, header := r.Graph, 0
	if r.isLoop() {
		header = g.Loops[r.loop].Header
	}
	blocks := p.blocksFrom(header)
	for _, b := range blocks {
		for i := g.Blocks[b].First; i < g.Blocks[b].End; i++ {
			p.insts = append(p.insts, i)
			p.written |= p.writes(i)
		}
	}
	after := map[int]*state{}
	for _, b := range blocks {
		now := new(state)
		if b != header {
			now = p.join(g.Blocks[b].Preds, after)
		}
		if inner := g.LoopOf(g.Blocks[b].First); inner != r.loop && inner >= 0 && g.Loops[inner].Header == b {
			p.forget(now, inner)
		}
		for i := g.Blocks[b].First; i < g.Blocks[b].End; i++ {
			p.run(i, now)
		}
		after[b] = now
	}
	if r.isLoop() {
		p.ends = *p.join(g.Blocks[header].Preds, after)
	}
	return p
}

// blocksFrom returns the blocks of the region and of the loops in it, each after those that lead to it.
func (p *pass) blocksFrom(header int) []int {
	g := p.Graph
	var order []int
	seen := map[int]bool{header: true}
	type visit struct{ block, next int }
	for stack := []visit{{block: header}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		succs := g.Blocks[top.block].Succs
		if top.next == len(succs) {
			order, stack = append(order, top.block), stack[:len(stack)-1]
			continue
		}
		next := succs[top.next]
		top.next++
		if !seen[next] && g.Holds(p.loop, g.Blocks[next].First) {
			seen[next] = true
			stack = append(stack, visit{block: next})
		}
	}
	slices.Reverse(order)
	return order
}

// resultReg is where a call leaves its result, on x86-64 and arm64 alike. Code does not read what else a call changed.
const resultReg disasm.Reg = 0

func (p *pass) writes(i int) disasm.RegSet {
	if p.Insts[i].Flow == disasm.Call {
		return disasm.RegSet(0).With(resultReg)
	}
	return p.effects[i].Writes
}

func members[Set ~uint64](set Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(set); rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

func (p *pass) add(o origin, inst int) *value {
	v := newValue(o, inst)
	p.order = append(p.order, v)
	return v
}

func (p *pass) read(s *state, l location) *value {
	if v := s.get(l); v != nil {
		return v
	}
	if p.starts[l] == nil {
		v := newValue(initial, -1)
		v.source = l
		p.starts[l] = v
		p.locations = append(p.locations, l)
		if l.number == inMemory {
			p.cells++
		}
	}
	return p.starts[l]
}

// join returns the state where the paths from some blocks meet.
func (p *pass) join(preds []int, after map[int]*state) *state {
	var paths []*state
	for _, b := range preds {
		if after[b] != nil {
			paths = append(paths, after[b])
		}
	}
	now := new(state)
	if len(paths) == 1 {
		now.regs, now.cells = paths[0].regs, slices.Clone(paths[0].cells)
		return now
	}
	merge := func(l location) {
		if now.get(l) != nil || !slices.ContainsFunc(paths, func(s *state) bool { return s.get(l) != nil }) {
			return
		}
		var inputs []*value
		for _, s := range paths {
			if v := p.read(s, l); !slices.Contains(inputs, v) {
				inputs = append(inputs, v)
			}
		}
		v := inputs[0]
		if len(inputs) > 1 {
			first := v.sum
			v = p.add(joined, -1)
			v.inputs = inputs
			if !slices.ContainsFunc(inputs, func(in *value) bool { return in.sum.constant != first.constant || !in.sum.parallels(first) }) {
				v.sum = first
			}
		}
		now.set(l, v)
	}
	for number := range registers {
		merge(location{number: number})
	}
	for _, s := range paths {
		for _, c := range s.cells {
			merge(c.location)
		}
	}
	return now
}

// forget gives unknown values to what an inner loop changes.
func (p *pass) forget(now *state, inner int) {
	var regs disasm.RegSet
	var vectors disasm.VectorSet
	for i := p.Graph.Loops[inner].First; i < p.Graph.Loops[inner].End; i++ {
		regs |= p.writes(i)
		vectors |= p.effects[i].VectorWrites
	}
	for r := range members(regs &^ disasm.RegSet(0).With(p.sp)) {
		now.regs[r] = p.add(opaque, -1)
	}
	for v := range members(vectors) {
		now.regs[firstVector+v] = p.add(opaque, -1)
	}
}

// changes reports whether the pass leaves a location other than it found it.
func (p *pass) changes(l location) bool {
	end := p.ends.get(l)
	return end != nil && (end.sum.constant != 0 || !end.sum.parallels(p.starts[l].sum))
}

// carried returns the values that a pass takes over from the one before, and changes for the next.
func (p *pass) carried() []*value {
	var all []*value
	for _, l := range p.locations {
		if p.changes(l) {
			all = append(all, p.starts[l])
		}
	}
	return all
}
