package script

import (
	"math/bits"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/symbolize"
)

// Use says what an address is to a sample.
type Use uint8

// The uses.
const (
	Sampled   Use = iota
	Frame         // of a call chain, at an instruction
	Return        // of a call chain, after a call; it has the function and the source of the call
	Accessed      // data
	BranchEnd     // the origin or the destination of a branch
	Straight      // the start of a [Block]
)

type key struct {
	profile.Site
	Fields Fields
	span   uint16 // of a Block, from its first instruction to its last
	Use    Use
}

// Spot is a site in one use, with what the fields need to know of it.
type Spot struct {
	// Words is what the view has made of the rest.
	Words []string

	key
	symbolize.Location
	Frames []symbolize.Frame // the innermost first; empty if the source is unknown
	Source string            // the text of the line, or ""
	Code   []Inst            // empty if it cannot be had

	hidden, stops bool
}

// Inst is an instruction.
type Inst struct {
	Offset uint16 // from the spot
	Bytes  []byte
	Text   string // "" if no disassembler knows it, or no field needs it
	// Jump is the distance from the spot to the destination of a direct branch, if Jumps is set.
	Jump  int64
	Jumps bool
	// Pos is the source, of the last instruction of a block only.
	Pos debuginfo.Pos
}

type line struct {
	path   string
	number debuginfo.Line
}

// wantsName reports whether the fields show anything that takes the object's image.
func (k *key) wantsName() bool {
	switch k.Use {
	case Sampled:
		return k.Fields.Has(IP) && k.Fields.Has(Sym|SrcLine) || k.Fields.Has(SrcCode|AnyInsn)
	case Frame, Return:
		return k.Fields.Has(Sym | SrcLine)
	case Accessed:
		return k.Fields.Has(Sym)
	case BranchEnd:
		return k.Fields.Has(BrStackSym)
	}
	return true
}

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
