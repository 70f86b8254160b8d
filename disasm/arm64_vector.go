package disasm

import "math/bits"

// vectorAt returns the vector register at a bit position.
func vectorAt(w word, low uint) VectorSet { return 1 << w.U(low, 5) }

// vectorsFrom returns a run of registers, which wraps from v31 to v0.
func vectorsFrom(w word, low uint, count int64) VectorSet {
	return VectorSet(bits.RotateLeft32(1<<count-1, int(w.U(low, 5))))
}

// arm64VectorOperation covers floating point and Advanced SIMD. Most write Vd and read Vn.
func (e *Effects) arm64VectorOperation(w word) {
	e.VectorWrites, e.VectorReads = vectorAt(w, 0), vectorAt(w, 5)
	if w.Is(0x50000000, 0x10000000) {
		e.arm64Float(w)
		return
	}
	e.Size, e.Packed = 8<<w.U(30, 1), true
	keeps := false // part or all of Vd is an input
	switch {
	case w.Bit(31): // the newer hashes
		e.VectorReads |= vectorAt(w, 10) | vectorAt(w, 16)
		keeps = true
	case w.Bit(24) && w.Bit(10):
		keeps = e.arm64ByImmediate(w)
	case w.Bit(24):
		e.arm64ByElement(w)
	case w.Is(0x00200c00, 0x00200800):
		keeps = e.arm64OneSource(w)
	case w.Is(0x00e08400, 0x00000400):
		keeps = e.arm64Copy(w)
	default:
		e.VectorReads |= vectorAt(w, 16)
		keeps = e.arm64TwoSources(w)
	}
	if keeps || e.Class == MultiplyAdd {
		e.VectorReads |= e.VectorWrites
	}
	if w.Bit(28) { // on one element
		e.Size, e.Packed = 1<<w.U(22, 2), false
		if e.Float {
			e.Size = 4 << w.U(22, 1)
		}
	}
}

func (e *Effects) arm64Float(w word) {
	e.Size, e.Float = [4]uint8{4, 8, 8, 2}[w.U(22, 2)], true
	vm := vectorAt(w, 16)
	switch {
	case w.Bit(24):
		e.Class = MultiplyAdd
		e.VectorReads |= vm | vectorAt(w, 10)
	case !w.Bit(21) || w.U(10, 6) == 0: // to and from general registers
		op := w.U(16, 3)
		e.Class = Convert
		e.WritesFlags = w.Is(0x003f0000, 0x003e0000) // fjcvtzs
		if op >= 6 && !e.WritesFlags {
			e.Class = Move
		}
		switch {
		case op == 7 && w.Bit(19): // to the upper half
			e.VectorReads = e.VectorWrites
		case op == 2, op == 3, op == 7:
			e.VectorReads = 0
		default:
			e.VectorWrites = 0
		}
	case w.U(10, 2) == 1: // fccmp
		e.Class, e.ReadsFlags, e.WritesFlags = Compare, true, true
		e.VectorReads, e.VectorWrites = e.VectorReads|vm, 0
	case w.U(10, 2) == 2:
		e.Class = [16]Class{Multiply, Divide, Add, Subtract, MinMax, MinMax, MinMax, MinMax, Multiply}[w.U(12, 4)]
		e.VectorReads |= vm
	case w.U(10, 2) == 3:
		e.Class, e.ReadsFlags = Choose, true
		e.VectorReads |= vm
	case w.Bit(12): // a constant
		e.Class, e.VectorReads = Move, 0
	case w.Bit(13):
		e.Class, e.WritesFlags, e.VectorWrites = Compare, true, 0
		if !w.Bit(3) {
			e.VectorReads |= vm
		}
	default:
		e.Class = [...]Class{Move, Logic, Logic, SquareRoot, Convert}[min(w.U(15, 6), 4)]
	}
}

func (e *Effects) arm64ByImmediate(w word) (keeps bool) {
	if w.U(19, 4) == 0 { // movi, and orr and bic of a constant
		keeps = w.Bit(12) && w.U(14, 2) != 3
		e.Class, e.VectorReads = Move, 0
		if keeps {
			e.Class = Logic
		}
		return keeps
	}
	op := w.U(11, 5)
	e.Class = Shift
	if op >= 28 {
		e.Class, e.Float = Convert, true
	}
	narrowsHigh := op&^3 == 16 && w.U(28, 3)&5 == 4
	return op == 2 || op == 6 || op == 8 || op == 10 && w.Bit(29) || narrowsHigh
}

func (e *Effects) arm64ByElement(w word) {
	op, unsigned := w.U(12, 4), w.Bit(29)
	e.Class = MultiplyAdd
	if op == 9 || op == 10 || !unsigned && op >= 8 && op <= 13 {
		e.Class = Multiply
	}
	longFloat := op&3 == 0 && op >= 8 == unsigned // fmlal
	e.Float = op == 9 || op&11 == 1 || op&9 == 1 && unsigned || longFloat
	e.VectorReads |= vectorAt(w, 16)
	if !w.Bit(23) || longFloat || op == 15 { // with halves, the top bit of Rm is part of the index
		e.VectorReads |= 1 << w.U(16, 4)
	}
}

