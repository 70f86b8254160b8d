package profile

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestSortByOffset(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		varying := rapid.Uint64().Draw(t, "varying bits")
		sites := make([]numbered, rapid.IntRange(0, 1000).Draw(t, "sites"))
		for i := range sites {
			sites[i].offset = image.Offset(random.Uint64()&varying | ^varying)
		}
		want := slices.SortedFunc(slices.Values(sites), func(a, b numbered) int { return cmp.Compare(a.offset, b.offset) })
		if got := sortByOffset(sites); !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}

func TestSumCountsLeavesNoTwoAlike(t *testing.T) {
	const kinds = 3
	number := rapid.Int32Range(0, kinds-1)
	key := rapid.Custom(func(t *rapid.T) Key {
		return Key{
			LocationID(number.Draw(t, "location")), StackID(number.Draw(t, "stack")),
			LabelsID(number.Draw(t, "labels")), EventID(number.Draw(t, "event")), rapid.Bool().Draw(t, "exact"),
		}
	})
	testenv.Property(t, func(t *rapid.T) {
		var counts []Count
		want := map[Key]uint64{}
		for _, k := range rapid.SliceOfN(key, 0, 200).Draw(t, "keys") {
			counts = append(counts, Count{k, Sum{Cost: Cost{Samples: 1}}})
			want[k]++
		}
		sums := sumCounts(counts, kinds)
		inOrder := slices.IsSortedFunc(sums, func(a, b Count) int { return cmp.Compare(a.Location, b.Location) })
		if len(sums) != len(want) || !inOrder || slices.ContainsFunc(sums, func(c Count) bool { return c.Samples != want[c.Key] }) {
			t.Fatalf("got %v, want %v", sums, want)
		}
	})
}
