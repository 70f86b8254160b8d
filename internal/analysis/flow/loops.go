package flow

import (
	"cmp"
	"slices"
)

// Loop is a cycle in the graph. Compilers move its rare paths away, so its blocks need not be adjacent.
type Loop struct {
	Header     int // the block through which it is entered
	First, End int // the instructions that span all of its blocks
	Depth      int // one for a loop that is in no other
	Parent     int // the index of the enclosing loop, or -1
}

// LoopOf returns the index of the innermost loop that holds instruction i, or -1.
func (g *Graph) LoopOf(i int) int { return int(g.loopOf[g.blockOf[i]]) }

// Depth returns how many loops hold instruction i.
func (g *Graph) Depth(i int) int {
	if l := g.LoopOf(i); l >= 0 {
		return g.Loops[l].Depth
	}
	return 0
}

// Holds reports whether instruction i is in a loop or in one inside it. All are in loop -1.
func (g *Graph) Holds(loop, i int) bool {
	inner := g.LoopOf(i)
	for inner > loop {
		inner = g.Loops[inner].Parent
	}
	return inner == loop
}

// findLoops builds the loop forest. An edge to an ancestor in the depth-first tree closes a loop; going through
// the headers innermost first, each one swallows what reaches such an edge, with inner loops collapsed by
// union-find so that the whole takes near-linear time.
func (g *Graph) findLoops() {
	n := len(g.Blocks)
	g.scratch = resize(g.scratch, 4*n)
	order, enter, leave, owner := g.scratch[:n], g.scratch[n:2*n], g.scratch[2*n:3*n], g.scratch[3*n:]
	g.depthFirst(order, enter, leave)
	below := func(b, ancestor int) bool { return enter[ancestor] <= enter[b] && enter[b] < leave[ancestor] }

	g.Loops = nil
	g.loopOf = resize(g.loopOf, n)
	for b := range n {
		owner[b], g.loopOf[b] = b, -1
	}
	find := func(b int) int {
		for owner[b] != b {
			owner[b] = owner[owner[b]]
			b = owner[b]
		}
		return b
	}

	var work []int
	for _, header := range slices.Backward(order) {
		pushPreds := func(b int) {
			for _, p := range g.Blocks[b].Preds {
				if below(p, header) {
					work = append(work, p)
				}
			}
		}
		pushPreds(header)
		if len(work) == 0 {
			continue
		}
		id := len(g.Loops)
		loop := Loop{Header: header, First: g.Blocks[header].First, End: g.Blocks[header].End, Parent: -1}
		g.loopOf[header] = int32(id)
		for len(work) > 0 {
			b := find(work[len(work)-1])
			work = work[:len(work)-1]
			if b == header {
				continue
			}
			owner[b] = header
			first, end := g.Blocks[b].First, g.Blocks[b].End
			if inner := g.loopOf[b]; inner >= 0 {
				g.Loops[inner].Parent = id
				first, end = g.Loops[inner].First, g.Loops[inner].End
			} else {
				g.loopOf[b] = int32(id)
			}
			loop.First, loop.End = min(loop.First, first), max(loop.End, end)
			pushPreds(b)
		}
		g.Loops = append(g.Loops, loop)
	}
	g.sortLoops()
}

// depthFirst numbers the blocks in preorder. A block's descendants have the numbers [enter, leave). Blocks that
// the entry does not reach, such as landing pads, start trees of their own.
func (g *Graph) depthFirst(order, enter, leave []int) {
	for b := range enter {
		enter[b] = -1
	}
	type visit struct{ block, next int }
	stack := make([]visit, 0, 64)
	count := 0
	push := func(b int) {
		if enter[b] < 0 {
			enter[b], order[count] = count, b
			count++
			stack = append(stack, visit{block: b})
		}
	}
	for root := range g.Blocks {
		push(root)
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if succs := g.Blocks[top.block].Succs; top.next < len(succs) {
				top.next++
				push(succs[top.next-1])
			} else {
				leave[top.block] = count
				stack = stack[:len(stack)-1]
			}
		}
	}
}

// sortLoops takes the loops, which were found inner ones first, to the order that Graph promises.
func (g *Graph) sortLoops() {
	byStart := make([]int, len(g.Loops))
	for id := range slices.Backward(g.Loops) {
		loop := &g.Loops[id]
		byStart[id] = id
		loop.Depth = 1
		if loop.Parent >= 0 {
			loop.Depth += g.Loops[loop.Parent].Depth
		}
	}
	slices.SortFunc(byStart, func(a, b int) int {
		return cmp.Or(g.Loops[a].First-g.Loops[b].First, g.Loops[a].Depth-g.Loops[b].Depth)
	})
	sorted, newID := make([]Loop, len(g.Loops)), make([]int, len(g.Loops))
	for to, from := range byStart {
		sorted[to], newID[from] = g.Loops[from], to
	}
	for i := range sorted {
		if sorted[i].Parent >= 0 {
			sorted[i].Parent = newID[sorted[i].Parent]
		}
	}
	for b, id := range g.loopOf {
		if id >= 0 {
			g.loopOf[b] = int32(newID[id])
		}
	}
	g.Loops = sorted
}
