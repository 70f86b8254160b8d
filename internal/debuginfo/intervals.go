package debuginfo

import (
	"cmp"
	"slices"
	"sort"
)

// extent is the addresses in [start, end).
type extent struct{ start, end uint64 }

func (e extent) within(outer extent) extent {
	return extent{max(e.start, outer.start), min(e.end, outer.end)}
}

type interval[T any] struct {
	extent
	value T
}

// intervals are in address order and do not overlap.
type intervals[T any] []interval[T]

func isFlat[T any](list []interval[T]) bool {
	for i := 1; i < len(list); i++ {
		if list[i-1].end > list[i].start {
			return false
		}
	}
	return true
}

// firstWins settles several claims to one function: by units that each compiled it, or by functions that were
// folded into one. The linker kept the copy that it met first.
func firstWins[T any](list []interval[T]) intervals[T] {
	if !isFlat(list) {
		slices.Reverse(list)
	}
	return flatten(list)
}

// flatten orders a list of intervals, none of them empty. Where they overlap, the later in the list wins.
func flatten[T any](list []interval[T]) intervals[T] {
	type start struct {
		addr  uint64
		index int
	}
	if isFlat(list) {
		return list
	}
	starts := make([]start, len(list))
	for i := range list {
		starts[i] = start{list[i].start, i}
	}
	slices.SortFunc(starts, func(a, b start) int { return cmp.Or(cmp.Compare(a.addr, b.addr), a.index-b.index) })

	flat := make(intervals[T], 0, len(list)+len(list)/4)
	var open maxHeap // the indexes of those that have started
	var at uint64
	previous := -1
	paintTo := func(limit uint64) {
		for len(open) > 0 {
			top := open[0]
			end := min(list[top].end, limit)
			switch {
			case list[top].end <= at:
				open.pop()
				continue
			case at == limit:
				return
			case top == previous:
				flat[len(flat)-1].end = end
			default:
				flat = append(flat, interval[T]{extent{at, end}, list[top].value})
			}
			at, previous = end, top
		}
		at = limit
	}
	for _, s := range starts {
		paintTo(s.addr)
		open.push(s.index)
	}
	paintTo(^uint64(0))
	return flat
}

// maxHeap has its greatest number first. Package container/heap would allocate for each.
type maxHeap []int

func (h *maxHeap) push(n int) {
	*h = append(*h, n)
	s := *h
	for i := len(s) - 1; i > 0 && s[(i-1)/2] < n; i = (i - 1) / 2 {
		s[i], s[(i-1)/2] = s[(i-1)/2], n
	}
}

func (h *maxHeap) pop() {
	s, last := *h, len(*h)-1
	s[0] = s[last]
	*h = s[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && s[child+1] > s[child] {
			child++
		}
		if s[i] > s[child] {
			return
		}
		s[i], s[child] = s[child], s[i]
	}
}

// overlapping returns the intervals that share an address with e.
func (s intervals[T]) overlapping(e extent) intervals[T] {
	s = s[sort.Search(len(s), func(i int) bool { return s[i].end > e.start }):]
	n := 0
	for n < len(s) && s[n].start < e.end {
		n++
	}
	return s[:n]
}

// cover reports whether the intervals that overlap e leave no part of it out.
func (s intervals[T]) cover(e extent) bool {
	for i := range s {
		if s[i].start > e.start {
			return false
		}
		e.start = s[i].end
	}
	return e.start >= e.end
}
