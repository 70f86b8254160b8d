package flow

import (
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

// Arrows lays out the jumps that keep accepts in so many lanes, at most 16, the shortest nearest the code. Jumps that are
// too long or find no free lane are left out.
func (g *Graph) Arrows(lanes int, keep func(from, to int) bool) []Arrow {
	arrows := make([]Arrow, 0, len(g.Blocks)/2)
	jumps := make([]int, 0, len(g.Blocks))
	for _, block := range g.Blocks {
		to, known := block.First, len(jumps)
		for _, pred := range block.Preds {
			from := g.Blocks[pred].End - 1
			if int(g.target[from]) == to && max(from-to, to-from) <= maxArrow && keep(from, to) {
				jumps = append(jumps, from)
			}
		}
		if from := slices.Clip(jumps[known:]); len(from) > 0 {
			arrows = append(arrows, Arrow{To: to, From: from, Top: min(to, from[0]), Bottom: max(to, from[len(from)-1])})
		}
	}
	// By length, and then by the first jump.
	slices.SortFunc(arrows, func(a, b Arrow) int {
		if longer := (a.Bottom - a.Top) - (b.Bottom - b.Top); longer != 0 {
			return longer
		}
		return a.From[0] - b.From[0]
	})

	taken := make([]uint16, len(g.insts))
	placed := arrows[:0]
	for _, a := range arrows {
		var busy uint16
		for _, mask := range taken[a.Top : a.Bottom+1] {
			busy |= mask
		}
		a.Lane = bits.TrailingZeros16(^busy)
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
