package cli

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// ballast is never touched, so it takes no memory. It counts as live heap, though, so the collector first runs
// when there is about as much to collect; most runs are over by then.
var ballast []byte //nolint:unused // its size is its use

// prepareHeap suits the heap to a run of some tens of milliseconds, a fifth of which would otherwise go on page
// faults. Setting GOGC turns it off.
func prepareHeap() {
	const room = 64 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	ballast = make([]byte, room)
	// The runtime does not ask for huge pages. So ask for a block, and free it to be the heap's first room.
	if unix.Madvise(make([]byte, room), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
