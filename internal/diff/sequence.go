package diff

import (
	"math"
	"slices"
)

// maxCells bounds the work of aligning two sequences. Past it, only a band around the diagonal is searched, which
// still lets two functions of 20,000 instructions drift apart by 200.
const maxCells = 8 << 20

// alignSequences pairs items of two sequences, keeping their order, so that the scores of the pairs add up to the
// most. Items that score zero are never paired. Between two pairs, what is only in before comes first. No
// pair may score more than either of its items does with itself.
//
// A narrow band is tried first, so that the work follows the length times the size of the change.
func alignSequences[T any](before, after []*T, score func(a, b *T) int32) []pair[T] {
	n, m := len(before), len(after)
	widest := max(maxCells/2/max(n, 1), m/max(n, 1)+1, 16)
	uneven := 2 * max(n-m, m-n)
	least := math.MaxInt32
	perfect := func(items []*T) (sum int) {
		for _, item := range items {
			own := int(score(item, item))
			sum += own
			least = min(least, own)
		}
		return sum
	}
	for reach := uneven + 16; 4*reach < min(widest, m); reach *= 4 {
		// A path that leaves the band passes over at least reach-uneven items of each sequence.
		ceiling := min(perfect(before), perfect(after))
		if pairs, total := alignInBand(before, after, score, reach); total > ceiling-(reach-uneven)*least {
			return pairs
		}
	}
	pairs, _ := alignInBand(before, after, score, widest)
	return pairs
}

// alignInBand keeps within reach of the diagonal, and returns the sum of the scores too.
func alignInBand[T any](before, after []*T, score func(a, b *T) int32, reach int) ([]pair[T], int) {
	n, m := len(before), len(after)
	first := func(i int) int { return max(0, i*m/max(n, 1)-reach) }
	// best[i][j-first(i)] is the score of before[:i] against after[:j].
	best := make([][]int32, n+1)
	at := func(i, j int) int32 {
		if i < 0 || j < first(i) || j-first(i) >= len(best[i]) {
			return math.MinInt32 / 2
		}
		return best[i][j-first(i)]
	}
	for i := range best {
		best[i] = make([]int32, min(m, first(i)+2*reach)-first(i)+1)
		for k := range best[i] {
			if j := first(i) + k; i > 0 && j > 0 {
				best[i][k] = max(at(i-1, j), at(i, j-1), at(i-1, j-1)+score(before[i-1], after[j-1]))
			}
		}
	}

	pairs := make([]pair[T], 0, max(n, m))
	for i, j := n, m; i > 0 || j > 0; {
		switch {
		case j > 0 && (i == 0 || at(i, j) == at(i, j-1)):
			j--
			pairs = append(pairs, pair[T]{after: after[j]})
		case j == 0 || at(i, j) == at(i-1, j) || score(before[i-1], after[j-1]) == 0:
			i--
			pairs = append(pairs, pair[T]{before: before[i]})
		default:
			i, j = i-1, j-1
			pairs = append(pairs, pair[T]{before[i], after[j]})
		}
	}
	slices.Reverse(pairs)
	return pairs, int(at(n, m))
}

// likeness returns how much two sorted lists have in common, from 0 to 100.
func likeness(a, b []string) int32 {
	all, common := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+1
		}
	}
	return int32(200 * common / max(all, 1))
}
