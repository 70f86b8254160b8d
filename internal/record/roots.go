package record

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"

	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/perfdata"
)

// roots remembers the return addresses at which whole chains have lately ended, as hashes with their process. It is
// safe for concurrent use.
//
// Where stacks lie in the heap, as Go's do, the kernel copies far more than the stack, and this tells where to stop.
type roots [1 << 12]atomic.Uint64

func (r *roots) slot(pid int32, addr uint64) (slot *atomic.Uint64, hash uint64) {
	hash = intern.Hash(addr, uint64(pid))
	return &r[hash%uint64(len(r))], hash
}

func (r *roots) add(pid int32, addr uint64) {
	slot, hash := r.slot(pid, addr)
	if slot.Load() != hash { // reading leaves the line in every CPU's cache
		slot.Store(hash)
	}
}

// trim returns a sample's stack without what lies beyond its root, if the kernel's frame pointers led to one.
func (r *roots) trim(s *perfdata.Sample) []byte {
	const margin = 256 // for the rest of the frame that holds the address
	if len(s.Callchain) == 0 {
		return s.Stack
	}
	last := s.Callchain[len(s.Callchain)-1]
	slot, hash := r.slot(s.PID, last)
	if slot.Load() != hash {
		return s.Stack
	}
	var word [8]byte
	binary.NativeEndian.PutUint64(word[:], last)
	at := bytes.Index(s.Stack, word[:])
	if at < 0 {
		return s.Stack
	}
	return s.Stack[:min(at+margin, len(s.Stack))]
}
