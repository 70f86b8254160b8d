package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/perfdata"
)

// recordingFile is private, since a recording tells of addresses and of the machine.
var recordingFile = output.Kind{
	Name: "a recording", Is: isRecording, Binary: true, Private: true, Precious: true,
	Members: []string{"data", "data.[0-9]*", "kcore_dir*", "kcore_dir*/kcore", "kcore_dir*/kallsyms", "kcore_dir*/modules"},
}

func isRecording(content io.Reader) bool {
	start := output.Start(content)
	return strings.HasPrefix(start, "PERFILE2") || strings.HasPrefix(start, "2ELIFREP")
}

// recording is one call of [Run], from opening the events to putting the file in place.
type recording struct {
	opts    *Options
	result  *Result
	sampler sampler
	target  *target
	journal *journal
}

func (r *recording) run(ctx context.Context) error {
	file, err := output.Create(r.opts.Output, recordingFile)
	if err != nil {
		return err
	}
	defer file.Discard()
	if file.IsStdout() {
		r.opts.Stdout = r.opts.Stderr // as in perf, so that the command's output stays out of the recording
	}
	if err := r.checkKcore(file); err != nil {
		return err
	}
	r.target, err = findTarget(r.opts)
	defer r.target.close()
	if err != nil {
		return err
	}
	if err := r.follow(); err != nil {
		return err
	}
	r.begin(file)
	err = r.collect(ctx)
	err = cmp.Or(err, r.finish())
	if err != nil {
		return file.Explain(err)
	}
	if info, err := file.Stat(); err == nil && !file.IsStream() {
		r.result.Size = info.Size()
	}
	if r.opts.Kcore {
		if err := file.Enclose(copyKernel); err != nil {
			r.result.warn("the kernel's code is not in the recording: %v", err)
		}
	}
	return file.Commit()
}

func (r *recording) checkKcore(file *output.File) error {
	if !r.opts.Kcore {
		return nil
	}
	if file.IsStream() {
		return errors.New("--kcore makes a directory, which cannot go to a pipe")
	}
	if err := kernel.CheckKcore(root); err != nil {
		return fmt.Errorf("%w; --kcore needs root, and a kernel that has /proc/kcore and is not locked down", err)
	}
	return nil
}

// follow opens the events.
func (r *recording) follow() error {
	s := &r.sampler
	if err := s.prepare(r.result); err != nil {
		return err
	}
	for _, c := range s.counters {
		if !c.apart {
			r.result.Events = append(r.result.Events, c.Name)
		}
	}
	switch {
	case r.opts.Attaches():
		return r.target.attach(s, r.result)
	case r.opts.systemWide():
		return s.explain(s.follow(anyThread, true))
	}
	// Our own thread never runs another program, so the events come alive only in the command's copies.
	return s.explain(s.follow(ownThread, true))
}

// begin starts the file.
func (r *recording) begin(file *output.File) {
	opts := r.opts
	h := r.sampler.header()
	for _, e := range h.Events {
		e.Attr = opts.CallGraph.stored(e.Attr)
	}
	h.Cmdline = opts.Cmdline
	h.PerfVersion = opts.Version
	h.Compressed = opts.Compress
	h.Clock = readClock(opts.clock())
	describeMachine(h, len(r.sampler.cpus))

	j := &journal{opts: opts, result: r.result, header: h, stream: file.IsStream(), binaries: newBinaries(opts.Cache), spaces: spaces{}}
	if j.stream {
		j.writer = perfdata.NewPipeWriter(file, h)
		j.identify(vdsoID())
	} else {
		j.writer = perfdata.NewWriter(file, h)
	}
	if opts.CallGraph.Method == Unwound || opts.CallGraph.Method == StackDumps { // to learn which binaries are needed
		j.unwinders = newUnwinders(perf.ArchOf(h), opts.CallGraph.Size, j.binaries, &j.roots)
	}
	if perf.SamplesKernel(h) {
		j.system = newSystem(j)
	}
	r.journal = j
}

// collect passes records to the file for as long as the runs last.
func (r *recording) collect(ctx context.Context) error {
	raw := r.sampler.header()
	if err := raw.Prepare(); err != nil {
		return err
	}
	c := newCollector(r.sampler.rings, raw, r.opts.CallGraph.Method == Unwound, &r.journal.roots)
	defer hurry(len(r.sampler.rings))()
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	collecting, stopCollecting := context.WithCancel(context.WithoutCancel(ctx))
	var others sync.WaitGroup
	others.Go(func() { c.run(collecting) })

	began, err := r.switchOn()
	var writeErr error
	others.Go(func() {
		writeErr = r.journal.run(collecting, c)
		interrupt()
	})
	if err == nil {
		err = r.conduct(ctx, began)
	}
	stopCollecting()
	others.Wait()
	return cmp.Or(err, writeErr)
}

