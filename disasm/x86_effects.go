package disasm

import "github.com/hotasm/hotasm/disasm/internal/x86"

// The DWARF numbers of the registers that instructions imply.
const (
	x86RAX Reg = 0
	x86RCX Reg = 2
	x86RDI Reg = 5
	x86RBP Reg = 6
	x86RSP Reg = 7

	x86AllRegs RegSet = 1<<16 - 1
	x86Word           = 8
)

// x86Reg turns the encoding's number for a register into DWARF's, which orders the first eight differently.
func x86Reg(n uint8) Reg {
	if n < 8 {
		return [8]Reg{0, 2, 1, 3, 7, 6, 4, 5}[n]
	}
	return Reg(n) // as is x86.None, which is NoReg
}

func x86RegSet(encoded uint32) RegSet {
	set := RegSet(encoded & 0xff00)
	for n := range uint8(8) {
		set |= RegSet(encoded>>n&1) << x86Reg(n)
	}
	return set
}

func x86Mem(base Reg, disp int64) Mem { return Mem{Base: base, Index: NoReg, Disp: disp} }

func (l *Listing) x86Effects(i int) (e Effects) {
	e.reset()
	var enc x86.Inst
	var form *x86.Form
	if in := &l.Insts[i]; in.Mode != Data && enc.Decode(l.Encoding(i), true) {
		form = enc.Form()
	}
	if form == nil {
		e.Reads, e.Writes = x86AllRegs, x86AllRegs
		e.VectorReads, e.VectorWrites = x86AllVectors, x86AllVectors
		e.ReadsFlags, e.WritesFlags = true, true
		return e
	}
	e.Class = form.Class
	if form.Role == x86.Hint {
		return e
	}

	e.Reads, e.Writes = x86RegSet(form.Reads), x86RegSet(form.Writes)
	operands := enc.AppendOperands(make([]x86.Operand, 0, x86.MaxOperands), form)
	for _, op := range operands {
		switch op.Kind {
		case x86.Register:
			if op.Access&x86.Read != 0 || op.Size < 4 { // a narrower write keeps the rest
				e.reads(x86Reg(op.Reg))
			}
			if op.Access&x86.Write != 0 {
				e.writes(x86Reg(op.Reg))
			}
		case x86.Memory:
			e.x86Memory(op, form.Role)
		case x86.Immediate:
			e.Immediate, e.HasImmediate = op.Value, true
		default:
		}
	}
	if enc.IsRelative() {
		e.Mem.Disp, e.Mem.Relative = int64(l.Insts[i].Target), true
	}
	e.x86Operation(form, operands, &enc)
	e.x86Implied(form.Role, operands, &enc)
	if len(operands) > 0 {
		e.x86Transfer(form.Role, operands[0], operands[len(operands)-1], enc.HasWideAddress())
		e.x86Product(operands, &enc)
	}
	return e
}

// x86Memory notes a memory operand. Of the two that a string instruction may have, Mem is the one in its
// last operand, which movs reads.
func (e *Effects) x86Memory(op x86.Operand, role x86.Role) {
	a := op.Address
	e.Mem = x86Mem(x86Reg(a.Base), a.Disp)
	if a.Index != x86.None {
		e.Mem.Index, e.Mem.Scale = x86Reg(a.Index), a.Scale
	}
	e.Reads = e.Reads.With(e.Mem.Base).With(e.Mem.Index)
	switch role {
	case x86.LoadAddress:
		return
	case x86.String:
		e.writes(e.Mem.Base)
	case x86.Vague:
		op.Size = 0
	default:
	}
	e.Access, e.Width = Access(op.Access), op.Size
	switch a.Segment {
	case x86.FS:
		e.Mem.Segment = FS
	case x86.GS:
		e.Mem.Segment = GS
	default:
	}
}

// x86Implied adds the uses of memory that no operand names, and the count of a string instruction.
func (e *Effects) x86Implied(role x86.Role, operands []x86.Operand, enc *x86.Inst) {
	switch width := enc.StackSize(); role {
	case x86.Push:
		e.x86Stack(Write, width, -int64(width))
	case x86.Pop, x86.Return:
		e.x86Stack(Read, width, int64(width))
	case x86.Call: // by the next instruction the callee has popped what this pushes
		e.x86Stack(Write, x86Word, -x86Word)
		e.Step = 0
	case x86.Leave:
		e.writes(x86RSP)
		e.based(x86RBP, 0)
		e.moves(Read, x86Word, x86RBP, NoReg)
	case x86.MaskedStore:
		e.Access, e.Width, e.Mem = Write, operands[0].Size, x86Mem(x86RDI, 0)
	case x86.String:
		if enc.Repeats() {
			e.Reads, e.Writes = e.Reads.With(x86RCX), e.Writes.With(x86RCX)
			e.Repeats = true
		}
	default:
	}
	if enc.Encoding == x86.Legacy && enc.Map == x86.OneByte && enc.Opcode == 0x98 && enc.IsWide() { // cltq
		e.Size = 4
		e.x86Sum(x86RAX, x86Mem(x86RAX, 0))
	}
}

