package diff

import (
	"math"
	"slices"
	"strings"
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
	// best[i].at(j) is the score of before[:i] against after[:j].
	best := make([]bandRow, n+1)
	for i := range best {
		first := max(0, i*m/max(n, 1)-reach)
		last := min(m, first+2*reach)
		row := bandRow{first, make([]int32, last-first+1)}
		for j := max(first, 1); i > 0 && j <= last; j++ {
			above := &best[i-1]
			row.scores[j-first] = max(above.at(j), row.at(j-1), above.at(j-1)+score(before[i-1], after[j-1]))
		}
		best[i] = row
	}

	pairs := make([]pair[T], 0, max(n, m))
	for i, j := n, m; i > 0 || j > 0; {
		switch {
		case j > 0 && (i == 0 || best[i].at(j) == best[i].at(j-1)):
			j--
			pairs = append(pairs, pair[T]{after: after[j]})
		case j == 0 || best[i].at(j) == best[i-1].at(j) || score(before[i-1], after[j-1]) == 0:
			i--
			pairs = append(pairs, pair[T]{before: before[i]})
		default:
			i, j = i-1, j-1
			pairs = append(pairs, pair[T]{before[i], after[j]})
		}
	}
	slices.Reverse(pairs)
	return pairs, int(best[n].at(m))
}

// bandRow is the part of a row of scores that lies in the band.
type bandRow struct {
	first  int
	scores []int32
}

// at returns the score in a column, which outside the band is one that no path would take.
func (r *bandRow) at(column int) int32 {
	if column < r.first || column-r.first >= len(r.scores) {
		return math.MinInt32 / 2
	}
	return r.scores[column-r.first]
}

// likeness returns how much two sorted lists have in common, from 0 to 100.
func likeness(a, b []string) int32 {
	all, common := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		switch strings.Compare(a[0], b[0]) {
		case -1:
			a = a[1:]
		case +1:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+1
		}
	}
	return int32(200 * common / max(all, 1))
}
