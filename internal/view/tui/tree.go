package tui

import (
	"slices"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/profile"
)

// tree is a call tree and the user's place in it, which its rows and its flame graph share.
type tree struct {
	*forest
	top   *calltree.Node
	start *calltree.Node // where the cursor was at first
	// path is the limbs from the top down to the cursor's. It is empty only if the tree is.
	path []limb
	// went holds the child by which the cursor last left each node, so that going up and down again finds the same path.
	went map[*calltree.Node]*calltree.Node
	// open holds the nodes whose children have rows, and unfolded those that are taken out of their runs.
	open, unfolded map[*calltree.Node]bool
	neverFolds     bool

	rows  treeRows
	flame flame
	shown *visit
	hits  *hits // of the last search
}

// limb is a row of a tree or a box of a flame graph: one node, or a run of library frames that lead one to the next.
type limb struct{ first, last *calltree.Node }

func (l limb) isRun() bool { return l.first != l.last }

// nodes returns the limb's nodes in the tree's direction.
func (l limb) nodes() []*calltree.Node { return lineage(l.last, l.first.Parent) }

// lineage returns the nodes from below one down to another.
func lineage(n, above *calltree.Node) (nodes []*calltree.Node) {
	for ; n != above; n = n.Parent {
		nodes = append(nodes, n)
	}
	slices.Reverse(nodes)
	return nodes
}

// newTree works out all that the first screen of a tree can show, so it is for the background.
func newTree(f *forest, upwards bool) *tree {
	t := &tree{forest: f, went: map[*calltree.Node]*calltree.Node{}, open: map[*calltree.Node]bool{}, unfolded: map[*calltree.Node]bool{}}
	if upwards {
		t.top = f.BottomUp()
	} else {
		t.top = f.TopDown()
	}
	if t.top.Total.Samples == 0 {
		return t
	}
	const columns = 250
	t.layOut(nil, columns)
	first := t.top.Children()[0]
	first.Place()
	t.start = t.limbFrom(first).last
	if !upwards {
		// The hot path is open, and the cursor is on the last of the user's own frames that has most of it.
		t.goTo(t.hotEnd(first))
		for _, l := range t.path {
			if !t.library[l.last.Frame] && (profile.Measure{}).Of(l.first.Total, first.Total) >= 50 {
				t.start = l.last
			}
		}
	}
	t.goTo(t.start)
	return t
}

func (t *tree) empty() bool { return len(t.path) == 0 }

// cursor returns the limb under the cursor.
func (t *tree) cursor() limb { return t.path[len(t.path)-1] }

// limbFrom returns the limb that starts at a node. A run goes on while it hides next to nothing, and never starts at a
// function that heads a bottom-up tree.
func (t *tree) limbFrom(first *calltree.Node) limb {
	const hidden = 1 // percent
	folds := func(n *calltree.Node) bool { return t.library[n.Frame] && !t.unfolded[n] && !t.neverFolds }
	l := limb{first, first}
	if first.Upwards() && first.Parent == t.top {
		return l
	}
	for folds(l.last) && !l.last.IsLeaf() {
		next := l.last.Children()[0]
		if !folds(next) || (profile.Measure{}).Of(next.Total, first.Total) < 100-hidden {
			break
		}
		l.last = next
	}
	return l
}

// goTo puts the cursor on a node, and opens and unfolds what would hide it.
func (t *tree) goTo(n *calltree.Node) {
	t.path = t.path[:0]
	nodes := lineage(n, t.top)
	for _, n := range nodes {
		t.went[n.Parent] = n
	}
	for len(nodes) > 0 {
		l := t.limbFrom(nodes[0])
		size := len(l.nodes())
		if size > len(nodes) || nodes[size-1] != l.last {
			t.unfold(l)
			continue
		}
		t.path = append(t.path, l)
		t.setOpen(l.first.Parent, true)
		nodes = nodes[size:]
	}
}

func (t *tree) setOpen(n *calltree.Node, open bool) {
	t.rows.stale = t.rows.stale || t.open[n] != open
	t.open[n] = open
}

// next returns the child of a node that the cursor last went to, or else the hottest, or nil.
func (t *tree) next(n *calltree.Node) *calltree.Node {
	if t.went[n] != nil || n.IsLeaf() {
		return t.went[n]
	}
	return n.Children()[0]
}

// hotEnd follows the hottest children from a node, for as long as they hold more than it does itself and a fair part
// of what the first did.
func (t *tree) hotEnd(from *calltree.Node) *calltree.Node {
	const fair = 10 // percent
	n := t.limbFrom(from).last
	for !n.IsLeaf() {
		child := n.Children()[0]
		if n.Self.Hotter(child.Total) < 0 || (profile.Measure{}).Of(child.Total, from.Total) < fair {
			break
		}
		n = t.limbFrom(child).last
	}
	return n
}

func (t *tree) unfold(l limb) {
	for _, n := range l.nodes() {
		t.unfolded[n] = true
		t.open[n] = t.open[n] || n != l.last
	}
	t.reshape()
}

func (t *tree) reshape() { t.rows.stale, t.flame.boxes = true, nil }

// fold opens the run under the cursor, or folds the one that the cursor is in again. It reports whether there was one.
func (t *tree) fold() bool {
	l := t.cursor()
	if l.isRun() {
		t.unfold(l)
		t.goTo(l.first)
		return true
	}
	if !t.unfolded[l.first] {
		return false
	}
	first := l.first
	for t.unfolded[first.Parent] && first.Parent.Children()[0] == first {
		first = first.Parent
	}
	for n := first; t.unfolded[n]; n = n.Children()[0] {
		delete(t.unfolded, n)
		if n.IsLeaf() {
			break
		}
	}
	t.refold()
	return true
}

func (t *tree) foldAll() {
	t.neverFolds = !t.neverFolds
	clear(t.unfolded)
	t.refold()
}

// refold follows a change of folds. The cursor goes to the limb that now holds its node.
func (t *tree) refold() {
	t.reshape()
	at := t.top
	for _, n := range lineage(t.cursor().first, t.top) {
		if n.Parent == at {
			at = t.limbFrom(n).last
		}
	}
	t.goTo(at)
}

// neighbour returns the node on the cursor's path of the next caller or callee that is a call away, and so is not
// inlined with the cursor's, or nil.
func (t *tree) neighbour(caller bool) *calltree.Node {
	for n := t.cursor().last; ; {
		next := n.Parent
		if caller == n.Upwards() {
			next = t.next(n)
		}
		switch {
		case next == nil || next == t.top:
			return nil
		case caller && !n.Inlined, !caller && !next.Inlined:
			return next
		}
		n = next
	}
}
