// Package flow finds the basic blocks and loops of a function, from its instructions' flow and targets. It
// knows nothing of samples, symbols or architectures.
package flow

import "github.com/hotasm/hotasm/disasm"

// Graph is the control flow of one function.
type Graph struct {
	// Blocks are in address order and cover every instruction. The first is the entry. A call does not end one.
	Blocks []Block
	// Loops are sorted by their first instruction, outer ones first.
	Loops []Loop
	// Indirect is set if some jump's destination is unknown, as in a switch. It may lead anywhere, though it
	// mostly leads to blocks that have no predecessor.
	Indirect bool

	insts   []disasm.Inst
	blockOf []int32
	target  []int32 // the instruction that each one jumps to, or -1
	loopOf  []int32 // by block
}

// Block is the instructions [First, End), which are entered only at the first.
type Block struct {
	First, End   int
	Succs, Preds []int // indexes of blocks
}

// New builds the graph of a function.
func New(l *disasm.Listing) *Graph {
	n := len(l.Insts)
	cells := make([]int32, 2*n)
	g := &Graph{insts: l.Insts, blockOf: cells[:n], target: cells[n:]}

	// Until the blocks are numbered, blockOf marks the instructions that start one.
	starts := g.blockOf
	for i := range l.Insts {
		in := &l.Insts[i]
		g.target[i] = -1
		if in.Flow == disasm.Next || in.Flow == disasm.Call {
			continue
		}
		if i+1 < n {
			starts[i+1] = 1
		}
		if in.Flow != disasm.Jump {
			continue
		}
		if in.Ref != disasm.Branch {
			g.Indirect = true
		} else if to, ok := l.Index(in.Target); ok {
			g.target[i], starts[to] = int32(to), 1
		}
	}
	for i := range n {
		if i == 0 || starts[i] != 0 {
			g.Blocks = append(g.Blocks, Block{First: i})
		}
		last := len(g.Blocks) - 1
		g.Blocks[last].End, g.blockOf[i] = i+1, int32(last)
	}
	g.link()
	g.findLoops()
	return g
}

// link fills in the edges, which share one allocation.
func (g *Graph) link() {
	edges := make([]int, 0, 4*len(g.Blocks))
	preds := make([]int, len(g.Blocks))
	for b := range g.Blocks {
		last, from := g.Blocks[b].End-1, len(edges)
		if g.insts[last].FallsThrough() && b+1 < len(g.Blocks) {
			edges = append(edges, b+1)
		}
		if to, ok := g.Target(last); ok && (len(edges) == from || g.BlockOf(to) != b+1) {
			edges = append(edges, g.BlockOf(to))
		}
		g.Blocks[b].Succs = edges[from:len(edges):len(edges)]
		for _, s := range g.Blocks[b].Succs {
			preds[s]++
		}
	}
	free := edges[len(edges):cap(edges)]
	for b, count := range preds {
		g.Blocks[b].Preds, free = free[:0:count], free[count:]
	}
	for b := range g.Blocks {
		for _, s := range g.Blocks[b].Succs {
			g.Blocks[s].Preds = append(g.Blocks[s].Preds, b)
		}
	}
}

// BlockOf returns the index of the block that holds instruction i.
func (g *Graph) BlockOf(i int) int { return int(g.blockOf[i]) }

// Target returns the instruction that instruction i jumps to, if that is in this function.
func (g *Graph) Target(i int) (int, bool) { return int(g.target[i]), g.target[i] >= 0 }

// Previous returns the instruction that ran just before instruction i, if only one can have. None is known at
// the function's entry, where paths join, or after a call, since the callee ran in between.
func (g *Graph) Previous(i int) (int, bool) {
	b, prev := g.BlockOf(i), i-1
	if i == g.Blocks[b].First {
		ways := 0
		for _, p := range g.Blocks[b].Preds {
			// A block that nothing leads to is padding, unless the function has a switch.
			if p == 0 || len(g.Blocks[p].Preds) > 0 || g.Indirect {
				ways, prev = ways+1, g.Blocks[p].End-1
			}
		}
		if b == 0 || ways != 1 {
			return 0, false
		}
	}
	return prev, g.insts[prev].Flow != disasm.Call
}
