package record

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"os"
	"runtime"
	"sync/atomic"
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
	memory  []byte      // a page of control words, then the records
	wrapped []byte      // a record that straddles the end
	late    atomic.Bool // it has been found more than half full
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
		r := &ring{fd: fd}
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
		unix.Close(r.fd)
	}
}

func (r *ring) size() int { return len(r.memory) - os.Getpagesize() }

// take has an event write to the ring, and returns the id that its records will have.
func (r *ring) take(event int) (id uint64, err error) {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(event), unix.PERF_EVENT_IOC_ID, uintptr(unsafe.Pointer(&id)))
	if errno != 0 {
		return 0, errno
	}
	return id, unix.IoctlSetInt(event, unix.PERF_EVENT_IOC_SET_OUTPUT, r.fd)
}

// watch calls filled whenever another quarter of the ring has been written, until the context ends.
//
// The runtime's poller is the cheaper place to wait. But where every CPU is busy, its threads are put off for having
// had their share, so a ring that has been reached late gets a thread that does nothing else.
func (r *ring) watch(ctx context.Context, filled func()) {
	r.watchUntilLate(ctx, filled)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	waits := []unix.PollFd{{Fd: int32(r.fd), Events: unix.POLLIN}}
	for ctx.Err() == nil {
		filled()
		_, _ = unix.Poll(waits, int(lookEvery.Milliseconds())) // a signal only brings the next look forward
	}
}

// watchUntilLate also returns if the poller cannot be used.
func (r *ring) watchUntilLate(ctx context.Context, filled func()) {
	// The poller takes the kernel's notices for as long as it has a descriptor, so it gets its own.
	fd, err := unix.FcntlInt(uintptr(r.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return
	}
	_ = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "ring")
	defer file.Close()
	context.AfterFunc(ctx, func() { file.Close() })
	conn, _ := file.SyscallConn()
	_ = conn.Read(func(uintptr) (done bool) {
		filled()
		return r.late.Load()
	})
}

// records yields the waiting records. The space of each goes back to the kernel when the next is asked for.
func (r *ring) records() iter.Seq[perfdata.Record] {
	return func(yield func(perfdata.Record) bool) {
		control := (*unix.PerfEventMmapPage)(unsafe.Pointer(&r.memory[0]))
		data := r.memory[os.Getpagesize():]
		head := atomic.LoadUint64(&control.Data_head)
		if head-control.Data_tail > uint64(len(data)/2) {
			r.late.Store(true)
		}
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
