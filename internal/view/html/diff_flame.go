package html

import (
	"math"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/short"
)

// changedTree is a call tree of both sides, with more columns.
type changedTree struct {
	*paths
	// Self has, for each side, the cost of each node that is in none of the children that the page has.
	Self        [2][]float32 `json:"self"`
	Noise       []float32    `json:"noise"`
	Significant []bool       `json:"significant"`
}

// packChangedTrees packs the tree from the roots down and the one from the sampled functions up. A page cannot turn one
// into the other, since noise takes the costs of every run.
func packChangedTrees(calls *diff.Calls) []byte {
	const finest = 4096 // parts of the whole
	directions := [2]func(*calltree.Graph) *calltree.Node{(*calltree.Graph).TopDown, (*calltree.Graph).BottomUp}
	return packWithin(diffTreeRoom, "trees", finest, func(parts int) (trees [2]changedTree) {
		least := 1 / float64(max(parts, 1))
		parallel.Each(2, func(i int) { trees[i] = changedTreeOf(calls.Tree(directions[i], least)) })
		return trees
	})
}

func changedTreeOf(top *diff.Node) changedTree {
	children := func(n *diff.Node) []*diff.Node { return n.Children }
	encoded, nodes := encodePaths(top, children, func(n *diff.Node) frame { return frame{Name: n.Name} })
	wholes := make([]string, len(encoded.Frames))
	for i, f := range encoded.Frames {
		wholes[i] = f.Name
	}
	names := short.New(wholes)
	for i, whole := range wholes {
		encoded.Frames[i] = frame{Name: names.Of(whole), Whole: whole}
	}

	tree := changedTree{paths: encoded}
	for _, n := range nodes {
		before, after := n.Old.Period, n.New.Period
		for _, child := range n.Children {
			before -= child.Old.Period
			after -= child.New.Period
		}
		tree.Self[0] = append(tree.Self[0], roundedCost(before))
		tree.Self[1] = append(tree.Self[1], roundedCost(after))
		tree.Noise = append(tree.Noise, roundedCost(n.Noise))
		tree.Significant = append(tree.Significant, n.Significant())
	}
	return tree
}

// roundedCost drops the dust that subtracting means leaves.
func roundedCost(period float64) float32 { return float32(max(0, math.Round(100*period)/100)) }
