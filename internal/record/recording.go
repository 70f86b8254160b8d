package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/perfdata"
)

// recording is one call of [Run], from opening the events to putting the file in place.
type recording struct {
	opts      *Options
	result    *Result
	sampler   sampler
	binaries  *binaries
	processes []int // a descriptor for each of Options.PIDs
}

// recordingFile is private, since a recording tells of addresses and of the machine.
var recordingFile = output.Kind{Name: "a recording", Is: isRecording, Binary: true, Private: true, Precious: true}

func isRecording(content io.Reader) bool {
	start := output.Start(content)
	return strings.HasPrefix(start, "PERFILE2") || strings.HasPrefix(start, "2ELIFREP")
}

func (r *recording) close() {
	r.sampler.close()
	for _, fd := range r.processes {
		unix.Close(fd)
	}
}

func (r *recording) run(ctx context.Context) error {
	file, err := output.Create(r.opts.Output, recordingFile)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := r.follow(); err != nil {
		return err
	}
	if err := r.write(ctx, file); err != nil {
		return file.Explain(err)
	}
	return file.Commit()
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
func (r *recording) write(ctx context.Context, file *output.File) error {
	h := &perfdata.Header{BigEndian: cpu.IsBigEndian, Events: r.sampler.events, Cmdline: r.opts.Cmdline, PerfVersion: r.opts.Version}
	h.Clock = readClock(perfdata.ClockMonotonic)
	describeMachine(h, len(r.sampler.cpus))
	j := &journal{header: h, binaries: r.binaries, result: r.result}
	if file.IsStream() {
		j.writer = perfdata.NewPipeWriter(file, h)
	} else {
		j.writer = perfdata.NewWriter(file, h)
	}
	for _, pid := range r.opts.PIDs {
		if err := j.existing(pid); err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if cmd := r.opts.Command; cmd != nil {
		if file.IsStdout() {
			cmd.Stdout = cmd.Stderr // as in perf, so that it stays out of the recording
		}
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
		h.BuildIDs = r.binaries.keep(r.result)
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
	const lookEvery = 20 // milliseconds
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
