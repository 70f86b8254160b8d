package disasm

import "debug/elf"

// wordEffects works out what instruction i does on arm64 or ppc64.
func (l *Listing) wordEffects(i int) (e Effects) {
	switch in, enc := &l.Insts[i], l.Encoding(i); {
	case in.Mode == Data || len(enc) < 4:
		e.reset()
	case l.Arch.Machine == elf.EM_AARCH64:
		w := readWord(enc, elf.ELFDATA2LSB)
		e.arm64(w, in.Addr)
		e.arm64Operation(w)
	case len(enc) == 8:
		e.ppcPrefixed(readWord(enc, l.Arch.Data), readWord(enc[4:], l.Arch.Data), in.Addr)
	default:
		w := readWord(enc, l.Arch.Data)
		e.ppc64(w, in.Addr)
		e.ppcOperation(w)
	}
	if l.Insts[i].Ref == Operand && e.Mem.Base == NoReg {
		e.Mem.Relative = true
	}
	return e
}

// The methods below build up the Effects of an instruction word, keeping Reads and Writes in step with the
// operands.

// reset makes e the effects of an instruction that does nothing.
func (e *Effects) reset() {
	*e = Effects{Dst: NoReg, Dst2: NoReg, Src: NoReg, Src2: NoReg, Addend: NoReg, Mem: Mem{Base: NoReg, Index: NoReg}}
}

func (e *Effects) reads(r Reg)  { e.Reads = e.Reads.With(r) }
func (e *Effects) writes(r Reg) { e.Writes = e.Writes.With(r) }

// computes records a result that is no pointer.
func (e *Effects) computes(dst, a, b Reg) {
	e.writes(dst)
	e.Reads = e.Reads.With(a).With(b)
}

// based sets the address to base + disp.
func (e *Effects) based(base Reg, disp int64) {
	e.Mem.Base, e.Mem.Disp = base, disp
	e.reads(base)
}

// indexed sets the address to base + index*scale.
func (e *Effects) indexed(base, index Reg, scale uint8) {
	if base == NoReg && scale == 1 {
		base, index = index, NoReg
	}
	e.based(base, 0)
	if index != NoReg {
		e.Mem.Index, e.Mem.Scale = index, scale
		e.reads(index)
	}
}

// addressTo puts the address in dst, unless that is a register that discards it.
func (e *Effects) addressTo(dst Reg) {
	if dst != NoReg {
		e.Op, e.Dst = Address, dst
		e.writes(dst)
	}
}

func (e *Effects) selects(dst, a, b Reg) {
	e.computes(dst, a, b)
	if dst != NoReg {
		e.Op, e.Dst, e.Src, e.Src2 = Select, dst, a, b
	}
}

// multiplies notes that the result is a register times a constant.
func (e *Effects) multiplies(dst, src Reg, factor int64) {
	if dst != NoReg {
		e.Op, e.Dst, e.Src = Product, dst, src
		e.Immediate, e.HasImmediate = factor, true
	}
}

// multipliesAndAdds notes that the result is addend + a*b.
func (e *Effects) multipliesAndAdds(dst, a, b, addend Reg) {
	if dst != NoReg && a != NoReg && b != NoReg {
		e.Op, e.Dst, e.Src, e.Src2, e.Addend = Product, dst, a, b, addend
	}
}

// touches records an access that moves no general-purpose register.
func (e *Effects) touches(access Access, width uint8) { e.Access, e.Width = access, width }

// moves records a load into, or a store from, one register or two.
func (e *Effects) moves(access Access, width uint8, first, second Reg) {
	e.touches(access, width)
	if access == Write {
		e.Op, e.Src, e.Src2 = Store, first, second
		e.Reads = e.Reads.With(first).With(second)
	} else if first != NoReg || second != NoReg {
		e.Op, e.Dst, e.Dst2 = Load, first, second
		e.Writes = e.Writes.With(first).With(second)
	}
}

// steps records that the base changes, by a step that is zero if a register holds it.
func (e *Effects) steps(step int64) {
	e.Step = step
	e.writes(e.Mem.Base)
}

// readOrWrite returns the access of a load or of a store.
func readOrWrite(load bool) Access {
	if load {
		return Read
	}
	return Write
}
