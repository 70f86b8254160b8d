package profile

import (
	"iter"

	"github.com/hotasm/hotasm/perfdata"
)

// Sample is a sample that knows where it landed. It and its slices are valid only during the call that it is
// passed to. Of the fields after StreamID, only those that the pass asked for are set.
type Sample struct {
	perfdata.Sample      // Event is the index in [Recording.Events]
	Site            Site // of IP; its object is never nil

	resolver resolver
}

// Comm returns the name that the thread had at the time, or as perf does a colon and its number.
func (s *Sample) Comm() string { return s.resolver.comm(s.TID) }

// Resolve places another address of the sample, of code or data, such as a branch's. Those do not say whose they
// are, so it looks both in the process and in the kernel.
func (s *Sample) Resolve(addr uint64) Site {
	first, second := perfdata.ModeUser, perfdata.ModeKernel
	switch s.Mode {
	case perfdata.ModeGuestKernel, perfdata.ModeGuestUser:
		first = s.Mode
	case perfdata.ModeKernel:
		// On s390 an address can be valid in both. Elsewhere only the kernel's recorded extent can be too wide.
		if s.resolver.overlapping {
			first, second = second, first
		}
	}
	site := s.resolver.site(first, s.PID, addr)
	if site.Object.Kind == Unmapped {
		return s.resolver.site(second, s.PID, addr)
	}
	return site
}

// Frame is an entry of a call chain.
type Frame struct {
	Site
	Addr uint64 // in the process or the kernel
	Mode perfdata.CPUMode
	Role Role
}

// Instruction returns a site within the instruction that the frame stands for: for a return address, the call.
func (f Frame) Instruction() Site {
	if f.Role == Return {
		f.Offset--
	}
	return f.Site
}

// Role says what a frame's address points at.
type Role uint8

// The roles.
const (
	Interrupted Role = iota // where execution was, in the kernel or in the process
	Return                  // the instruction after a call
	Call                    // a call, from a branch stack in call-stack mode
)

// ChainFields are the fields that [Sample.Chain] needs.
const ChainFields = perfdata.FieldCallchain | perfdata.FieldBranchStack

// Chain yields the call chain, from the sampled instruction outwards. It is empty if none was recorded.
func (s *Sample) Chain() iter.Seq[Frame] {
	return func(yield func(Frame) bool) { s.chain(yield) }
}

func (s *Sample) chain(yield func(Frame) bool) {
	r := &s.resolver
	fromBranches := len(s.Branches) > 0 && r.rec.Events[s.Event].Attr.BranchSampleType&perfdata.BranchCallStack != 0
	mode, role := s.Mode, Interrupted
	for _, addr := range s.Callchain {
		if next, marker := perfdata.Context(addr); marker {
			if next == perfdata.ModeUnknown {
				break
			}
			mode, role = next, Interrupted
			continue
		}
		if !yield(Frame{r.site(mode, s.PID, addr), addr, mode, role}) {
			return
		}
		if role = Return; fromBranches && mode == perfdata.ModeUser {
			break
		}
	}
	if !fromBranches {
		return
	}
	user := func(addr uint64, role Role) bool {
		return yield(Frame{r.site(perfdata.ModeUser, s.PID, addr), addr, perfdata.ModeUser, role})
	}
	if mode != perfdata.ModeUser || role == Interrupted {
		// The chain lacks the innermost user function. The last call went to its start.
		innermost := s.Branches[0].To
		if s.Mode == perfdata.ModeUser {
			innermost = s.IP
		}
		if !user(innermost, Interrupted) {
			return
		}
	}
	for _, b := range s.Branches {
		if !user(b.From, Call) {
			return
		}
	}
}
