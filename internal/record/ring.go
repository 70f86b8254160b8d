package record

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// ring is the buffer through which the kernel passes one CPU's records. It belongs to an event that counts
// nothing, on our own thread, so it outlives any thread that is sampled.
//
// That event is not inherited, which keeps the kernel from swapping our thread's events with a command's copies.
// The command's exec would then use up the enable_on_exec of the originals, and no later run would be sampled.
type ring struct {
	fd      int
	file    *os.File // owns fd
	memory  []byte   // a page of control words, then the records
	wrapped []byte   // a record that straddles the end
}

// ringSize returns the size to try for, a power of two.
func (o *Options) ringSize(cpus int) int {
	const (
		usual   = 512 << 10 // what kernel.perf_event_mlock_kb allows each CPU by default
		roomy   = 16 << 20  // 65 ms of the largest dumps, at the default rate
		allCPUs = 256 << 20
	)
	size := usual
	switch {
	case o.RingSize != 0:
		size = 1 << bits.Len(uint(o.RingSize-1))
	case o.CallGraph.Method == Unwound:
		size = min(roomy, allCPUs>>bits.Len(uint(cpus-1)))
	case o.CallGraph.Method == StackDumps:
		size = min(roomy/4, allCPUs>>bits.Len(uint(cpus-1)))
	}
	return max(size, os.Getpagesize())
}

// dumpFor returns how much stack to ask for, so that a ring holds enough samples to outlast a wait for the processor.
func dumpFor(ringSize int) uint32 {
	const samples, least = 16, 2 << 10
	return uint32(min(max(ringSize/samples, least), MaxDump))
}

// openRings makes a buffer for each CPU. If the user may not lock so much memory, all are made smaller alike.
func (open opener) openRings(cpus []int, size int, clock perfdata.ClockID) ([]*ring, error) {
	var rings []*ring
	for _, cpu := range cpus {
		fd, err := open(&perfdata.Attr{
			Type: perfdata.PMUSoftware, Config: unix.PERF_COUNT_SW_DUMMY,
			Flags:  perfdata.AttrDisabled | userOnly | perfdata.AttrWatermark | perfdata.AttrUseClockID,
			Wakeup: uint32(size / 4), ClockID: clock,
		}, place{tid: ownThread, cpu: cpu, leader: noLeader})
		if err != nil {
			closeRings(rings)
			return nil, refusal(err, setting(paranoidFile))
		}
		_ = unix.SetNonblock(fd, true) // so that the runtime's poller takes it; it fails only for a bad descriptor
		r := &ring{fd: fd, file: os.NewFile(uintptr(fd), "ring")}
		rings = append(rings, r)
		r.memory, err = unix.Mmap(fd, 0, os.Getpagesize()+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		if err == nil {
			continue
		}
		closeRings(rings)
		if (errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOMEM)) && size > os.Getpagesize() {
			return open.openRings(cpus, size/2, clock)
		}
		return nil, fmt.Errorf("mapping a buffer for samples: %w; raise kernel.perf_event_mlock_kb or ulimit -l", err)
	}
	return rings, nil
}

func closeRings(rings []*ring) {
	for _, r := range rings {
		_ = unix.Munmap(r.memory) // it fails only for memory that is not a mapping
		r.file.Close()
	}
}

func (r *ring) size() int { return len(r.memory) - os.Getpagesize() }

// watch calls filled at once, and whenever another quarter of the ring has been written, until the context ends.
// It waits in the runtime's poller, since a thread that waits in a system call keeps the runtime's monitor busy.
func (r *ring) watch(ctx context.Context, filled func()) {
	conn, _ := r.file.SyscallConn() // it fails only for a nil file
	context.AfterFunc(ctx, func() { _ = r.file.SetReadDeadline(time.Now()) })
	_ = conn.Read(func(uintptr) (done bool) { // its error is that of the deadline
		filled()
		return false
	})
}

// records yields the waiting records. The space of each goes back to the kernel when the next is asked for.
func (r *ring) records() iter.Seq[perfdata.Record] {
	return func(yield func(perfdata.Record) bool) {
		control := (*unix.PerfEventMmapPage)(unsafe.Pointer(&r.memory[0]))
		data := r.memory[os.Getpagesize():]
		head := atomic.LoadUint64(&control.Data_head)
		for tail := control.Data_tail; tail != head; atomic.StoreUint64(&control.Data_tail, tail) {
			record := data[tail%uint64(len(data)):]
			size := int(binary.NativeEndian.Uint16(record[6:]))
			if size > len(record) {
				r.wrapped = append(append(r.wrapped[:0], record...), data[:size-len(record)]...)
				record = r.wrapped
			}
			kind := perfdata.RecordType(binary.NativeEndian.Uint32(record))
			misc := binary.NativeEndian.Uint16(record[4:])
			if !yield(perfdata.Record{Type: kind, Misc: misc, Data: record[:size]}) {
				return
			}
			tail += uint64(size)
		}
	}
}
