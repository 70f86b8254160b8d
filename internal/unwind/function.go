package unwind

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// maxFunction is the size of the largest function that is decoded.
const maxFunction = 1 << 20

// function is what the instructions of a function show of its calls and its frame.
type function struct {
	Bounds
	code    Code
	calls   []call // in address order
	returns []disasm.Addr
	exits   []disasm.Addr // where direct jumps out of it go
	// forwards is set if it is a stub, which jumps on to a place that is not known.
	forwards bool

	// The rest is known where instructions have effects.
	hasEffects bool
	// bareUntil is the first instruction that moves the stack pointer or calls, or the function's end.
	bareUntil disasm.Addr
	// linkFrom and linkAt are the straight run of instructions that ends by making the frame pointer or the back
	// chain this frame's. They are zero if none does.
	linkFrom, linkAt disasm.Addr
}

type call struct {
	returnsTo disasm.Addr
	target    disasm.Addr
	direct    bool
}

func (f *function) holds(addr disasm.Addr) bool { return addr >= f.Start && addr < f.End }

func (f *function) read(l *disasm.Listing) {
	const maxStub = 32 // bytes
	for i := range l.Insts {
		in := &l.Insts[i]
		direct := in.Ref == disasm.Branch
		switch {
		case in.Flow == disasm.Call:
			f.calls = append(f.calls, call{in.End(), in.Target, direct})
		case in.Flow == disasm.Return && !in.Conditional:
			f.returns = append(f.returns, in.Addr)
		case in.Flow != disasm.Jump:
		case !direct:
			f.forwards = f.End-f.Start <= maxStub
		case !f.holds(in.Target):
			f.exits = append(f.exits, in.Target)
		}
	}
}

func (f *function) readPrologue(l *disasm.Listing, a *abi) {
	const maxPrologue = 256 // instructions, with the early exits that may come before it
	run := f.Start
	f.bareUntil = f.End
	for i := range l.Insts {
		in := &l.Insts[i]
		e, ok := l.Effects(i)
		if !ok {
			return
		}
		f.hasEffects = true
		if e.Writes.Has(a.sp) && in.Flow != disasm.Return || in.Flow == disasm.Call || i == maxPrologue {
			f.bareUntil = min(f.bareUntil, in.Addr)
		}
		setsFP := e.Op == disasm.Address && e.Dst == a.fp && e.Mem.Base == a.sp
		switch {
		case setsFP, a.backChainRA != 0 && e.Writes.Has(a.sp):
			f.linkFrom, f.linkAt = run, in.Addr
			return
		case i == maxPrologue:
			return
		case in.Flow != disasm.Next:
			run = in.End()
		}
	}
}

// callTo returns the call that returns to an address.
func (f *function) callTo(addr disasm.Addr) (call, bool) {
	i, found := slices.BinarySearchFunc(f.calls, addr, func(c call, addr disasm.Addr) int { return cmp.Compare(c.returnsTo, addr) })
	if !found {
		return call{}, false
	}
	return f.calls[i], true
}

// isLinking reports whether an instruction is in the prologue, before the frame is linked.
func (f *function) isLinking(addr disasm.Addr) bool {
	return f != nil && addr >= f.linkFrom && addr <= f.linkAt
}

// leadsTo reports whether calling f runs another function with no frame between: f is it, or jumps to it.
func (f *function) leadsTo(other *function) bool {
	return f == other || other != nil && f.code == other.code && slices.ContainsFunc(f.exits, other.holds)
}

// infer makes up the rule for an address that no table covers. f is nil if the code cannot be read.
func (f *function) infer(a *abi, addr disasm.Addr, interrupted bool) (Rule, bool) {
	r, ok := a.linked()
	r.trust = guessed
	if f == nil || !f.Named {
		return r, ok
	}
	_, returning := slices.BinarySearch(f.returns, addr)
	switch {
	case interrupted && (addr == f.Start || f.hasEffects && (returning || addr <= f.bareUntil)):
		r, ok = a.leaf(), true
		r.trust = likely
	case !f.hasEffects:
	case f.linkAt == 0 || interrupted && addr <= f.linkAt:
		ok = false
	case !interrupted:
		r.trust = likely
	}
	return r, ok
}
