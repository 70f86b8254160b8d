package disasm

const (
	arm64LR Reg = 30
	arm64SP Reg = 31
)

// xOrSP returns the register at a bit position where 31 means the stack pointer.
func xOrSP(w word, low uint) Reg { return Reg(w.U(low, 5)) }

// xOrZero returns the register at a bit position where 31 means the zero register.
func xOrZero(w word, low uint) Reg {
	if r := xOrSP(w, low); r != arm64SP {
		return r
	}
	return NoReg
}

// arm64 sets e to the effects of the instruction w at addr. The cases follow the architecture's encoding index.
func (e *Effects) arm64(w word, addr Addr) {
	e.reset()
	switch w.U(25, 4) {
	case 0b1000, 0b1001:
		e.arm64Immediate(w, addr)
	case 0b1010, 0b1011:
		e.arm64Control(w)
	case 0b0101, 0b1101:
		e.arm64Register(w)
	case 0b0100, 0b0110, 0b1100, 0b1110:
		e.arm64Memory(w, addr)
	case 0b0111, 0b1111:
		e.arm64Vector(w)
	case 0b0010:
		e.arm64SVE(w)
	case 0b0000:
		if w.Is(0xfe000000, 0xe0000000) { // SME's loads and stores of tiles
			e.based(xOrSP(w, 5), 0)
			e.touches(readOrWrite(!w.Bit(21)), 0)
		}
	}
}

func (e *Effects) arm64Immediate(w word, addr Addr) {
	wide, rd, rn := w.Bit(31), xOrZero(w, 0), xOrZero(w, 5)
	switch w.U(23, 3) {
	case 0, 1: // adr, adrp
		e.Mem.Disp = int64(addr) + arm64AdrOffset(w)
		if arm64IsAdrp(w) {
			e.Mem.Disp = arm64Page(w, addr)
		}
		e.Mem.Relative = true
		e.addressTo(rd)
	case 2: // add, sub
		if !w.Bit(29) {
			rd = xOrSP(w, 0)
		}
		if !wide || rd == NoReg {
			e.computes(rd, xOrSP(w, 5), NoReg)
			return
		}
		e.based(xOrSP(w, 5), w.U(10, 12)<<(12*w.U(22, 1))*(1-2*w.U(30, 1)))
		e.addressTo(rd)
	case 3: // addg, subg, smax and the like
		e.computes(xOrSP(w, 0), xOrSP(w, 5), NoReg)
	case 4: // and, orr, eor; only ands cannot write the stack pointer
		if w.U(29, 2) != 3 {
			rd = xOrSP(w, 0)
		}
		e.computes(rd, rn, NoReg)
	case 5:
		if w.U(29, 2) == 3 { // movk
			e.computes(rd, rd, NoReg)
			return
		}
		e.Mem.Disp = w.U(5, 16) << (16 * w.U(21, 2))
		if !w.Bit(30) { // movn
			e.Mem.Disp = ^e.Mem.Disp
		}
		if !wide {
			e.Mem.Disp = int64(uint32(e.Mem.Disp))
		}
		e.addressTo(rd)
	case 6: // bit fields, of which bfm keeps part of its destination
		e.computes(rd, rn, NoReg)
		if w.U(29, 2) == 1 {
			e.reads(rd)
		}
	case 7: // extr
		e.computes(rd, rn, xOrZero(w, 16))
	}
}

func (e *Effects) arm64Control(w word) {
	rt := xOrZero(w, 0)
	switch {
	case w.Is(0xfc000000, 0x94000000): // bl
		e.writes(arm64LR)
	case w.Is(0x7c000000, 0x34000000): // cbz, tbz
		e.reads(rt)
	case w.Is(0xfe000000, 0xd6000000): // br, blr, ret
		e.reads(xOrZero(w, 5))
		if w.Bit(24) {
			e.reads(xOrSP(w, 0))
		}
		if w.Is(0xfffff800, 0xd65f0800) { // retaa, retab
			e.Reads = e.Reads.With(arm64LR).With(arm64SP)
		}
		if w.U(21, 3) == 1 {
			e.writes(arm64LR)
		}
	case w.Is(0xffe0001c, 0xd4000000): // svc; hvc and smc may answer in x0 to x17
		e.Reads, e.Writes = 1<<6-1|1<<8, 1
		if w.U(0, 2) != 1 {
			e.Reads, e.Writes = 1<<18-1, 1<<18-1
		}
	case w.Is(0xffffff1f, 0xd503211f): // pacia1716 and the like
		e.computes(17, 17, 16)
	case w.Is(0xffffff1f, 0xd503231f), w == 0xd50320ff: // paciasp and the like, xpaclri
		e.computes(arm64LR, arm64LR, arm64SP)
	case w == 0xd503251f: // chkfeat
		e.computes(16, 16, NoReg)
	case w.Is(0xffffffe0, 0xd53bd040), w.Is(0xffffffe0, 0xd538d080), w.Is(0xffffffe0, 0xd53cd040):
		// mrs of tpidr_el0, or of tpidr_el1 or el2, where the kernel keeps this CPU's offset.
		e.Mem.Segment = Thread
		e.addressTo(rt)
	case w.Is(0xffffffe0, 0xd50b7420): // dc zva
		e.based(rt, 0)
		e.touches(Write, 0)
	case w.Is(0xffa00000, 0xd5200000): // mrs, sysl, and mrrs, which fills a pair
		e.writes(rt)
		if w.Bit(22) {
			e.writes(xOrZero(w|1, 0))
		}
	case w.Is(0xffa00000, 0xd5000000): // msr, sys
		e.reads(rt)
	}
}

