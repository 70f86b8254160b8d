package datatype

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/flow"
)

// Fused returns the instruction whose access a sample of instruction i stands for. That is i itself, except that
// x86 runs a comparison and the conditional jump after it as one operation, and reports the address of the jump.
func Fused(l *disasm.Listing, g *flow.Graph, i int) int {
	if in := &l.Insts[i]; l.Arch != disasm.AMD64 || in.Flow != disasm.Jump || !in.Conditional {
		return i
	}
	prev, ok := g.Previous(i)
	if !ok || prev != i-1 {
		return i
	}
	if e, _ := l.Effects(prev); e.Class == disasm.Compare && e.Access != 0 && e.VectorReads == 0 {
		return prev
	}
	return i
}
