package x86

import "math/bits"

// Segment is a segment register, by one more than its number in the encoding.
type Segment uint8

// The segments. Only FS and GS have a base in 64-bit mode.
const (
	DefaultSegment Segment = iota
	es
	_
	_
	ds
	FS
	GS
)

// Address is Segment + Base + Index*Scale + Disp. With [Inst.IsRelative] it has no base.
type Address struct {
	Disp        int64
	Base, Index uint8 // general registers, or None
	Scale       uint8
	Segment     Segment
}

// Addresses of 16 bits choose among eight fixed sums.
var (
	bases16   = [8]uint8{RBX, RBX, RBP, RBP, RSI, RDI, RBP, RBX}
	indexes16 = [8]uint8{RSI, RDI, RSI, RDI, None, None, None, None}
)

func (in *Inst) address(f *Form, op operand) Address {
	a := Address{Disp: in.displacement(), Base: None, Index: None, Scale: 1}
	if in.prefixes != 0 {
		a.Segment = in.segment()
	}
	switch op.field {
	case atSource:
		a.Base = op.fixed
		return a
	case atDest: // no prefix overrides its segment
		a.Base, a.Segment = RDI, DefaultSegment
		return a
	case inOffset:
		return a
	}

	if in.Encoding == EVEX && in.dispLen == 1 { // a short displacement counts in units of the access
		if f.flags&elementDisp != 0 {
			a.Disp *= int64(in.elementSize(f))
		} else {
			a.Disp *= int64(in.width(f, op))
		}
	}
	base, hasDisp := in.ModRM&7, in.ModRM >= 0x40
	if in.addressSize() == 2 {
		if hasDisp || base != 6 {
			a.Base, a.Index = bases16[base], indexes16[base]
		}
		return a
	}
	if base == 4 {
		base, a.Scale = in.sib&7, 1<<(in.sib>>6)
		if index := in.vectorIndex(); op.field == inVSIB {
			a.Index = index
		} else if index&15 != RSP {
			a.Index = index & 15
		}
	}
	if hasDisp || base != 5 {
		a.Base = base | in.rex&rexB<<3
	}
	return a
}

func (in *Inst) vectorIndex() uint8 { return in.sib>>3&7 | in.rex&rexX<<2 | in.vvvv&16 }

func (in *Inst) hasSIB() bool { return in.memory && in.ModRM&7 == 4 && in.addressSize() != 2 }

// segment returns the override that is in force. The last one wins, and 64-bit mode heeds only FS and GS.
func (in *Inst) segment() Segment {
	heeded := prefixSegments
	if in.long {
		heeded = prefixFS | prefixGS
	}
	var last prefixSet
	for at := uint8(0); prefixOf[in.byteAt(at)] != 0 || in.long && in.byteAt(at)&0xf0 == rexPresent; at++ {
		if prefix := prefixOf[in.byteAt(at)] & heeded; prefix != 0 {
			last = prefix
		}
	}
	return Segment(bits.Len16(uint16(last)))
}
