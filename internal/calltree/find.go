package calltree

import (
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// Find returns the samples under the top of a tree whose chains have a frame that matches, and yields the first such
// node of each path. At each level it takes first the child that leads to most of them, or going up one that matches.
func (n *Node) Find(match func(*Frame) bool) (profile.Cost, iter.Seq[*Node]) {
	t := n.tree
	matches := make([]bool, len(t.Frames))
	for id, frame := range t.Frames {
		matches[id] = match(frame)
	}
	reaching := t.reaching(matches)
	type lead struct {
		*Node
		cost profile.Cost
	}
	leadsOf := func(n *Node) (leads []lead) {
		for _, child := range n.Children() {
			l := lead{Node: child}
			for _, c := range child.cursors {
				l.cost.Add(reaching(c))
			}
			if l.cost.Samples > 0 {
				leads = append(leads, l)
			}
		}
		slices.SortStableFunc(leads, func(a, b lead) int {
			switch {
			case !t.upwards || matches[a.id] == matches[b.id]:
				return a.cost.Hotter(b.cost)
			case matches[a.id]:
				return -1
			}
			return 1
		})
		return leads
	}

	var total profile.Cost
	for _, l := range leadsOf(n) {
		total.Add(l.cost)
	}
	var walk func(*Node, func(*Node) bool) bool
	walk = func(n *Node, yield func(*Node) bool) bool {
		if n.Frame != nil && matches[n.id] {
			return yield(n)
		}
		return !slices.ContainsFunc(leadsOf(n), func(l lead) bool { return !walk(l.Node, yield) })
	}
	return total, func(yield func(*Node) bool) { walk(n, yield) }
}

// reaching returns a function that gives those of a cursor's samples which meet one of some frames, there or further on.
func (t *tree) reaching(frames []bool) func(cursor) profile.Cost {
	if t.upwards {
		under := make([]bool, len(t.vertices))
		for v := vertexID(1); int(v) < len(under); v++ {
			under[v] = frames[t.edge(v).frame] || under[t.edge(v).parent]
		}
		return func(c cursor) profile.Cost {
			if under[c.at] {
				return c.cost
			}
			return profile.Cost{}
		}
	}
	costs := make([]profile.Cost, len(t.vertices))
	for v := vertexID(len(costs) - 1); v > 0; v-- {
		if frames[t.edge(v).frame] {
			costs[v] = t.vertex(v).total
		}
		costs[t.edge(v).parent].Add(costs[v])
	}
	return func(c cursor) profile.Cost { return costs[c.at] }
}
