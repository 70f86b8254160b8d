package perf

import (
	"math"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// A machine is the recorded computer through time: its threads, their address spaces, and the kernel's. One
// goroutine at a time applies records to it, in time order, while others look up its past.
type machine struct {
	rec *Recording

	mu        sync.RWMutex
	threads   history[thread]
	processes history[process]
	kernel    history[kernel] // has one entry, number 0
	edition   uint64          // counts the changes
}

type thread struct{ comm string }

type process struct {
	id      processID
	began   uint64 // 0 if that was before the recording
	space   *space
	layout  input.Layout  // the position of the record that last changed the space
	program *input.Object // the first file that it mapped as code, which it cannot unload
	dumps   *lineage      // nil unless it or an ancestor has announced one
}

// processID tells apart the programs that have had one pid.
type processID struct {
	pid  int32
	born position
}

// kernel has layers, because the recorded extent of the kernel can take in modules, and that of a module
// generated code. What is freed uncovers the layer below.
type kernel struct{ generated, modules, core *space }

func (k *kernel) find(addr uint64) *mapping {
	for _, layer := range [...]*space{k.generated, k.modules, k.core} {
		if m := layer.find(addr); m != nil {
			return m
		}
	}
	return nil
}

func changesMachine(body perfdata.Body) bool {
	switch body.(type) {
	case *perfdata.Mmap, *perfdata.Comm, *perfdata.Fork, *perfdata.Exit, *perfdata.Ksymbol:
		return true
	}
	return false
}

// apply takes the records up to a time off the queue.
func (m *machine) apply(records *queue[perfdata.Body], until uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rec.mu.Lock()
	defer m.rec.mu.Unlock()
	m.edition++
	for records.due(until) {
		u := records.pop()
		switch body := u.value.(type) {
		case *perfdata.Mmap:
			if body.Mode == perfdata.ModeKernel {
				m.mapKernel(u.moment, body)
			} else if body.Mode != perfdata.ModeGuestKernel && body.Mode != perfdata.ModeGuestUser {
				m.mapUser(u.moment, body)
			}
		case *perfdata.Comm:
			m.threads.set(body.TID, u.moment, thread{body.Name})
			if body.Exec {
				m.processes.set(body.PID, u.moment, process{id: processID{body.PID, u.at}, began: u.time})
			}
		case *perfdata.Fork:
			m.fork(u.moment, body)
		case *perfdata.Exit:
			// The process stays: a thread is still sampled on its way out, and a fork announces its number's reuse.
			if life := m.rec.objects.lives[m.processes.latest(body.PID).id]; life != nil {
				life.exit(u.time, body)
			}
		case *perfdata.Ksymbol:
			m.ksymbol(u.moment, body)
		}
	}
}

func (m *machine) fork(now moment, f *perfdata.Fork) {
	m.threads.set(f.TID, now, m.threads.latest(f.ParentTID))
	if f.PID == f.ParentPID || f.PID != f.TID {
		return
	}
	child := process{id: processID{f.PID, now.at}}
	// Before perf had the flag, what it made up could be told only by having no time.
	if !f.Synthesized && now.time != 0 {
		parent := m.processes.latest(f.ParentPID)
		child.began = now.time
		child.space = parent.space
		child.layout = parent.layout
		child.program = parent.program
		child.dumps = parent.dumps.forked(now.time)
	}
	m.processes.set(f.PID, now, child)
}

func (m *machine) mapUser(now moment, mm *perfdata.Mmap) {
	old := m.processes.latest(mm.PID)
	p := old
	p.id.pid = mm.PID
	object, offset := m.rec.objects.userMapping(mm, p.id)
	switch {
	case object.Kind == input.File && jit.IsDump(object.Path):
		p.dumps = p.dumps.with(m.rec.dumpOf(p.id, object))
	case object.Kind == input.File && p.program == nil && !mm.Data:
		p.program = object
	case object.PerfMap != "" && m.rec.objects.lives[p.id] == nil:
		m.rec.objects.lives[p.id] = &life{began: p.began}
	}
	added := newMapping(mm.Start, mm.Size, object, offset)
	added.code = !mm.Data
	moved := m.movedText(&p, added, now.time == 0)
	p.space = p.space.with(added).with(moved)
	if p == old {
		return
	}
	p.layout = input.Layout(now.at)
	if p.dumps != nil {
		p.layout = input.Changing
	}
	m.processes.set(mm.PID, now, p)
}

func (m *machine) mapKernel(now moment, mm *perfdata.Mmap) {
	k, objects := m.kernel.latest(0), &m.rec.objects
	object := input.Object{Kind: input.Module, Path: mm.Path, BuildID: mm.BuildID, Start: mm.Start, Size: mm.Size}
	switch symbol, isKernel := strings.CutPrefix(mm.Path, kernelName); {
	case isKernel:
		object.Kind, object.Path, object.RefSymbol, object.RefAddr = input.Kernel, kernelName, symbol, mm.Offset
		size := mm.Size
		if size == 0 {
			size = math.MaxUint64 // kptr_restrict hid the extent
		}
		k.core = k.core.with(newMapping(mm.Start, size, objects.built(object), mm.Start-mm.Offset))
	case strings.HasPrefix(mm.Path, "/") || strings.HasPrefix(mm.Path, "["):
		k.modules = k.modules.with(newMapping(mm.Start, mm.Size, objects.built(object), 0))
	default:
		// A second view of some of the kernel's text, such as an entry trampoline. The offset is the first's address.
		if first := k.core.find(mm.Offset); first != nil {
			k.core = k.core.with(newMapping(mm.Start, mm.Size, first.object, mm.Offset+first.bias))
		}
	}
	m.kernel.set(0, now, k)
}

func (m *machine) ksymbol(now moment, s *perfdata.Ksymbol) {
	k := m.kernel.latest(0)
	switch old := k.generated.find(s.Addr); {
	case s.Unregister && old != nil:
		k.generated = k.generated.with(mapping{start: old.start, end: old.end})
	case s.Unregister:
		return
	case old != nil && old.object.Path == s.Name && old.object.Start == s.Addr && old.object.Size == uint64(s.Size):
		return // both the kernel and perf report a program that is loaded as recording starts
	default:
		object := m.rec.objects.intern(objectKey{owner: processID{born: now.at}},
			input.Object{Kind: input.Generated, Path: s.Name, Start: s.Addr, Size: uint64(s.Size), Born: now.time})
		k.generated = k.generated.with(newMapping(s.Addr, uint64(s.Size), object, s.Addr))
	}
	m.kernel.set(0, now, k)
}

// forget lets go of what no sample from a time on can need. It keeps a margin for samples that break the promise
// of the rounds, as a few do when a CPU is held up between reading the clock and writing the record.
func (m *machine) forget(before uint64) {
	const margin = 1e9
	before -= min(before, margin)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.threads.forget(before)
	m.processes.forget(before)
	m.kernel.forget(before)
}
