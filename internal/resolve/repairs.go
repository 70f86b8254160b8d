package resolve

import (
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
)

// repairs remembers what some chains of frame pointers were repaired to. A hot loop gives the same few over and over.
// Most chains of a wide program never come again, so one is kept only when it is seen for the second time.
type repairs struct {
	slots *[1 << repairBits]repairSlot // made when first needed
}

const repairBits = 12

// A repairSlot has the low bits of two hashes: that of its repair, and that of the last chain that was not it.
type repairSlot struct {
	kept, missed uint32
	repair       *repair
}

// A repair is the user's part of a chain, as recorded and as finished.
type repair struct {
	context repairContext
	linked  []uint64
	chain   []input.PC
	ending  ending
	number  int32 // see [Walker.Callers]
}

// repairContext is all that a repair depends on besides the chain.
type repairContext struct {
	layout input.Layout
	link   uint64
	main   bool
}

// appendRepaired appends what the thread's frame pointers led to, with the callers put back that those hide.
func (w *Walker) appendRepaired(chain []input.PC) ([]input.PC, ending) {
	t := &w.thread
	context := repairContext{t.Layout, t.Registers.Link(t.Arch), t.Main}
	slot, hash := w.repairs.slot(context, t.Linked)
	if r := slot.repair; slot.kept == hash && r != nil && r.context == context && slices.Equal(r.linked, t.Linked) {
		if len(chain) == 0 {
			w.recalled = r
		}
		return append(chain, r.chain...), r.ending
	}
	start := len(chain)
	chain, ending := w.appendFound(chain, w.unwinder().Repair(t.Linked, context.link))
	if slot.missed == hash && t.Layout != input.Changing {
		if slot.repair == nil {
			slot.repair = new(repair)
		}
		r := slot.repair
		*r = repair{context: context, linked: r.linked[:0], chain: r.chain[:0], ending: ending}
		r.linked = append(r.linked, t.Linked...)
		r.chain = append(r.chain, chain[start:]...)
		slot.kept = hash
	}
	slot.missed = hash
	return chain, ending
}

func (r *repairs) slot(context repairContext, linked []uint64) (*repairSlot, uint32) {
	if r.slots == nil {
		r.slots = new([1 << repairBits]repairSlot)
	}
	// A collision costs only a repair, so the sum need not be strong.
	sum := context.link
	for _, addr := range linked {
		sum = 31*sum + addr
	}
	hash := intern.Hash(sum, uint64(context.layout))
	return &r.slots[hash>>(64-repairBits)], uint32(hash)
}
