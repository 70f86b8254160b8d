package disasm

import "github.com/hotasm/hotasm/disasm/internal/arm64"

// arm64Operation adds to the effects of w its class and size, and its use of flags and vectors. Decoding leaves
// this out, since it needs only the general registers.
func (e *Effects) arm64Operation(w word) {
	switch w.U(25, 4) {
	case 0b1000, 0b1001:
		e.arm64ImmediateOperation(w)
	case 0b1010, 0b1011:
		e.arm64ControlOperation(w)
	case 0b0101, 0b1101:
		e.arm64RegisterOperation(w)
	case 0b0100, 0b0110, 0b1100, 0b1110:
		e.arm64MemoryOperation(w)
	case 0b0111, 0b1111:
		e.arm64VectorOperation(w)
		if e.Class == Divide {
			e.VectorDivisor = vectorAt(w, 16)
		}
	case 0b0010, 0b0000:
		e.arm64ScalableOperation(w)
	}
}

// arm64Sum classes an addition or a subtraction, which is a comparison if it keeps only the flags.
func (e *Effects) arm64Sum(w word) {
	e.Class, e.WritesFlags = Add, w.Bit(29)
	if w.Bit(30) {
		e.Class = Subtract
	}
	if e.WritesFlags && e.Writes == 0 {
		e.Class = Compare
	}
}

// arm64Bitwise classes and, orr, eor and ands.
func (e *Effects) arm64Bitwise(w word) {
	op := w.U(29, 2)
	e.Class, e.WritesFlags = [4]Class{And, Logic, Xor, And}[op], op == 3
	switch {
	case e.WritesFlags && e.Writes == 0:
		e.Class = Compare
	case op == 1 && xOrZero(w, 5) == NoReg:
		e.Class = Move
	}
}

// narrows notes that dst is the low bytes of base + disp.
func (e *Effects) narrows(dst, base Reg, disp int64) {
	if dst != NoReg && base != NoReg {
		e.Op, e.Dst, e.Mem.Base, e.Mem.Disp = Narrow, dst, base, disp
	}
}

func (e *Effects) arm64ImmediateOperation(w word) {
	e.Size = 4 << w.U(31, 1)
	rd, rn := xOrZero(w, 0), xOrZero(w, 5)
	switch w.U(23, 3) {
	case 0, 1:
		e.Class, e.Size = Move, 8
	case 2:
		e.arm64Sum(w)
		n := w.U(10, 12) << (12 * w.U(22, 1))
		if !w.Bit(30) {
			n = -n
		}
		if e.Class == Compare {
			e.Immediate, e.HasImmediate = n, true
		} else if e.Size == 4 {
			e.narrows(rd, rn, -n)
		}
	case 4:
		e.arm64Bitwise(w)
		mask, ok := arm64.BitmaskImmediate(w)
		e.Immediate, e.HasImmediate = int64(mask), ok
	case 5:
		e.Class = Move
		if w.U(29, 2) == 3 && rd != NoReg {
			e.Op, e.Dst, e.Position = Insert, rd, uint8(16*w.U(21, 2))
			e.Immediate, e.HasImmediate = w.U(5, 16), true
		}
	case 6:
		e.arm64BitField(w)
	case 7:
		e.Class = Shift
	}
}

func (e *Effects) arm64BitField(w word) {
	rd, rn := xOrZero(w, 0), xOrZero(w, 5)
	rotation, top := w.U(16, 6), w.U(10, 6)
	e.Class = Shift
	switch {
	case w.Bit(29): // bfm
	case top < rotation: // lsl, sbfiz, ubfiz
		e.multiplies(rd, rn, 1<<((8*int64(e.Size)-rotation)&63))
	case rotation == 0 && (top == 7 || top == 15 || top == 31): // sxtw and the like
		e.Class, e.Size, e.Signed = Move, uint8(top+1)/8, !w.Bit(30)
		e.narrows(rd, rn, 0)
	}
}

var arm64Conditions = [16]Condition{
	0: Equal, 1: NotEqual, 2: AboveOrEqual, 3: Below, 8: Above, 9: BelowOrEqual,
	10: GreaterOrEqual, 11: Less, 12: Greater, 13: LessOrEqual,
}

