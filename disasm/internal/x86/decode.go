package x86

// Decode reads the instruction at the start of code, which must not be empty, in 64-bit mode if long is set.
// It reports false for bytes that cannot be one, and then Len is how many of them to pass over.
func (in *Inst) Decode(code []byte, long bool) bool {
	*in = Inst{long: long}
	if len(code) > MaxLen {
		*(*[MaxLen + 1]byte)(in.bytes[:]) = [MaxLen + 1]byte(code)
	} else {
		copy(in.bytes[:], code)
	}
	shapes := shapes32
	if long {
		shapes = shapes64
	}

	// A lone REX is too common to go round the loop, and too hard to predict to branch on.
	at := bit(code[0]&0xf0 == rexPresent) & bit(long)
	in.rex = code[0] * at
	for shapes[in.byteAt(at)] == shapePrefix {
		in.addPrefix(in.byteAt(at))
		at++
	}
	in.Opcode = in.byteAt(at)
	at++
	shape := shapes[in.Opcode]
	if shape == shapeEscape {
		shape, at = in.escape(at)
	}

	var immLen uint8
	switch shape {
	case shapeModRM:
		at = in.readModRM(at)
	case shapeModRMByte:
		at, immLen = in.readModRM(at), 1
	case shapeModRMWord:
		at, immLen = in.readModRM(at), 2
	case shapeModRMFull:
		at, immLen = in.readModRM(at), in.fullSize()
	case shapeModRMLong:
		at, immLen = in.readModRM(at), 4
	case shapeRegisters:
		in.ModRM = in.byteAt(at)
		at++
	case shapeByte:
		immLen = 1
	case shapeWord:
		immLen = 2
	case shapeFull:
		immLen = in.fullSize()
	case shapeWide:
		immLen = in.operandSize()
	case shapeEnter:
		immLen = 3
	case shapeFar:
		immLen = in.fullSize() + 2
	case shapeOffset:
		in.dispLen = in.addressSize()
		at += in.dispLen
	case shapeTest:
		at = in.readModRM(at)
		if in.Digit() < 2 {
			immLen = 1
			if in.Opcode&1 != 0 {
				immLen = in.fullSize()
			}
		}
	}
	in.immAt, in.Len = at, at+immLen

	switch {
	case int(in.Len) > len(code) && len(code) <= MaxLen:
		in.Len = uint8(len(code))
		return false
	case in.Len > MaxLen:
		in.Len = 1
		return false
	case in.Map == map3DNow:
		in.Opcode = in.byteAt(at)
	}
	return shape != shapeInvalid
}

func (in *Inst) byteAt(at uint8) byte { return in.bytes[at%uint8(len(in.bytes))] }

// fullSize is the size of an immediate that follows the operand size but stops at four bytes.
func (in *Inst) fullSize() uint8 {
	if in.Encoding == EVEX && in.pp == pp66 && in.rex&rexW == 0 {
		return 2
	}
	return min(in.operandSize(), 4)
}

func (in *Inst) addPrefix(b byte) {
	if in.rex != 0 {
		in.prefixes |= prefixStrayREX
		in.rex = 0
	}
	prefix := prefixOf[b]
	switch prefix {
	case 0:
		in.rex = b
		return
	case prefixRepz:
		in.pp = ppF3
	case prefixRepnz:
		in.pp = ppF2
	case prefixData:
		in.pp = max(in.pp, pp66) // F2 and F3 outrank it in any order
	}
	in.prefixes |= prefix
	in.nPrefix++
}

// readModRM reads the ModRM byte, and returns the position after the SIB byte and displacement it calls for.
func (in *Inst) readModRM(at uint8) uint8 {
	in.ModRM = in.byteAt(at)
	at++
	mod, base := in.ModRM>>6, in.ModRM&7
	if mod == 3 {
		return at
	}
	in.memory = true
	if !in.long && in.prefixes&prefixAddr != 0 {
		in.dispLen = mod
		if mod == 0 && base == 6 {
			in.dispLen = 2
		}
		return at + in.dispLen
	}
	in.sib = in.byteAt(at) // if there is one
	at += bit(base == 4)
	if base == 4 {
		base = in.sib & 7
	}
	in.dispLen = mod*mod | 4*bit(mod<<3|base == 5) // one byte for mod 1, and four for mod 2 or for no base
	return at + in.dispLen
}
