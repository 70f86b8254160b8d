// Package flow finds the basic blocks and loops of a function, from its instructions and its jump tables. It
// knows nothing of samples, symbols or architectures.
package flow

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// Graph is the control flow of one function.
type Graph struct {
	// Blocks are in address order and cover every instruction. The first is the entry. A call does not end one.
	Blocks []Block
	// Loops are sorted by their first instruction, outer ones first.
	Loops []Loop
	// Indirect is set if the table of some indirect jump could not be read. Where the architecture has idioms,
	// such a jump is given edges to blocks that nothing else leads to.
	Indirect bool

	insts   []disasm.Inst
	blockOf []int32
	target  []int32       // the instruction that each one jumps to, or -1
	cases   map[int][]int // the instructions that an indirect jump leads to
	loopOf  []int32       // by block
	edges   []int         // the memory of every block's
	scratch []int
}

// Block is the instructions [First, End), which are entered only at the first.
type Block struct {
	First, End   int
	Succs, Preds []int // indexes of blocks
}

// resize returns n elements, of any value, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Reset makes g, whose memory is reused, the graph of a function, and returns it. It reads jump tables from constants,
// which may be nil.
func (g *Graph) Reset(l *disasm.Listing, constants Constants) *Graph {
	g.insts, g.cases, g.Indirect = l.Insts, nil, false
	g.blockOf = resize(g.blockOf, len(l.Insts))
	g.target = resize(g.target, len(l.Insts))
	var indirect []int
	for i := range l.Insts {
		in := &l.Insts[i]
		g.target[i] = -1
		if in.Flow != disasm.Jump {
			continue
		}
		if in.Ref != disasm.Branch {
			indirect = append(indirect, i)
		} else if to, ok := l.Index(in.Target); ok {
			g.target[i] = int32(to)
		}
	}
	g.build()
	if len(indirect) > 0 {
		s := switches{Graph: g, listing: l, constants: constants}
		s.resolve(indirect)
	}
	g.findLoops()
	return g
}

// build cuts the instructions into blocks, by the jumps that are known so far.
func (g *Graph) build() {
	// Until the blocks are numbered, blockOf marks the instructions that start one.
	starts := g.blockOf
	clear(starts)
	for i := range g.insts {
		if flow := g.insts[i].Flow; flow != disasm.Next && flow != disasm.Call && i+1 < len(starts) {
			starts[i+1] = 1
		}
		if to, ok := g.Target(i); ok {
			starts[to] = 1
		}
	}
	tableEdges := 0
	for _, targets := range g.cases {
		tableEdges += len(targets)
		for _, to := range targets {
			starts[to] = 1
		}
	}
	count := 1
	for _, start := range starts {
		count += int(start)
	}
	g.Blocks = slices.Grow(g.Blocks[:0], count)
	for i := range starts {
		if i == 0 || starts[i] != 0 {
			g.Blocks = append(g.Blocks, Block{First: i})
		}
		last := len(g.Blocks) - 1
		g.Blocks[last].End = i + 1
		g.blockOf[i] = int32(last)
	}
	g.link(2*len(g.Blocks) + tableEdges)
}

// link fills in the edges, which share one allocation.
func (g *Graph) link(maxEdges int) {
	g.edges = resize(g.edges, 2*maxEdges)
	g.scratch = resize(g.scratch, len(g.Blocks))
	edges, preds := g.edges[:0], g.scratch
	clear(preds)
	for b := range g.Blocks {
		last, from := g.Blocks[b].End-1, len(edges)
		if g.insts[last].FallsThrough() && b+1 < len(g.Blocks) {
			edges = append(edges, b+1)
		}
		if to, ok := g.Target(last); ok && (len(edges) == from || g.BlockOf(to) != b+1) {
			edges = append(edges, g.BlockOf(to))
		}
		for _, to := range g.cases[last] {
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
				ways++
				prev = g.Blocks[p].End - 1
			}
		}
		if b == 0 || ways != 1 {
			return 0, false
		}
	}
	return prev, g.insts[prev].Flow != disasm.Call
}
