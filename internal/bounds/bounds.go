// Package bounds infers the functions of code that has neither symbols nor unwind tables. It knows the marks at a
// function's entry by their bytes, and nothing of files.
package bounds

import (
	"debug/elf"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
)

// Extent is the addresses [Start, End).
type Extent struct{ Start, End disasm.Addr }

// piece is a run of instructions that the one before does not fall into, so it may start a function.
type piece struct {
	first, end int // its instructions, less the padding after them
	addr       disasm.Addr
	afterCall  bool // the one before falls into it after all, unless that call never returns
	entry      bool // something shows that it starts a function
	loops      bool // a jump leads back to its start
	// ties is how many more jumps within a function pass the start of this piece than that of the one before.
	ties int32
}

type listing struct{ *disasm.Listing }

// Functions returns those of a listing, without the padding between them. One starts where execution cannot fall in,
// if it is called, or opens as only functions do, or no jump ties it to the code before. Near the ends of the listing
// some of that evidence is missing.
func Functions(decoded *disasm.Listing) []Extent {
	l := listing{decoded}
	pieces := l.pieces()
	l.findEntries(pieces)
	l.findTies(pieces)
	neverReturns := l.neverReturning(pieces)

	var functions []Extent
	var ties int32
	switched := false // the current function has a switch, to whose cases no direct jump leads
	for n, p := range pieces {
		ties += p.ties
		starts := n == 0 || p.entry
		if !starts && ties == 0 && !l.isTrap(p.first) {
			cut := !p.afterCall || l.isPaddedOff(pieces, n) || neverReturns[l.Insts[pieces[n-1].end-1].Target]
			starts = cut && (!switched || l.growsStack(&p))
		}
		if starts {
			functions = append(functions, Extent{Start: p.addr})
			switched = false
		}
		functions[len(functions)-1].End = l.Insts[p.end-1].End()
		switched = switched || l.endsInSwitch(&p)
	}
	return functions
}

// isPaddedOff reports whether piece n follows padding that is not there to align the head of a loop. Compilers also
// leave nops after calls for their own ends, but do not align what follows those.
func (l listing) isPaddedOff(pieces []piece, n int) bool {
	p := &pieces[n]
	return n > 0 && pieces[n-1].end < p.first && !p.loops && p.addr%functionAlignment == 0 && l.Arch.Machine != elf.EM_PPC64
}

// neverReturning returns the targets of calls that are seen to end a function.
func (l listing) neverReturning(pieces []piece) map[disasm.Addr]bool {
	callees := map[disasm.Addr]bool{}
	for n := 1; n < len(pieces); n++ {
		last := &l.Insts[pieces[n-1].end-1]
		if last.Flow == disasm.Call && last.Ref != disasm.NoRef && (pieces[n].entry || l.isPaddedOff(pieces, n) && l.growsStack(&pieces[n])) {
			callees[last.Target] = true
		}
	}
	return callees
}

// endsInSwitch reports whether a piece ends in a jump through a table, rather than an indirect tail call.
func (l listing) endsInSwitch(p *piece) bool {
	const reach = 6 // instructions from the load of the table's entry to the jump
	if last := &l.Insts[p.end-1]; last.Flow != disasm.Jump || last.Ref != disasm.NoRef {
		return false
	}
	for i := p.end - 1; i >= max(p.first, p.end-reach); i-- {
		idiom, known := l.Idiom(i)
		if idiom == disasm.Indexes {
			return true
		}
		if !known {
			return slices.ContainsFunc(l.Insts[p.first:p.end], func(in disasm.Inst) bool { return in.Conditional })
		}
	}
	return false
}

func (l listing) pieces() []piece {
	pieces := make([]piece, 0, len(l.Insts)/4)
	open, afterCall := false, false
	for i := range l.Insts {
		in := &l.Insts[i]
		if !open {
			if l.IsPadding(i) {
				continue
			}
			pieces = append(pieces, piece{first: i, addr: in.Addr, afterCall: afterCall})
		}
		pieces[len(pieces)-1].end = i + 1
		afterCall = in.Flow == disasm.Call
		open = in.FallsThrough() && !afterCall
		// A delay slot runs before the jump that it follows.
		if hasDelaySlots(l.Arch) && i > 0 {
			afterCall = l.Insts[i-1].Flow == disasm.Call
			open = l.Insts[i-1].FallsThrough() && !afterCall
		}
	}
	return pieces
}

// pieceAt returns the index of the piece that holds addr or is the last before it, or -1 outside the listing.
func (l listing) pieceAt(pieces []piece, addr disasm.Addr) int {
	if addr-l.Addr >= disasm.Addr(len(l.Bytes)) {
		return -1
	}
	return sort.Search(len(pieces), func(i int) bool { return pieces[i].addr > addr }) - 1
}

func (l listing) findEntries(pieces []piece) {
	for i := range pieces {
		pieces[i].entry = l.opensFunction(&pieces[i])
	}
	for i := range l.Insts {
		// A call of the next instruction only reads the program counter.
		if in := &l.Insts[i]; in.Flow == disasm.Call && in.Ref == disasm.Branch && in.Target != in.End() {
			to := l.pieceAt(pieces, in.Target)
			if to >= 0 && (pieces[to].addr == in.Target || l.Arch.Machine == elf.EM_PPC64 && pieces[to].addr+ppcLocalEntry == in.Target) {
				pieces[to].entry = true
			}
		}
	}
}

// ppcLocalEntry is how far into a function its callers in the same binary go, past the setting of the TOC pointer.
const ppcLocalEntry = 8

// findTies notes the jumps that stay within a function. One that passes an entry is a tail call, or leads to a cold part.
func (l listing) findTies(pieces []piece) {
	entries := make([]int32, len(pieces)) // how many there are up to each piece
	var count int32
	for i := range pieces {
		if pieces[i].entry {
			count++
		}
		entries[i] = count
	}
	for from, p := range pieces {
		for i := p.first; i < p.end; i++ {
			in := &l.Insts[i]
			if in.Flow != disasm.Jump || in.Ref != disasm.Branch {
				continue
			}
			to := l.pieceAt(pieces, in.Target)
			if to < 0 || entries[to] != entries[from] {
				continue
			}
			if to <= from && in.Target == pieces[to].addr && (in.Conditional || to == from) {
				pieces[to].loops = true
			}
			tailCall := !in.Conditional && in.Target == pieces[to].addr && in.Target%functionAlignment == 0 && (!pieces[to].afterCall || l.isPaddedOff(pieces, to))
			if tailCall || to == from {
				continue
			}
			pieces[min(from, to)+1].ties++
			if after := max(from, to) + 1; after < len(pieces) {
				pieces[after].ties--
			}
		}
	}
}
