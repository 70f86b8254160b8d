package findings

import (
	"fmt"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

// findUnoptimised finds code that keeps its variables in the frame, as compilers do at -O0.
func findUnoptimised(s *search) {
	for _, b := range s.hot {
		share, ok := b.livesInFrame()
		if !ok || !b.isClassified() {
			continue
		}
		var slots []int
		for i := range b.Insts {
			if b.touchesSlot(i) {
				slots = append(slots, i)
			}
		}
		c := b.claim(Likely, b.hottestFirst(slots)...)
		c.samples, c.scope = b.samples, b.Image
		c.text = fmt.Sprintf("This code keeps its variables in memory, as a build without optimisation does: %s of the instructions of %s use the stack.",
			percent(share), functionName(b.Function))
		c.advice = "Build with -O2, or in release mode, and record again."
		s.report(c)
	}
}

// livesInFrame reports whether a function passes its values from one statement to the next through the stack,
// though it has registers to spare. The share is of the instructions that use the stack.
func (b *body) livesInFrame() (share float64, ok bool) {
	const (
		minShare     = 0.25
		minSlotUses  = 4
		maxRegisters = 11
	)
	var used disasm.RegSet
	slotUses, reloads, inheriting := 0, 0, 0
	stored := map[disasm.Mem]bool{}
	for n, block := range b.Graph.Blocks {
		var written, inherited disasm.RegSet
		clear(stored)
		for i := block.First; i < block.End; i++ {
			e := &b.effects[i]
			if b.Insts[i].Flow != disasm.Return && e.Step == 0 {
				inherited |= e.Reads &^ written
			}
			written |= e.Writes
			if b.Insts[i].Flow == disasm.Call {
				written = ^disasm.RegSet(0)
				clear(stored)
			}
			used |= e.Writes
			if !b.touchesSlot(i) {
				continue
			}
			slotUses++
			if stored[e.Mem] && e.Access == disasm.Read {
				reloads++
			}
			stored[e.Mem] = stored[e.Mem] || e.Access&disasm.Write != 0
		}
		if n > 0 && inherited&^disasm.RegSet(0).With(b.sp).With(b.frame) != 0 {
			inheriting++
		}
	}
	hasSpare := bits.OnesCount64(uint64(used)) <= maxRegisters
	share = float64(slotUses) / float64(len(b.Insts))
	needless := reloads > 0 || len(b.Graph.Loops) > 0
	return share, share >= minShare && slotUses >= minSlotUses && needless && hasSpare && 6*inheriting <= len(b.Graph.Blocks)
}
