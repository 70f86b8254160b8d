package record

import (
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// hurry lets the recorder reach its rings in time where every CPU is busy, until restore is called. It leaves the
// calling thread as it is, since the command inherits that one's priority.
func hurry(rings int) (restore func()) {
	const (
		nice = -10
		// Since Linux 6.12 any user may ask for short slices, and a thread that has them runs soon after it wakes.
		slice = 100 * time.Microsecond
	)
	// The watcher of a ring must not wait for its turn after goroutines that unwind or copy.
	procs := runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + rings + 1)
	usual, err := unix.SchedGetAttr(ownThread, 0)
	if err != nil || usual.Policy != unix.SCHED_NORMAL {
		return func() { runtime.GOMAXPROCS(procs) }
	}
	prompt := *usual
	prompt.Runtime = uint64(slice)
	scheduleOthers(&prompt)
	prompt.Nice = min(prompt.Nice, nice)
	scheduleOthers(&prompt)
	return func() {
		runtime.GOMAXPROCS(procs)
		scheduleOthers(usual)
	}
}

// scheduleOthers applies to our other threads, and so to those that they go on to start.
func scheduleOthers(attr *unix.SchedAttr) {
	for _, tid := range threadsOf(os.Getpid()) {
		if tid != unix.Gettid() {
			_ = unix.SchedSetAttr(tid, attr, 0) // only root may raise a priority
		}
	}
}
