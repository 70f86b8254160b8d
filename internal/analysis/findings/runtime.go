package findings

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// charge is time that the program spends in the allocator or the kernel, on behalf of one place.
type charge struct {
	at Place
	// what names the function or the call that was entered.
	what string
	// guessed is set if the stack does not show that the place led there.
	guessed bool
}

// samplesWhere returns the samples that are not taken and pass a test, or none if they are too few for a finding.
func (s *search) samplesWhere(test func(*Sample) bool) []int {
	var samples []int
	for n := range s.Samples {
		if !s.taken[n] && test(&s.Samples[n]) {
			samples = append(samples, n)
		}
	}
	if !s.matters(samples, minShare) {
		return nil
	}
	return samples
}

// charges sums samples by their charge, in the order in which those first came.
type charges struct {
	order   []charge
	samples map[charge][]int
}

func (c *charges) add(key charge, sample int) {
	if c.samples == nil {
		c.samples = map[charge][]int{}
	}
	if c.samples[key] == nil {
		c.order = append(c.order, key)
	}
	c.samples[key] = append(c.samples[key], sample)
}

// report makes a claim of each charge, in the words that describe gives it.
func (c *charges) report(s *search, describe func(what string) (text, advice string)) {
	for _, key := range c.order {
		if !s.matters(c.samples[key], minClaimShare) {
			continue
		}
		cl := claim{samples: c.samples[key], at: key.at, confidence: Certain}
		if key.guessed {
			cl.confidence = Likely
		}
		if b, i, ok := s.instruction(key.at); ok {
			cl.at = b.place(i)
			cl.evidence = []Place{cl.at}
		}
		cl.text, cl.advice = describe(key.what)
		s.report(cl)
	}
}

// role is what a function's name says that it does for the rest of the program.
type role uint8

const (
	undecided role = iota
	ordinary
	allocates
	collects
	handlesFault
	handlesSystemCall
)

func roleOf(f *Function) role {
	if f.role != undecided {
		return f.role
	}
	switch {
	case f.Kernel && isFaultHandler(f.Name):
		f.role = handlesFault
	case f.Kernel && isSystemCallHandler(f.Name):
		f.role = handlesSystemCall
	case !f.Kernel && isAllocator(plainName(f.Name)):
		f.role = allocates
	case !f.Kernel && isCollector(f.Name):
		f.role = collects
	default:
		f.role = ordinary
	}
	return f.role
}

// outermost returns the outermost frame of a stack that has one of some roles, or nil.
func outermost(frame *Stack, roles ...role) (found *Stack) {
	for ; frame != nil; frame = frame.Caller {
		if slices.Contains(roles, roleOf(frame.Function)) {
			found = frame
		}
	}
	return found
}

// callerOf returns the charge to the user's code that led to a frame, by a call of a function that passes a test.
// Frame pointers skip the caller of a library function, and some samples have no stack. Then it takes the
// likeliest such call of the skipped function, or of any hot one.
func (s *search) callerOf(frame *Stack, test func(name string) bool) (c charge, ok bool) {
	own := s.ownFrame(frame.Caller)
	key := [2]Place{{Function: frame.Function}}
	suspects := s.hot
	if own != nil {
		key[1] = own.Place
	}
	if known, ok := s.callers[key]; ok {
		return known, known.at.Function != nil
	}
	if own != nil {
		c.at, suspects = own.Place, s.skipped(own.Place, frame.Function, test)
	}
	if call, ok := s.likeliestCall(suspects, test); ok {
		c = charge{at: call, guessed: true}
	}
	s.callers[key] = c
	return c, c.at.Function != nil
}

// skipped returns the functions that may be missing from a stack between a call and a function that it led to.
func (s *search) skipped(call Place, reached *Function, test func(name string) bool) []*body {
	b, i, ok := s.instruction(call)
	if !ok {
		return nil
	}
	if b.Insts[i].Flow != disasm.Call { // the stack names the function, but not the place in it
		return []*body{b}
	}
	if callee := b.Callee(i); callee != nil && callee != reached && !test(plainName(callee.Name)) {
		return []*body{s.body(callee)}
	}
	if (site{b, i}).isIndirect() && b.weight == 0 {
		return s.hot
	}
	return nil
}

// likeliestCall returns, of the calls in the user's code of functions that pass a test, the first in the deepest loop.
func (s *search) likeliestCall(suspects []*body, test func(name string) bool) (best Place, ok bool) {
	for _, b := range suspects {
		if b == nil {
			continue
		}
		depth := -1
		for _, i := range b.calls() {
			if b.Graph.Depth(i) > depth && test(b.calleeName(i)) && s.Own(b.place(i)) {
				best, depth = b.place(i), b.Graph.Depth(i)
			}
		}
		if depth >= 0 {
			return best, true
		}
	}
	return Place{}, false
}

// calls returns the function's call instructions.
func (b *body) calls() []int {
	if b.callSites == nil {
		b.callSites = []int{}
		for i := range b.Insts {
			if b.Insts[i].Flow == disasm.Call {
				b.callSites = append(b.callSites, i)
			}
		}
	}
	return b.callSites
}

// userFrame returns the innermost frame outside the kernel, or nil.
func userFrame(frame *Stack) *Stack {
	for frame != nil && frame.Function.Kernel {
		frame = frame.Caller
	}
	return frame
}