// switchOn starts the first run. What is running already is tracked before it is described, so that nothing falls
// between the two. If it can, sampling waits for that, since samples would only pile up meanwhile.
func (r *recording) switchOn() (outset, error) {
	if r.opts.FollowsCommand() {
		return r.mark(), nil
	}
	if !r.opts.tracksApart() {
		began := r.mark()
		err := r.sampler.enable()
		return began, cmp.Or(err, r.describeRunning())
	}
	err := r.sampler.track()
	err = cmp.Or(err, r.describeRunning())
	began := r.mark()
	if err == nil && r.opts.Delay == 0 {
		err = r.sampler.enable()
	}
	return began, err
}

func (r *recording) describeRunning() error {
	processes := r.target.processes
	if r.opts.systemWide() {
		processes = numbersIn("/proc")
	}
	var hidden []int
	for _, pid := range processes {
		if r.journal.existing(pid) != nil {
			hidden = append(hidden, pid)
		}
	}
	switch {
	case len(hidden) == 0:
	case len(hidden) == len(processes):
		return fmt.Errorf("cannot read /proc/%d/maps: run as the user who owns that process, or with CAP_SYS_PTRACE", hidden[0])
	default:
		r.result.warn("%d of %d processes will have no names, since their mappings cannot be read, which needs CAP_SYS_PTRACE or more",
			len(hidden), len(processes))
	}
	return nil
}

// outset is the start of a run.
type outset struct {
	time  uint64
	meter *meter // nil unless running processes are sampled
}

func (r *recording) mark() outset {
	o := outset{time: readClock(r.opts.clock()).Time}
	if r.opts.Attaches() {
		o.meter = newMeter(r.target.roots, r.target.threads)
	}
	return o
}

// conduct makes the runs. They go on whatever the command's status, unless a signal ended it.
func (r *recording) conduct(ctx context.Context, start outset) error {
	rewind := r.opts.rewinder()
	repeats := max(r.opts.Repeat, 1)
	for n := 1; ; n++ {
		run, err := r.once(ctx, start, n == repeats)
		if err != nil && n == 1 {
			return err
		}
		if err != nil {
			r.result.warn("run %d of %d did not start: %v", n, repeats, err)
			return r.sampler.disable()
		}
		r.result.Runs = append(r.result.Runs, run)
		if n == repeats {
			return nil
		}
		if run.Status == perfdata.Unfinished || r.result.children[n-1].signal() != 0 || ctx.Err() != nil {
			r.result.warn("the recording ended in run %d of %d", n, repeats)
			return r.sampler.disable()
		}
		rewind()
		start = r.mark()
	}
}

func (r *recording) once(ctx context.Context, start outset, last bool) (run perfdata.Run, err error) {
	run = perfdata.Run{Start: start.time, Status: perfdata.Unfinished, Timed: !r.opts.systemWide()}
	var command *child
	if len(r.opts.Command) > 0 {
		command, err = r.opts.start()
		if err != nil {
			return run, err
		}
		r.result.children = append(r.result.children, command)
	}
	err = r.await(ctx, command, start.meter)
	if last || r.opts.Delay > 0 {
		err = cmp.Or(err, r.sampler.disable())
	}
	run.End = readClock(r.opts.clock()).Time

	var used usage
	if start.meter != nil {
		used = start.meter.used()
	} else if run.Timed {
		used = command.used()
	}
	run.User, run.System = used.user, used.system
	if command != nil && command.hasExited() {
		run.Status = int32(command.status())
	}
	return run, err
}

// await returns at the end of a run. The command and the meter may be nil.
func (r *recording) await(ctx context.Context, command *child, times *meter) error {
	var exited <-chan struct{}
	var delayed, ticks <-chan time.Time
	if command != nil {
		exited = command.exited
	}
	if r.opts.Delay > 0 {
		delayed = time.After(r.opts.Delay)
	}
	if times != nil {
		ticks = time.Tick(lookEvery)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-exited:
			return nil
		case <-delayed:
			if err := r.sampler.enable(); err != nil {
				return err
			}
		case <-ticks:
			if r.target.hasEnded() {
				return nil
			}
			times.keepUp()
		}
	}
}

// finish completes the file and the result.
func (r *recording) finish() error {
	j := r.journal
	j.settleLost(r.sampler.lost())
	j.header.Runs = r.result.Runs
	if j.system != nil {
		j.system.finish()
	}
	j.header.BuildIDs = append(j.header.BuildIDs, j.binaries.finish(r.result)...)
	r.explain()
	return j.writer.Close()
}
