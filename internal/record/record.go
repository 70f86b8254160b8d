// Package record samples the user code of a command or of running processes with perf_event_open, and writes a
// perf.data that perf can read too. It does not analyse the samples, and knows nothing of flags or signals.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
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
	r := recording{opts: &opts, result: result, sampler: sampler{open: opts.open}, binaries: newBinaries()}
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

type recording struct {
	opts      *Options
	result    *Result
	sampler   sampler
	binaries  *binaries
	processes []int // a descriptor for each of Options.PIDs
}

func (r *recording) close() {
	r.sampler.close()
	for _, fd := range r.processes {
		unix.Close(fd)
	}
}

func (r *recording) run(ctx context.Context) error {
	output := r.opts.Output
	for _, path := range []string{output, output + ".old"} {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file; name another with -o", path)
		}
	}
	// A recording tells of addresses and of the machine, so only its owner may read it.
	file, err := renameio.NewPendingFile(output, renameio.WithTempDir(filepath.Dir(output)), renameio.WithPermissions(0o600))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Cleanup() }()
	if err := r.follow(); err != nil {
		return err
	}
	if err := r.write(ctx, file.File); err != nil {
		return err
	}
	// A full disk may show only now, and must before the existing files are touched.
	if err := file.Sync(); err != nil {
		return fmt.Errorf("recording to %s: %w", output, err)
	}
	if err := os.Rename(output, output+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// follow opens the events.
func (r *recording) follow() error {
	for _, pid := range r.opts.PIDs {
		fd, err := openProcess(pid)
		if err != nil {
			return err
		}
		r.processes = append(r.processes, fd)
	}
	if err := r.sampler.prepare(r.opts); err != nil {
		return err
	}
	for _, event := range r.sampler.events {
		r.result.Events = append(r.result.Events, event.Name)
	}
	if len(r.opts.PIDs) == 0 {
		// Our own thread never runs another program, so the events come alive only in the command's copies.
		if err := r.sampler.follow(0); err != nil {
			return refusal(err, setting(paranoidFile))
		}
		return nil
	}
	steady, err := r.sampler.attach(r.opts.PIDs)
	switch {
	case err != nil:
		return err
	case len(r.sampler.fds) == 0:
		return errors.New("the process has ended")
	case !steady:
		r.result.warn("threads kept starting during the attach, and a few may be missing")
	}
	return nil
}

// write fills the file.
func (r *recording) write(ctx context.Context, file *os.File) error {
	h := &perfdata.Header{BigEndian: cpu.IsBigEndian, Events: r.sampler.events, Cmdline: r.opts.Cmdline, PerfVersion: r.opts.Version}
	describeMachine(h, len(r.sampler.cpus))
	j := &journal{header: h, writer: perfdata.NewWriter(file, h), binaries: r.binaries, result: r.result}
	for _, pid := range r.opts.PIDs {
		if err := j.existing(pid); err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if cmd := r.opts.Command; cmd != nil {
		if err := cmd.Start(); err != nil {
			return err
		}
		r.result.command, r.result.exited = cmd, make(chan struct{})
		go func() {
			_ = cmd.Wait() // its status is in cmd.ProcessState
			close(r.result.exited)
			stop()
		}()
	}
	err := r.collect(ctx, j)
	if err == nil {
		h.BuildIDs = r.binaries.keep(r.opts.Cache, r.result)
		err = j.writer.Close()
	}
	if err != nil {
		return fmt.Errorf("recording to %s: %w", r.opts.Output, err)
	}
	info, err := file.Stat()
	if err == nil {
		r.result.Size = info.Size()
	}
	return err
}

// collect empties the buffers as they fill, until the end.
func (r *recording) collect(ctx context.Context, j *journal) error {
	// Looking in now and then catches binaries before a script deletes or rebuilds them.
	const lookEvery = 100 // milliseconds
	ended, signal, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ended.Close()
	context.AfterFunc(ctx, func() { signal.Close() })

	waits := []unix.PollFd{{Fd: int32(ended.Fd()), Events: unix.POLLIN}}
	for _, ring := range r.sampler.rings {
		waits = append(waits, unix.PollFd{Fd: int32(ring.fd), Events: unix.POLLIN})
	}
	ours := len(waits)
	for _, fd := range r.processes {
		waits = append(waits, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	for ctx.Err() == nil && (len(r.processes) == 0 || len(waits) > ours) {
		if _, err := unix.Poll(waits, lookEvery); err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		alive := slices.DeleteFunc(waits[ours:], func(p unix.PollFd) bool { return p.Revents != 0 })
		waits = waits[:ours+len(alive)]
		if err := j.round(r.sampler.rings); err != nil {
			return err
		}
	}
	return errors.Join(r.sampler.each(unix.PERF_EVENT_IOC_DISABLE), j.round(r.sampler.rings), j.settleLost(r.sampler.lost()))
}
