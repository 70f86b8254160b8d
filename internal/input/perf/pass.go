package perf

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// pass is what the workers of one [Recording.Scan] or [Recording.Replay] share.
type pass struct {
	*source
	fields   perfdata.Fields
	sieve    *input.Sieve // nil if every sample is kept
	deferred *deferredChains
}

func newPass(rec *Recording, opts input.Pass) (*pass, error) {
	if rec.spent && !rec.reader.Rereadable() {
		return nil, fmt.Errorf("%s: a pipe can be read only once; save it to a file", rec.Path)
	}
	rec.finder = locate.New(opts.Files)
	p := &pass{source: newSource(rec, opts.Progress), fields: opts.Fields}
	if rec.Has(perfdata.FieldRead) {
		p.fields |= perfdata.FieldRead
	}
	// What is not recorded need not be looked for in each sample.
	var recorded perfdata.Fields
	for _, e := range rec.Events {
		recorded |= e.Fields
	}
	if recorded&perfdata.FieldWeightStruct != 0 {
		recorded |= perfdata.FieldWeight
	}
	p.fields &= recorded
	var err error
	if p.sieve, err = opts.Filter.Fit(&rec.Description, p.extent); err != nil {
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

// finish takes note of the samples that the workers could not decode.
func (p *pass) finish(workers ...*worker) {
	rec := p.rec
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.facts.badSamples = 0
	for _, w := range workers {
		rec.facts.badSamples += w.bad
	}
}

// A worker turns records into samples for one goroutine.
type worker struct {
	header   *perfdata.Header
	fields   perfdata.Fields
	sieve    *input.Sieve
	deferred *deferredChains
	timed    bool
	offCPU   bool // some event is of time spent off the CPU
	sample   input.Sample
	resolver resolver
	bad      uint64

	hasChains bool // or branches
	witnessed *input.Object
	witnesses *witnesses // of that object
}

func (p *pass) newWorker() *worker {
	w := &worker{header: p.rec.Header, fields: p.fields, sieve: p.sieve, deferred: p.deferred, timed: p.rec.timed}
	w.offCPU = slices.ContainsFunc(w.header.Events, isOffCPU)
	w.hasChains = p.rec.Has(input.ChainFields)
	w.sample.Count = 1
	w.sample.Context = w
	w.resolver.rec = p.rec
	w.resolver.overlapping = p.rec.Arch.Machine == elf.EM_S390
	return w
}

// decode makes a record the worker's sample, and reports whether that worked.
func (w *worker) decode(b *block, offset uint32) bool {
	s := &w.sample
	err := w.header.DecodeSample(b.Bytes(offset), w.fields, &s.Sample)
	if err == nil && w.offCPU && isOffCPU(w.header.Events[s.Event]) {
		err = decodeOffCPU(w.header, b.Bytes(offset), &s.Sample)
	}
	if err != nil {
		w.bad++
		return false
	}
	if w.deferred != nil {
		w.deferred.join(&s.Sample)
	}
	at := b.base + position(offset)
	w.resolver.now = moment{s.Time, at}
	if !w.timed {
		w.resolver.now.time = uint64(at)
	}
	s.Site = w.resolver.site(s.Mode, s.PID, s.IP)
	if file := s.Site.Object; w.hasChains && file.Kind == input.File && (file.BuildID == "" || file.Presumed) {
		w.summon(b.Bytes(offset))
	}
	return true
}

// admit reports whether the filter keeps the worker's sample.
func (w *worker) admit() bool { return w.sieve == nil || w.sieve.Keeps(&w.sample) }
