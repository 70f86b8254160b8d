package unwind

import "github.com/hotasm/hotasm/disasm"

// Process is the address space of a sample. A place P is an instruction in terms that do not depend on the process
// or on the time, such as a file and an offset.
type Process[P comparable] interface {
	// Place reports false for an address that is not mapped.
	Place(addr uint64) (P, bool)
	// Code returns the code that holds a place, and the place's address in it. It returns nil if that is missing.
	Code(P) (Code, disasm.Addr)
	// IsMainThread reports whether the thread is the one that the process started with.
	IsMainThread() bool
}

// Code is a body of machine code. Values that stand for the same code must be equal.
type Code interface {
	Rules
	Arch() disasm.Arch
	// Bounds returns those of the function that holds an address.
	Bounds(disasm.Addr) (Bounds, bool)
	// Names returns what a function is called, or what a stub leads to, without any version.
	Names(Bounds) []string
	// Find returns the address of the function of a name.
	Find(name string) (disasm.Addr, bool)
	// Text returns the instructions of a function.
	Text(Bounds) (disasm.Code, bool)
}

// Bounds is the addresses [Start, End) of a function.
type Bounds struct {
	Start, End disasm.Addr
	// Named is set if a symbol gives them. Otherwise they may span several functions that have no rules.
	Named bool
}

// Opaque is the [Code] of which nothing is known but its architecture, as where a JIT compiler says nothing of its
// work. It is taken to keep frame pointers.
type Opaque disasm.Arch

// Arch implements [Code].
func (o Opaque) Arch() disasm.Arch { return disasm.Arch(o) }

// Rule implements [Code].
func (Opaque) Rule(disasm.Addr) (Rule, bool) { return Rule{}, false }

// Bounds implements [Code].
func (Opaque) Bounds(disasm.Addr) (Bounds, bool) { return Bounds{}, false }

// Names implements [Code].
func (Opaque) Names(Bounds) []string { return nil }

// Find implements [Code].
func (Opaque) Find(string) (disasm.Addr, bool) { return 0, false }

// Text implements [Code].
func (Opaque) Text(Bounds) (disasm.Code, bool) { return disasm.Code{}, false }

// site is what is known of one place: an instruction that was interrupted, or the last byte of a call.
type site struct {
	rule *Rule // nil if there is none and none can be inferred
	code Code  // nil if it is missing
	abi  *abi
	addr disasm.Addr
	fn   *function // see knowledge.functionOf
	call *siteCall // see knowledge.callAt

	interrupted bool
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
	functions map[functionKey]*function
	gaps      map[gap]skipped
	listing   disasm.Listing
	spare     []site
}

type functionKey struct {
	code  Code
	start disasm.Addr
	name  string // in place of start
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
	*s = site{code: code, abi: abiOf(code.Arch()), addr: addr, interrupted: interrupted}
	if s.abi == nil {
		return s
	}
	rule, ok := code.Rule(addr)
	switch {
	case !ok:
		rule, ok = k.functionOf(s).infer(s.abi, addr, interrupted)
	case interrupted && rule.onlyAtCalls:
		rule.trust = guessed
	}
	if ok {
		s.rule = k.intern(&rule)
	}
	return s
}

func (k *knowledge) intern(r *Rule) *Rule {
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
	key := functionKey{code: code, start: bounds.Start}
	f, seen := k.functions[key]
	if seen {
		return f
	}
	if text, ok := code.Text(bounds); ok {
		f = &function{Bounds: bounds, code: code, names: code.Names(bounds)}
		k.listing.Reset(text)
		f.read(&k.listing)
		a := abiOf(code.Arch())
		f.readPrologue(&k.listing, a)
		if f.linkAt != 0 {
			f.readEpilogues(&k.listing, a)
		}
	}
	k.functions[key] = f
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
	if !isCall || need == likely || !c.direct {
		return isCall
	}
	called := k.callee(caller)
	return called == nil || called.forwards || called.leadsTo(k.functionOf(callee))
}

// Unwinder finds call chains. It remembers what it learns of each place, so it allocates only for new ones. It is
// for one goroutine.
type Unwinder[P comparable] struct {
	knowledge
	process Process[P]
	sites   map[siteKey[P]]*site
	// recent is in front of sites, by a hash of the address in the process.
	recent [1 << recentBits]struct {
		key siteKey[P]
		*site
	}
	thread thread
	frames []Frame[P]
}

const recentBits = 13

type siteKey[P comparable] struct {
	place       P
	interrupted bool
}

// New returns an unwinder. What process answers may change between chains, but not the code of a place.
func New[P comparable](process Process[P]) *Unwinder[P] {
	k := knowledge{rules: map[Rule]*Rule{}, functions: map[functionKey]*function{}, gaps: map[gap]skipped{}}
	return &Unwinder[P]{knowledge: k, process: process, sites: map[siteKey[P]]*site{}}
}

// locate returns the frame that has an address, and its site, which is nil if the address is not mapped.
func (u *Unwinder[P]) locate(addr uint64, role Role) (Frame[P], *site) {
	frame := Frame[P]{Addr: addr, Role: role}
	within := frame.within()
	place, mapped := u.process.Place(within)
	frame.Place = place
	if !mapped {
		return frame, nil
	}
	key := siteKey[P]{place, role != Return}
	recent := &u.recent[within*0x9e3779b97f4a7c15>>(64-recentBits)]
	if recent.site == nil || recent.key != key {
		s := u.sites[key]
		if s == nil {
			code, addr := u.process.Code(place)
			s = u.newSite(code, addr, key.interrupted)
			u.sites[key] = s
		}
		recent.key, recent.site = key, s
	}
	if r := recent.rule; r != nil && r.signal && !r.injected && role == Return {
		// A signal handler returns to the start of its trampoline, which has made no call.
		if start, mapped := u.process.Place(addr); mapped {
			frame.Place, frame.Role = start, Entry
		}
	}
	return frame, recent.site
}
