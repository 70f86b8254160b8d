package script

import "math/bits"

// spotTable is a hash table with open addressing, since it is asked for every entry of every call chain. The zero
// value is empty.
type spotTable struct {
	slots []spotSlot // a power of two, at most half of them used
	used  int
	shift uint8
	spare []Spot
}

type spotSlot struct {
	key
	spot *Spot
}

func (t *spotTable) get(k key) (spot *Spot, fresh bool) {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	slot := t.find(k)
	if slot.spot != nil {
		return slot.spot, false
	}
	if len(t.spare) == 0 {
		t.spare = make([]Spot, 128)
	}
	spot, t.spare = &t.spare[0], t.spare[1:]
	spot.key, *slot = k, spotSlot{k, spot}
	t.used++
	return spot, true
}

func (t *spotTable) find(k key) *spotSlot {
	for i := int(k.Hash(uint64(k.span)<<3|uint64(k.Use)) >> (t.shift & 63)); ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		if s.Site == k.Site && s.Use == k.Use && s.span == k.span && s.Fields == k.Fields || s.spot == nil {
			return s
		}
	}
}

func (t *spotTable) grow() {
	old, size := t.slots, max(1024, 4*len(t.slots))
	t.slots, t.shift = make([]spotSlot, size), uint8(64-bits.TrailingZeros(uint(size)))
	for _, slot := range old {
		if slot.spot != nil {
			*t.find(slot.key) = slot
		}
	}
}
