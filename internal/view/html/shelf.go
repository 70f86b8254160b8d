package html

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/hotasm/hotasm/internal/listing"
)

// shelf is the listings that went into a page, with what the index says of them.
type shelf struct {
	entries   []*listing.Entry
	trimmed   int
	hasSource bool
	branches  []branch
	copies    map[inlinedCopy]uint64 // the offset of the hottest instruction
}

// inlinedCopy is the code of an inlined function in one that is on the page.
type inlinedCopy struct {
	host int
	name string
}

// byPriority returns those of some entries that have code, in the order in which they get room. What a function only
// called counts for less than its own samples.
func (w *writer) byPriority(entries []*listing.Entry) []*listing.Entry {
	const callerWeight = 0.1
	w.catalog.Misses() // which finds out in parallel what has no code
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *listing.Entry) bool { return e.Lack() != nil })
	heat := func(e *listing.Entry) (heat float64) {
		for event := range w.catalog.Events {
			heat += w.catalog.Share(e.Costs, event) + callerWeight*w.catalog.Share(e.Total, event)
		}
		return heat
	}
	slices.SortStableFunc(entries, func(a, b *listing.Entry) int { return cmp.Compare(heat(b), heat(a)) })
	return entries
}

// writeListings writes as many as fit in a number of bytes. Functions are whole until half of those are gone, and then
// have only the code around their samples. They go in rounds, so that the result does not depend on the workers.
func (w *writer) writeListings(out io.Writer, room int) (*shelf, error) {
	s := &shelf{copies: map[inlinedCopy]uint64{}}
	left := room
	for rest := w.entries; len(rest) > 0; {
		round := nextRound(rest, room)
		rest = rest[len(round):]
		spare := left - room/2
		before := len(s.entries)
		for _, l := range w.pack(round, spare) {
			if l.element == nil || len(l.element) > left {
				continue
			}
			if _, err := out.Write(l.element); err != nil {
				return s, err
			}
			left -= len(l.element)
			s.add(w, l)
		}
		if len(s.entries) == before && spare < 0 {
			break
		}
	}
	return s, nil
}

// nextRound returns enough entries to keep the workers busy, but too few to take much of the room.
func nextRound(entries []*listing.Entry, room int) []*listing.Entry {
	roundCode := uint64(max(0, min(256<<10, room/32)))
	var code uint64
	for i, e := range entries {
		code += e.Symbol.Size
		if code >= roundCode {
			return entries[:i+1]
		}
	}
	return entries
}

// packedListing is a function's element, with what the shelf needs of it.
type packedListing struct {
	digest
	id      int
	element []byte
}

// pack lists some entries. Those that would take more than the spare bytes are trimmed.
func (w *writer) pack(round []*listing.Entry, spare int) []packedListing {
	packed := make([]packedListing, len(round))
	firstID := w.ids[startOf(round[0].Function)]
	w.catalog.Visit(round, func(f *listing.Function) {
		const leastBytes = 8 // that an instruction takes
		p := packedListing{id: w.ids[startOf(f.Function)]}
		l := spareFunctions.Get().(*function)
		defer spareFunctions.Put(l)
		list := func(trimmed bool) {
			w.list(l, f)
			l.Trimmed = trimmed
			p.digest = l.digest
			p.element = appendPacked(nil, "f"+strconv.Itoa(p.id), l)
		}
		if leastBytes*len(f.Insts) <= spare {
			list(false)
		}
		if p.element == nil || len(p.element) > spare {
			list(f.NarrowToSampled())
		}
		packed[p.id-firstID] = p
	})
	return packed
}

func (s *shelf) add(w *writer, l packedListing) {
	s.entries = append(s.entries, w.entries[l.id])
	s.hasSource = s.hasSource || l.hasSource
	s.branches = append(s.branches, l.branches...)
	if l.Trimmed {
		s.trimmed++
	}
	for name, offset := range l.copies {
		s.copies[inlinedCopy{l.id, name}] = offset
	}
}
