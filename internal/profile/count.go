package profile

import (
	"runtime"
	"sync"

	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

// Counter sums samples that come in any order. C is the counter's own type.
type Counter[C any] interface {
	Add(*Sample)
	// Merge adds what another counter has summed. That one is not used again.
	Merge(C)
}

// bytesPerWorker is the least input that pays for another goroutine and another counter.
const bytesPerWorker = 1 << 20

// maxWorkers is more than one reader can keep busy with any but the slowest counters.
const maxWorkers = 16

// Count gives each sample that the filter keeps to one of several counters, in parallel, and returns them merged.
// Of the fields after the fixed ones, it decodes only those asked for.
func Count[C Counter[C]](rec *Recording, opts Options, fields perfdata.Fields, newCounter func() C) (C, error) {
	total := newCounter()
	if rec.Has(perfdata.FieldRead) {
		// The periods are differences between successive readings.
		return total, Replay(rec, opts, fields, func(s *Sample) error { total.Add(s); return nil })
	}
	p, err := newPass(rec, opts, fields)
	if err != nil {
		return total, err
	}
	n := min(runtime.GOMAXPROCS(0), maxWorkers)
	if rec.reader.Rereadable() {
		n = int(min(int64(n), 1+rec.reader.Size()/bytesPerWorker))
	}
	counters, workers := []C{total}, []*worker{p.newWorker()}
	for range n - 1 {
		counters, workers = append(counters, newCounter()), append(workers, p.newWorker())
	}
	d := dealer{pass: p, busy: make([]*block, n)}
	parallel.Each(n, func(i int) {
		w, counter := workers[i], Counter[C](counters[i])
		for b, view := d.deal(i); b != nil; b, view = d.deal(i) {
			w.sample.resolver.look(view)
			for _, offset := range b.Samples {
				if w.decode(b, offset) && w.admit() {
					counter.Add(&w.sample)
				}
			}
		}
	})
	for _, counter := range counters[1:] {
		total.Merge(counter)
	}
	p.finish(workers...)
	return total, d.err
}

// A dealer hands blocks to workers once the machine has got past their samples. There is no goroutine for reading:
// a worker that finds nothing ready reads on.
type dealer struct {
	*pass
	mu          sync.Mutex
	waiting     queue[*block] // by the time of their latest sample
	untilForget int           // reads
	busy        []*block      // by worker
	err         error
}

// deal takes back a worker's block and gives it another, or nil at the end.
func (d *dealer) deal(worker int) (*block, view) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if b := d.busy[worker]; b != nil {
		d.recycle(b)
		d.busy[worker] = nil
	}
	for d.err == nil {
		if d.waiting.due(d.settled) || d.scout != nil && len(d.waiting) > 0 {
			d.busy[worker] = d.waiting.pop().value
			return d.busy[worker], d.view()
		}
		if d.done() {
			break
		}
		if d.untilForget--; d.untilForget < 0 {
			d.untilForget = len(d.waiting) // which spreads the cost of looking at them all
			d.machine.forget(d.earliest())
		}
		var b *block
		if b, d.err = d.read(); b != nil {
			d.waiting.push(moment{b.Latest, b.base}, b)
		}
	}
	return nil, view{}
}

// earliest returns a time before which every sample has been counted.
func (d *dealer) earliest() uint64 {
	time := d.settled
	for _, w := range d.waiting {
		time = min(time, w.value.Earliest)
	}
	for _, b := range d.busy {
		if b != nil {
			time = min(time, b.Earliest)
		}
	}
	return time
}
