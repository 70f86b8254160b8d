package calltree

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// Node is a frame in a tree. A tree is for one goroutine at a time.
type Node struct {
	*Frame // nil at the top of a tree
	Parent *Node
	// Total is the samples whose chains have the node. Self is those of them whose chains go no further in the tree's
	// direction.
	Self, Total profile.Cost

	tree     *tree
	cursors  []cursor
	children []*Node
	expanded bool
}

// tree is what the nodes of one tree share.
type tree struct {
	*Graph
	upwards bool
	anchor  Path // with no frames
	// In a tree that goes down around a tag, own holds by vertex the samples at or under it that belong to the tag.
	tag Tag
	own map[vertexID]profile.Cost
}

// A cursor is a part of a node's samples that has reached a vertex.
type cursor struct {
	at   vertexID
	from vertexID // going up, the vertex before
	part part     // going down
	cost profile.Cost
}

// part says which of the samples at and under a vertex are meant.
type part uint8

const (
	all part = iota
	ownPart
	otherPart
)

// TopDown returns the tree that starts at the roots of the stacks.
func (g *Graph) TopDown() *Node {
	t := &tree{Graph: g, anchor: Path{FromRoot: true}}
	return t.top(t.appendBelow(nil, cursor{}))
}

// BottomUp returns the tree that starts at the frames that were sampled, and goes to their callers.
func (g *Graph) BottomUp() *Node {
	t := &tree{Graph: g, upwards: true, anchor: Path{ToSample: true}}
	var cursors []cursor
	for v := range vertexID(len(g.vertices)) {
		if self := g.vertex(v).self; self.Samples > 0 {
			cursors = append(cursors, cursor{at: v, cost: self})
		}
	}
	return t.top(cursors)
}

// top returns a node with no frame, whose children are those of some cursors.
func (t *tree) top(cursors []cursor) *Node {
	top := &Node{tree: t, expanded: true}
	top.children = top.group(cursors)
	for _, child := range top.children {
		top.Total.Add(child.Total)
	}
	return top
}

func (t *tree) node(frame *Frame, parent *Node, cursors []cursor) *Node {
	n := &Node{Frame: frame, Parent: parent, tree: t, cursors: cursors}
	for _, c := range cursors {
		n.Total.Add(c.cost)
		e := t.edge(c.at)
		switch {
		case t.upwards && e.parent == 0:
			n.Self.Add(c.cost)
		case !t.upwards && (c.part == all || (c.part == ownPart) == (e.own == t.tag)):
			n.Self.Add(t.vertex(c.at).self)
		}
	}
	return n
}

// Upwards reports whether the node's children are its callers.
func (n *Node) Upwards() bool { return n.tree.upwards }

// IsLeaf reports whether the node has no children, without working them out.
func (n *Node) IsLeaf() bool { return n.Self == n.Total }

// Children returns the frames that the node called, or in a tree that goes up those that called it, hottest first.
func (n *Node) Children() []*Node {
	if !n.expanded {
		n.expanded = true
		var next []cursor
		for _, c := range n.cursors {
			if !n.tree.upwards {
				next = n.tree.appendBelow(next, c)
			} else if parent := n.tree.edge(c.at).parent; parent != 0 {
				next = append(next, cursor{at: parent, from: c.at, cost: c.cost})
			}
		}
		n.children = n.group(next)
	}
	return n.children
}

// appendBelow appends a cursor for each child of a vertex that has some of the samples.
func (t *tree) appendBelow(cursors []cursor, c cursor) []cursor {
	for v := t.vertex(c.at).child; v != 0; v = t.vertex(v).sibling {
		if cost := t.costOf(v, c.part); cost.Samples > 0 {
			cursors = append(cursors, cursor{at: v, part: c.part, cost: cost})
		}
	}
	return cursors
}

func (t *tree) costOf(v vertexID, part part) profile.Cost {
	switch part {
	case ownPart:
		return t.own[v]
	case otherPart:
		return t.vertex(v).total.Without(t.own[v])
	}
	return t.vertex(v).total
}

// group makes a child of the cursors at each frame.
func (n *Node) group(cursors []cursor) (children []*Node) {
	t := n.tree
	frameOf := func(c cursor) frameID { return t.edge(c.at).frame }
	slices.SortFunc(cursors, func(a, b cursor) int { return cmp.Compare(frameOf(a), frameOf(b)) })
	for len(cursors) > 0 {
		frame, size := frameOf(cursors[0]), 1
		for size < len(cursors) && frameOf(cursors[size]) == frame {
			size++
		}
		children = append(children, t.node(t.Frames[frame], n, cursors[:size]))
		cursors = cursors[size:]
	}
	slices.SortStableFunc(children, func(a, b *Node) int { return a.Total.Hotter(b.Total) })
	return children
}

// Path returns the frames between the node and the top of its tree, callers first.
func (n *Node) Path() Path {
	path := n.tree.anchor
	for at := n; at != nil && at.Frame != nil; at = at.Parent {
		path.Frames = append(path.Frames, at.Frame)
	}
	if !n.tree.upwards {
		slices.Reverse(path.Frames)
	}
	return path
}

// Collapse frees the node's children, which are worked out again if they are asked for.
func (n *Node) Collapse() { n.children, n.expanded = nil, false }

// Number tells apart the nodes of [Graph.TopDown], which without [Options.Tag] are one for each vertex. It is zero at
// the top, and less than [Graph.Size].
func (n *Node) Number() int {
	if len(n.cursors) == 0 {
		return 0
	}
	return int(n.cursors[0].at)
}

// Leaves yields each count of the graph with the [Node.Number] of its node.
func (g *Graph) Leaves() iter.Seq2[*profile.Count, int] {
	return func(yield func(*profile.Count, int) bool) {
		for i, count := range g.counts {
			if !yield(count, int(g.leaves[i])) {
				return
			}
		}
	}
}

// Floor returns the fewest samples that no more than n nodes of [Graph.TopDown] exceed, without making any.
func (g *Graph) Floor(n int) uint64 {
	nodes := map[uint64]int{} // by their samples
	for v := vertexID(1); int(v) < g.Size(); v++ {
		nodes[g.vertex(v).total.Samples]++
	}
	for _, samples := range slices.Backward(slices.Sorted(maps.Keys(nodes))) {
		n -= nodes[samples]
		if n < 0 {
			return samples
		}
	}
	return 0
}
