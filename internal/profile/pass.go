package profile

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/perfdata"
)

// Options adjusts a pass over a recording.
type Options struct {
	Filter Filter
	// Symfs is a directory to look under for jitdump files, in place of the root.
	Symfs string
	// Progress, if set, is told now and then how many bytes have been read, by one goroutine at a time. The total is
	// 0 for a pipe.
	Progress func(done, total int64)
	// Idle, if set, is called by [Replay] when it has delivered all that it can and is about to wait for a pipe.
	Idle func()
}

// pass is what the workers of one [Count] or [Replay] share.
type pass struct {
	*source
	fields   perfdata.Fields
	sieve    *sieve // nil if every sample is kept
	deferred deferredChains
}

func newPass(rec *Recording, opts Options, fields perfdata.Fields) (*pass, error) {
	if rec.spent && !rec.reader.Rereadable() {
		return nil, fmt.Errorf("%s: a pipe can be read only once; save it to a file", rec.Path)
	}
	rec.symfs = opts.Symfs
	p := &pass{source: newSource(rec, opts.Progress), fields: fields}
	if rec.Has(perfdata.FieldRead) {
		p.fields |= perfdata.FieldRead
	}
	// What is not recorded need not be looked for in each sample.
	var recorded perfdata.Fields
	for _, e := range rec.Events {
		recorded |= e.Attr.SampleType
	}
	if recorded&perfdata.FieldWeightStruct != 0 {
		recorded |= perfdata.FieldWeight
	}
	p.fields &= recorded
	var err error
	if p.sieve, err = opts.Filter.compile(p.source); err != nil {
		return nil, fmt.Errorf("%s: %w", rec.Path, err)
	}
	if p.fields&perfdata.FieldCallchain != 0 {
		if p.deferred, err = rec.readDeferred(); err != nil {
			return nil, err
		}
	}
	rec.spent = true
	if len(p.streams) > 1 && !p.floored {
		err = p.readAhead()
	}
	return p, err
}

func (p *pass) view() view { return view{p.machine, p.machine.edition} }

// finish publishes what the workers have summed.
func (p *pass) finish(workers ...*worker) {
	rec := p.rec
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.facts.badSamples = 0
	for _, e := range rec.Events {
		e.All, e.Kept = Tally{}, Tally{}
	}
	for _, w := range workers {
		rec.facts.badSamples += w.bad
		for i, t := range w.tallies {
			rec.Events[i].All.Add(t.kept)
			rec.Events[i].All.Add(t.dropped)
			rec.Events[i].Kept.Add(t.kept)
		}
	}
}

// A worker turns records into samples for one goroutine.
type worker struct {
	header   *perfdata.Header
	fields   perfdata.Fields
	sieve    *sieve
	deferred deferredChains
	timed    bool
	sample   Sample
	tallies  []struct{ kept, dropped Tally }
	bad      uint64
}

func (p *pass) newWorker() *worker {
	w := &worker{header: p.rec.Header, fields: p.fields, sieve: p.sieve, deferred: p.deferred, timed: p.rec.timed}
	// Spare room keeps two workers' tallies out of one cache line.
	w.tallies = slices.Grow(w.tallies, len(p.rec.Events)+4)[:len(p.rec.Events)]
	w.sample.resolver.rec, w.sample.resolver.overlapping = p.rec, p.rec.Arch.Machine == elf.EM_S390
	return w
}

// decode makes a record the worker's sample, and reports whether that worked.
func (w *worker) decode(b *block, offset uint32) bool {
	s := &w.sample
	if w.header.DecodeSample(b.Bytes(offset), w.fields, &s.Sample) != nil {
		w.bad++
		return false
	}
	if w.deferred != nil {
		w.deferred.join(&s.Sample)
	}
	at := b.base + position(offset)
	if s.resolver.now = (moment{s.Time, at}); !w.timed {
		s.resolver.now.time = uint64(at)
	}
	s.Site = s.resolver.site(s.Mode, s.PID, s.IP)
	return true
}

// admit tallies the worker's sample, and reports whether the filter keeps it.
func (w *worker) admit() bool {
	s := &w.sample
	if w.sieve != nil && !w.sieve.keeps(s) {
		w.tallies[s.Event].dropped.Add(Tally{1, s.Period})
		return false
	}
	w.tallies[s.Event].kept.Add(Tally{1, s.Period})
	return true
}
