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
		for n := range random.IntN(10) {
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
