// Package record samples the user code of a command or of running processes with perf_event_open, and writes a
// perf.data that perf can read too. It does not analyse the samples, and knows nothing of flags or signals.
package record

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/hotasm/hotasm/internal/locate"
)

// DefaultFrequency is perf's.
const DefaultFrequency = 4000

// Options says what to record.
type Options struct {
	// Command is what to sample, not yet started. With PIDs it is optional, and only says how long to go on.
	Command *exec.Cmd
	PIDs    []int

	Events     []Event // if there are none, cycles, or cpu-clock on a machine that lacks that
	Frequency  uint64  // samples a second; zero for the default
	CallChains bool    // by frame pointers

	Output  string
	Cache   locate.Cache // where to keep the sampled binaries, or "" for nowhere
	Cmdline []string     // for the header
	Version string       // for the header

	ringSize int
	open     opener
}

// Result sums up a recording.
type Result struct {
	Events    []string
	Samples   uint64
	Lost      uint64 // records, nearly all of them samples, that the kernel or the hardware dropped
	Throttled uint64 // times that the kernel paused sampling because it took too long
	Size      int64
	Warnings  []string

	command *exec.Cmd
	exited  chan struct{}
}

// Run records until the command or the processes end, or the context does, and then replaces the output, which
// it keeps with .old added. The result is never nil; call its Wait method even after an error.
func Run(ctx context.Context, opts Options) (*Result, error) {
	// A command inherits its events from the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	result := new(Result)
	opts.ringSize, opts.Frequency = cmp.Or(opts.ringSize, ringSize), cmp.Or(opts.Frequency, DefaultFrequency)
	if limit, err := strconv.ParseUint(setting(maxRateFile), 10, 64); err == nil && opts.Frequency > limit {
		result.warn("sampled %d times a second, the most that kernel.perf_event_max_sample_rate allows", limit)
		opts.Frequency = limit
	}
	r := recording{opts: &opts, result: result, sampler: sampler{open: opts.open}, binaries: newBinaries(opts.Cache)}
	if opts.open == nil {
		r.sampler.open = perfEventOpen
	}
	defer r.close()
	return result, r.run(ctx)
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Wait returns the command's exit status as a shell would give it, or 0 if no command was started. A command
// that outlives the recording has probably had the same Ctrl-C, and gets a moment before it is told to end.
func (r *Result) Wait() int {
	if r.exited == nil {
		return 0
	}
	select {
	case <-r.exited:
	case <-time.After(time.Second):
		_ = r.command.Process.Signal(syscall.SIGTERM) // it may just have ended
		<-r.exited
	}
	if status, ok := r.command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return r.command.ProcessState.ExitCode()
}
