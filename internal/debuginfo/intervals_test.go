package debuginfo

import (
	"math/rand/v2"
	"testing"
)

func TestFlattenEqualsPainting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var want, got [64]int
		var list []interval[int]
		for n := range random.IntN(30) {
			start := random.Uint64N(48)
			x := extent{start, start + 1 + random.Uint64N(16)}
			list = append(list, interval[int]{x, n + 1})
			for at := x.start; at < x.end; at++ {
				want[at] = n + 1
			}
		}
		flat := flatten(list)
		for at := range uint64(len(got)) {
			for _, in := range flat.overlapping(extent{at, at + 1}) {
				got[at] += in.value
			}
		}
		if got != want {
			t.Fatalf("%v flattens to %v", list, flat)
		}
	}
}

// These take minutes if the intervals that are open are kept in a sorted list.
func TestFlattenManyThatOverlap(t *testing.T) {
	const n = 1 << 20
	list := make([]interval[uint64], n)
	for i := range uint64(n) {
		list[i] = interval[uint64]{extent{i, n + i}, i}
	}
	flat := firstWins(list)
	if len(flat) != n || flat[0].extent != (extent{0, n}) || flat[n-1] != (interval[uint64]{extent{2*n - 2, 2*n - 1}, n - 1}) {
		t.Errorf("got %d intervals, from %v to %v", len(flat), flat[0], flat[len(flat)-1])
	}
}
