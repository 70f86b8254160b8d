package disasm

import "github.com/hotasm/hotasm/disasm/internal/x86"

// Where x86's other registers lie in a VectorSet.
const (
	x86FirstMask = 32
	x86FirstMMX  = 40

	x87Stack      VectorSet = 0xff << x86FirstMMX
	x86AllVectors VectorSet = 1<<48 - 1
)

// x86Operation fills in the class and size of an instruction, and its use of flags and vectors.
func (e *Effects) x86Operation(form *x86.Form, operands []x86.Operand, enc *x86.Inst) {
	e.ReadsFlags = form.Reads&x86.Flags != 0
	e.WritesFlags = form.Writes&x86.Flags != 0
	e.Float = form.IsFloat()
	e.Signed = form.IsSigned()
	if len(operands) > 0 && operands[0].Kind != x86.Immediate {
		e.Size = operands[0].Size
	}
	e.x86Vectors(form, operands, enc)
	if e.Class == Divide && len(operands) > 0 {
		switch divisor := operands[len(operands)-1]; divisor.Kind {
		case x86.Register:
			e.Divisor = 1 << x86Reg(divisor.Reg)
		case x86.Vector:
			e.VectorDivisor = 1 << divisor.Reg
		default:
		}
	}

	legacy := enc.Encoding == x86.Legacy
	oneByte := legacy && enc.Map == x86.OneByte
	switch op := enc.Opcode; {
	case oneByte && op&0xf0 == 0x70, legacy && enc.Map == x86.Map0F && op&0xf0 == 0x80:
		e.Condition = x86Conditions[op&15]
	case oneByte && op&0xf8 == 0xd8:
		e.Float, e.VectorReads, e.VectorWrites = true, x87Stack, x87Stack
	case enc.Map == x86.Map0F && op == 0x77 && !legacy && enc.VectorSize() > 16: // vzeroall
		e.VectorWrites = 1<<16 - 1
	case enc.Map == x86.Map0F3A && op&^2 == 0x60: // pcmpestrm, pcmpistrm
		e.VectorWrites = 1
	}
	exchanges := oneByte && enc.Opcode&^1 == 0x86 // xchg locks unasked
	e.Atomic = e.Access == Read|Write && (enc.Locks() || exchanges)
}

var x86Conditions = [16]Condition{
	2: Below, 3: AboveOrEqual, 4: Equal, 5: NotEqual, 6: BelowOrEqual, 7: Above,
	12: Less, 13: GreaterOrEqual, 14: LessOrEqual, 15: Greater,
}

func (e *Effects) x86Vectors(form *x86.Form, operands []x86.Operand, enc *x86.Inst) {
	var size uint8
	sources := 0
	for _, op := range operands {
		var reg VectorSet
		switch {
		case op.Kind == x86.Vector:
			reg, size = 1<<op.Reg, max(size, op.Size)
		case op.Kind == x86.MMX:
			reg, size = 1<<(x86FirstMMX+op.Reg), max(size, op.Size)
		case op.Kind == x86.Mask:
			reg = 1 << (x86FirstMask + op.Reg)
		case op.Gathers:
			e.VectorReads |= 1 << op.Reg
		}
		if op.Access&x86.Read != 0 && reg != 0 {
			e.VectorReads |= reg
			sources++
		}
		if op.Access&x86.Write != 0 {
			e.VectorWrites |= reg
		}
	}
	if e.Class == Xor && sources == 2 && e.VectorReads&(e.VectorReads-1) == 0 { // the way to write zero
		e.Class, e.VectorReads = Move, 0
	}
	mask, merges := enc.Mask()
	if mask != 0 {
		e.VectorReads |= 1 << (x86FirstMask + mask)
	}
	if merges {
		e.VectorReads |= e.VectorWrites
	}
	if scalar := enc.ScalarSize(form); scalar != 0 {
		e.Size = scalar
	} else if size != 0 {
		e.Size, e.Packed = size, true
	}
}
