package record

import (
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/unwind"
	"github.com/hotasm/hotasm/perfdata"
)

// maxFrames leaves room in a record for the rest of a sample.
const maxFrames = MaxDump / 8

// unwinders share the samples of a batch. Each learns the places for itself, so no more are used than the batch calls for.
type unwinders []func() *chains

// share is the most records that one of the unwinders takes.
const share = 256

func newUnwinders(kernel disasm.Arch, dump uint32, binaries *binaries, roots *roots) unwinders {
	all := make(unwinders, runtime.GOMAXPROCS(0))
	decoded := new(unwind.Functions)
	for i := range all {
		all[i] = sync.OnceValue(func() *chains {
			c := &chains{kernel: kernel, dump: int(dump), binaries: binaries, roots: roots}
			c.unwinder = unwind.New[site](c, decoded)
			return c
		})
	}
	return all
}

func (all unwinders) batchSize() int { return share * max(len(all), 1) }

func (all unwinders) unwind(batch []*entry) {
	shares := slices.Collect(slices.Chunk(batch, share))
	parallel.Each(min(len(shares), len(all)), func(i int) {
		for _, e := range shares[i] {
			if e.kind == perfdata.TypeSample {
				all[i]().unwind(&e.sample, e.mappings)
			}
		}
	})
}

// chains unwinds samples. It is the [unwind.Process] of the one at hand.
type chains struct {
	kernel   disasm.Arch
	dump     int // the bytes of stack that were asked for
	binaries *binaries
	roots    *roots
	unwinder *unwind.Unwinder[site]

	mappings  mappings
	pid, tid  int32
	arch      disasm.Arch
	registers unwind.Registers
	frames    []uint64
}

func (c *chains) Place(addr uint64) (site, bool) { return c.mappings.place(addr) }

func (c *chains) IsMainThread() bool { return c.tid == c.pid }

// Code is asked once for each site, so this is the cheap place to note it.
func (c *chains) Code(at site) (unwind.Code, disasm.Addr) {
	if at.file == nil {
		return generated{unwind.Opaque(c.arch), int(c.pid)}, disasm.Addr(at.offset)
	}
	if img := c.binaries.sampled(at); img != nil {
		if addr, ok := img.Address(at.offset); ok {
			return img.Unwinding(), addr
		}
	}
	return nil, 0
}

// generated is the code in a process's anonymous memory.
type generated struct {
	unwind.Opaque
	pid int
}

func (g generated) Rule(addr disasm.Addr) (unwind.Rule, bool) {
	return unwind.PythonTrampoline(g.Arch(), addr, g.read)
}

// read leaves zeros for what it cannot read, as when the process has ended.
func (g generated) read(addr disasm.Addr, code []byte) {
	// The kernel stops at the first page that is not mapped, so each of the two gets a call.
	for len(code) > 0 {
		n := min(len(code), os.Getpagesize()-int(uint64(addr)%uint64(os.Getpagesize())))
		local := unix.Iovec{Base: &code[0]}
		local.SetLen(n)
		_, _ = unix.ProcessVMReadv(g.pid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(addr), Len: n}}, 0)
		code = code[n:]
		addr += disasm.Addr(n)
	}
}

// unwind replaces the user's part of a sample's chain, which the kernel read from frame pointers, with the true one.
func (c *chains) unwind(s *perfdata.Sample, code mappings) {
	var linked []uint64
	if at := slices.Index(s.Callchain, perfdata.ContextUser); at >= 0 {
		s.Callchain, linked = s.Callchain[:at], s.Callchain[at+1:]
	}
	var hasPC bool
	c.mappings = code
	c.pid, c.tid = s.PID, s.TID
	c.registers.Clear()
	c.arch, hasPC = perf.ReadRegisters(&c.registers, c.kernel, generalRegisters(), s.RegsUser)
	if !hasPC || s.Mode == perfdata.ModeGuestKernel || s.Mode == perfdata.ModeGuestUser {
		return
	}
	chain := c.unwinder.Unwind(c.arch, &c.registers, s.Stack)
	if chain.End == unwind.DumpTooSmall && len(s.Stack) < c.dump {
		chain.End = unwind.Broken // the kernel could read no more
	}
	c.frames = c.frames[:0]
	c.extend(chain)
	if chain.End == unwind.Complete {
		c.roots.add(s.PID, c.frames[len(c.frames)-1])
	}
	// Frame pointers reach past the copy of the stack, as over a large array.
	if chain.End != unwind.Complete && len(linked) > 1 {
		repaired := c.unwinder.Repair(linked, c.registers.Link(c.arch))
		if !repaired.Skips && c.extend(repaired) {
			chain.End = repaired.End
		}
	}
	room := maxFrames - len(s.Callchain)
	s.Callchain = append(append(s.Callchain, perfdata.ContextUser), c.frames[:min(len(c.frames), room)]...)
	if len(c.frames) > room {
		chain.End = unwind.DumpTooSmall
	}
	for range chain.End {
		s.Callchain = append(s.Callchain, perfdata.ContextUser)
	}
}

// extend adds the frames that a chain has beyond those that are known, if it agrees with them and is longer.
func (c *chains) extend(chain unwind.Chain[site]) bool {
	known := len(c.frames)
	same := func(addr uint64, f unwind.Frame[site]) bool { return addr == storedAddress(f) }
	if len(chain.Frames) <= known || !slices.EqualFunc(c.frames, chain.Frames[:known], same) {
		return false
	}
	for _, f := range chain.Frames[known:] {
		c.frames = append(c.frames, storedAddress(f))
	}
	return true
}

func storedAddress(f unwind.Frame[site]) uint64 {
	if f.Role == unwind.Entry {
		return f.Addr + 1 // readers step back from a caller's address
	}
	return f.Addr
}
