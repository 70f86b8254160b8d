package annotate

import (
	"io"
	"iter"
	"sync"

	"github.com/hotasm/hotasm/internal/parallel"
)

// batchCode is how much code a worker takes at once: enough to be worth starting an objdump for, and little
// enough that its text stays in the processor's cache.
const batchCode = 24 << 10

// Memory is reused, so that a long listing makes little garbage and stays in the processor's cache.
var (
	spareFunctions = sync.Pool{New: func() any { return new(Function) }}
	sparePages     = sync.Pool{New: func() any { return new(page) }}
)

// page is the text of a batch of functions.
type page struct {
	text      []byte
	functions int
}

// Render builds entries in parallel, has format append each one's text, and writes the text in order. It returns
// how many functions it wrote; those without code go to [Profile.Misses]. format is called from several
// goroutines, and must not keep the function.
func (p *Profile) Render(w io.Writer, entries []*Entry, format func(dst []byte, f *Function) []byte) (int, error) {
	written := 0
	for pg := range parallel.Ordered(split(entries), func(batch []*Entry) *page { return p.renderBatch(batch, format) }) {
		if _, err := w.Write(pg.text); err != nil {
			return written, err
		}
		written += pg.functions
		sparePages.Put(pg)
	}
	return written, nil
}

func (p *Profile) renderBatch(batch []*Entry, format func([]byte, *Function) []byte) *page {
	lineSize := 96
	if p.Source != nil {
		lineSize *= 2
	}
	pg := sparePages.Get().(*page)
	pg.text, pg.functions = pg.text[:0], 0
	emit := func(f *Function) {
		f.finish()
		// append would grow the text by a quarter at a time.
		if room := lineSize * len(f.Insts); cap(pg.text)-len(pg.text) < room {
			pg.text = append(make([]byte, 0, max(2*cap(pg.text), len(pg.text)+2*room)), pg.text...)
		}
		pg.text, pg.functions = format(pg.text, f), pg.functions+1
		spareFunctions.Put(f)
	}

	var waiting []*Function // the first one that needs an objdump, and to keep the order, all after it
	for _, e := range batch {
		f := spareFunctions.Get().(*Function)
		if err := f.decode(e); err != nil {
			p.withhold(e, err)
			spareFunctions.Put(f)
			continue
		}
		done, err := p.Chain.FillNow(&f.Listing)
		if err != nil {
			p.note(err.Error())
		}
		if done && waiting == nil {
			emit(f)
		} else {
			waiting = append(waiting, f)
		}
	}
	p.fill(waiting...)
	for _, f := range waiting {
		emit(f)
	}
	return pg
}

// Visit builds entries in parallel and calls visit with each, on the terms of [Profile.Render].
func (p *Profile) Visit(entries []*Entry, visit func(*Function)) {
	_, _ = p.Render(io.Discard, entries, func(dst []byte, f *Function) []byte {
		visit(f)
		return dst
	})
}

func split(entries []*Entry) iter.Seq[[]*Entry] {
	return func(yield func([]*Entry) bool) {
		first, size := 0, uint64(0)
		for i, e := range entries {
			if size += e.Symbol.Size; size >= batchCode || i == len(entries)-1 {
				if !yield(entries[first : i+1]) {
					return
				}
				first, size = i+1, 0
			}
		}
	}
}
