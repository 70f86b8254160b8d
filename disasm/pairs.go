package disasm

import (
	"math/bits"
	"slices"
	"sync"
)

// half is an instruction's part in building an address in two steps, as adrp and auipc start to.
type half struct {
	value    int64  // what it puts in sets, or adds to uses
	clobbers uint32 // the registers that it changes, and for a call those that the callee may
	join     int32  // one more than its index in pairing.joins, if a branch leads to it
	to       int32  // one more than the index in pairing.joins of the place that it branches to
	sets     Reg
	uses     Reg
	padding  bool
	reached  bool
}

// bases says which registers hold the first half of an address, and which instruction put it there.
type bases struct {
	known uint32
	setBy [32]int32
}

// join is an instruction at which paths meet, with what holds on every path found so far.
type join struct {
	bases
	inst    int32
	entered bool
	queued  bool
}

// pairing follows first halves along every path through a listing. Compilers hoist them out of loops and
// share them between uses, so looking back a few instructions would miss the hottest ones.
type pairing struct {
	insts  []Inst
	halves []half
	joins  []join
	queue  []int32
}

var pairings = sync.Pool{New: func() any { return new(pairing) }}

// resolvePairs gives a target to each instruction that completes an address, provided that every path to it
// brings the same first half.
func (l *Listing) resolvePairs(describe func(*Inst, []byte) half) {
	p := pairings.Get().(*pairing)
	defer pairings.Put(p)
	p.halves, p.joins = slices.Grow(p.halves[:0], len(l.Insts))[:len(l.Insts)], p.joins[:0]
	found := false
	for i := range l.Insts {
		h := &p.halves[i]
		if in := &l.Insts[i]; in.Mode == Data {
			*h = half{sets: NoReg, uses: NoReg}
		} else {
			*h = describe(in, l.Encoding(i))
		}
		found = found || h.sets != NoReg
	}
	if !found {
		return
	}
	p.insts = l.Insts
	p.findJoins(l)
	// What no known path reaches is an entry: the function's own, a case of a jump table or a landing pad.
	// Nothing is known there. The padding before a label is not an entry, or it would spoil every loop.
	for i := range p.halves {
		if h := &p.halves[i]; !h.reached && (!h.padding || i == 0) {
			p.enter(i)
		}
	}
	p.insts = nil
}

func (p *pairing) findJoins(l *Listing) {
	for i := range l.Insts {
		in := &l.Insts[i]
		if in.Ref != Branch {
			continue
		}
		// Where all instructions are words, the position needs no search.
		to := int(min((in.Target-l.Addr)/4, Addr(len(l.Insts)-1)))
		if l.Insts[to].Addr != in.Target {
			var inside bool
			to, inside = l.Index(in.Target)
			if !inside {
				continue
			}
		}
		if p.halves[to].join == 0 {
			p.joins = append(p.joins, join{inst: int32(to)})
			p.halves[to].join = int32(len(p.joins))
		}
		p.halves[i].to = p.halves[to].join
	}
}

// enter follows every path from instruction i. A join is walked again only when it loses a register, so the
// time is linear in the size of the code.
func (p *pairing) enter(i int) {
	if at := p.halves[i].join; at != 0 {
		p.merge(at, &bases{})
	} else {
		p.walk(i, bases{})
	}
	for len(p.queue) > 0 {
		j := &p.joins[p.queue[len(p.queue)-1]]
		p.queue, j.queued = p.queue[:len(p.queue)-1], false
		p.walk(int(j.inst), j.bases)
	}
}

// walk goes from instruction i to the next join, replacing what an earlier walk that knew more concluded.
func (p *pairing) walk(i int, b bases) {
	for {
		in, h := &p.insts[i], &p.halves[i]
		h.reached = true
		if h.uses != NoReg {
			in.Ref, in.Target = NoRef, 0
			if RegSet(b.known).Has(h.uses) {
				in.Ref, in.Target = Operand, Addr(p.halves[b.setBy[h.uses]].value+h.value)
			}
		}
		b.known &^= h.clobbers
		if h.sets != NoReg {
			b.known |= 1 << h.sets
			b.setBy[h.sets] = int32(i)
		}
		if h.to != 0 {
			if in.Flow == Call {
				p.merge(h.to, &bases{})
			} else {
				p.merge(h.to, &b)
			}
		}
		i++
		if i == len(p.insts) || !in.FallsThrough() {
			return
		}
		if at := p.halves[i].join; at != 0 {
			p.merge(at, &b)
			return
		}
	}
}

// merge adds a path to a join, which is numbered from one.
func (p *pairing) merge(at int32, b *bases) {
	j := &p.joins[at-1]
	if j.entered {
		agreed := j.known & b.known
		for rest := agreed; rest != 0; rest &= rest - 1 {
			if r := bits.TrailingZeros32(rest); p.halves[j.setBy[r]].value != p.halves[b.setBy[r]].value {
				agreed &^= 1 << r
			}
		}
		if agreed == j.known {
			return
		}
		j.known = agreed
	} else {
		j.bases, j.entered = *b, true
	}
	if !j.queued {
		j.queued = true
		p.queue = append(p.queue, at-1)
	}
}
