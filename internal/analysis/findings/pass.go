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
	cells   map[cell]location
	// starts holds the locations that the pass uses, and ends what they hold when it goes round.
	starts, ends state
}

func newPass(r *region) *pass {
	p := &pass{region: r, cells: map[cell]location{}}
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
	p.values = make(map[int]*value, len(p.insts))
	after := map[int][]*value{} // by block: as much of its last state as is in use
	var now state
	for _, b := range blocks {
		p.join(&now, g.Blocks[b].Preds, after)
		if inner := g.LoopOf(g.Blocks[b].First); inner != r.loop && inner >= 0 && g.Loops[inner].Header == b {
			p.forget(&now, inner)
		}
		for i := g.Blocks[b].First; i < g.Blocks[b].End; i++ {
			p.run(i, &now)
		}
		after[b] = slices.Clone(now[:firstCell+len(p.cells)])
	}
	if r.isLoop() {
		p.join(&p.ends, g.Blocks[header].Preds, after)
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
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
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

func newValue(o origin, inst int) *value {
	v := &value{origin: o, inst: inst}
	v.self[0] = term{v, 1}
	v.sum.terms = v.self[:]
	return v
}

// add puts a value after those so far, which include its operands.
func (p *pass) add(v *value) *value {
	v.id = len(p.order)
	p.order = append(p.order, v)
	return v
}

// read returns what a location holds in a state, or in the start of one.
func (p *pass) read(s []*value, l location) *value {
	if int(l) < len(s) && s[l] != nil {
		return s[l]
	}
	if p.starts[l] == nil {
		p.starts[l] = p.add(newValue(initial, -1))
		p.starts[l].source = l
	}
	return p.starts[l]
}

// join sets the state to that where the paths from some blocks meet.
func (p *pass) join(now *state, preds []int, after map[int][]*value) {
	var paths [][]*value
	for _, b := range preds {
		if after[b] != nil {
			paths = append(paths, after[b])
		}
	}
	clear(now[:])
	if len(paths) == 1 {
		copy(now[:], paths[0])
		return
	}
	var inputs []*value
	for l := range location(firstCell + len(p.cells)) {
		if !slices.ContainsFunc(paths, func(s []*value) bool { return int(l) < len(s) && s[l] != nil }) {
			continue
		}
		inputs = inputs[:0]
		for _, s := range paths {
			if v := p.read(s, l); !slices.Contains(inputs, v) {
				inputs = append(inputs, v)
			}
		}
		now[l] = p.either(inputs)
	}
}

// either returns the value that is one of some distinct ones.
func (p *pass) either(inputs []*value) *value {
	if len(inputs) == 1 {
		return inputs[0]
	}
	v := p.add(newValue(joined, -1))
	v.inputs = slices.Clone(inputs)
	v.operands = v.inputs
	first := inputs[0].sum
	if !slices.ContainsFunc(inputs, func(in *value) bool { return !in.sum.equals(first) }) {
		v.sum = first
	}
	return v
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
		now[r] = p.add(newValue(opaque, -1))
	}
	for v := range members(vectors) {
		now[firstVector+v] = p.add(newValue(opaque, -1))
	}
}

// changes reports whether the pass leaves a location other than it found it.
func (p *pass) changes(l location) bool {
	return p.ends[l] != nil && !p.ends[l].sum.equals(p.starts[l].sum)
}

// carried returns the values that a pass takes over from the one before, and changes for the next.
func (p *pass) carried() []*value {
	var all []*value
	for _, v := range p.starts {
		if v != nil && p.changes(v.source) {
			all = append(all, v)
		}
	}
	slices.SortFunc(all, func(a, b *value) int { return a.id - b.id })
	return all
}