func (e *Effects) arm64ControlOperation(w word) {
	switch {
	case w.Is(0xff000000, 0x54000000):
		e.ReadsFlags, e.Condition = true, arm64Conditions[w.U(0, 4)]
	case w.Is(0xffe0001f, 0xd4000001):
		e.Class = SystemCall
	case w == 0xd503203f, w == 0xd503205f, w.Is(0xfffff0ff, 0xd50330df): // yield, wfe, and isb, which Rust waits with
		e.Class = Pause
	case w.Is(0xfffff0df, 0xd503309f): // dsb, dmb
		e.Class = Fence
	case w == arm64Nop, w.Is(0xffffff3f, 0xd503241f): // also bti
		e.Class = Nop
	case w.Is(0xffffff9f, 0xd500401f), w.Is(0xffdfffe0, 0xd51b4200): // cfinv and the like; moves of nzcv
		e.ReadsFlags, e.WritesFlags = true, true
	}
}

func (e *Effects) arm64RegisterOperation(w word) {
	e.Size = 4 << w.U(31, 1)
	rd, rn, rm := xOrZero(w, 0), xOrZero(w, 5), xOrZero(w, 16)
	switch {
	case w.Is(0x1f000000, 0x0a000000):
		e.arm64Bitwise(w)
		if w.Bit(21) && e.Class != Compare || e.Class == Move && w.U(10, 6) != 0 { // it inverts or shifts
			e.Class = Logic
		}
		if w.Is(0xffe0ffe0, 0x2a0003e0) {
			e.narrows(rd, rm, 0)
		}
	case w.Is(0x1f000000, 0x0b000000):
		e.arm64Sum(w)
		e.Signed = e.Op == Address && w.Bit(21) && w.Bit(15)
		if w.Is(0xdfe0e000, 0x0b000000) && rn != NoReg && rm != NoReg {
			e.narrows(rd, rn, 0)
			e.Mem.Index, e.Mem.Scale = rm, 1<<w.U(10, 3)
		}
	case w.Is(0x1fe0fc00, 0x1a000000): // adc, sbc
		e.arm64Sum(w)
		e.ReadsFlags = true
	case w.Is(0x1fe00000, 0x1a000000): // rmif, setf
		e.ReadsFlags, e.WritesFlags = true, true
	case w.Is(0x1fe00000, 0x1a400000): // ccmp, ccmn
		e.Class, e.ReadsFlags, e.WritesFlags = Compare, true, true
	case w.Is(0x1fe00000, 0x1a800000):
		e.Class, e.ReadsFlags = Choose, true
	case w.Is(0x7fe0f800, 0x1ac00800):
		e.Class, e.Divisor = Divide, RegSet(0).With(rm)
	case w.Is(0x7fe0f000, 0x1ac02000):
		e.Class = Shift
	case w.Is(0xffe0fc00, 0xbac00000): // subps
		e.WritesFlags = true
	case w.Is(0x1f000000, 0x1b000000):
		addend, high := xOrZero(w, 10), w.Bit(22)
		e.Class = MultiplyAdd
		if addend == NoReg || high {
			e.Class = Multiply
		}
		if !high && !w.Bit(15) {
			e.multipliesAndAdds(rd, rn, rm, addend)
		}
	}
}

func (e *Effects) arm64MemoryOperation(w word) {
	e.Class, e.Size = Move, e.Width
	pair := w.U(28, 2) == 2
	if pair {
		e.Size /= 2
	}
	exclusive := w.Is(0x3f800000, 0x08000000)
	e.Atomic = exclusive || e.Access == Read|Write
	switch {
	case e.Access == 0 || e.Access == Read|Write:
		e.Class = Unclassified
	case w.Bit(26):
		e.arm64VectorMemory(w)
	case e.Access == Read && e.Width == 0:
		e.Class = Prefetch
	case e.Op != Load || exclusive:
	case pair, w.Is(0x3b000000, 0x18000000): // ldpsw, and ldrsw of a literal
		e.Signed = w.U(30, 2) == 1 && pair || w.U(30, 2) == 2 && !pair
	default:
		e.Signed = w.Bit(23) && w.U(28, 2)&1 != 0 && !w.Is(0x3b200c00, 0x38200000) && w.U(30, 2) != 3
	}
}

func (e *Effects) arm64VectorMemory(w word) {
	regs := vectorAt(w, 0)
	switch w.U(28, 2) {
	case 2:
		regs |= vectorAt(w, 10)
	case 0: // ld1 to ld4
		count := w.U(13, 1)<<1 | w.U(21, 1) + 1
		if !w.Bit(24) {
			count = int64(e.Width) / 8 >> w.U(30, 1)
		} else if w.U(14, 2) != 3 { // one lane, so the rest is kept
			e.VectorReads = vectorsFrom(w, 0, count)
		}
		regs = vectorsFrom(w, 0, count)
		e.Size, e.Packed = 8<<w.U(30, 1), true
	}
	e.Packed = e.Packed || e.Size == 16
	if e.Access == Read {
		e.VectorWrites = regs
	} else {
		e.VectorReads = regs
	}
}
