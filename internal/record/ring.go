package record

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// ringSize is what kernel.perf_event_mlock_kb allows each CPU by default.
const ringSize = 512 << 10

// ring is the buffer through which the kernel passes one CPU's records. It belongs to an event that counts
// nothing, on our own thread, so it outlives any thread that is sampled.
type ring struct {
	fd     int
	memory []byte // a page of control words, then the records
}

// openRing makes a buffer of the given size, or less if other profilers have used up the user's share.
func (open opener) openRing(cpu, size int) (*ring, error) {
	page := os.Getpagesize()
	for size = max(size, page); ; size /= 2 {
		fd, err := open(&perfdata.Attr{
			Type: perfdata.PMUSoftware, Config: unix.PERF_COUNT_SW_DUMMY,
			Flags:  perfdata.AttrDisabled | userOnly | perfdata.AttrWatermark | perfdata.AttrUseClockID,
			Wakeup: uint32(size / 4), ClockID: perfdata.ClockMonotonic,
		}, 0, cpu)
		if err != nil {
			return nil, refusal(err, setting(paranoidFile))
		}
		memory, err := unix.Mmap(fd, 0, page+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		if err == nil {
			return &ring{fd, memory}, nil
		}
		unix.Close(fd)
		if !errors.Is(err, unix.EPERM) || size == page {
			return nil, fmt.Errorf("mapping a buffer for samples: %w; raise kernel.perf_event_mlock_kb or ulimit -l", err)
		}
	}
}

// drain appends the waiting records to buf, and gives their space back to the kernel.
func (r *ring) drain(buf []byte) []byte {
	control := (*unix.PerfEventMmapPage)(unsafe.Pointer(&r.memory[0]))
	data := r.memory[os.Getpagesize():]
	head, tail := atomic.LoadUint64(&control.Data_head), control.Data_tail
	start, size := int(tail%uint64(len(data))), int(head-tail)
	first := min(size, len(data)-start)
	buf = append(append(buf, data[start:][:first]...), data[:size-first]...)
	atomic.StoreUint64(&control.Data_tail, head)
	return buf
}

func (r *ring) close() {
	_ = unix.Munmap(r.memory) // it fails only for memory that is not a mapping
	unix.Close(r.fd)
}
