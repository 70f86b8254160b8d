package record

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/perfdata"
)

// entry is a record that has left its ring.
type entry struct {
	kind perfdata.RecordType
	time uint64
	// data is the record, or for a sample that is to be unwound, only the part of its stack that is needed.
	data []byte
	err  error // of decoding it

	sample   perfdata.Sample
	mappings mappings // of the sample's process, at its time

	body   perfdata.Body // nil for a kind that we need not understand
	origin perfdata.Origin
	file   *binaryFile // that it maps
}

// size returns about how much memory an entry holds.
func (e *entry) size() int64 {
	const rest = 1 << 10 // its fields, registers and chain
	return int64(cap(e.data)) + rest
}

// collector empties the rings. Each has a goroutine that does nothing else, so none waits for another or for the
// journal.
type collector struct {
	queues  []queue
	header  *perfdata.Header // of the records as the kernel writes them
	unwinds bool
	roots   *roots

	filled  chan struct{} // gets a value when enough is waiting for a pass
	spare   sync.Pool
	backlog atomic.Int64 // the size of the entries that have not been recycled
}

// queue is a ring, and what has been taken from it.
type queue struct {
	sync.Mutex
	*ring
	entries []*entry
}

// Past maxBacklog, records stay in the rings, and the kernel counts those that it has no room for.
const maxBacklog = 512 << 20

func newCollector(rings []*ring, header *perfdata.Header, unwinds bool, roots *roots) *collector {
	c := &collector{queues: make([]queue, len(rings)), header: header, unwinds: unwinds, roots: roots, filled: make(chan struct{}, 1)}
	c.spare.New = func() any { return new(entry) }
	for i, r := range rings {
		c.queues[i].ring = r
	}
	return c
}

// run empties each ring as it fills, until the context ends.
func (c *collector) run(ctx context.Context) {
	var watchers sync.WaitGroup
	for i := range c.queues {
		q := &c.queues[i]
		watchers.Go(func() { q.watch(ctx, func() { c.relieve(q) }) })
	}
	watchers.Wait()
}

// relieve empties a ring, and wakes the journal if that is worth its while.
func (c *collector) relieve(q *queue) {
	const worthwhile = 60 // records; a little under a quarter of the largest default ring
	q.Lock()
	defer q.Unlock()
	if c.backlog.Load() < maxBacklog {
		c.drain(q)
	}
	if len(q.entries) >= worthwhile {
		select {
		case c.filled <- struct{}{}:
		default:
		}
	}
}

// pass returns all that the kernel has written since the last one.
func (c *collector) pass() (found []*entry) {
	for i := range c.queues {
		q := &c.queues[i]
		q.Lock()
		c.drain(q)
		found = append(found, q.entries...)
		q.entries = nil
		q.Unlock()
	}
	return found
}

func (c *collector) drain(q *queue) {
	for record := range q.records() {
		e := c.spare.Get().(*entry)
		c.take(e, record)
		c.backlog.Add(e.size())
		q.entries = append(q.entries, e)
	}
}

func (c *collector) take(e *entry, record perfdata.Record) {
	e.kind = record.Type
	switch {
	case record.Type != perfdata.TypeSample:
		e.data = append(e.data[:0], record.Data...)
		e.body, e.origin, e.err = c.header.Decode(record)
		e.time = e.origin.Time
	case c.unwinds:
		e.err = c.header.DecodeSample(record.Data, perfdata.AllFields, &e.sample)
		e.data = append(e.data[:0], c.roots.trim(&e.sample)...)
		e.sample.Stack = e.data
		e.time = e.sample.Time
	default:
		e.data = append(e.data[:0], record.Data...)
		e.err = c.header.DecodeSample(e.data, perfdata.AllFields, &e.sample)
		e.time = e.sample.Time
	}
}

func (c *collector) recycle(e *entry) {
	c.backlog.Add(-e.size())
	*e = entry{data: e.data, sample: e.sample} // for their memory
	c.spare.Put(e)
}
