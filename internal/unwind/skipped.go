package unwind

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/intern"
)

// gap is a return address that frame pointers gave for a function which had not linked its own frame.
type gap struct {
	caller    *site
	callee    *function // nil if it cannot be read
	leaf      bool      // the callee was interrupted with its caller's frame pointer
	underMain bool
}

func (g gap) hash() uint64 {
	var start disasm.Addr
	if g.callee != nil {
		start = g.callee.Start
	}
	return intern.Hash(uint64(g.caller.addr), uint64(start))
}

// skipped is the frame in a gap.
type skipped struct {
	proof    proof
	addr     disasm.Addr
	role     Role
	byCallee bool // addr is in the callee's code, and not in the caller's
}

// proof says how much of a gap is known.
type proof uint8

const (
	unproved proof = iota
	partly         // its outermost frame, which may have called the callee through others
	proved
)

// putBack adds the frame between the last one and the first of the return addresses, which is at caller, if the call
// there proves which it is.
func (u *Unwinder[P]) putBack(callee *site, fp framePointer, caller *site, addrs []uint64) proof {
	g := gap{caller: caller, callee: u.functionOf(callee), leaf: callee.interrupted && fp == fpUntouched}
	// A back chain goes through the C library even if its file is missing, and ends two frames above main.
	g.underMain = caller.code == nil && callee.abi.backChainRA != 0 && len(addrs) == 3 && addrs[2] == 0 && u.process.IsMainThread()
	found, added := u.gaps.Add(g.hash(), g)
	if added {
		*found = u.fill(g)
	}
	if found.proof == unproved {
		return unproved
	}
	bias := addrs[0] - 1 - uint64(caller.addr)
	if found.byCallee {
		bias = u.frames[len(u.frames)-1].within() - uint64(callee.addr)
	}
	frame, s := u.locate(uint64(found.addr)+bias, found.role)
	if s == nil {
		return unproved
	}
	u.frames = append(u.frames, frame)
	return found.proof
}

// fill returns where the function that the caller called went on to call the callee.
func (k *knowledge) fill(g gap) skipped {
	var between *function
	outer, _ := k.callAt(g.caller)
	switch {
	case outer.direct:
		between = k.callee(g.caller)
	case g.callee != nil && (g.underMain || k.callsMain(g.caller)):
		between = k.named(g.callee.code, "main")
	}
	if between == nil || between.hasEffects && between.linkAt == 0 {
		return skipped{}
	}
	found := skipped{proof: proved, addr: between.Start, role: Entry, byCallee: !outer.direct}
	calls, possible := k.callsOf(g.callee, between)
	// A function that jumps to another may have left the stack, so only a call of this very callee speaks for it.
	if len(calls) == 0 && g.leaf && len(between.exits) == 0 {
		calls, found.proof = possible, partly
	}
	switch len(calls) {
	case 0:
		return skipped{}
	case 1:
		found.addr, found.role = calls[0].returnsTo, Return
	}
	return found
}

// callsOf returns the calls in a function that lead to a callee, and those whose destination is not known.
func (k *knowledge) callsOf(callee, in *function) (sure, possible []call) {
	for _, c := range in.calls {
		if !c.direct {
			possible = append(possible, c)
			continue
		}
		switch called := k.function(in.code, c.target); {
		case called == nil:
		case called.leadsTo(callee):
			sure = append(sure, c)
		case called.forwards:
			possible = append(possible, c)
		}
	}
	return sure, possible
}

// callsMain reports whether an indirect call is in glibc's __libc_start_call_main, which makes only that of main.
// Stripped, it is the function that __libc_start_main calls and that never returns.
func (k *knowledge) callsMain(s *site) bool {
	f := k.functionOf(s)
	if f == nil || len(f.returns) > 0 {
		return false
	}
	start := k.named(s.code, "__libc_start_main")
	return start != nil && slices.ContainsFunc(start.calls, func(c call) bool { return c.direct && f.holds(c.target) })
}

// named returns the function of a name, or nil.
func (k *knowledge) named(code Code, name string) *function {
	return k.functions.named.Get(functionKey[string]{code, name}, func() *function {
		if addr, ok := code.Find(name); ok {
			return k.function(code, addr)
		}
		return nil
	})
}