// x86Stack notes a push or a pop. Where an operand is in memory too, that stays the access that is reported.
func (e *Effects) x86Stack(access Access, width uint8, step int64) {
	e.Reads, e.Writes = e.Reads.With(x86RSP), e.Writes.With(x86RSP)
	if e.Access == 0 {
		e.touches(access, width)
		e.Mem, e.Step = x86Mem(x86RSP, min(step, 0)), step
	}
}

// x86Transfer recognises the instructions that carry a pointer from one place to another.
func (e *Effects) x86Transfer(role x86.Role, dst, src x86.Operand, wideAddress bool) {
	to, from := NoReg, NoReg
	if dst.Kind == x86.Register {
		to = x86Reg(dst.Reg)
	}
	if src.Kind == x86.Register {
		from = x86Reg(src.Reg)
	}
	constant := src.Kind == x86.Immediate
	switch {
	case role == x86.Move && dst.Kind == x86.Memory, role == x86.Push && (from != NoReg || constant):
		e.Op, e.Src = Store, from
	case to == NoReg:
	case role == x86.Pop, (role == x86.Move || role == x86.Extend) && src.Kind == x86.Memory:
		e.Op, e.Dst = Load, to

	// Writing 32 bits clears the rest, so these set the whole register.
	case role == x86.Move && constant && dst.Size == 4:
		e.x86Address(to, x86Mem(NoReg, int64(uint32(src.Value))))
	case (role == x86.Xor || role == x86.Subtract) && from == to && dst.Size >= 4:
		e.Reads = 0
		e.x86Address(to, x86Mem(NoReg, 0))

	case dst.Size < 4:
	case role == x86.Extend && !src.HighByte:
		e.Size = src.Size
		e.x86Sum(to, x86Mem(from, 0))
	case role == x86.LoadAddress && wideAddress:
		e.x86Sum(to, e.Mem)
	case src.Kind == x86.Memory:
	case role == x86.Move:
		e.x86Sum(to, x86Mem(from, src.Value))
	case role == x86.Add && from != NoReg:
		e.x86Sum(to, Mem{Base: to, Index: from, Scale: 1})
	case role == x86.Add:
		e.x86Sum(to, x86Mem(to, src.Value))
	case role == x86.Subtract && constant:
		e.x86Sum(to, x86Mem(to, -src.Value))
	case role == x86.Increment:
		e.x86Sum(to, x86Mem(to, 1))
	case role == x86.Decrement:
		e.x86Sum(to, x86Mem(to, -1))
	case role == x86.ConditionalMove && dst.Size == x86Word:
		e.Op, e.Dst, e.Src, e.Src2 = Select, to, from, to
	}
}

func (e *Effects) x86Address(dst Reg, mem Mem) { e.Op, e.Dst, e.Mem = Address, dst, mem }

// x86Sum is x86Address at the size of the operation.
func (e *Effects) x86Sum(dst Reg, mem Mem) {
	e.x86Address(dst, mem)
	if e.Size != x86Word {
		e.Op = Narrow
	}
}

// x86Product recognises imul of two or three operands, and shl by a constant.
func (e *Effects) x86Product(operands []x86.Operand, enc *x86.Inst) {
	if len(operands) < 2 || operands[0].Kind != x86.Register || e.Size < 4 || enc.Encoding != x86.Legacy {
		return
	}
	const shl = 4
	dst, src := x86Reg(operands[0].Reg), NoReg
	if operands[1].Kind == x86.Register {
		src = x86Reg(operands[1].Reg)
	}
	switch {
	case e.Class == Multiply && e.HasImmediate:
		e.multiplies(dst, src, e.Immediate)
	case e.Class == Multiply:
		e.Op, e.Dst, e.Src, e.Src2 = Product, dst, src, dst
	case e.Class == Shift && e.HasImmediate && enc.Map == x86.OneByte && enc.Digit() == shl:
		e.multiplies(dst, dst, 1<<(e.Immediate&int64(8*e.Size-1)))
	}
}
