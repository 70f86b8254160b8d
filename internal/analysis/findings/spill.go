package findings

import (
	"fmt"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

// findSpill finds loops that have more values than registers, and keep the rest on the stack.
func findSpill(s *search) {
	const minLoopShare, minAccesses = 0.25, 4
	for _, r := range s.regions {
		insts := r.where(r.touchesSlot)
		if !r.isLoop() || r.calls() || len(insts) < minAccesses || 8*len(insts) < len(r.running) || !r.isCrowded() {
			continue
		}
		slots, stores := map[int64]bool{}, 0
		for _, i := range insts {
			slots[r.effects[i].Mem.Disp] = true
			if r.effects[i].Access&disasm.Write != 0 {
				stores++
			}
		}
		if stores == 0 || r.share(insts...) < minLoopShare {
			continue
		}
		c := r.claim(Likely, r.hottestFirst(insts)...)
		c.text = fmt.Sprintf("The loop has run out of registers, and keeps %s on the stack. %d of its %d instructions read or write them.",
			counted(len(slots), "value"), len(insts), len(r.running))
		c.advice = "Split the loop, or unroll it less, so that fewer values are live at once."
		s.report(c)
	}
}

// isCrowded reports whether the loop uses nearly all the registers of one kind.
func (r *region) isCrowded() bool {
	var regs disasm.RegSet
	var vectors disasm.VectorSet
	for _, i := range r.pass.insts {
		regs |= r.effects[i].Reads | r.effects[i].Writes
		vectors |= r.effects[i].VectorReads | r.effects[i].VectorWrites
	}
	crowd := 13
	if r.Arch == disasm.ARM64 {
		crowd = 26
	}
	return max(bits.OnesCount64(uint64(regs)), bits.OnesCount32(uint32(vectors))) >= crowd
}
