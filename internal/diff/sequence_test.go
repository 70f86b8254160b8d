package diff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNarrowBandsLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := func(n int) (items []*int32) {
		for range n {
			items = append(items, new(3+random.Int32N(20)))
		}
		return items
	}
	calls := 0
	score := func(a, b *int32) int32 {
		if calls++; *a == *b {
			return *a
		}
		return (*a ^ *b) & 1
	}
	for round := range 60 {
		before, size := numbers(500), 1+round*round/30
		cut, at := random.IntN(500-size), random.IntN(500-size)
		after := slices.Insert(slices.Delete(slices.Clone(before), cut, cut+size), at, numbers(size+round%3)...)
		calls = 0
		pairs, got := alignSequences(before, after, score), 0
		if size == 1 && calls > 500*500/2 {
			t.Errorf("a change of one item took %d comparisons", calls)
		}
		for _, p := range pairs {
			if p.before != nil && p.after != nil {
				got += int(score(p.before, p.after))
			}
		}
		if _, want := alignInBand(before, after, score, len(after)); got != want {
			t.Errorf("round %d: the pairs score %d, and the whole table gives %d", round, got, want)
		}
	}
}
