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

// batch is a worker's memory, which is reused so that a long listing makes little garbage.
type batch struct {
	functions []*Function
	out       []byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// Render builds entries in parallel, has format append each one's text, and writes the text in order. It returns
// how many functions it wrote; those without code go to [Profile.Misses]. format is called from several
// goroutines, and must not keep the function.
func (p *Profile) Render(w io.Writer, entries []*Entry, format func(dst []byte, f *Function) []byte) (int, error) {
	work := func(entries []*Entry) *batch {
		b := batches.Get().(*batch)
		b.functions, b.out = b.functions[:0], b.out[:0]
		for _, e := range entries {
			if err := b.next().decode(e); err != nil {
				p.withhold(e, err)
				b.functions = b.functions[:len(b.functions)-1]
			}
		}
		p.finish(b.functions...)
		for _, f := range b.functions {
			b.out = format(b.out, f)
		}
		return b
	}
	written := 0
	for b := range parallel.Ordered(split(entries), work) {
		if _, err := w.Write(b.out); err != nil {
			return written, err
		}
		written += len(b.functions)
		batches.Put(b)
	}
	return written, nil
}

// Visit builds entries in parallel and calls visit with each, on the terms of [Profile.Render].
func (p *Profile) Visit(entries []*Entry, visit func(*Function)) {
	_, _ = p.Render(io.Discard, entries, func(dst []byte, f *Function) []byte {
		visit(f)
		return dst
	})
}

// next adds a function to the batch, reusing one from an earlier batch if it can.
func (b *batch) next() *Function {
	n := len(b.functions)
	if n == cap(b.functions) {
		b.functions = append(b.functions, nil)
	}
	if b.functions = b.functions[:n+1]; b.functions[n] == nil {
		b.functions[n] = new(Function)
	}
	return b.functions[n]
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
