package disasm

// gpr returns the register at a bit position.
func gpr(w word, low uint) Reg { return Reg(w.U(low, 5)) }

// ppcBase returns the register in the RA field, for the instructions in which r0 there stands for zero.
func ppcBase(w word) Reg {
	if r := gpr(w, 16); r != 0 {
		return r
	}
	return NoReg
}

// ppcVolatile is r0 and r3 to r12, which a system call may change.
const ppcVolatile = 1<<13 - 1 - 1<<1 - 1<<2

// ppc64 sets e to the effects of the unprefixed instruction w at addr.
func (e *Effects) ppc64(w word, addr Addr) {
	e.reset()
	if e.ppcDisplaced(w) {
		return
	}
	rt, ra, rb := gpr(w, 21), gpr(w, 16), gpr(w, 11)
	switch op := w.U(26, 6); op {
	case 2, 3, 10, 11: // traps and comparisons
		e.reads(ra)
	case 4:
		e.ppcVector(w)
	case 7, 8: // mulli, subfic
		e.computes(rt, ra, NoReg)
	case 12, 13: // addic
		e.based(ra, w.S(0, 16))
		e.addressTo(rt)
	case 14, 15: // addi, addis
		e.based(ppcBase(w), w.S(0, 16)<<(16*(op-14)))
		e.addressTo(rt)
	case 17: // sc, scv
		e.Reads, e.Writes = 1|0x3f<<3, ppcVolatile
	case 19:
		if w.U(1, 5) == 2 { // addpcis
			e.Mem.Disp = int64(addr) + ppcAddpcisOffset(w)
			e.addressTo(rt)
		}
	case 20: // rlwimi
		e.computes(ra, rt, ra)
	case 23: // rlwnm
		e.computes(ra, rt, rb)
	case 24, 25, 26, 27: // ori and xori, which with zero are a move or one of the nops
		if w.U(0, 16) == 0 {
			e.ppcMove(ra, rt)
		} else {
			e.computes(ra, rt, NoReg)
		}
	case 21, 28, 29: // rlwinm, andi.
		e.computes(ra, rt, NoReg)
	case 30: // rotations of doublewords
		e.computes(ra, rt, NoReg)
		if w.U(2, 3) == 3 { // rldimi
			e.reads(ra)
		} else if w.Bit(4) {
			e.reads(rb)
		}
	case 31:
		if !e.ppcIndexed(w) {
			e.ppcExtended(w)
		}
	}
}

// ppcMove copies a register. Copying one to itself is a nop or a hint of priority.
func (e *Effects) ppcMove(dst, src Reg) {
	if dst != src {
		e.based(src, 0)
		e.addressTo(dst)
	}
}

// ppcExtended covers what does not access memory under primary opcode 31.
func (e *Effects) ppcExtended(w word) {
	rt, ra, rb := gpr(w, 21), gpr(w, 16), gpr(w, 11)
	if w.U(1, 5) == 15 { // isel
		e.selects(rt, ppcBase(w), rb)
		return
	}
	switch w.U(1, 9) { // arithmetic, where the next bit only asks for overflow to be recorded
	case 266: // add
		e.indexed(ra, rb, 1)
		e.addressTo(rt)
		return
	case 8, 9, 10, 11, 40, 73, 74, 75, 136, 138, 233, 235, 265, 267, 393, 395, 425, 427, 457, 459, 489, 491:
		e.computes(rt, ra, rb)
		return
	case 104, 200, 202, 232, 234: // neg, addze and the like
		e.computes(rt, ra, NoReg)
		return
	}
	switch w.U(1, 10) {
	case 444: // or
		if rt == rb {
			e.ppcMove(ra, rt)
		} else {
			e.computes(ra, rt, rb)
		}
	case 24, 27, 28, 59, 60, 124, 156, 188, 220, 252, 284, 316, 412, 476, 508, 536, 539, 571, 792, 794:
		e.computes(ra, rt, rb) // logic, shifts and permutations
	case 26, 58, 122, 154, 155, 186, 187, 219, 282, 314, 378, 506, 538, 570, 824, 826, 827, 890, 891, 922, 954, 986:
		e.computes(ra, rt, NoReg) // counts, extensions and shifts by a constant
	case 0, 4, 32, 68, 192, 224: // comparisons and traps
		e.computes(NoReg, ra, rb)
	case 6, 38, 54, 86, 435, 982: // lvsl, lvsr, mtvsrdd, and flushes of caches
		e.computes(NoReg, ppcBase(w), rb)
	case 19, 83, 128, 339, 371, 384, 416, 448, 480, 755: // mfcr, mfmsr, setb, mfspr, darn
		e.writes(rt)
	case 144, 146, 178, 467: // mtcrf, mtmsr, mtspr
		e.reads(rt)
	case 51, 115, 307: // mfvsrd and the like
		e.writes(ra)
	case 179, 211, 243, 403, 910: // mtvsrd and the like, tabort.
		e.reads(ra)
	case 30, 566, 576, 598, 654, 686, 718, 750, 854: // barriers, mcrxrx and transactions
	default:
		e.computes(rt, ra, rb)
		e.reads(rt)
		e.writes(ra)
	}
}

// ppcVector covers the few instructions under the vector unit's opcode that use general registers.
func (e *Effects) ppcVector(w word) {
	rt, ra, rb := gpr(w, 21), gpr(w, 16), gpr(w, 11)
	switch op := w.U(0, 11); {
	case op&0x3c == 0x30: // maddld and the like
		e.computes(rt, ra, rb)
		e.reads(gpr(w, 6))
	case op&0x63f == 0x60d: // vextublx and the like
		e.computes(rt, ra, NoReg)
	case op == 1538 && ra < 2, op == 1602 && ra >= 8 && (ra < 16 || ra >= 24), op == 1228:
		e.writes(rt) // vclzlsbb, vextractbm, vcntmbb, vgnb
	case op == 1602 && ra >= 16, op == 397, op == 461, op == 207, op == 463:
		e.reads(rb) // mtvsrbm, vclrlb, vinsw
	case op&0x43f == 15: // vinsblx and the like
		e.computes(NoReg, ra, rb)
	case op&0x38 == 0x18: // vextdubvlx and the like
		e.reads(gpr(w, 6))
	}
}

// ppcOperation recognises the usual nop, and the multiplications that index arrays.
func (e *Effects) ppcOperation(w word) {
	rt, ra := gpr(w, 21), gpr(w, 16)
	shift := w.U(11, 5) | w.U(1, 1)<<5
	maskEdge := w.U(6, 5) | w.U(5, 1)<<5
	switch op := w.U(26, 6); {
	case op == 24 && e.Writes == 0: // ori to itself
		e.Class = Nop
	case op == 7: // mulli
		e.multiplies(rt, ra, w.S(0, 16))
	case op == 30 && w.U(2, 3) == 1 && maskEdge == 63-shift, // sldi
		op == 30 && w.U(2, 3) == 2 && maskEdge <= 63-shift, // rldic
		op == 31 && w.U(2, 9) == 445:                       // extswsli
		e.multiplies(ra, rt, 1<<shift)
	case op == 4 && w.U(0, 6) == 51: // maddld
		e.multipliesAndAdds(rt, ra, gpr(w, 11), gpr(w, 6))
	}
}
