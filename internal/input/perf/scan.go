package perf

import (
	"runtime"
	"sync"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

// bytesPerWorker is the least input that pays for another goroutine and another counter.
const bytesPerWorker = 1 << 20

// maxWorkers is more than one reader can keep busy with any but the slowest counters.
const maxWorkers = 16

// Scan implements [input.Recording].
func (rec *Recording) Scan(pass input.Pass, newVisitor func() func(*input.Sample)) error {
	if rec.Has(perfdata.FieldRead) {
		// The periods are differences between successive readings.
		visit := newVisitor()
		return rec.Replay(pass, func(s *input.Sample) error {
			visit(s)
			return nil
		})
	}
	p, err := newPass(rec, pass)
	if err != nil {
		return err
	}
	n := min(runtime.GOMAXPROCS(0), maxWorkers)
	if rec.reader.Rereadable() {
		n = int(min(int64(n), 1+rec.reader.Size()/bytesPerWorker))
	}
	workers := make([]*worker, n)
	visitors := make([]func(*input.Sample), n)
	for i := range n {
		workers[i] = p.newWorker()
		visitors[i] = newVisitor()
	}
	d := dealer{pass: p, busy: make([]*block, n)}
	parallel.Each(n, func(i int) {
		w, visit := workers[i], visitors[i]
		for b, view := d.deal(i); b != nil; b, view = d.deal(i) {
			w.resolver.look(view)
			for _, offset := range b.Samples {
				if w.decode(b, offset) && w.admit() {
					visit(&w.sample)
				}
			}
		}
	})
	p.finish(workers...)
	return d.err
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
		d.untilForget--
		if d.untilForget < 0 {
			d.untilForget = len(d.waiting) // which spreads the cost of looking at them all
			d.machine.forget(d.earliest())
		}
		var b *block
		b, d.err = d.read()
		if b != nil {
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
