package resolve

import "github.com/hotasm/hotasm/internal/input"

// StackFields are the fields of a sample that [Walker.Stack] reads.
const StackFields = input.ChainFields

// A Walker reads the stacks of samples. It is the only code that does, and is for one goroutine.
type Walker struct {
	resolver *Resolver
	chain    []input.PC
}

// NewWalker returns a walker for the resolver's recording.
func (r *Resolver) NewWalker() *Walker { return &Walker{resolver: r} }

// Stack is a sample's call chain.
type Stack struct {
	// Chain is never empty, and has the innermost frame first. That is the sampled one, unless the chain was recorded
	// for the process alone and the sample is in the kernel.
	Chain []input.PC
	// Callers is the part of the chain above the sampled instruction.
	Callers []input.PC
}

// Stack returns the stack of a sample, which is good until the next call.
func (w *Walker) Stack(s *input.Sample) Stack {
	w.chain = s.AppendChain(w.chain[:0])
	if len(w.chain) == 0 {
		w.chain = append(w.chain, input.PC{Site: s.Site, Addr: s.IP, Mode: s.Mode})
	}
	if first := w.chain[0]; first.Role == input.Interrupted && first.Mode == s.Mode {
		return Stack{Chain: w.chain, Callers: w.chain[1:]}
	}
	return Stack{Chain: w.chain, Callers: w.chain}
}
