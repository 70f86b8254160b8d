package x86

// validVector applies the rules by which a processor refuses VEX and EVEX encodings of a known opcode.
func (in *Inst) validVector(f *Form) bool {
	unused := in.vvvv
	if f.flags&usesVVVV != 0 {
		unused = 0
	} else if f.flags&hasVSIB != 0 {
		unused &= 15 // V' extends the index
	}
	if unused != 0 || f.flags&wideIn64 != 0 && in.rex&rexW != 0 && !in.long {
		return false
	}
	for _, op := range f.operands[:f.count] {
		if op.class != vector && in.inRegister(op) && in.register(op) >= registerCount(op.class) {
			return false
		}
	}
	if f.flags&hasVSIB != 0 && (in.addressSize() == 2 || in.Encoding == EVEX && (in.mask == 0 || in.zeroing)) {
		return false
	}
	if f.flags&distinctRegs != 0 && in.sharesRegister(f) {
		return false
	}
	return in.Encoding != EVEX || in.validEVEX(f)
}

func registerCount(c class) uint8 {
	if c == general {
		return 16
	}
	return 8
}

func (in *Inst) validEVEX(f *Form) bool {
	dst := f.operands[0]
	switch {
	case in.mask != 0 && (f.flags&noMask != 0 || dst.class == general):
		return false
	case in.zeroing && (in.mask == 0 || dst.class != vector || !in.inRegister(dst)):
		return false
	case in.evexB && in.memory:
		return f.flags&canBroadcast != 0
	case in.evexB:
		return f.flags&(canRound|canSuppress) != 0
	}
	return true
}

// sharesRegister reports whether a register is named twice, counting a vector index. The two sources of a
// complex multiplication may be the same, but not those of a gather or of a product of tiles.
func (in *Inst) sharesRegister(f *Form) bool {
	var seen uint32
	for i, op := range f.operands[:f.count] {
		var n uint8
		switch {
		case op.field == inVSIB:
			n = in.vectorIndex()
		case in.inRegister(op):
			n = in.register(op)
		default:
			continue
		}
		if seen>>n&1 != 0 {
			return true
		}
		if i == 0 || in.Encoding == VEX {
			seen |= 1 << n
		}
	}
	return false
}
