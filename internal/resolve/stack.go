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
	unwinds  *unwind.Unwinder[input.Site] // see unwinder
	repairs  repairs
	recalled *repair // set if it was the whole of the last chain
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

// CallersOf returns the part of a sample's chain above the sampled instruction.
func CallersOf(s *input.Sample, chain []input.PC) []input.PC {
	if first := &chain[0]; first.Role == input.Interrupted && first.Mode == s.Mode {
		return chain[1:]
	}
	return chain
}

// Callers returns a sample's, which are good until the next call. If the walker remembers them, number is where its
// owner may keep one for the next sample that has the same. That starts as zero.
func (w *Walker) Callers(s *input.Sample) (callers []input.PC, number *int32) {
	w.recalled = nil
	w.chain = w.AppendChain(w.chain[:0], s)
	if w.recalled != nil && s.Mode == perfdata.ModeUser {
		number = &w.recalled.number
	}
	return CallersOf(s, w.chain), number
}

// AppendChain appends a sample's call chain. That is never empty, and has the innermost frame first: the sampled one,
// unless the chain was recorded for the process alone and the sample is in the kernel. A chain that stops short of its
// root ends with a frame of the kind [input.Cut], whose function's name says why. Another such frame stands for a
// caller that was skipped.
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
	var e ending
	switch {
	case t.Dumped:
		chain, e = w.appendFound(chain, w.unwinder().Unwind(t.Arch, &t.Registers, t.Stack))
	case len(t.Linked) > 0:
		chain, e = w.appendRepaired(chain)
	case t.Unwound && len(chain) > start:
		e.end = w.ends.judge(chain[start:], t.End)
	default:
		return chain
	}
	w.ends.count(e, chain[len(chain)-1].Object)
	if e.end != unwind.Complete {
		chain = append(chain, w.lacking(image.Offset(e.end)))
	}
	return chain
}

func (w *Walker) unwinder() *unwind.Unwinder[input.Site] {
	if w.unwinds == nil {
		w.unwinds = unwind.New(&w.process, &w.process.resolver.decoded)
	}
	return w.unwinds
}

// lacking returns a frame of [cutImage].
func (w *Walker) lacking(offset image.Offset) input.PC {
	return input.PC{Site: input.Site{Object: w.process.Cut(), Offset: offset}, Mode: perfdata.ModeUser, Role: input.Call}
}

// appendFound appends what the unwinder found.
func (w *Walker) appendFound(chain []input.PC, found unwind.Chain[input.Site]) ([]input.PC, ending) {
	start := len(chain)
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
	case found.End == unwind.DumpTooSmall && !w.thread.Full:
		found.End = unwind.Broken // the kernel could read no more
	case found.End == unwind.NoRules && last.Kind == input.Vdso && w.process.resolver.Binary(last).Image == nil:
		found.End = unwind.CodeMissing
	}
	return chain, ending{w.ends.judge(chain[start:], found.End), found.Skips}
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
