package disasm

import (
	"debug/elf"
	"math/bits"
	"slices"
	"sync"
)

// half is an instruction's part in building an address in two steps, as adrp and auipc start to.
type half struct {
	value    int64  // what it puts in sets, or adds to uses
	clobbers uint32 // the registers that it changes, and for a call those that the callee may
	sets     Reg
	uses     Reg
}

// pairRules is how an architecture builds addresses.
type pairRules struct {
	// The instructions of four bytes that start an address are those with these bits under the mask.
	firstMask, firstBits word
	describe             func(in *Inst, enc []byte) half
	isPadding            func(enc []byte) bool
}

// step is an instruction's place in the paths through a listing.
type step struct {
	join     int32 // one more than its index in pairing.joins, if a branch leads to it
	to       int32 // one more than the index in pairing.joins of the place that it branches to
	first    bool  // it starts an address
	resolved bool  // it has been given a target
	reached  bool
}

// bases says which registers hold the first half of an address, and which.
type bases struct {
	known  uint32
	halves [32]int32 // indexes in pairing.values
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
	pairRules
	*Listing
	steps  []step
	values []int64
	instAt []int32 // by halfword, where an instruction starts; anything elsewhere
	joins  []join
	queue  []int32
}

var pairings = sync.Pool{New: func() any { return new(pairing) }}

// resolvePairs gives a target to each instruction that completes an address, provided that every path to it
// brings the same first half.
func (l *Listing) resolvePairs(rules pairRules) {
	p := pairings.Get().(*pairing)
	defer pairings.Put(p)
	p.steps = slices.Grow(p.steps[:0], len(l.Insts))[:len(l.Insts)]
	p.instAt = slices.Grow(p.instAt[:0], len(l.Bytes)/2+1)[:len(l.Bytes)/2+1]
	found := false
	for i := range l.Insts {
		in := &l.Insts[i]
		first := in.Len == 4 && in.Mode != Data && readWord(l.Encoding(i), elf.ELFDATA2LSB).Is(rules.firstMask, rules.firstBits)
		p.steps[i] = step{first: first}
		p.instAt[(in.Addr-l.Addr)/2] = int32(i)
		found = found || first
	}
	if !found {
		return
	}
	p.pairRules, p.Listing = rules, l
	p.joins, p.values = p.joins[:0], p.values[:0]
	p.findJoins()
	// What no known path reaches is an entry: the function's own, a case of a jump table or a landing pad.
	// Nothing is known there. The padding before a label is not an entry, or it would spoil every loop.
	for i := range p.steps {
		if !p.steps[i].reached && (i == 0 || l.Insts[i].Mode == Data || !rules.isPadding(l.Encoding(i))) {
			p.enter(i)
		}
	}
	p.Listing = nil
}

func (p *pairing) findJoins() {
	for i := range p.Insts {
		in := &p.Insts[i]
		if in.Ref != Branch || in.Target-p.Addr >= Addr(len(p.Bytes)) {
			continue
		}
		to := int(p.instAt[(in.Target-p.Addr)/2])
		if to >= len(p.Insts) || p.Insts[to].Addr != in.Target {
			to, _ = p.Index(in.Target)
		}
		if p.steps[to].join == 0 {
			p.joins = append(p.joins, join{inst: int32(to)})
			p.steps[to].join = int32(len(p.joins))
		}
		p.steps[i].to = p.steps[to].join
	}
}

// enter follows every path from instruction i. A join is walked again only when it loses a register, so the
// time is linear in the size of the code.
func (p *pairing) enter(i int) {
	if at := p.steps[i].join; at != 0 {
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
		in, s := &p.Insts[i], &p.steps[i]
		s.reached = true
		if s.resolved {
			in.Ref, in.Target, s.resolved = NoRef, 0, false
		}
		// Most of the time no register holds a first half, and then what an instruction does is of no account.
		if (b.known != 0 || s.first) && in.Mode != Data {
			p.apply(i, &b)
		}
		if s.to != 0 {
			if in.Flow == Call {
				p.merge(s.to, &bases{})
			} else {
				p.merge(s.to, &b)
			}
		}
		i++
		if i == len(p.Insts) || !in.FallsThrough() {
			return
		}
		if at := p.steps[i].join; at != 0 {
			p.merge(at, &b)
			return
		}
	}
}

// apply gives instruction i a target if it completes an address, and follows its effect on the bases.
func (p *pairing) apply(i int, b *bases) {
	in := &p.Insts[i]
	h := p.describe(in, p.Encoding(i))
	if RegSet(b.known).Has(h.uses) {
		in.Ref, in.Target = Operand, Addr(p.values[b.halves[h.uses]]+h.value)
		p.steps[i].resolved = true
	}
	b.known &^= h.clobbers
	if h.sets != NoReg {
		b.known |= 1 << h.sets
		b.halves[h.sets] = int32(len(p.values))
		p.values = append(p.values, h.value)
	}
}

// merge adds a path to a join, which is numbered from one.
func (p *pairing) merge(at int32, b *bases) {
	j := &p.joins[at-1]
	if j.entered {
		agreed := j.known & b.known
		for rest := agreed; rest != 0; rest &= rest - 1 {
			if r := bits.TrailingZeros32(rest); p.values[j.halves[r]] != p.values[b.halves[r]] {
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
