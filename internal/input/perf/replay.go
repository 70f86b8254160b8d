package perf

import (
	"runtime"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

// Replay calls visit, on the caller's goroutine, for each sample that the filter keeps, in time order. It stops at
// the first error, and returns it.
//
// A sample with counter readings stands for one of each event whose counter has moved, with that as its period.
func (rec *Recording) Replay(pass input.Pass, visit func(*input.Sample) error) error {
	return rec.ReplayChains(pass, nil, nil, func(s *input.Sample, _ []input.PC) error { return visit(s) })
}

// ChainFinder appends the call chain of a sample. It is called from one goroutine at a time.
type ChainFinder func(chain []input.PC, s *input.Sample) []input.PC

// ReplayChains is [Recording.Replay] that gives each sample its chain. Several finders work ahead, in parallel. If
// idle is set, that is called when all that can be has been delivered, before waiting for a pipe.
func (rec *Recording) ReplayChains(pass input.Pass, idle func(), newFinder func() ChainFinder, visit func(*input.Sample, []input.PC) error) error {
	p, err := newPass(rec, pass)
	if err != nil {
		return err
	}
	p.ordered = true
	r := replay{pass: p, worker: p.newWorker(), visit: visit}
	defer p.finish(r.worker)
	if newFinder != nil {
		r.worker.fields &^= input.ChainFields &^ perfdata.FieldBranchStack // the finders read those
		r.finders = make(chan finder, min(runtime.GOMAXPROCS(0), maxWorkers))
		for range cap(r.finders) {
			r.finders <- finder{p.newWorker(), newFinder()}
		}
	}
	for !p.done() && r.err == nil {
		if idle != nil && !rec.reader.Rereadable() {
			idle()
		}
		windows := r.windows
		if newFinder != nil {
			windows = parallel.Ordered(r.windows, r.findChains)
		}
		for w := range windows {
			if err := r.deliverAll(w); err != nil {
				return err
			}
		}
	}
	return r.err
}

// replay sorts by merging. Each CPU's samples are in order already, so a block falls into a few long runs.
type replay struct {
	pass      *pass
	worker    *worker
	visit     func(*input.Sample, []input.PC) error
	runs      queue[run]
	readings  map[counterID]uint64
	finders   chan finder
	spare     []*window
	delivered uint64 // the time of the last sample
	err       error  // from reading
}

// run is samples of one block that are in time order.
type run struct {
	block   *block
	offsets []uint32
}

type counterID struct {
	id  uint64
	tid int32
}

func (r *replay) moment(b *block, offset uint32) moment {
	at := b.base + position(offset)
	if !r.worker.timed {
		return moment{uint64(at), at}
	}
	return moment{r.worker.header.SampleTime(b.Bytes(offset)), at}
}

func (r *replay) add(b *block) {
	b.runs = 0
	for rest := b.Samples; len(rest) > 0; b.runs++ {
		first := r.moment(b, rest[0])
		n := 1
		for last := first.time; n < len(rest); n++ {
			time := r.moment(b, rest[n]).time
			if time < last {
				break
			}
			last = time
		}
		r.runs.push(first, run{b, rest[:n]})
		rest = rest[n:]
	}
	if b.runs == 0 {
		r.pass.recycle(b)
	}
}

func (r *replay) deliver(chain []input.PC) error {
	s := &r.worker.sample
	if len(s.Read.Counters) == 0 {
		return r.offer(chain)
	}
	if r.readings == nil {
		r.readings = make(map[counterID]uint64)
	}
	rec, leader, leaderID := r.pass.rec, r.pass.rec.Header.Events[s.Event], s.ID
	for i, c := range s.Read.Counters {
		// Without ids, the readings follow the order of the group, and each CPU has its own.
		event, key := leader.Index()+i, counterID{id: c.ID}
		if leader.Attr.ReadFormat&perfdata.ReadID == 0 {
			key.id = leaderID<<32 ^ uint64(s.CPU)<<16 ^ uint64(event)
		} else if e := rec.Header.EventByID(c.ID); e != nil {
			event = e.Index()
		} else {
			continue
		}
		if leader.Attr.Flags&perfdata.AttrInherit != 0 {
			key.tid = s.TID // an inherited counter keeps its id, but counts each thread apart
		}
		last := r.readings[key]
		if c.Value == last || event >= len(rec.Events) {
			continue
		}
		r.readings[key] = c.Value
		if c.Value < last {
			last = 0 // a new thread with an old number
		}
		s.Event, s.ID, s.Period = event, c.ID, c.Value-last
		if err := r.offer(chain); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) offer(chain []input.PC) error {
	if !r.worker.admit() {
		return nil
	}
	return r.visit(&r.worker.sample, chain)
}
