package disasm

// arm64Memory sets the effects of the loads and stores.
func (e *Effects) arm64Memory(w word, addr Addr) {
	rt, rn, vector := xOrZero(w, 0), xOrSP(w, 5), w.Bit(26)
	switch {
	case w.Is(0x3b200c00, 0x38200000) && !vector:
		e.arm64Atomic(w)
	case w.Is(0xff200400, 0xf8200400): // ldraa, ldrab
		e.based(rn, (w.S(22, 1)<<9|w.U(12, 9))*8)
		e.moves(Read, 8, rt, NoReg)
		if w.Bit(11) {
			e.steps(e.Mem.Disp)
		}
	case w.U(28, 2) == 3:
		e.arm64Single(w)
	case w.U(28, 2) == 2:
		e.arm64Pair(w)
	case w.Is(0x3b000000, 0x18000000):
		e.arm64Literal(w, addr)
	case w.Is(0x3f000000, 0x08000000):
		e.arm64Exclusive(w)
	case w.Is(0xbe000000, 0x0c000000):
		e.arm64Structures(w)
	case w.Is(0x3f200c00, 0x19000000): // ldapur, stlur
		e.based(rn, w.S(12, 9))
		e.moves(readOrWrite(w.U(22, 2) != 0), 1<<w.U(30, 2), rt, NoReg)
	case w.Is(0xff200000, 0xd9200000): // memory tags
		e.arm64Tags(w)
	default: // the copies and sets of memory update all three registers, and newer atomics two of them
		e.Reads = RegSet(0).With(rt).With(rn).With(xOrZero(w, 16))
		e.Writes = e.Reads
	}
}

// arm64Single covers ldr, str and prfm in each of their addressing modes.
func (e *Effects) arm64Single(w word) {
	rn, size, op := xOrSP(w, 5), w.U(30, 2), w.U(22, 2)
	switch {
	case w.Bit(26):
		size |= op >> 1 << 2
		e.touches(readOrWrite(op&1 != 0), 1<<size)
	case size == 3 && op >= 2: // prfm
		e.touches(Read, 0)
	default:
		e.moves(readOrWrite(op != 0), 1<<size, xOrZero(w, 0), NoReg)
	}
	switch {
	case w.Bit(24):
		e.based(rn, w.U(10, 12)<<size)
	case w.Bit(21):
		e.indexed(rn, xOrZero(w, 16), 1<<(size*w.U(12, 1)))
	default:
		e.arm64Offset(rn, w.S(12, 9), w.U(10, 2))
	}
}

// arm64Offset applies the two-bit addressing mode that single registers and pairs share.
func (e *Effects) arm64Offset(base Reg, offset, mode int64) {
	const postIndex, preIndex = 1, 3
	e.based(base, offset)
	if mode == postIndex {
		e.Mem.Disp = 0
	}
	if mode == postIndex || mode == preIndex {
		e.steps(offset)
	}
}

func (e *Effects) arm64Pair(w word) {
	access, op := readOrWrite(w.Bit(22)), w.U(30, 2)
	size := int64(4) << (op >> 1)
	switch {
	case w.Bit(26):
		size = 4 << op
		e.touches(access, uint8(2*size))
	case op == 1 && access == Write: // stgp counts in granules of tags
		size = 16
		e.moves(access, 16, xOrZero(w, 0), xOrZero(w, 10))
	default:
		e.moves(access, uint8(2*size), xOrZero(w, 0), xOrZero(w, 10))
	}
	e.arm64Offset(xOrSP(w, 5), w.S(15, 7)*size, w.U(23, 2))
}

func (e *Effects) arm64Literal(w word, addr Addr) {
	e.Mem.Disp = int64(addr) + w.S(5, 19)*4
	switch op := w.U(30, 2); {
	case op == 3: // prfm
		e.touches(Read, 0)
	case w.Bit(26):
		e.touches(Read, 4<<op)
	default:
		e.moves(Read, 4<<(op&1), xOrZero(w, 0), NoReg)
	}
}

