package intern

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTableAgreesWithMap(t *testing.T) {
	// The second hash has every key collide with many others.
	for _, hash := range []func(uint64) uint64{func(k uint64) uint64 { return Hash(k, 0) }, func(k uint64) uint64 { return k % 7 << 61 }} {
		var table Table[uint64, int]
		numbers, counts := map[uint64]int32{}, map[uint64]int{}
		rng := rand.New(rand.NewPCG(1, 2))
		for range 20000 {
			key := rng.Uint64N(3000)
			if _, known := numbers[key]; !known {
				numbers[key] = int32(len(numbers))
			}
			counts[key]++
			*table.At(hash(key), key)++
			if n := table.Number(hash(key), key); n != numbers[key] || table.Entries[n].Value != counts[key] {
				t.Fatalf("key %d has number %d, not %d, or was not counted", key, n, numbers[key])
			}
		}
	}
}

func TestAddAndPrefetch(t *testing.T) {
	var table Table[uint64, uint64]
	rng := rand.New(rand.NewPCG(1, 2))
	sums := map[uint64]uint64{}
	// The table starts empty and outgrows the cache, and most batches have keys that it lacks.
	for round := range 4 * cached / Batch {
		var keys, hashes []uint64
		for range Batch - round%2 {
			key := rng.Uint64N(8 * cached)
			keys = append(keys, key)
			hashes = append(hashes, Hash(key, 0))
		}
		table.Prefetch(hashes)
		for i, key := range keys {
			want, known := sums[key]
			sum, added := table.Add(hashes[i], key)
			if added == known || *sum != want {
				t.Fatalf("key %d has %d, not %d; added is %t, and known %t", key, *sum, want, added, known)
			}
			*sum++
			sums[key]++
		}
	}
	if len(table.Entries) != len(sums) || len(sums) < 2*cached {
		t.Errorf("the table has %d of %d keys", len(table.Entries), len(sums))
	}
}

func TestValuesWhoseHashesCollide(t *testing.T) {
	var values Values[[]int]
	for range 2 {
		for i := range 100 {
			value := []int{i}
			if got := values.Number(uint64(i%3), value, slices.Equal); int(got) != i || !slices.Equal(values.At(got), value) {
				t.Fatalf("%v has the number %d", value, got)
			}
		}
	}
	if values.Len() != 100 {
		t.Errorf("there are %d values", values.Len())
	}
}
