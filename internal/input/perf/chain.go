package perf

import (
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// A worker is the [input.Context] of its sample.

// Comm gives a thread that has no name a colon and its number, as perf does.
func (w *worker) Comm() string { return w.resolver.comm(w.sample.TID) }

// Resolve looks both in the process and in the kernel, since such addresses do not say whose they are.
func (w *worker) Resolve(addr uint64) input.Site {
	s := &w.sample
	first, second := perfdata.ModeUser, perfdata.ModeKernel
	switch s.Mode {
	case perfdata.ModeGuestKernel, perfdata.ModeGuestUser:
		first = s.Mode
	case perfdata.ModeKernel:
		// On s390 an address can be valid in both. Elsewhere only the kernel's recorded extent can be too wide.
		if w.resolver.overlapping {
			first, second = second, first
		}
	}
	site := w.resolver.site(first, s.PID, addr)
	if site.Object.Kind == input.Unmapped {
		return w.resolver.site(second, s.PID, addr)
	}
	return site
}

// AppendChain takes the user's part of the chain from the branch stack, if that is in call-stack mode.
func (w *worker) AppendChain(chain []input.PC) []input.PC {
	s := &w.sample
	fromBranches := len(s.Branches) > 0 && stacksCalls(&w.header.Events[s.Event].Attr)
	chain, mode, role := w.appendEntries(chain, s.Callchain, fromBranches)
	if !fromBranches {
		return chain
	}
	if mode != perfdata.ModeUser || role == input.Interrupted {
		// The chain lacks the innermost user function. The last call went to its start.
		innermost := s.Branches[0].To
		if s.Mode == perfdata.ModeUser {
			innermost = s.IP
		}
		chain = append(chain, w.pc(perfdata.ModeUser, innermost, input.Interrupted))
	}
	for _, b := range s.Branches {
		chain = append(chain, w.pc(perfdata.ModeUser, b.From, input.Call))
	}
	return chain
}

// appendEntries also returns the mode and the role that one more entry would have.
func (w *worker) appendEntries(chain []input.PC, entries []uint64, oneUserFrame bool) ([]input.PC, perfdata.CPUMode, input.Role) {
	mode, role := w.sample.Mode, input.Interrupted
	for _, addr := range entries {
		if next, marker := perfdata.Context(addr); marker {
			if next == perfdata.ModeUnknown {
				break
			}
			mode, role = next, input.Interrupted
			continue
		}
		chain = append(chain, w.pc(mode, addr, role))
		role = input.Return
		if oneUserFrame && mode == perfdata.ModeUser {
			break
		}
	}
	return chain, mode, role
}

func (w *worker) pc(mode perfdata.CPUMode, addr uint64, role input.Role) input.PC {
	return input.PC{Site: w.resolver.site(mode, w.sample.PID, addr), Addr: addr, Mode: mode, Role: role}
}