func (e *Effects) arm64OneSource(w word) (keeps bool) {
	op := w.U(12, 5)
	switch w.U(17, 4) {
	case 0b0100: // aes and sha
		return true
	case 0b1000: // across the lanes
		e.Float = op >= 12 && op <= 15
		e.Class = MinMax
		if op == 3 || op == 13 || op == 27 {
			e.Class = Add
		}
		return false
	}
	e.Float = op >= 12 && op <= 15 || op >= 22
	narrows := op == 18 || op == 20 || op == 22
	switch {
	case op >= 8 && op <= 14 && op != 11:
		e.Class = Compare
	case op == 31 && w.Bit(23) && w.Bit(29):
		e.Class = SquareRoot
	case op == 2, op == 3, op == 6:
		e.Class = Add
	case narrows, op >= 22 && (op < 28 || !w.Bit(23)):
		e.Class = Convert
	}
	return op == 3 || op == 6 || narrows && w.U(28, 3)&5 == 4
}

func (e *Effects) arm64Copy(w word) (keeps bool) {
	e.Class = Shuffle
	if e.Writes != 0 || w.Is(0x20006800, 0x00002800) { // smov, umov
		e.VectorWrites = 0
	}
	if w.Is(0x20006800, 0x00000800) { // from a general register
		e.VectorReads = 0
	}
	return w.Bit(29) || w.U(11, 4) == 3
}

func (e *Effects) arm64TwoSources(w word) (keeps bool) {
	switch {
	case w.Bit(21) && w.Bit(10):
		return e.arm64SameSize(w, w.U(11, 5))
	case w.Bit(21): // to or from wider elements
		op := w.U(12, 4)
		e.Class = [16]Class{
			Add, Add, Subtract, Subtract, Add, Add, Subtract, Subtract,
			MultiplyAdd, MultiplyAdd, MultiplyAdd, MultiplyAdd, Multiply, Multiply, Multiply,
		}[op]
		return op == 5 || (op == 4 || op == 6) && w.Bit(30)
	case w.Bit(10) && !w.Bit(15): // halves
		return e.arm64SameSize(w, 24+w.U(11, 3))
	case w.Is(0x2000ec00, 0x2000e400) && !w.Bit(11): // fcadd
		e.Class, e.Float = Add, true
	case w.Bit(10): // dot products and the like
		e.Class = MultiplyAdd
	case w.Bit(28): // sha
		return true
	case w.Is(0x20000800, 0): // tbl, tbx
		e.Class = Shuffle
		e.VectorReads |= vectorsFrom(w, 5, w.U(13, 2)+1)
		return w.Bit(12)
	default:
		e.Class = Shuffle
	}
	return false
}

// arm64SameSizeClasses is by opcode, and then by the U bit.
var arm64SameSizeClasses = [32][2]Class{
	{Add, Add}, {Add, Add}, {Add, Add}, {Logic, Choose},
	{Subtract, Subtract}, {Subtract, Subtract}, {Compare, Compare}, {Compare, Compare},
	{Shift, Shift}, {Shift, Shift}, {Shift, Shift}, {Shift, Shift},
	{MinMax, MinMax}, {MinMax, MinMax}, {Subtract, Subtract}, {Add, Add},
	{Add, Subtract}, {Compare, Compare}, {MultiplyAdd, MultiplyAdd}, {Multiply, Multiply},
	{MinMax, MinMax}, {MinMax, MinMax}, {Multiply, Multiply}, {Add, Add},
	{MinMax, MinMax}, {MultiplyAdd, MultiplyAdd}, {Add, Add}, {Multiply, Multiply},
	{Compare, Compare}, {MultiplyAdd, Compare}, {MinMax, MinMax}, {Unclassified, Divide},
}

func (e *Effects) arm64SameSize(w word, op int64) (keeps bool) {
	e.Class, e.Float = arm64SameSizeClasses[op][w.U(29, 1)], op >= 24
	switch size := w.U(22, 2); {
	case op == 26 && w.Bit(23):
		e.Class = Subtract
	case op != 3:
	case size == 0 && w.Bit(29):
		e.Class = Xor
	case size == 0:
		e.Class = And
	case size == 2 && !w.Bit(29) && w.U(5, 5) == w.U(16, 5):
		e.Class = Move
	}
	return op == 15 || e.Class == Choose
}

// arm64ScalableOperation covers SVE and SME roughly: any field that can name a vector is taken to.
func (e *Effects) arm64ScalableOperation(w word) {
	e.Packed = true
	e.VectorWrites = vectorsFrom(w, 0, 1+3*w.U(31, 1))
	e.VectorReads = e.VectorWrites | vectorsFrom(w, 5, 2) | vectorAt(w, 16) | 1<<w.U(16, 4) | 1<<w.U(16, 3)
	e.WritesFlags = w.U(25, 7) == 0b0010010 || w.Is(0xff20e000, 0x45208000) // predicates; match
	e.Float = w.U(25, 7) == 0b0110010
	switch {
	case e.Access != 0:
		e.Class = Move
	case w.Is(0xff3ce000, 0x04140000), w.Is(0xff3ee000, 0x650c8000):
		e.Class = Divide
	case w.Is(0xff3fe000, 0x650da000):
		e.Class = SquareRoot
	}
}
