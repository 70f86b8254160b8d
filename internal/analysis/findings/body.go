package findings

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
)

// body is a function with its samples placed on its instructions.
type body struct {
	*Function
	*Code
	search  *search
	samples []int
	weight  uint64
	loaded  bool

	effects []disasm.Effects
	// recorded holds the samples at each instruction, and blamed those that it caused.
	recorded, blamed [][]int
	costs            []float64 // how many samples each instruction caused
	runs             []bool    // by block: whether a usual pass goes through it
	sp, frame        disasm.Reg
}

// load reports whether the function has code whose effects are known in full.
func (b *body) load() bool {
	if b.loaded {
		return b.Code != nil
	}
	b.loaded = true
	code := b.Load()
	if code == nil || len(code.Insts) == 0 {
		return false
	}
	b.Code = code
	b.effects = make([]disasm.Effects, len(b.Insts))
	for i := range b.effects {
		b.effects[i], _ = b.Effects(i)
	}
	b.sp = b.Arch.StackPointer()
	b.frame = b.framePointer()
	b.recorded = make([][]int, len(b.Insts))
	b.blamed = make([][]int, len(b.Insts))
	b.costs = make([]float64, len(b.Insts))
	for _, n := range b.samples {
		sample := &b.search.Samples[n]
		i, ok := b.Index(sample.Addr)
		if !ok {
			continue
		}
		b.recorded[i] = append(b.recorded[i], n)
		if sample.Late {
			i = b.before(i)
		}
		i = datatype.Fused(b.Listing, b.Graph, i)
		b.blamed[i] = append(b.blamed[i], n)
		b.costs[i] += float64(sample.Count)
	}
	return true
}

// isClassified reports whether the effects say enough for the rules that read instructions.
func (b *body) isClassified() bool { return b.Arch == disasm.AMD64 || b.Arch == disasm.ARM64 }

// framePointer returns the register that the function sets from the stack pointer and then leaves alone, or NoReg.
func (b *body) framePointer() disasm.Reg {
	first := slices.IndexFunc(b.effects, func(e disasm.Effects) bool {
		return e.Op == disasm.Address && e.Mem.Base == b.sp && e.Dst != b.sp
	})
	if first < 0 {
		return disasm.NoReg
	}
	reg := b.effects[first].Dst
	for i := range b.effects {
		e := &b.effects[i]
		restores := e.Op == disasm.Load && (e.Mem.Base == b.sp || e.Writes.Has(b.sp))
		if i != first && e.Writes.Has(reg) && !restores {
			return disasm.NoReg
		}
	}
	return reg
}

// before returns the instruction that most likely ran just before instruction i, or i if there is no telling.
func (b *body) before(i int) int {
	g := b.Graph
	if prev, ok := g.Previous(i); ok {
		return prev
	}
	block := &g.Blocks[g.BlockOf(i)]
	if i == 0 || i != block.First {
		return i
	}
	if e := &b.effects[i-1]; e.Atomic || e.Class == disasm.Fence || e.Class == disasm.Divide || e.Class == disasm.SquareRoot {
		return i - 1
	}
	// A loop goes round far more often than it is entered.
	ways, prev := 0, i
	for _, p := range block.Preds {
		if last := g.Blocks[p].End - 1; g.Depth(i) > 0 && g.LoopOf(last) == g.LoopOf(i) {
			ways++
			prev = last
		}
	}
	if ways != 1 || b.Insts[prev].Flow == disasm.Call {
		return i
	}
	return prev
}

func (b *body) place(i int) Point { return Point{b.Function, b.Insts[i].Addr} }

func (b *body) countOf(samples []int) (count float64) {
	for _, n := range samples {
		count += float64(b.search.Samples[n].Count)
	}
	return count
}

// cost returns how many samples some instructions caused.
func (b *body) cost(insts ...int) (count float64) {
	for _, i := range insts {
		count += b.costs[i]
	}
	return count
}

// matters reports whether instruction i caused enough samples for a claim.
func (b *body) matters(i int) bool { return b.search.matters(b.blamed[i], minClaimShare) }

// isExplained reports whether an earlier rule has taken the samples that instruction i caused.
func (b *body) isExplained(i int) bool {
	return len(b.blamed[i]) > 0 && !slices.ContainsFunc(b.blamed[i], func(n int) bool { return !b.search.taken[n] })
}

// hottestFirst returns some instructions by the samples that they caused.
func (b *body) hottestFirst(insts []int) []int {
	return slices.SortedStableFunc(slices.Values(insts), func(x, y int) int { return cmp.Compare(b.cost(y), b.cost(x)) })
}

// maxEvidence is how many instructions a reader will look at.
const maxEvidence = 8

// claim starts a claim on the samples that some instructions caused, which is charged to the first.
func (b *body) claim(confidence Confidence, insts ...int) claim {
	c := claim{confidence: confidence, at: b.place(insts[0])}
	for _, i := range insts {
		c.samples = append(c.samples, b.blamed[i]...)
		if place := b.place(i); len(c.evidence) < maxEvidence && !slices.Contains(c.evidence, place) {
			c.evidence = append(c.evidence, place)
		}
	}
	return c
}

// touchesData reports whether instruction i reads or writes memory, other than to call or to return.
func (b *body) touchesData(i int) bool {
	e := &b.effects[i]
	return e.Access != 0 && e.Class != disasm.Prefetch && (e.Mem.Base != b.sp || b.Insts[i].Flow == disasm.Next)
}

// touchesSlot reports whether instruction i uses a fixed place in the frame, other than by a push or a pop.
func (b *body) touchesSlot(i int) bool {
	e := &b.effects[i]
	inFrame := e.Mem.Base == b.sp || e.Mem.Base == b.frame && b.frame != disasm.NoReg
	return b.touchesData(i) && inFrame && e.Mem.Index == disasm.NoReg && !e.Writes.Has(b.sp)
}

// variable returns the name of what instruction i touches, or "".
func (b *body) variable(i int) string { return nameOf(b.Access(i)) }

// calleeName returns the name of the function that instruction i calls, or "".
func (b *body) calleeName(i int) string {
	if callee := b.Callee(i); callee != nil {
		return plainName(callee.Name)
	}
	return ""
}
