package unwind

import (
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/parallel"
)

// site is what is known of one place: an instruction that was interrupted, or the last byte of a call.
type site struct {
	rule *Rule // nil if there is none and none can be inferred
	code Code  // nil if it is missing
	abi  *abi
	addr disasm.Addr
	fn   *function // see knowledge.functionOf
	call *siteCall // see knowledge.callAt

	interrupted bool
	unproven    bool
	decoded     bool
}

type siteCall struct {
	call
	isCall bool
	callee *function
}

func (s *site) isRoot() bool { return s.rule != nil && s.rule.isRoot() }

// knowledge is what one goroutine has learnt of the code, whatever its places are.
type knowledge struct {
	rules     map[Rule]*Rule // few are distinct
	functions *Functions
	gaps      intern.Table[gap, skipped]
	listing   disasm.Listing
	spare     []site
}

// Functions holds those that have been decoded, for any number of unwinders. The zero value is empty.
type Functions struct {
	at    parallel.Memo[functionKey[disasm.Addr], *function]
	named parallel.Memo[functionKey[string], *function]
}

type functionKey[T comparable] struct {
	code Code
	id   T
}

func (k *knowledge) newSite(code Code, addr disasm.Addr, interrupted bool) *site {
	if len(k.spare) == 0 {
		k.spare = make([]site, 256)
	}
	s := &k.spare[0]
	k.spare = k.spare[1:]
	if code == nil {
		return s
	}
	*s = site{code: code, abi: abiOf(code.Arch()), addr: addr, interrupted: interrupted, unproven: code.Unproven()}
	if s.abi == nil {
		return s
	}
	rule, ok := code.Rule(addr)
	switch {
	case !ok:
		rule, ok = k.functionOf(s).infer(s.abi, addr, interrupted)
	case interrupted && rule.onlyAtCalls:
		rule, ok = k.functionOf(s).betweenCalls(s.abi, addr, rule)
	}
	if ok {
		s.rule = k.keep(&rule)
	}
	return s
}

func (k *knowledge) keep(r *Rule) *Rule {
	kept := k.rules[*r]
	if kept == nil {
		kept = new(*r)
		k.rules[*r] = kept
	}
	return kept
}

// functionOf returns the function that holds a site, or nil if it cannot be read.
func (k *knowledge) functionOf(s *site) *function {
	if !s.decoded && s.abi != nil {
		s.fn, s.decoded = k.function(s.code, s.addr), true
	}
	return s.fn
}

func (k *knowledge) function(code Code, addr disasm.Addr) *function {
	bounds, ok := code.Bounds(addr)
	if !ok || bounds.End-bounds.Start > maxFunction {
		return nil
	}
	return k.functions.at.Get(functionKey[disasm.Addr]{code, bounds.Start}, func() *function { return k.decode(code, bounds) })
}

func (k *knowledge) decode(code Code, bounds Bounds) *function {
	text, ok := code.Text(bounds)
	if !ok {
		return nil
	}
	names := sync.OnceValue(func() []string { return code.Names(bounds) })
	f := &function{Bounds: bounds, code: code, names: names}
	k.listing.Reset(text)
	f.read(&k.listing)
	a := abiOf(code.Arch())
	f.readPrologue(&k.listing, a)
	if f.linkAt != 0 {
		f.readEpilogues(&k.listing, a)
	}
	return f
}

// callAt returns the call that a site ends, and reports false if it ends none. Code that cannot be read may make
// any call.
func (k *knowledge) callAt(s *site) (call, bool) {
	if s.call == nil {
		s.call = new(siteCall{isCall: true})
		if f := k.functionOf(s); f != nil {
			s.call.call, s.call.isCall = f.callTo(s.addr + 1)
		}
		if s.call.direct {
			s.call.callee = k.function(s.code, s.call.target)
		}
	}
	return s.call.call, s.call.isCall
}

// callee returns the function that a site calls directly, or nil.
func (k *knowledge) callee(s *site) *function {
	k.callAt(s)
	return s.call.callee
}

// believes reports whether a caller that was found for a site is as sure as it needs to be.
func (k *knowledge) believes(caller, callee *site, need trust) bool {
	if need == exact || caller.isRoot() || caller.rule != nil && caller.rule.signal {
		return true // a return to those is arranged without a call
	}
	c, isCall := k.callAt(caller)
	switch {
	case !isCall || need == likely:
		return isCall
	case k.functionOf(caller) == nil: // only a guess that had nothing to go by may lead to such code
		return k.functionOf(callee) == nil
	case !c.direct:
		return true
	}
	called := k.callee(caller)
	if called != nil && k.functionOf(callee) == nil {
		return called.dispatches || len(called.exits) > 0 // tail calls may lead to code that cannot be read
	}
	return called == nil || called.forwards || called.leadsTo(k.functionOf(callee))
}
