package flow

import (
	"cmp"
	"math/bits"
	"slices"
)

// Arrow is the jumps to one instruction, to be drawn as one line beside the listing.
type Arrow struct {
	To          int
	From        []int // in order
	Top, Bottom int   // the first and last of those instructions
	Lane        int   // counted outwards from the code
}

// maxArrow is the length in instructions past which no eye follows a line. It also keeps the work linear.
const maxArrow = 400

// Arrows lays out the jumps that keep accepts in at most 64 lanes, the shortest nearest the code. Jumps that are
// too long or find no free lane are left out.
func (g *Graph) Arrows(lanes int, keep func(from, to int) bool) []Arrow {
	var arrows []Arrow
	byTarget := map[int]int{}
	for from := range g.insts {
		to, ok := g.Target(from)
		if !ok || max(from-to, to-from) > maxArrow || !keep(from, to) {
			continue
		}
		at, ok := byTarget[to]
		if !ok {
			at = len(arrows)
			byTarget[to] = at
			arrows = append(arrows, Arrow{To: to, Top: min(from, to)})
		}
		arrows[at].From = append(arrows[at].From, from)
		arrows[at].Bottom = max(from, to)
	}
	slices.SortFunc(arrows, func(a, b Arrow) int {
		return cmp.Or((a.Bottom-a.Top)-(b.Bottom-b.Top), a.From[0]-b.From[0])
	})

	taken := make([]uint64, len(g.insts))
	placed := arrows[:0]
	for _, a := range arrows {
		var busy uint64
		for _, mask := range taken[a.Top : a.Bottom+1] {
			busy |= mask
		}
		a.Lane = bits.TrailingZeros64(^busy)
		if a.Lane < lanes {
			for i := a.Top; i <= a.Bottom; i++ {
				taken[i] |= 1 << a.Lane
			}
			placed = append(placed, a)
		}
	}
	return placed
}

// JumpsTo returns, for each instruction, how many jumps in the function lead to it.
func (g *Graph) JumpsTo() []int32 {
	counts := make([]int32, len(g.insts))
	for _, to := range g.target {
		if to >= 0 {
			counts[to]++
		}
	}
	return counts
}
