package resolve

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/unwind"
	"github.com/hotasm/hotasm/perfdata"
)

// A Walker reads the stacks of samples. It is the only code that does, needs [input.ChainFields], and is for one goroutine.
type Walker struct {
	chain    []input.PC
	ends     *ends
	thread   input.Thread
	process  process
	unwinder *unwind.Unwinder[input.Site] // made when first needed
}

// NewWalker returns a walker for the resolver's recording.
func (r *Resolver) NewWalker() *Walker {
	w := &Walker{ends: &ends{resolver: r}}
	w.process = process{resolver: r, thread: &w.thread}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ends = append(r.ends, w.ends)
	return w
}

// EndWalks frees the functions that were decoded for unwinding. No walker may be in use.
func (r *Resolver) EndWalks() { r.decoded = unwind.Functions{} }

// Rewind forgets how call chains have ended, before the recording is read again.
func (r *Resolver) Rewind() { r.ends = nil }

// Stack is a sample's call chain.
type Stack struct {
	// Chain is never empty, and has the innermost frame first. That is the sampled one, unless the chain was recorded
	// for the process alone and the sample is in the kernel. A chain that stops short of its root ends with a frame of
	// the kind [input.Cut], whose function's name says why. Another such frame stands for a caller that was skipped.
	Chain []input.PC
	// Callers is the part of the chain above the sampled instruction.
	Callers []input.PC
}

// StackOf returns the stack of a sample whose chain has been found.
func StackOf(s *input.Sample, chain []input.PC) Stack {
	if first := &chain[0]; first.Role == input.Interrupted && first.Mode == s.Mode {
		return Stack{Chain: chain, Callers: chain[1:]}
	}
	return Stack{Chain: chain, Callers: chain}
}

// Stack returns the stack of a sample, which is good until the next call.
func (w *Walker) Stack(s *input.Sample) Stack {
	w.chain = w.AppendChain(w.chain[:0], s)
	return StackOf(s, w.chain)
}

// AppendChain appends a sample's [Stack.Chain].
func (w *Walker) AppendChain(chain []input.PC, s *input.Sample) []input.PC {
	start := len(chain)
	if p, unfinished := s.Context.(input.Process); unfinished {
		w.process.Process = p
		chain = p.SplitChain(chain, &w.thread)
		chain = w.finish(chain, start)
	} else {
		chain = s.AppendChain(chain)
	}
	if len(chain) == start {
		chain = append(chain, input.PC{Site: s.Site, Addr: s.IP, Mode: s.Mode})
	}
	return chain
}

// finish adds the user's part to the chain that begins at start, and marks it if it is cut.
func (w *Walker) finish(chain []input.PC, start int) []input.PC {
	t := &w.thread
	end := t.End
	switch {
	case t.Dumped || len(t.Linked) > 0:
		chain, end = w.appendUser(chain)
	case !t.Unwound || len(chain) == start:
		return chain
	}
	if w.ends.count(chain[start:], end) {
		chain = append(chain, w.lacking(image.Offset(end)))
	}
	return chain
}

// lacking returns a frame of [cutImage].
func (w *Walker) lacking(offset image.Offset) input.PC {
	return input.PC{Site: input.Site{Object: w.process.Cut(), Offset: offset}, Mode: perfdata.ModeUser, Role: input.Call}
}

// appendUser unwinds the thread's stack dump, or repairs what its frame pointers led to.
func (w *Walker) appendUser(chain []input.PC) ([]input.PC, unwind.End) {
	t := &w.thread
	if w.unwinder == nil {
		w.unwinder = unwind.New(&w.process, &w.process.resolver.decoded)
	}
	var found unwind.Chain[input.Site]
	if t.Dumped {
		found = w.unwinder.Unwind(t.Arch, &t.Registers, t.Stack)
	} else {
		found = w.unwinder.Repair(t.Linked, &t.Registers)
	}
	for i, f := range found.Frames {
		if i == 1 && found.Gap {
			chain = append(chain, w.lacking(gapOffset))
		}
		pc := input.PC{Site: f.Place, Addr: f.Addr, Mode: perfdata.ModeUser}
		switch f.Role {
		case unwind.Interrupted:
		case unwind.Return:
			pc.Role = input.Return
			pc.Offset++
		case unwind.Entry:
			pc.Role = input.Call
		}
		chain = append(chain, pc)
	}
	last := found.Frames[len(found.Frames)-1].Place.Object
	switch {
	case found.End == unwind.DumpTooSmall && !t.Full:
		found.End = unwind.Broken // the kernel could read no more
	case found.End == unwind.NoRules && last.Kind == input.Vdso && w.process.resolver.Binary(last).Image == nil:
		found.End = unwind.CodeMissing
	}
	if found.Skips {
		w.ends.skips++
	}
	return chain, found.End
}

// process is the [unwind.Process] of a walker's sample.
type process struct {
	input.Process
	resolver *Resolver
	thread   *input.Thread
}

func (p *process) Place(addr uint64) (input.Site, bool) { return p.UserSite(addr) }

func (p *process) IsMainThread() bool { return p.thread.Main }

func (p *process) Code(site input.Site) (unwind.Code, disasm.Addr) {
	l := p.resolver.Binary(site.Object).Place(site.Offset)
	switch {
	case l.Image != nil:
		return l.Image.Unwinding(), l.Addr
	case site.Object.Kind == input.Anonymous, site.Object.Kind == input.JIT, site.Object.Kind == input.Vdso:
		// These usually keep frame pointers.
		return unwind.Opaque(p.thread.Arch), l.Addr
	}
	return nil, 0
}
