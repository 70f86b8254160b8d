package html

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// mostNodes bounds a flame graph, so that it is drawn at once. A pixel of it stands for far more than one of them.
const mostNodes = 1 << 16

// tree is one event's call tree, with its samples by thread and time.
type tree struct {
	*paths
	// Function and Offset give the instruction that each node opens at, and Call the offset in its parent's function
	// of the call that leads to it.
	Function []int    `json:"function"`
	Offset   []uint64 `json:"offset"`
	Call     []uint64 `json:"call"`
	// Why says, by frame, why a function has no id.
	Why map[int]string `json:"why"`

	timeline
	Cells cells `json:"cells"`
}

// cells is the samples of each node, thread and slice of time, by column.
type cells struct {
	Node    []uint32 `json:"node"`
	Thread  []uint16 `json:"thread"`
	Slice   []uint16 `json:"slice"`
	Samples []uint64 `json:"samples"`
	Weight  []uint64 `json:"weight"`
}

// cell has its node, thread and slice in one word, which sorts quickly.
type cell struct {
	place uint64
	cost  profile.Cost
}

// A time line has at most some hundreds of rows and slices.
const nodeShift, threadShift = 32, 16

// packTrees returns an element for each event.
func (w *writer) packTrees(graphs *calltree.Builder) (dst []byte) {
	byEvent := make([][]*profile.Count, len(w.catalog.Events))
	shown := func(*profile.Count) bool { return true }
	if w.Narrow {
		shown = w.catalog.PassesEntry()
	}
	for i := range w.catalog.Counts {
		if count := &w.catalog.Counts[i]; shown(count) {
			byEvent[count.Event] = append(byEvent[count.Event], count)
		}
	}
	for event, counts := range byEvent {
		graph := graphs.Of(counts)
		dst = append(dst, packWithin(w.room(treeShare)/len(byEvent), "tree"+strconv.Itoa(event), mostNodes, func(n int) *tree {
			return w.tree(graph, n)
		})...)
	}
	return dst
}

// tree keeps at most n of the nodes. The samples of the others go to the function that they were taken in, under a
// node for what is left out, so that the functions' own costs stay exact.
func (w *writer) tree(graph *calltree.Graph, n int) *tree {
	floor := graph.Floor(n)
	kept := func(node *calltree.Node) []*calltree.Node {
		return slices.DeleteFunc(slices.Clone(node.Children()), func(child *calltree.Node) bool { return child.Total.Samples <= floor })
	}
	p, nodes := encodePaths(graph.TopDown(), kept, func(node *calltree.Node) frame { return w.frame(node.Frame) })
	t := &tree{paths: p, Why: map[int]string{}, timeline: w.timeline(graph, n)}
	ids := make([]int, graph.Size()) // by the number of a node
	for id, node := range nodes {
		ids[node.Number()] = id
		t.place(w, node.Place())
		if t.Parent[id] != 0 && node.Call().Function != nil {
			t.Call[id] = node.Call().Within()
		}
	}

	// Nodes are numbered in the order of the tree, which unlike that of the counts is the same in every run.
	cold := coldNodes{w, t, map[coldKey]int{}}
	for id, node := range nodes {
		for _, child := range node.Children() {
			if child.Total.Samples <= floor {
				cold.gather(ids, id, child, nil)
			}
		}
	}
	placed := make([]cell, 0, len(w.catalog.Counts))
	for count, node := range graph.Leaves() {
		thread, slice := t.locate(&w.catalog.Labels[count.Labels])
		placed = append(placed, cell{uint64(ids[node])<<nodeShift | uint64(thread)<<threadShift | uint64(slice), count.Cost})
	}
	t.Cells = w.cells(placed)
	return t
}

// place adds the columns of the next node.
func (t *tree) place(w *writer, at *resolve.Location) {
	to := unnamed("")
	if at != nil && at.Function != nil {
		to = w.target(at.Function, at.Addr)
	}
	if frame := t.Frame[len(t.Function)]; to.Why != "" {
		t.Why[frame] = to.Why
	}
	t.Function = append(t.Function, to.ID)
	t.Offset = append(t.Offset, to.Offset)
	t.Call = append(t.Call, 0)
}

// coldNodes stands in for the nodes that a tree leaves out.
type coldNodes struct {
	w     *writer
	tree  *tree
	known map[coldKey]int
}

// coldKey is a function under a node, or with none, what is left out there.
type coldKey struct {
	parent   int
	function *calltree.Frame
}

// gather numbers a node and all under it. function is the nearest of them that is not inlined.
func (c coldNodes) gather(ids []int, kept int, node, function *calltree.Node) {
	if !node.Inlined {
		function = node
	}
	if node.Self.Samples > 0 {
		ids[node.Number()] = c.standIn(kept, function)
	}
	for _, child := range node.Children() {
		c.gather(ids, kept, child, function)
	}
	node.Collapse() // most of a large tree is cold
}

func (c coldNodes) standIn(kept int, function *calltree.Node) int {
	if function == nil {
		return kept
	}
	rest := c.node(coldKey{parent: kept}, frame{Name: "[cold calls]"}, nil)
	c.tree.Why[c.tree.Frame[rest]] = "it stands for chains too cold to keep, of which only the sampled functions are shown"
	if f := function.Location.Function; f == nil || !c.w.holds(f) {
		return rest
	}
	return c.node(coldKey{rest, function.Frame}, c.w.frame(function.Frame), function.Place())
}

func (c coldNodes) node(key coldKey, f frame, at *resolve.Location) int {
	id, known := c.known[key]
	if !known {
		id = c.tree.add(key.parent, f)
		c.known[key] = id
		c.tree.place(c.w, at)
	}
	return id
}

func (w *writer) holds(f *resolve.Function) bool {
	_, ok := w.ids[startOf(f)]
	return ok
}

func (w *writer) frame(f *calltree.Frame) frame {
	l := f.Location
	out := frame{Name: f.Name, Inlined: f.Inlined}
	if l.Function == nil || l.Binary.Kind == input.Cut {
		return out
	}
	out.Name = w.names.Function(l.Function)
	if f.Inlined {
		out.Name = w.names.Of(f.Name)
	}
	out.Whole = unless(f.Name, out.Name)
	out.Image = l.Image.Name
	switch {
	case l.Binary.Kind == input.Kernel, l.Binary.Kind == input.Module, l.Binary.Kind == input.Generated:
		out.Owner = kernel
	case w.catalog.Source != nil && w.catalog.Source.Own(l.Image, f.Pos.File):
		out.Owner = user
	default:
		out.Owner = library
	}
	return out
}

// cells sums those that are in one place.
func (w *writer) cells(placed []cell) cells {
	slices.SortFunc(placed, func(a, b cell) int { return cmp.Compare(a.place, b.place) })
	sums := placed[:0]
	for _, at := range placed {
		if last := len(sums) - 1; last >= 0 && sums[last].place == at.place {
			sums[last].cost.Add(at.cost)
		} else {
			sums = append(sums, at)
		}
	}
	n := len(sums)
	c := cells{make([]uint32, n), make([]uint16, n), make([]uint16, n), make([]uint64, n), make([]uint64, n)}
	for i, at := range sums {
		c.Node[i] = uint32(at.place >> nodeShift)
		c.Thread[i] = uint16(at.place >> threadShift)
		c.Slice[i] = uint16(at.place)
		c.Samples[i] = at.cost.Samples
		c.Weight[i] = at.cost.Period
	}
	if w.Measure.Hits {
		c.Weight = c.Samples
	}
	return c
}
