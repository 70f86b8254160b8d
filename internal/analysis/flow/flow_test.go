package flow

import (
	"fmt"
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

// repeated is constants that have the same entries at every address.
type repeated []byte

func (r repeated) Table(_ disasm.Addr, _, count int) (entries []uint64) {
	for _, b := range r[:min(count, len(r))] {
		entries = append(entries, uint64(b))
	}
	return entries
}

// CPython's handlers get the address of their table from the stack.
func TestThreadedCodeSharesTheTableThatWasRead(t *testing.T) {
	const entry, handler = "\x53\xff\x24\xfd\x00\x10\x00\x00", "\x90\xff\x24\xfb" // push; jmp *table(,%rdi,8), and nop; jmp *(%rbx,%rdi,8)
	l := disasm.Decode(disasm.Code{Arch: disasm.AMD64, Bytes: []byte(entry + handler + handler + handler + "\xc3")})
	g := new(Graph).Reset(l, repeated{8, 12, 16, 20})
	if want := []Loop{{Header: 1, First: 1, End: 8, Depth: 1, Parent: -1}}; !slices.Equal(g.Loops, want) {
		t.Errorf("loops %v, want %v", g.Loops, want)
	}
	if got, want := g.Cases(), []int{-1, -1, 2, 3, 4, 5}; !slices.Equal(got, want) {
		t.Errorf("cases %v, want %v", got, want)
	}
}

// FuzzGraph wants blocks that cover any code, with edges that agree at both ends, whatever the graph held before.
func FuzzGraph(f *testing.F) {
	const x86Switch = "\x83\xff\x02\x77\x09\xff\x24\xfd\x00\x10\x00\x00\xeb\xf2\xc3"                                       // cmp; ja; jmp *table; jmp; ret
	const arm64Switch = "\x1f\x08\x00\x71\x88\x00\x00\x54\x01\x80\x00\x10\x21\x78\x60\xf8\x20\x00\x1f\xd6\xc0\x03\x5f\xd6" // cmp; b.hi; adr; ldr; br; ret
	f.Add([]byte(x86Switch), []byte{12, 14, 0})
	f.Add([]byte(arm64Switch), []byte{0, 20})
	f.Fuzz(func(t *testing.T, text, table []byte) {
		var reused Graph
		for _, arch := range []disasm.Arch{disasm.AMD64, disasm.I386, disasm.ARM64, disasm.ARM, disasm.PPC64LE, disasm.S390X, disasm.RISCV64} {
			l := disasm.Decode(disasm.Code{Arch: arch, Bytes: text})
			g, fresh := reused.Reset(l, repeated(table)), new(Graph).Reset(l, repeated(table))
			if fmt.Sprint(g.Blocks, g.Loops, g.Indirect) != fmt.Sprint(fresh.Blocks, fresh.Loops, fresh.Indirect) {
				t.Fatalf("%v: got %v, but %v in fresh memory", arch, g.Blocks, fresh.Blocks)
			}
			next := 0
			for b, block := range g.Blocks {
				unlinked := func(to int) bool { return !slices.Contains(g.Blocks[to].Preds, b) }
				if block.First != next || slices.ContainsFunc(block.Succs, unlinked) || !g.Holds(g.LoopOf(next), next) {
					t.Fatalf("%v: block %d of %v", arch, b, g.Blocks)
				}
				next = block.End
			}
			if next != len(l.Insts) || len(g.Cases()) != len(g.Blocks) {
				t.Fatalf("%v: the blocks end at %d of %d", arch, next, len(l.Insts))
			}
		}
	})
}
