package profile

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
)

// A large program has hundreds of thousands of sampled places, so these sorts count and do not compare.

// numbered is a site of some binary, with the builder's number for it.
type numbered struct {
	offset image.Offset
	old    int32
}

// sortByOffset is a radix sort, of the bits in which the offsets differ. It overwrites sites.
func sortByOffset(sites []numbered) []numbered {
	const digit, few = 12, 256
	if len(sites) < few {
		slices.SortFunc(sites, func(a, b numbered) int { return cmp.Compare(a.offset, b.offset) })
		return sites
	}
	var varying image.Offset
	for _, s := range sites {
		varying |= s.offset ^ sites[0].offset
	}
	sorted := make([]numbered, len(sites))
	for shift := 0; varying>>shift != 0; shift += digit {
		var next [1 << digit]int32
		for _, s := range sites {
			next[s.offset>>shift%(1<<digit)]++
		}
		accumulate(next[:])
		for _, s := range sites {
			at := &next[s.offset>>shift%(1<<digit)]
			sorted[*at] = s
			*at++
		}
		sites, sorted = sorted, sites
	}
	return sites
}

// accumulate turns the sizes of some groups into the places where they start.
func accumulate(sizes []int32) {
	var start int32
	for i, size := range sizes {
		sizes[i] = start
		start += size
	}
}

// sumCounts returns counts in the order of their locations, with those that are alike summed.
func sumCounts(counts []Count, locations int) []Count {
	ends := make([]int32, locations)
	for i := range counts {
		ends[counts[i].Location]++
	}
	accumulate(ends)
	sorted := make([]Count, len(counts))
	for i := range counts {
		at := &ends[counts[i].Location]
		sorted[*at] = counts[i]
		*at++
	}

	sums := sorted[:0]
	var start int32
	for _, end := range ends {
		slices.SortFunc(sorted[start:end], compareKeys)
		for i := start; i < end; i++ {
			if last := len(sums) - 1; i > start && sums[last].Key == sorted[i].Key {
				sums[last].add(sorted[i].Sum)
			} else {
				sums = append(sums, sorted[i])
			}
		}
		start = end
	}
	return sums
}

// compareKeys brings together the counts of one location that are alike.
func compareKeys(a, b Count) int {
	switch {
	case a.Callers != b.Callers:
		return int(a.Callers - b.Callers)
	case a.Labels != b.Labels:
		return int(a.Labels - b.Labels)
	case a.Event != b.Event || a.Exact == b.Exact:
		return int(a.Event - b.Event)
	case a.Exact:
		return 1
	}
	return -1
}

// order returns the indexes of items, in the order of the items.
func order[T any](items []T, compare func(a, b T) int) []int {
	indexes := make([]int, len(items))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return compare(items[a], items[b]) })
	return indexes
}
