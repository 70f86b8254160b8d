package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"golang.org/x/sys/unix"
)

const (
	// heapRoom is how much may be allocated between collections, however little is live.
	heapRoom = 32 << 20
	// firstRoom is the same for the first, before which short runs are over. A longer run grows that far anyway.
	firstRoom = 48 << 20
	// heapGrowth is the percentage by which a larger heap grows between collections.
	heapGrowth = 50
	// hugeRoom is how much of the heap has huge pages.
	hugeRoom = 256 << 20
	// leastHeap is what the runtime takes for the live heap when that is less.
	leastHeap = 4 << 20
)

// prepareHeap suits the heap to a run of some tens of milliseconds, a fifth of which would otherwise go on page
// faults. Setting GOGC turns it off.
func prepareHeap() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(-1)
	// The runtime does not ask for huge pages. So ask for a block, and free it to be the heap's first room.
	_ = unix.Madvise(make([]byte, hugeRoom), unix.MADV_HUGEPAGE) // failure costs only time
	runtime.GC()
	pace(leastHeap, firstRoom)
}

// pace sets when the next collection starts, and has itself called after that.
func pace(live, room int64) {
	debug.SetGCPercent(int(max(heapGrowth, 100*room/max(live, leastHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(int64(sample[0].Value.Uint64()), heapRoom)
	}, struct{}{})
}
