package listing

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/backends"
	"github.com/hotasm/hotasm/internal/parallel"
)

// batchCode is how much code a worker takes at once: enough to be worth starting an objdump for, and little
// enough that its text stays in the processor's cache.
const batchCode = 24 << 10

// Memory is reused, so that a long listing makes little garbage and stays in the processor's cache.
var (
	spareFunctions = sync.Pool{New: func() any { return new(Function) }}
	spareChunks    = sync.Pool{New: func() any { return new([]byte) }}
)

// page is the text of a batch of functions. It is in chunks, since to grow one buffer would copy it and leave garbage.
type page struct {
	chunks    []*[]byte
	functions int
}

const chunkSize = 128 << 10

// room returns the chunk to append to, which has room for so many bytes.
func (pg *page) room(size int) *[]byte {
	if len(pg.chunks) > 0 {
		if last := pg.chunks[len(pg.chunks)-1]; cap(*last)-len(*last) >= size {
			return last
		}
	}
	chunk := spareChunks.Get().(*[]byte)
	if cap(*chunk) < max(size, chunkSize) {
		*chunk = make([]byte, 0, max(size, chunkSize)) // slices.Grow would clear it, and so touch the pages that stay unused
	}
	*chunk = (*chunk)[:0]
	pg.chunks = append(pg.chunks, chunk)
	return chunk
}

// Render builds entries in parallel, has format append each one's text, and writes the text in order. It returns
// how many functions it wrote; those without code are in [Catalog.Misses]. format is called from several
// goroutines, and must not keep the function.
func (c *Catalog) Render(w io.Writer, entries []*Entry, format func(dst []byte, f *Function) []byte) (int, error) {
	written := 0
	for pg := range parallel.Ordered(split(entries, batchCode), func(batch []*Entry) *page { return c.renderBatch(batch, format) }) {
		for _, chunk := range pg.chunks {
			if _, err := w.Write(*chunk); err != nil {
				return written, err
			}
			spareChunks.Put(chunk)
		}
		written += pg.functions
	}
	return written, nil
}

// Visit is [Catalog.Render] for a view that keeps what it makes of each function, and so needs no order.
func (c *Catalog) Visit(entries []*Entry, visit func(*Function)) {
	largestFirst := slices.SortedFunc(slices.Values(entries), func(a, b *Entry) int { return cmp.Compare(b.Symbol.Size, a.Symbol.Size) })
	batches := slices.Collect(split(largestFirst, batchCode/8))
	parallel.Each(len(batches), func(i int) { c.buildBatch(batches[i], visit) })
}

func (c *Catalog) renderBatch(batch []*Entry, format func([]byte, *Function) []byte) *page {
	lineSize := 96
	if c.Source != nil {
		lineSize *= 2
	}
	pg := new(page)
	c.buildBatch(batch, func(f *Function) {
		chunk := pg.room(lineSize * len(f.Insts))
		*chunk = format(*chunk, f)
		pg.functions++
	})
	return pg
}

// buildBatch visits, in order, those of some entries that have code.
func (c *Catalog) buildBatch(batch []*Entry, visit func(*Function)) {
	emit := func(f *Function) {
		f.finish()
		visit(f)
		spareFunctions.Put(f)
	}
	var waiting []*Function // the first one that needs an objdump, and to keep the order, all after it
	for _, e := range batch {
		f := spareFunctions.Get().(*Function)
		if err := f.decode(c, e); err != nil {
			spareFunctions.Put(f)
			continue
		}
		done, err := backends.FillNow(c.Chain, &f.Listing)
		if err != nil {
			c.Names.Note(err.Error())
		}
		if done && waiting == nil {
			emit(f)
		} else {
			waiting = append(waiting, f)
		}
	}
	c.fill(waiting...)
	for _, f := range waiting {
		emit(f)
	}
}

// split makes batches, which towards the end shrink to leastCode, so that the workers finish together.
func split(entries []*Entry, leastCode uint64) iter.Seq[[]*Entry] {
	var left uint64
	for _, e := range entries {
		left += e.Symbol.Size
	}
	return func(yield func([]*Entry) bool) {
		first, size := 0, uint64(0)
		for i, e := range entries {
			size += e.Symbol.Size
			left -= e.Symbol.Size
			if size >= min(batchCode, leastCode+left/4) || i == len(entries)-1 {
				if !yield(entries[first : i+1]) {
					return
				}
				first, size = i+1, 0
			}
		}
	}
}
