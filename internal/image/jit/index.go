package jit

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/internal/mapped"
)

// What [Index.Find] gives in place of a code's number.
const (
	NoCode    = -1
	Ambiguous = -2 // several codes held the address, and there is no time to tell them apart
)

// Index finds the code that held an address at a time. It is safe for concurrent use.
//
// It is a segment tree. The ends of all places cut memory into stretches, which are the leaves, and each place is
// listed at the few nodes that together cover it. However often addresses are reused, a look-up reads one path.
type Index struct {
	places []place // oldest first
	bounds []uint64
	// With times, node n lists listed[first[n]:first[n+1]], in the order of places.
	first, listed []int32
	// Without, it has the one place that stands for all of those, or NoCode or Ambiguous.
	only []int32
}

// Index prepares look-ups. clock turns the dump's times into those of the samples, or is nil if that is impossible.
func (d *Dump) Index(clock func(uint64) uint64) (x *Index, err error) {
	places := slices.Clone(d.places)
	if clock == nil {
		err = mapped.Guard(func() error {
			x = timeless(places, func(a, b int32) bool {
				return a == b || bytes.Equal(d.Codes[a].name, d.Codes[b].name) && bytes.Equal(d.Codes[a].text, d.Codes[b].text)
			})
			return nil
		})
		return x, err
	}
	for i := range places {
		places[i].since = clock(places[i].since)
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.since, b.since) })
	x = newIndex(places)
	x.first = make([]int32, 2*len(x.bounds)+2)
	x.cover(func(node int, _ int32) { x.first[node+2]++ })
	for n := 1; n < len(x.first); n++ {
		x.first[n] += x.first[n-1]
	}
	x.listed = make([]int32, x.first[len(x.first)-1])
	x.cover(func(node int, p int32) {
		x.listed[x.first[node+1]] = p
		x.first[node+1]++
	})
	return x, nil
}

func newIndex(places []place) *Index {
	bounds := make([]uint64, 0, 2*len(places))
	for _, p := range places {
		bounds = append(bounds, p.start, p.end)
	}
	slices.Sort(bounds)
	return &Index{places: places, bounds: slices.Compact(bounds)}
}

// timeless builds an index that knows only whether all the codes that ever held an address are alike.
func timeless(places []place, alike func(a, b int32) bool) *Index {
	x := newIndex(slices.DeleteFunc(places, func(p place) bool { return p.vacated }))
	x.only = slices.Repeat([]int32{NoCode}, 2*len(x.bounds))
	merge := func(node int, p int32) {
		switch old := x.only[node]; {
		case old == NoCode:
			x.only[node] = p
		case old == Ambiguous || p == NoCode:
		case p == Ambiguous || x.places[old].start != x.places[p].start || !alike(x.places[old].code, x.places[p].code):
			x.only[node] = Ambiguous
		default:
			x.only[node] = min(old, p)
		}
	}
	x.cover(merge)
	for node := 2; node < len(x.only); node++ {
		merge(node, x.only[node/2])
	}
	return x
}

// cover visits, for each place in turn, the nodes that cover it. Node n has the children 2n and 2n+1.
func (x *Index) cover(visit func(node int, place int32)) {
	for i, p := range x.places {
		low, _ := slices.BinarySearch(x.bounds, p.start)
		high, _ := slices.BinarySearch(x.bounds, p.end)
		for low, high = low+len(x.bounds), high+len(x.bounds); low < high; low, high = (low+1)/2, high/2 {
			if low%2 == 1 {
				visit(low, int32(i))
			}
			if high%2 == 1 {
				visit(high-1, int32(i))
			}
		}
	}
}

// Find returns the number in [Dump.Codes] of the code that held an address, and how far into it that is.
func (x *Index) Find(addr, time uint64) (code int, offset uint64) {
	leaf, exact := slices.BinarySearch(x.bounds, addr)
	if !exact {
		leaf--
	}
	if leaf < 0 {
		return NoCode, 0
	}
	found := int32(NoCode)
	leaf += len(x.bounds)
	if x.only != nil {
		found = x.only[leaf]
	} else {
		for node := leaf; node > 0; node /= 2 {
			list := x.listed[x.first[node]:x.first[node+1]]
			if i := sort.Search(len(list), func(i int) bool { return x.places[list[i]].since > time }); i > 0 {
				found = max(found, list[i-1])
			}
		}
	}
	switch {
	case found < 0:
		return int(found), 0
	case x.places[found].vacated:
		return NoCode, 0
	}
	return int(x.places[found].code), addr - x.places[found].start
}
