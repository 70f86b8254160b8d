package perf

import (
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// Replay calls visit, on the caller's goroutine, for each sample that the filter keeps, in time order. It stops at
// the first error, and returns it. If idle is set, that is called when all that can be has been delivered, before
// waiting for a pipe.
//
// A sample with counter readings stands for one of each event whose counter has moved, with that as its period.
func (rec *Recording) Replay(pass input.Pass, idle func(), visit func(*input.Sample) error) error {
	p, err := newPass(rec, pass)
	if err != nil {
		return err
	}
	p.ordered = true
	r := replay{pass: p, worker: p.newWorker(), visit: visit}
	defer p.finish(r.worker)
	for !p.done() {
		p.machine.forget(p.settled)
		if idle != nil && !rec.reader.Rereadable() {
			idle()
		}
		b, err := p.read()
		if err != nil {
			return err
		}
		if b != nil {
			r.add(b)
		}
		if err := r.drain(); err != nil {
			return err
		}
	}
	return nil
}

// replay sorts by merging. Each CPU's samples are in order already, so a block falls into a few long runs.
type replay struct {
	pass     *pass
	worker   *worker
	visit    func(*input.Sample) error
	runs     queue[run]
	readings map[counterID]uint64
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

// drain delivers the samples that nothing unread can precede.
func (r *replay) drain() error {
	r.worker.resolver.look(r.pass.view())
	for r.runs.due(r.pass.settled) {
		first := &r.runs[0]
		b, offsets := first.value.block, first.value.offsets
		if r.worker.decode(b, offsets[0]) {
			if err := r.deliver(); err != nil {
				return err
			}
		}
		if len(offsets) > 1 {
			first.moment, first.value.offsets = r.moment(b, offsets[1]), offsets[1:]
			r.runs.sink()
			continue
		}
		r.runs.pop()
		if b.runs--; b.runs == 0 {
			r.pass.recycle(b)
		}
	}
	return nil
}

func (r *replay) deliver() error {
	s := &r.worker.sample
	if len(s.Read.Counters) == 0 {
		return r.offer()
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
		if r.readings[key] = c.Value; c.Value < last {
			last = 0 // a new thread with an old number
		}
		s.Event, s.ID, s.Period = event, c.ID, c.Value-last
		if err := r.offer(); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) offer() error {
	if !r.worker.admit() {
		return nil
	}
	return r.visit(&r.worker.sample)
}
