package flow

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/testenv"
)

// graphOf makes a function of one-byte instructions, so that addresses are indexes.
func graphOf(insts ...disasm.Inst) *Graph {
	for i := range insts {
		insts[i].Addr, insts[i].Len = disasm.Addr(i), 1
	}
	return new(Graph).Reset(&disasm.Listing{Code: disasm.Code{Bytes: make([]byte, len(insts))}, Insts: insts}, nil)
}

var (
	op   = disasm.Inst{}
	call = disasm.Inst{Flow: disasm.Call}
	ret  = disasm.Inst{Flow: disasm.Return}
)

func jump(to int) disasm.Inst {
	return disasm.Inst{Flow: disasm.Jump, Ref: disasm.Branch, Target: disasm.Addr(to)}
}

func branch(to int) disasm.Inst {
	in := jump(to)
	in.Conditional = true
	return in
}

func TestNestedLoops(t *testing.T) {
	g := graphOf(op, op, op, branch(2), branch(7), branch(1), ret, op, jump(5), op, jump(6))
	var depths []int
	for i := range 11 {
		depths = append(depths, g.Depth(i))
	}
	// The rare path at 7 is part of the outer loop. The backward jump at 10 closes no cycle.
	if want := []int{0, 1, 2, 2, 1, 1, 0, 1, 1, 0, 0}; !slices.Equal(depths, want) {
		t.Errorf("depths %v, want %v", depths, want)
	}
	if want := []Loop{{1, 1, 9, 1, -1}, {2, 2, 4, 2, 0}}; !slices.Equal(g.Loops, want) {
		t.Errorf("loops %v, want %v", g.Loops, want)
	}
}

func TestPrevious(t *testing.T) {
	g := graphOf(op, call, op, branch(7), op, op, branch(5), op, ret)
	for i, want := range []int{-1, 0, -1, 2, 3, -1, 5, -1, 7} {
		if got, ok := g.Previous(i); ok != (want >= 0) || ok && got != want {
			t.Errorf("Previous(%d) = %d, %v; want %d", i, got, ok, want)
		}
	}
}

func TestLoopsAreCycles(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		insts := make([]disasm.Inst, rapid.IntRange(0, 30).Draw(t, "size"))
		for i := range insts {
			to := rapid.IntRange(0, len(insts)).Draw(t, "target")
			insts[i] = rapid.SampledFrom([]disasm.Inst{op, op, ret, jump(to), branch(to)}).Draw(t, "inst")
		}
		g := graphOf(insts...)
		reaches := func(from, to int) bool {
			seen, work := map[int]bool{}, slices.Clone(g.Blocks[from].Succs)
			for ; len(work) > 0; work = work[1:] {
				if !seen[work[0]] {
					seen[work[0]], work = true, append(work, g.Blocks[work[0]].Succs...)
				}
			}
			return seen[to]
		}
		cyclic := false
		for b, block := range g.Blocks {
			cyclic = cyclic || reaches(b, b)
			for id := g.LoopOf(block.First); id >= 0; id = g.Loops[id].Parent {
				loop := g.Loops[id]
				if !reaches(b, loop.Header) || !reaches(loop.Header, b) || block.First < loop.First || block.End > loop.End {
					t.Fatalf("block %d is not on loop %+v", b, loop)
				}
			}
		}
		if cyclic != (len(g.Loops) > 0) {
			t.Fatalf("cyclic: %v, loops: %v", cyclic, g.Loops)
		}
	})
}