func (e *Effects) arm64Register(w word) {
	wide, rd, rn, rm := w.Bit(31), xOrZero(w, 0), xOrZero(w, 5), xOrZero(w, 16)
	switch {
	case w.Is(0xffe0ffe0, 0xaa0003e0), w.Is(0x7fffffe0, 0x2a1f03e0): // mov of a whole register, or of zero
		e.based(rm, 0)
		e.addressTo(rd)
	case w.Is(0xdfe0e000, 0x8b000000) && rd != NoReg: // add, with a shift that fits in a Scale
		e.indexed(rn, rm, 1<<w.U(10, 3))
		e.addressTo(rd)
	case w.Is(0x1f200000, 0x0b200000): // add and sub of an extended register
		if !w.Bit(29) {
			rd = xOrSP(w, 0)
		}
		e.computes(rd, xOrSP(w, 5), rm)
		if wide && !w.Bit(30) && rd != NoReg {
			e.indexed(xOrSP(w, 5), rm, 1<<w.U(10, 3))
			e.addressTo(rd)
		}
	case w.Is(0xffe00c00, 0x9a800000): // csel
		e.selects(rd, rn, rm)
	case w.Is(0x1fe00000, 0x1a400000): // ccmp, ccmn
		e.reads(rn)
		if !w.Bit(11) {
			e.reads(rm)
		}
	case w.Is(0x1fe00000, 0x1a000000) && w.U(10, 6) != 0: // rmif, setf
		e.reads(rn)
	case w.Is(0x5fe00000, 0x5ac00000): // one source; pacia and the like also read their destination
		e.computes(rd, rn, NoReg)
		if w.Bit(16) {
			e.reads(rd)
		}
		if w.Is(0x00016000, 0x00010000) {
			e.reads(xOrSP(w, 5))
		}
	case w.Is(0xdfe0fc00, 0x9ac00000): // subp
		e.computes(rd, xOrSP(w, 5), xOrSP(w, 16))
	case w.Is(0xffe0fc00, 0x9ac01400): // gmi
		e.computes(rd, xOrSP(w, 5), rm)
	case w.Is(0xffe0fc00, 0x9ac03000): // pacga
		e.computes(rd, rn, xOrSP(w, 16))
	case w.Is(0xffe0fc00, 0x9ac01000): // irg
		e.computes(xOrSP(w, 0), xOrSP(w, 5), rm)
	case w.Is(0x1f000000, 0x1b000000): // multiply and add
		e.computes(rd, rn, rm)
		e.reads(xOrZero(w, 10))
	default:
		e.computes(rd, rn, rm)
	}
}

// arm64Vector covers floating point and SIMD, of which only conversions and moves use general registers.
func (e *Effects) arm64Vector(w word) {
	rd, rn := xOrZero(w, 0), xOrZero(w, 5)
	switch {
	case w.Is(0x5f200000, 0x1e000000), w.Is(0x5f20fc00, 0x1e200000): // to and from fixed point and integers
		if op := w.U(16, 3); op == 2 || op == 3 || op == 7 {
			e.reads(rn)
		} else {
			e.writes(rd)
		}
	case w.Is(0xbfe0ec00, 0x0e002c00): // smov, umov
		e.writes(rd)
	case w.Is(0xbfe0ec00, 0x0e000c00): // dup, ins
		e.reads(rn)
	}
}

// arm64SVE covers the scalable vectors. Their addresses can depend on the vector length, which a recording does
// not hold: such an access is given by its base alone, with an unknown width.
func (e *Effects) arm64SVE(w word) {
	rd, rn, rm := xOrZero(w, 0), xOrZero(w, 5), xOrZero(w, 16)
	switch {
	case w.Bit(31):
		e.arm64SVEMemory(w)
	case w.Is(0xffa0f000, 0x04205000): // addvl, addpl
		e.computes(xOrSP(w, 0), xOrSP(w, 16), NoReg)
	case w.Is(0xfffff000, 0x04bf5000), w.Is(0xff30f800, 0x0420e000): // rdvl, cntb
		e.writes(rd)
	case w.Is(0xff20e000, 0x0420e000), w.Is(0xff38f800, 0x25288800): // incb, sqincb, incp
		e.computes(rd, rd, NoReg)
	case w.Is(0xff38c000, 0x25208000), w.Is(0xff3ee000, 0x0520a000): // cntp, lasta
		e.writes(rd)
	case w.Is(0xff3ee000, 0x0530a000): // clasta
		e.computes(rd, rd, NoReg)
	case w.Is(0xff20c000, 0x25200000), w.Is(0xff20fc00, 0x04204c00): // whilelo, ctermeq, index
		e.computes(NoReg, rn, rm)
	case w.Is(0xff20fc00, 0x04204400), w.Is(0xff3ffc00, 0x05243800): // index, insr
		e.reads(rn)
	case w.Is(0xff20fc00, 0x04204800): // index
		e.reads(rm)
	case w.Is(0xff3ffc00, 0x05203800), w.Is(0xff3fe000, 0x0528a000): // dup, cpy
		e.reads(xOrSP(w, 5))
	}
}