// arm64Exclusive covers the exclusive and the ordered accesses, and compare-and-swap.
func (e *Effects) arm64Exclusive(w word) {
	rt, rs, width := xOrZero(w, 0), xOrZero(w, 16), uint8(1)<<w.U(30, 2)
	ordered, access, pair := w.Bit(23), readOrWrite(w.Bit(22)), w.Bit(21)
	e.based(xOrSP(w, 5), 0)
	switch {
	case pair && ordered: // cas
		e.moves(Read|Write, width, rs, NoReg)
		e.Reads = e.Reads.With(rs).With(rt)
	case pair && !w.Bit(31): // casp, on even registers and their neighbours
		e.moves(Read|Write, 8*width, rs, xOrZero(w|1<<16, 16))
		e.Reads = (e.Reads | e.Writes).With(rt).With(xOrZero(w|1, 0))
	case pair:
		e.moves(access, 2*width, rt, xOrZero(w, 10))
	default:
		e.moves(access, width, rt, NoReg)
	}
	if !ordered && e.Access == Write { // the status of an exclusive store
		e.writes(rs)
	}
}

func (e *Effects) arm64Atomic(w word) {
	rt, rs, width := xOrZero(w, 0), xOrZero(w, 16), uint8(1)<<w.U(30, 2)
	e.based(xOrSP(w, 5), 0)
	switch op := w.U(12, 4); {
	case op == 0b1100: // ldapr
		e.moves(Read, width, rt, NoReg)
	case op > 0b1000 && width == 8: // ld64b and st64b, on eight registers
		eight := RegSet(0xff) << w.U(0, 5) & (1<<31 - 1)
		e.touches(readOrWrite(op == 0b1101), 64)
		if e.Access == Read {
			e.Writes = eight
		} else {
			e.Reads |= eight
			e.writes(rs)
		}
	default: // ldadd and its kind, swp
		e.moves(Read|Write, width, rt, NoReg)
		e.reads(rs)
	}
}

// arm64Structures covers ld1 to ld4 and their stores.
func (e *Effects) arm64Structures(w word) {
	var width int64
	if w.Bit(24) { // one element of each register
		size := w.U(14, 2)
		switch size {
		case 3: // a load that fills every lane
			size = w.U(10, 2)
		case 2:
			size += w.U(10, 1)
		}
		width = (w.U(13, 1)<<1 | w.U(21, 1) + 1) << size
	} else {
		registers := [16]int64{0b0000: 4, 0b0010: 4, 0b0100: 3, 0b0110: 3, 0b0111: 1, 0b1000: 2, 0b1010: 2}
		width = registers[w.U(12, 4)] * 8 << w.U(30, 1)
	}
	e.based(xOrSP(w, 5), 0)
	e.touches(readOrWrite(w.Bit(22)), uint8(width))
	if !w.Bit(23) {
		return
	}
	if rm := xOrZero(w, 16); rm == NoReg {
		e.steps(width)
	} else {
		e.reads(rm)
		e.steps(0)
	}
}

func (e *Effects) arm64Tags(w word) {
	mode, op := w.U(10, 2), w.U(22, 2)
	e.arm64Offset(xOrSP(w, 5), w.S(12, 9)*16, mode)
	if mode == 0 { // ldg, ldgm, and the stores of many tags
		e.reads(xOrZero(w, 0))
		if op&1 != 0 {
			e.writes(xOrZero(w, 0))
		}
		return
	}
	e.reads(xOrSP(w, 0))
	if op&1 != 0 { // stzg and stz2g also clear the data
		e.touches(Write, 16<<(op>>1))
	}
}

func (e *Effects) arm64SVEMemory(w word) {
	group, form, rn := w.U(29, 2), w.U(13, 3), xOrSP(w, 5)
	const gather32, contiguous, gather64, store = 0, 1, 2, 3
	access := readOrWrite(group != store)
	e.touches(access, 0)
	switch {
	case group == store && form == 1, group == gather64 && w.U(21, 2) == 0 && form&5 == 4,
		group == gather32 && w.U(21, 2) == 0 && form>>1 == 2: // a vector of addresses, plus a register
		e.reads(xOrZero(w, 16))
		e.Access = 0
	case group == store && form == 5 && w.Bit(22), group&1 == 0 && w.U(21, 2) == 1 && form >= 4,
		group&1 == 0 && w.U(21, 2) == 0 && form == 7: // a vector of addresses, plus a constant
		e.Access = 0
	case group == contiguous && (form == 2 || form == 3): // the scale is the size of an element in memory
		size := w.U(23, 2)
		if w.U(21, 2) < size {
			size = 3 - size
		}
		e.indexed(rn, xOrZero(w, 16), 1<<size)
	case group == contiguous && form&1 == 0, group == gather32 && w.U(21, 2) == 0 && form == 6,
		group == store && form>>1 == 1 && !w.Is(0x01c0e000, 0x01804000):
		e.indexed(rn, xOrZero(w, 16), 1<<w.U(23, 2))
	default:
		e.based(rn, 0)
	}
}
