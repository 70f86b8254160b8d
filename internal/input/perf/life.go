package perf

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// life is when a process ran, by the recording's clock.
type life struct {
	began, lastExit uint64
	ended           bool
}

func (l *life) exit(time uint64, e *perfdata.Exit) {
	l.lastExit = max(l.lastExit, time)
	l.ended = l.ended || e.PID == e.TID
}

// maxOutlasting is how long a process that is gone is taken to have run after the recording, if it saw no exit.
const maxOutlasting = 24 * time.Hour

// Life bounds the time in which a process ran. Either end is zero if it is unknown.
type Life struct{ Began, Ended time.Time }

// Life returns that of the process which owns some [input.Anonymous] memory.
func (rec *Recording) Life(anonymous *input.Object) (bounds Life) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	l := rec.objects.lives[rec.objects.owners[anonymous]]
	if l == nil || !rec.timed || rec.Made.IsZero() {
		return Life{}
	}
	last := max(rec.reader.LastSample, rec.latest.Load(), l.lastExit, l.began)
	if clock := rec.reader.Clock; clock.Wall != 0 {
		wall := func(t uint64) time.Time { return time.Unix(0, int64(clock.Wall+t-clock.Time)) }
		bounds = Life{wall(l.began), wall(last)}
	} else {
		// The file's time is too late if it is a copy, and this machine's clock if it has slept or been booted since.
		bounds = Life{rec.Made.Add(-time.Duration(last - l.began)), rec.Made}
		if byClock := monotonicZero().Add(time.Duration(l.began)); byClock.Before(bounds.Began) {
			bounds.Began = byClock
		}
	}
	if l.ended {
		return bounds
	}
	// It outlasted the recording. Whatever has its pid now is either that process or a later one.
	switch started := startOf(anonymous.PID); {
	case started.IsZero():
		return Life{bounds.Began, bounds.Ended.Add(maxOutlasting)}
	case started.After(bounds.Ended):
		return Life{bounds.Began, started}
	case l.began == 0 && started.After(bounds.Began):
		return Life{Began: started}
	}
	return Life{Began: bounds.Began}
}

// monotonicZero returns when the clock that stamps samples was at zero, had it never stopped.
func monotonicZero() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has it
	return time.Now().Add(-time.Duration(now.Nano()))
}

// startOf returns when a running process started, or zero.
func startOf(pid int32) time.Time {
	const (
		field = 19 // of /proc/PID/stat, after the name
		tick  = 10 * time.Millisecond
	)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	uptime, _ := os.ReadFile("/proc/uptime")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var seconds float64
	if _, err := fmt.Sscan(string(uptime), &seconds); err != nil || len(fields) <= field {
		return time.Time{}
	}
	ticks, _ := strconv.ParseInt(fields[field], 10, 64)
	return time.Now().Add(time.Duration(ticks)*tick - time.Duration(seconds*float64(time.Second)))
}
