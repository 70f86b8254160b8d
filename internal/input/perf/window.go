package perf

import "github.com/hotasm/hotasm/internal/input"

// A window is worth handing to another goroutine once it has so many samples, or has used up so many blocks.
const (
	windowSamples = 256
	windowBlocks  = 2
)

// window is samples that nothing unread can precede, in time order.
type window struct {
	view
	samples []due
	chains  []input.PC
	spent   []*block // those that no later window has samples of
}

type due struct {
	block    *block
	offset   uint32
	chainEnd uint32 // in the window's chains
}

type finder struct {
	*worker
	appendChain ChainFinder
}

// windows reads to the end of a file, or a pipe's next block.
func (r *replay) windows(yield func(*window) bool) {
	p := r.pass
	for more := true; more; more = p.rec.reader.Rereadable() && !p.done() {
		p.machine.forget(min(p.settled, r.delivered))
		var b *block
		b, r.err = p.read()
		if r.err != nil {
			return
		}
		if b != nil {
			r.add(b)
		}
		for r.runs.due(p.settled) {
			if !yield(r.nextWindow()) {
				return
			}
		}
	}
}

func (r *replay) nextWindow() *window {
	w := new(window)
	if n := len(r.spare); n > 0 {
		w, r.spare = r.spare[n-1], r.spare[:n-1]
	}
	*w = window{r.pass.view(), w.samples[:0], w.chains[:0], w.spent[:0]}
	for r.runs.due(r.pass.settled) && len(w.samples) < windowSamples && len(w.spent) < windowBlocks {
		first := &r.runs[0]
		b, offsets := first.value.block, first.value.offsets
		w.samples = append(w.samples, due{block: b, offset: offsets[0]})
		if len(offsets) > 1 {
			first.moment, first.value.offsets = r.moment(b, offsets[1]), offsets[1:]
			r.runs.sink()
			continue
		}
		r.runs.pop()
		b.runs--
		if b.runs == 0 {
			r.pass.release(b)
			w.spent = append(w.spent, b)
		}
	}
	return w
}

func (r *replay) findChains(w *window) *window {
	f := <-r.finders
	defer func() { r.finders <- f }()
	f.resolver.look(w.view)
	for i := range w.samples {
		d := &w.samples[i]
		// A sample with readings may stand for another event than its own.
		if f.decode(d.block, d.offset) && (len(f.sample.Read.Counters) > 0 || f.admit()) {
			w.chains = f.appendChain(w.chains, &f.sample)
		}
		d.chainEnd = uint32(len(w.chains))
	}
	return w
}

func (r *replay) deliverAll(w *window) error {
	r.worker.resolver.look(w.view)
	var chainStart uint32
	for _, d := range w.samples {
		chain := w.chains[chainStart:d.chainEnd]
		chainStart = d.chainEnd
		if !r.worker.decode(d.block, d.offset) {
			continue
		}
		if err := r.deliver(chain); err != nil {
			return err
		}
	}
	r.delivered = r.worker.resolver.now.time
	for _, b := range w.spent {
		r.pass.reuse(b)
	}
	r.spare = append(r.spare, w)
	return nil
}
