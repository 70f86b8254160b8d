package findings

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// site is a call instruction.
type site struct {
	*body
	inst int
}

// findCallOverhead finds loops whose calls cost more than what they call: tiny functions, PLT stubs and indirect calls.
func findCallOverhead(s *search) {
	for _, callee := range s.hot {
		if !callee.isTiny() {
			continue
		}
		guess := s.likelyCaller(callee)
		calls := map[Point]site{}
		for at, samples := range split(s, callee.samples, callerPlace) {
			if s.matters(samples, minClaimShare) { // no code is read for fewer
				calls[at] = s.loopingCaller(at, callee, guess)
			}
		}
		for from, samples := range split(s, callee.samples, func(sample *Sample) site { return calls[callerPlace(sample)] }) {
			if from.body == nil {
				continue
			}
			c := from.claimCall()
			c.samples = append(c.samples, samples...)
			c.text, c.advice = from.describeCall(callee)
			s.report(c)
		}
	}
	const minLoopShare = 0.25
	for _, r := range s.regions {
		for _, i := range r.running {
			from := site{r.body, i}
			if !r.isLoop() || !from.isIndirect() {
				continue
			}
			if c := from.claimCall(); r.countOf(c.samples) >= minLoopShare*r.count {
				c.text = "The loop makes an indirect call, which cannot be inlined, and this is the time of going there and back."
				c.advice = indirectAdvice
				s.report(c)
			}
		}
	}
}

func callerPlace(sample *Sample) Point { return placeOf(sample.Caller) }

const indirectAdvice = "Let the compiler see the callee: use a concrete type or a generic, or group the items by type."

// isTiny reports whether a function does about as much work as calling it takes.
func (b *body) isTiny() bool {
	const maxInsts = 16
	insts := 0
	for i, in := range b.Insts {
		if in.Flow == disasm.Call || b.effects[i].Class == disasm.SystemCall || b.effects[i].Repeats {
			return false
		}
		if in.Flow != disasm.Stop && b.effects[i].Class != disasm.Nop {
			insts++
		}
	}
	return b.isClassified() && insts <= maxInsts && len(b.Graph.Loops) == 0
}

func (c site) isIndirect() bool {
	return c.Insts[c.inst].Flow == disasm.Call && c.Insts[c.inst].Ref == disasm.NoRef
}

// canCall reports whether it is a call in a loop that may lead straight to a function.
func (c site) canCall(callee *body) bool {
	if c.Insts[c.inst].Flow != disasm.Call || c.Graph.Depth(c.inst) == 0 {
		return false
	}
	return c.isIndirect() || c.calleeName(c.inst) == plainName(callee.Name) && callee.Name != "" || c.Callee(c.inst) == callee.Function
}

// loopingCaller returns the call in a loop that a caller's place stands for. Frame pointers skip the caller of a function
// that has no frame, so where the stack does not fit it falls back on a guess.
func (s *search) loopingCaller(at Point, callee *body, guess site) site {
	b, i, ok := s.instruction(at)
	switch {
	case !ok:
		return guess
	case guess.body != nil && b != guess.body && (b.Callee(i) == guess.Function || b.cost(i) == 0 && b.weight == 0 && site{b, i}.isIndirect()):
		return guess
	case site{b, i}.canCall(callee):
		return site{b, i}
	}
	return site{}
}

// likelyCaller returns the hottest call in a hot loop that can be of a function: a direct one, if there is any.
func (s *search) likelyCaller(callee *body) (best site) {
	for _, r := range s.regions {
		for _, i := range r.running {
			from := site{r.body, i}
			switch {
			case !from.canCall(callee):
			case !from.isIndirect():
				return from
			case best.body == nil && r.count >= callee.countOf(callee.samples)/10:
				best = from
			}
		}
	}
	return best
}

// claimCall claims the samples of the call, and those at the place that it returns to.
func (c site) claimCall() claim {
	cl := c.claim(Likely, c.inst)
	if next := c.inst + 1; next < len(c.Insts) {
		cl.samples = append(cl.samples, c.recorded[next]...) // none of which is blamed on a call
	}
	return cl
}

func (c site) describeCall(callee *body) (text, advice string) {
	name, isStub := strings.CutSuffix(functionName(callee.Function), "@plt")
	switch {
	case isStub:
		return fmt.Sprintf("The loop calls %s in another library, through a stub.", name),
			"Call it less often, link it statically, or build with -fno-plt."
	case c.isIndirect():
		return fmt.Sprintf("The loop makes an indirect call to %s, which has only %s.", name, counted(len(callee.Insts), "instruction")), indirectAdvice
	}
	return fmt.Sprintf("The loop calls %s, which has only %s.", name, counted(len(callee.Insts), "instruction")),
		"Let it be inlined: define it where the loop can see it, or build with link-time optimisation."
}
