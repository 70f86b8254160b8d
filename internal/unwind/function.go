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
	names   func() []string
	calls   []call // in address order
	returns []disasm.Addr
	exits   []disasm.Addr // where direct jumps out of it go
	// forwards is set if it is a stub, which jumps on to a place that is not known.
	forwards bool
	// dispatches is set if it has an indirect jump, which may be a tail call.
	dispatches bool

	// The rest is known where instructions have effects.
	hasEffects bool
	// bareUntil is the first instruction that moves the stack pointer or calls, or the function's end.
	bareUntil disasm.Addr
	// linkAt is the instruction that makes the frame pointer or the back chain this frame's, or zero if none does.
	linkAt disasm.Addr
	// unlinked holds the straight runs of instructions that lead up to linkAt, and from restoring the caller's
	// to leaving the function.
	unlinked []run
}

// run is the instructions from first to last.
type run struct{ first, last disasm.Addr }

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
			f.dispatches = true
			f.forwards = f.End-f.Start <= maxStub
		case !f.holds(in.Target):
			f.exits = append(f.exits, in.Target)
		}
	}
}

func (f *function) readPrologue(l *disasm.Listing, a *abi) {
	const maxPrologue = 256 // instructions, with the early exits that may come before it
	first := f.Start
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
			f.linkAt = in.Addr
			f.unlinked = append(f.unlinked, run{first, in.Addr})
			return
		case i == maxPrologue:
			return
		case in.Flow != disasm.Next:
			first = in.End()
		}
	}
}

func (f *function) readEpilogues(l *disasm.Listing, a *abi) {
	const maxEpilogue = 32 // instructions after the one that restores the frame pointer
	for last := range l.Insts {
		in := &l.Insts[last]
		leaves := in.Flow == disasm.Return || in.Flow == disasm.Jump && (in.Ref != disasm.Branch || !f.holds(in.Target))
		for i := last - 1; leaves && i >= max(0, last-maxEpilogue) && l.Insts[i].Flow == disasm.Next; i-- {
			if e, _ := l.Effects(i); e.Op == disasm.Load && e.Writes.Has(a.fp) || a.backChainRA != 0 && e.Writes.Has(a.sp) {
				f.unlinked = append(f.unlinked, run{l.Insts[i].End(), in.Addr})
				break
			}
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

// isUnlinked reports whether an instruction of a prologue or an epilogue runs with the caller's frame pointer.
func (f *function) isUnlinked(addr disasm.Addr) bool {
	return f != nil && slices.ContainsFunc(f.unlinked, func(r run) bool { return addr >= r.first && addr <= r.last })
}

// leadsTo reports whether calling f runs another function with no frame between: f is it, or its stub, or jumps
// to it.
func (f *function) leadsTo(other *function) bool {
	switch {
	case f == nil || other == nil:
		return false
	case f.forwards && f.isStubOf(other):
		return true
	}
	return f == other || f.code == other.code && slices.ContainsFunc(f.exits, other.holds)
}

func (f *function) isStubOf(other *function) bool {
	names := f.names()
	return len(names) > 0 && slices.Contains(other.names(), names[0])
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
	case f.linkAt == 0 || interrupted && (addr <= f.linkAt || f.isUnlinked(addr)):
		ok = false
	case !interrupted:
		r.trust = likely
	}
	return r, ok
}

// betweenCalls returns the rule for an interrupted instruction, given one that is right only at calls.
func (f *function) betweenCalls(a *abi, addr disasm.Addr, r Rule) (Rule, bool) {
	r.trust = guessed
	switch {
	case f == nil:
		return r, true
	case addr == f.Start:
		r = a.leaf()
		r.trust = likely
		return r, true
	}
	// Until its first call, the frame of a recursive function cannot be told from its caller's.
	recursive := slices.ContainsFunc(f.calls, func(c call) bool { return c.direct && c.target == f.Start })
	return r, !recursive || addr >= f.calls[0].returnsTo
}
