package record

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/hotasm/hotasm/perfdata"
)

// journal puts the records in time order, follows what they say of the processes, and writes them.
type journal struct {
	opts   *Options
	result *Result
	header *perfdata.Header
	writer *perfdata.Writer
	stream bool

	binaries  *binaries
	spaces    spaces
	unwinders unwinders // none unless stacks are copied
	roots     roots     // that they have found
	system    *system   // nil unless the kernel is sampled

	waiting    []*entry
	latest     uint64 // the latest time of the rounds so far
	overflowed uint64 // records that the kernel has said it had no room for
	words      uint64 // in the chains and registers of the samples
	setIDs     bool   // the kernel stopped following a program as it started
}

// lookEvery catches binaries before a script deletes or rebuilds them.
const lookEvery = 20 * time.Millisecond

// run writes all that a collector finds, until the context ends or there is an error.
func (j *journal) run(ctx context.Context, c *collector) error {
	timeout := time.NewTimer(lookEvery)
	for last := false; !last; {
		select {
		case <-c.filled:
		case <-timeout.C:
		case <-ctx.Done():
		}
		timeout.Reset(lookEvery)
		last = ctx.Err() != nil
		// What led up to a record was in some ring before it, so the second pass has all that precedes the first.
		j.receive(c.pass())
		settled := j.latest
		j.receive(c.pass())
		if last {
			settled = j.latest
		}
		if err := j.release(settled, c); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) receive(found []*entry) {
	for _, e := range found {
		j.latest = max(j.latest, e.time)
		if m, ok := e.body.(*perfdata.Mmap); ok {
			clock := j.header.Clock
			e.file = j.binaries.mapped(m, time.Unix(0, int64(clock.Wall+e.time-clock.Time)))
			// Nothing but a copy would tell such a file from a later build, and a script may be about to make one.
			if e.file != nil && e.file.isKnownByContent() {
				j.binaries.keep(e.file)
			}
		}
	}
	j.waiting = append(j.waiting, found...)
}

// release writes the records up to a time, as one round.
func (j *journal) release(until uint64, c *collector) error {
	slices.SortStableFunc(j.waiting, func(a, b *entry) int { return cmp.Compare(a.time, b.time) })
	n := sort.Search(len(j.waiting), func(i int) bool { return j.waiting[i].time > until })
	if n == 0 {
		return nil
	}
	for batch := range slices.Chunk(j.waiting[:n], j.unwinders.batchSize()) {
		for _, e := range batch {
			if e.err != nil {
				return fmt.Errorf("a record from the kernel: %w", e.err)
			}
			j.follow(e)
		}
		j.unwinders.unwind(batch)
		for _, e := range batch {
			j.write(e)
			c.recycle(e)
		}
	}
	j.waiting = slices.Delete(j.waiting, 0, n)
	err := j.writer.Write(&perfdata.FinishedRound{}, perfdata.Origin{})
	if j.stream {
		err = j.writer.Flush()
	}
	return err
}

// follow applies a record to the processes, or gives a sample the mappings of its time.
func (j *journal) follow(e *entry) {
	if e.kind == perfdata.TypeSample {
		e.mappings = j.spaces[e.sample.PID].lend()
	}
	switch body := e.body.(type) {
	case *perfdata.Mmap:
		j.spaces.mapped(body, e.file)
	case *perfdata.Comm:
		if body.Exec {
			j.spaces.exec(body.PID)
		}
	case *perfdata.Fork:
		j.spaces.fork(body)
	case *perfdata.Exit:
		j.setIDs = j.setIDs || j.spaces.isEmpty(body.PID) && !j.opts.systemWide()
		j.spaces.exit(body.PID)
	}
}

func (j *journal) write(e *entry) {
	switch body := e.body.(type) {
	case *perfdata.Mmap:
		j.writer.Write(body, e.origin) // it may have gained a build id
		return
	case *perfdata.Ksymbol:
		if j.system != nil {
			j.system.generated(body)
		}
	case *perfdata.Lost:
		j.overflowed += body.Count
		j.result.Lost += body.Count
	case *perfdata.LostSamples:
		j.result.Lost += body.Count
	}
	switch e.kind {
	case perfdata.TypeSample:
		j.writeSample(e)
		return
	case perfdata.TypeThrottle:
		j.result.Throttled++
	}
	j.writer.WriteRaw(e.data)
}

func (j *journal) writeSample(e *entry) {
	s, h := &e.sample, j.header
	// After a delay the events come on in our own thread too, from which the command inherits them.
	if j.opts.Delay > 0 && j.opts.FollowsCommand() && int(s.PID) == os.Getpid() {
		return
	}
	j.result.Samples++
	h.FirstSample = min(cmp.Or(h.FirstSample, s.Time), s.Time)
	h.LastSample = max(h.LastSample, s.Time)

	j.note(s, e.mappings)
	if j.opts.CallGraph.Method != Unwound {
		j.writer.WriteRaw(e.data)
		return
	}
	// Chains so deep that they would swell the file also repeat themselves.
	const plainWords, grace = 80, 1000
	j.words += uint64(len(s.Callchain) + len(s.RegsUser.Values))
	if !j.stream && j.words > grace+plainWords*j.result.Samples {
		h.Compressed = true
	}
	j.writer.WriteSample(s)
}

// note marks the code that a sample names as needed.
func (j *journal) note(s *perfdata.Sample, code mappings) {
	hit := func(mode perfdata.CPUMode, addr uint64) {
		if mode == perfdata.ModeKernel && j.system != nil {
			j.system.sampled(addr, s)
		} else if at, _ := code.place(addr); mode == perfdata.ModeUser && at.file != nil {
			j.binaries.sampled(at)
		}
	}
	hit(s.Mode, s.IP)
	mode, back := s.Mode, uint64(0)
	for _, addr := range s.Callchain {
		if next, marker := perfdata.Context(addr); marker {
			mode, back = next, 0
			continue
		}
		if mode == perfdata.ModeUser && j.unwinders != nil {
			break // unwinding has noted the rest
		}
		hit(mode, addr-back)
		back = 1 // into the call
	}
	for _, b := range s.Branches {
		for _, addr := range [...]uint64{b.From, b.To} {
			if int64(addr) < 0 {
				hit(perfdata.ModeKernel, addr)
			} else {
				hit(perfdata.ModeUser, addr)
			}
		}
	}
}

// existing writes the threads and mappings of a running process. Having no time, they come before all else.
func (j *journal) existing(pid int) error {
	bodies, err := describe(pid, j.opts.trackingFlags()&perfdata.AttrMmapData != 0)
	for _, body := range bodies {
		if m, ok := body.(*perfdata.Mmap); ok {
			j.spaces.mapped(m, j.binaries.mapped(m, time.Now()))
		} else {
			j.spaces.of(int32(pid)).threads++
		}
		j.writer.Write(body, perfdata.Origin{PID: int32(pid), TID: int32(pid)})
	}
	return err
}

// identify records a build id. A pipe has no table of those at its end.
func (j *journal) identify(id perfdata.FileID) {
	switch {
	case id.ID == "":
	case j.stream:
		j.writer.Write(&id, perfdata.Origin{})
	default:
		j.header.BuildIDs = append(j.header.BuildIDs, id)
	}
}

// settleLost records the losses that the kernel has not told of. It does that only with the next record that
// fits, and at the end there may be none.
func (j *journal) settleLost(total uint64) {
	if total > j.overflowed {
		j.result.Lost += total - j.overflowed
		lost := &perfdata.Lost{ID: j.header.Events[0].IDs[0], Count: total - j.overflowed}
		j.writer.Write(lost, perfdata.Origin{PID: -1, TID: -1, Time: j.latest})
	}
}
