package x86

// escape reads on from an Opcode that may introduce another map. It returns the shape of the real opcode and
// the position after it.
func (in *Inst) escape(at uint8) (shape byte, next uint8) {
	b := in.byteAt(at)
	switch {
	case in.Opcode == 0x0f:
		return in.escape0F(at)
	case in.Opcode == 0xd5:
		return in.readREX2(at)
	case in.Opcode == 0x8f && b&0x1f < 8, in.Opcode != 0x8f && !in.long && b < 0xc0:
		// The vector prefixes took over only the ModRM bytes that pop, les, lds and bound had no use for.
		return shapeModRM, at
	}

	in.foreign = in.rex != 0 || in.prefixes&(prefixData|prefixLock|prefixRepeats) != 0
	in.Encoding = VEX
	switch in.Opcode {
	case 0xc5:
		in.Map, in.rex = Map0F, ^b>>5&rexR
		in.readVEXTail(b &^ 0x80)
		at++
	case 0xc4, 0x8f:
		in.Map, in.rex = Map(b&0x1f), ^b>>5
		in.readVEXTail(in.byteAt(at + 1))
		in.foreign = in.foreign || in.Opcode == 0xc4 && in.Map >= 8
		at += 2
	default:
		in.readEVEX(b, in.byteAt(at+1), in.byteAt(at+2), in.byteAt(at+4))
		at += 3
	}
	if !in.long { // which has only eight registers
		in.foreign = in.foreign || in.rex&^rexW != 0 || in.vvvv|in.regHigh > 7
	}
	in.Opcode = in.byteAt(at)
	return vectorShape(in.Map, in.Opcode), at + 1
}

func (in *Inst) escape0F(at uint8) (shape byte, next uint8) {
	in.Map, in.Opcode = Map0F, in.byteAt(at)
	at++
	if shape := shapes0F[in.Opcode]; shape != shapeEscape {
		return shape, at
	}
	switch in.Opcode {
	case 0x38:
		in.Map, in.Opcode = Map0F38, in.byteAt(at)
		return shapeModRM, at + 1
	case 0x3a:
		in.Map, in.Opcode = Map0F3A, in.byteAt(at)
		return shapeModRMByte, at + 1
	case 0x0f:
		in.Map = map3DNow
		return shapeModRMByte, at
	}
	return in.shape0F78(), at
}

// shape0F78 tells extrq and insertq, which have two immediates, from vmread.
func (in *Inst) shape0F78() byte {
	if in.pp == pp66 || in.pp == ppF2 {
		return shapeModRMWord
	}
	return shapeModRM
}

func (in *Inst) readREX2(at uint8) (shape byte, next uint8) {
	payload := in.byteAt(at)
	in.foreign, in.rex = true, rexPresent|payload&0xf
	in.Map, in.Opcode = Map(payload>>7), in.byteAt(at+1)
	switch {
	case in.Map == Map0F && in.Opcode == 0x78:
		shape = in.shape0F78()
	case in.Map == Map0F:
		shape = shapes0F[in.Opcode]
	case in.Opcode == 0x8f:
		shape = shapeModRM
	default:
		shape = shapes64[in.Opcode]
	}
	if shape == shapePrefix || shape == shapeEscape {
		shape = shapeInvalid
	}
	return shape, at + 2
}

// readVEXTail reads the byte that holds W, vvvv, L and pp.
func (in *Inst) readVEXTail(b byte) {
	in.rex |= b >> 4 & rexW
	in.vvvv, in.vectorLen, in.pp = ^b>>3&15, b>>2&1, b&3
}

func (in *Inst) readEVEX(p0, p1, p2, modRM byte) {
	in.Encoding = EVEX
	in.Map = Map(p0 & 7)
	in.rex = ^p0 >> 5
	in.regHigh = ^p0 & 0x10
	in.foreign = in.foreign || p0&8 != 0 || p1&4 == 0
	in.readVEXTail(p1)
	in.vvvv |= ^p2 & 8 << 1
	in.zeroing = p2&0x80 != 0
	in.vectorLen = p2 >> 5 & 3
	in.evexB = p2&0x10 != 0
	in.mask = p2 & 7
	if in.evexB && modRM >= 0xc0 {
		in.rounding, in.vectorLen = in.vectorLen, 2
	}
}

// AbsoluteJump returns the destination of APX's jmpabs, and false for any other instruction.
func (in *Inst) AbsoluteJump() (target uint64, ok bool) {
	return uint64(in.displacement()), in.foreign && in.Map == OneByte && in.Opcode == 0xa1
}
