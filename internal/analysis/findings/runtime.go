package findings

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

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

// chargeTo charges the time that an allocator or the kernel spends on behalf of a place, if that is known.
func (s *search) chargeTo(at Point, c claim) {
	if at.Function != nil {
		c.at = at
		s.charge(c)
	}
}

const variousCallers = "[various callers]"

// reportRest makes one finding, in a function, of those of a claim's samples that are on no line or on lines that are
// each too cold to report.
func (s *search) reportRest(in *Function, c claim) {
	for _, g := range s.groups {
		if g.Kind == s.kind && !s.isFinding(g) {
			for _, n := range g.Samples {
				s.taken[n] = false
			}
			g.Count = 0
		}
	}
	c.label, c.scope, c.confidence = variousCallers, variousCallers, Certain
	s.add(c, Point{Function: in}, c.samples)
}

// role is what a function's name says that it does for the rest of the program. Roles are bits, so that one value can
// hold several. Zero is not decided yet.
type role uint8

const (
	ordinary role = 1 << iota
	allocates
	collects
	handlesFault
	handlesSystemCall
)

func roleOf(f *Function) role {
	if f.role != 0 {
		return f.role
	}
	switch {
	case f.Kernel && isFaultHandler(f.Name):
		f.role = handlesFault
	case f.Kernel && isSystemCallHandler(f.Name):
		f.role = handlesSystemCall
	case !f.Kernel && allocatorName(f.Name) != "":
		f.role = allocates
	case !f.Kernel && isCollector(f.Name):
		f.role = collects
	default:
		f.role = ordinary
	}
	return f.role
}

// rolesOf returns those of a frame and all its callers.
func rolesOf(frame *Stack) role {
	if frame == nil {
		return 0
	}
	if frame.roles == 0 {
		frame.roles = roleOf(frame.Function) | rolesOf(frame.Caller)
	}
	return frame.roles
}

// outermost returns the outermost frame of a stack that has one of some roles, or nil.
func outermost(frame *Stack, roles role) (found *Stack) {
	for ; rolesOf(frame)&roles != 0; frame = frame.Caller {
		found = frame
	}
	return found
}

// placeOf returns the place of a frame, or none if that is nil.
func placeOf(frame *Stack) Point {
	if frame == nil {
		return Point{}
	}
	return frame.Point
}

// callerOf returns the call that led to a function, given the innermost place of the user's own that the stack has,
// if any. Frame pointers skip the caller of a library function, and some samples have no stack. Then it guesses at
// a call, of a function that passes a test, in the skipped function or in a dominant one.
func (s *search) callerOf(reached *Function, own Point, samples []int, test func(name string) bool) (Point, Confidence) {
	if !s.matters(samples, minClaimShare) {
		return own, Certain // no code is read for so few
	}
	suspects := s.dominant()
	if own.Function != nil {
		suspects = s.skipped(own, reached, test)
	}
	if call, ok := s.likeliestCall(suspects, test); ok {
		return call, Likely
	}
	return own, Certain
}

// dominant returns the functions that each have a tenth of their binary's own work. In a flatter profile the hottest
// function is no likelier a caller than any other.
func (s *search) dominant() []*body {
	return slices.DeleteFunc(slices.Clone(s.hot), func(b *body) bool { return 10*b.weight < s.ordinary[b.Image] })
}

// skipped returns the functions that may be missing from a stack between a call and a function that it led to.
func (s *search) skipped(call Point, reached *Function, test func(name string) bool) []*body {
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
		return s.dominant()
	}
	return nil
}

// likeliestCall returns, of the calls in the user's code of functions that pass a test, the first in the deepest loop.
func (s *search) likeliestCall(suspects []*body, test func(name string) bool) (best Point, ok bool) {
	for _, b := range suspects {
		if b == nil || roleOf(b.Function) != ordinary {
			continue
		}
		depth := -1
		for i := range b.Insts {
			if b.Insts[i].Flow == disasm.Call && b.Graph.Depth(i) > depth && test(b.calleeName(i)) && s.Own(b.place(i)) {
				best, depth = b.place(i), b.Graph.Depth(i)
			}
		}
		if depth >= 0 {
			return best, true
		}
	}
	return Point{}, false
}

func functionOf(sample *Sample) *Function { return sample.Function }

func userPlace(sample *Sample) Point { return placeOf(userFrame(&sample.Stack)) }

// userFrame returns the innermost frame outside the kernel, or nil.
func userFrame(frame *Stack) *Stack {
	for frame != nil && frame.Function.Kernel {
		frame = frame.Caller
	}
	return frame
}
