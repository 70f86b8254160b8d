package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// entry is a record that has left its ring.
type entry struct {
	time uint64
	// data is the record, or for a sample that is to be unwound, only the part of its stack that is real.
	data []byte

	sample perfdata.Sample

	kind   perfdata.RecordType
	body   perfdata.Body // nil for a kind that we need not understand
	origin perfdata.Origin
	file   *binaryFile // that it maps
}

// collector empties the rings, and does nothing else that could keep it from them.
type collector struct {
	rings   []*ring
	header  *perfdata.Header // of the records as the kernel writes them
	unwinds bool

	// rounds gets what each pass over the rings has found.
	rounds  chan []*entry
	spare   sync.Pool
	backlog atomic.Int64 // bytes in the entries that have not been recycled
}

const (
	// lookEvery, in milliseconds, catches binaries before a script deletes or rebuilds them.
	lookEvery = 20
	// Past maxBacklog or maxRounds, records stay in the rings, and the kernel counts those that it has no room for.
	maxBacklog = 512 << 20
	maxRounds  = 4096
)

func newCollector(rings []*ring, header *perfdata.Header, unwinds bool) *collector {
	c := &collector{rings: rings, header: header, unwinds: unwinds, rounds: make(chan []*entry, maxRounds)}
	c.spare.New = func() any { return new(entry) }
	return c
}

// run goes on until the context ends, and then takes what is left.
func (c *collector) run(ctx context.Context) error {
	defer close(c.rounds)
	// The thread ends with the goroutine, and its priority with it. That helps where every CPU is busy, if allowed.
	runtime.LockOSThread()
	_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), -10)

	ended, signal, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ended.Close()
	context.AfterFunc(ctx, func() { signal.Close() })
	waits := []unix.PollFd{{Fd: int32(ended.Fd()), Events: unix.POLLIN}}
	for _, r := range c.rings {
		waits = append(waits, unix.PollFd{Fd: int32(r.fd), Events: unix.POLLIN})
	}
	var last, idle bool
	for !last {
		if _, err := unix.Poll(waits, lookEvery); err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		last = ctx.Err() != nil
		if !last && c.backlog.Load() > maxBacklog {
			continue
		}
		round, err := c.pass()
		if err != nil {
			return fmt.Errorf("a record from the kernel: %w", err)
		}
		// One empty round lets the last records out. More would only wake the journal.
		if len(round) > 0 || !idle {
			c.rounds <- round
		}
		idle = len(round) == 0
	}
	return nil
}

func (c *collector) pass() (round []*entry, err error) {
	for _, r := range c.rings {
		for record := range r.records() {
			e := c.spare.Get().(*entry)
			if err := c.take(e, record); err != nil {
				return nil, err
			}
			c.backlog.Add(int64(cap(e.data)))
			round = append(round, e)
		}
	}
	return round, nil
}

func (c *collector) take(e *entry, record perfdata.Record) (err error) {
	e.kind, e.body, e.file = record.Type, nil, nil
	switch {
	case record.Type != perfdata.TypeSample:
		e.data = append(e.data[:0], record.Data...)
		e.body, e.origin, err = c.header.Decode(record)
		e.time = e.origin.Time
	case c.unwinds:
		err = c.header.DecodeSample(record.Data, perfdata.AllFields, &e.sample)
		e.data = append(e.data[:0], e.sample.Stack...)
		e.sample.Stack, e.time = e.data, e.sample.Time
	default:
		e.data = append(e.data[:0], record.Data...)
		err = c.header.DecodeSample(e.data, perfdata.AllFields, &e.sample)
		e.time = e.sample.Time
	}
	return err
}

func (c *collector) recycle(e *entry) {
	c.backlog.Add(-int64(cap(e.data)))
	c.spare.Put(e)
}
