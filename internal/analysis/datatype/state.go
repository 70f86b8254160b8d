package datatype

import "slices"

// state is what is known before an instruction.
type state struct {
	regs  []value
	slots []slot
}

// slot is a word of the stack that a register was spilled to.
type slot struct{ addr, value value }

const maxSlots = 48

func (s *state) copyFrom(other *state) {
	copy(s.regs, other.regs)
	s.slots = append(s.slots[:0], other.slots...)
}

func (s *state) spilled(addr value) value {
	for i := range s.slots {
		if s.slots[i].addr == addr {
			return s.slots[i].value
		}
	}
	return value{}
}

func (s *state) spill(addr, v value) {
	if v.kind != unknown && len(s.slots) < maxSlots {
		s.slots = append(s.slots, slot{addr, v})
	}
}

// overwrite forgets the slots that a write touches. One of unknown width can reach any above it.
func (s *state) overwrite(addr value, width uint8) {
	s.slots = slices.DeleteFunc(s.slots, func(old slot) bool {
		return old.addr.origin == addr.origin && addr.off < old.addr.off+wordSize && (width == 0 || old.addr.off < addr.off+int64(width))
	})
}

// merge makes a state at instruction i cover another one too, and reports whether that changed it.
func (a *analysis) merge(into, from *state, i int) (changed bool) {
	for r := range into.regs {
		if old := &into.regs[r]; old.kind != unknown && *old != from.regs[r] {
			joined := a.join(*old, from.regs[r], i)
			changed = changed || joined != *old
			*old = joined
		}
	}
	kept := into.slots[:0]
	for n, old := range into.slots {
		if n < len(from.slots) && from.slots[n] == old { // as most are, which spares the search
			kept = append(kept, old)
			continue
		}
		joined := a.join(old.value, from.spilled(old.addr), i)
		changed = changed || joined != old.value
		if joined.kind != unknown {
			kept = append(kept, slot{old.addr, joined})
		}
	}
	into.slots = kept
	return changed
}
