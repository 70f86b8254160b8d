package perf

import (
	"strconv"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// cacheSize is the number of threads and of processes that a resolver remembers.
const cacheSize = 64

// A resolver answers one goroutine's questions about the machine at one moment. It remembers each answer with the
// times for which it holds, so it seldom takes the machine's lock.
type resolver struct {
	rec         *Recording
	overlapping bool // the kernel and processes use the same addresses
	now         moment
	view
	cache
	// recent holds, by a few bits of the address, the mappings found lately. Spaces never change, so it stays true.
	recent [256]struct {
		in *space
		*mapping
	}
}

// view is a machine as far as it had got.
type view struct {
	machine *machine
	edition uint64
}

type cache struct {
	processes [cacheSize]cachedProcess
	comms     [cacheSize]cachedComm
	kernel    spell[kernel]
}

type cachedProcess struct {
	pid int32
	spell[process]
}

type cachedComm struct {
	tid int32
	spell[thread]
}

// look moves on to a later view, in which states that had no end may have got one.
func (r *resolver) look(v view) {
	if v != r.view {
		r.view, r.cache = v, cache{}
	}
}

func recall[State any](r *resolver, h *history[State], id int32) spell[State] {
	r.machine.mu.RLock()
	defer r.machine.mu.RUnlock()
	return h.at(id, r.now)
}

func (r *resolver) site(mode perfdata.CPUMode, pid int32, addr uint64) input.Site {
	object := r.rec.objects.unmapped
	switch mode {
	case perfdata.ModeUser, perfdata.ModeUnknown:
		site, _ := r.userSite(pid, addr)
		return site
	case perfdata.ModeKernel:
		if !r.kernel.covers(r.now.time) {
			r.kernel = recall(r, &r.machine.kernel, 0)
		}
		if m := r.kernel.state.find(addr); m != nil {
			return m.site(addr)
		}
	case perfdata.ModeHypervisor:
		object = r.rec.objects.hypervisor
	case perfdata.ModeGuestKernel, perfdata.ModeGuestUser:
		object = r.rec.objects.guest
	}
	return input.Site{Object: object, Offset: image.Offset(addr)}
}

func (r *resolver) process(pid int32) *process {
	p := &r.processes[uint32(pid)%cacheSize]
	if p.pid != pid || !p.covers(r.now.time) {
		*p = cachedProcess{pid: pid, spell: recall(r, &r.machine.processes, pid)}
	}
	return &p.state
}

// userSite places an address of a process, and reports whether that holds code.
func (r *resolver) userSite(pid int32, addr uint64) (site input.Site, isCode bool) {
	p := r.process(pid)
	m := &r.recent[uint8(addr>>16^addr>>24)]
	if m.in != p.space || m.mapping == nil || !m.holds(addr) {
		m.in = p.space
		m.mapping = m.in.find(addr)
	}
	if m.mapping == nil {
		return input.Site{Object: r.rec.objects.unmapped, Offset: image.Offset(addr)}, false
	}
	if dumps := p.dumps; dumps != nil && m.object.Kind == input.Anonymous {
		// A compiler may make its code writable, and not executable, while that is on the stack.
		if site, ok := dumps.site(r.rec, addr, r.now.time); ok {
			return site, true
		}
	}
	return m.site(addr), m.code
}

func (r *resolver) comm(tid int32) string {
	c := &r.comms[uint32(tid)%cacheSize]
	if c.tid != tid || !c.covers(r.now.time) {
		*c = cachedComm{tid, recall(r, &r.machine.threads, tid)}
		switch {
		case c.state.comm != "":
		case tid == 0:
			c.state.comm = "swapper"
		default:
			c.state.comm = ":" + strconv.Itoa(int(tid))
		}
	}
	return c.state.comm
}
