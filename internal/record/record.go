// Package record samples a command, running processes or whole CPUs with perf_event_open, and writes a perf.data
// that perf can read too. It unwinds stacks as they arrive, and keeps what a reader will need: binaries, their
// source and the kernel's names. It does not analyse the samples, and knows nothing of flags or signals.
//
// The caller's goroutine runs the command. A collector empties the kernel's buffers, with a goroutine for each. A
// journal orders the records, has them unwound by as many workers as the load calls for, and writes them.
package record

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"time"

	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// DefaultFrequency is perf's.
const DefaultFrequency = 4000

// Options says what to record.
type Options struct {
	// Command is what to sample. With another target it is optional, and only says how long to go on.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Repeat         int           // how many times to run it; zero is once
	Delay          time.Duration // from the start of each run to that of sampling

	// Running processes with their descendants, single threads, and a user's processes.
	PIDs, TIDs []int
	UID        *int
	// Without those, these sample whole CPUs.
	AllCPUs bool
	CPUs    []int
	Cgroups []string

	Events    []Group // if there are none, cycles
	Only      string  // the modifier u or k, for the events that have neither
	Frequency uint64  // samples a second; zero for the default
	Period    uint64  // events between samples, in place of a frequency

	CallGraph     CallGraph
	Branches      perfdata.BranchFilter
	DataAddresses bool
	SampleCPU     bool
	Clock         *perfdata.ClockID // nil for the monotonic one
	RingSize      int               // bytes for each CPU; zero for the default

	Output   string
	Compress bool
	Kcore    bool         // make the output a directory that holds the kernel's code too
	Cache    locate.Cache // where to keep the sampled binaries and their source, or "" for nowhere
	Cmdline  []string     // for the header
	Version  string       // for the header

	open opener
}

func (o *Options) clock() perfdata.ClockID {
	if o.Clock == nil {
		return perfdata.ClockMonotonic
	}
	return *o.Clock
}

// Result sums up a recording.
type Result struct {
	Events    []string
	FellBack  bool // the timer stands in for cycles
	Runs      []perfdata.Run
	Samples   uint64
	Lost      uint64 // records, nearly all of them samples, that the kernel or the hardware dropped
	Throttled uint64 // times that the kernel paused sampling because it took too long
	Size      int64  // zero for a stream
	Warnings  []string
	Notes     []string // on time that has no samples

	children []*child
}

// Run records until the command or the processes end, or the context does, and then replaces the output, which
// it keeps with .old added. The result is never nil; call its Wait method even after an error.
func Run(ctx context.Context, opts Options) (*Result, error) {
	// A command inherits its events from the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	result := new(Result)
	opts.setDefaults(result)
	open := opts.open.onCores(systemPMUs.ofCores())
	r := recording{opts: &opts, result: result, sampler: sampler{opts: &opts, open: open}}
	defer r.sampler.close()
	return result, r.run(ctx)
}

func (o *Options) setDefaults(result *Result) {
	if o.open == nil {
		o.open = perfEventOpen
	}
	if len(o.Events) == 0 {
		o.Events, _ = ParseEvents("cycles")
	}
	if o.CallGraph.Method == Unwound && generalRegisters() == 0 {
		o.CallGraph = CallGraph{Method: FramePointers}
	}
	o.Frequency = cmp.Or(o.Frequency, DefaultFrequency)
	limit, err := strconv.ParseUint(setting(maxRateFile), 10, 64)
	if err == nil && o.Frequency > limit && o.Period == 0 {
		result.warn("sampled %d times a second, the most that kernel.perf_event_max_sample_rate allows", limit)
		o.Frequency = limit
	}
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Wait returns the command's exit status as a shell would give it: the first that is not 0, if it was repeated.
func (r *Result) Wait() (status int) {
	for _, c := range r.children {
		c.end()
		status = cmp.Or(status, c.status())
	}
	return status
}
