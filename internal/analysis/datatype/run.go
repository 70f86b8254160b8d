package datatype

import (
	"debug/elf"
	"math"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

func (a *analysis) reg(r disasm.Reg) value {
	if int(r) >= a.registers {
		return constant(0)
	}
	return a.now.regs[r]
}

// address works out the memory operand of instruction i, with base in its base register.
func (a *analysis) address(i int, base value) value {
	e := &a.steps[i].Effects
	m, v := &e.Mem, base
	switch m.Index {
	case disasm.NoReg:
	case m.Base:
		v = base.times(uint32(m.Scale) + 1)
	default:
		v = add(base, a.reg(m.Index).times(uint32(m.Scale)))
	}
	v = v.plus(m.Disp)
	if m.Relative {
		v.kind = address
	}
	if m.Segment != disasm.Flat {
		v = add(value{kind: thread}, v)
	}
	return v
}

// run applies instruction i to the present state, and notes what it accesses.
func (a *analysis) run(i int) {
	e, regs := &a.steps[i].Effects, a.now.regs
	var addr, loaded, second value
	base := a.reg(e.Mem.Base)
	if e.Access != 0 || e.Op == disasm.Address {
		addr = a.address(i, base)
	}
	if e.Access != 0 {
		loaded = a.access(i, addr)
		if e.Op == disasm.Load && e.Dst2 != disasm.NoReg && e.Width == 2*wordSize {
			second = a.read(&Access{Width: wordSize}, addr.plus(wordSize), i)
		}
		if e.Access&disasm.Write != 0 && addr.kind == stack && addr.stride == 0 {
			a.store(i, addr)
		}
	}
	if a.listing.Insts[i].Flow == disasm.Call {
		a.call(i, loaded)
		return
	}
	if e.Writes == 0 {
		return
	}

	dst, result := e.Dst, value{}
	switch e.Op {
	case disasm.Address:
		result = addr
	case disasm.Select:
		result = a.join(a.reg(e.Src), a.reg(e.Src2), i)
	case disasm.Load:
		if e.Width == wordSize && e.Dst2 == disasm.NoReg || e.Width == 2*wordSize {
			result = loaded
		}
		if a.machine == elf.EM_PPC64 && dst == ppcTOC { // restored after a call
			result = regs[ppcTOC]
		}
	case disasm.Product:
		result = a.product(e)
	case disasm.Insert:
		if old := a.reg(dst); old.isConstant() {
			result = constant(old.off&^(0xffff<<e.Position) | e.Immediate<<e.Position)
		}
	case disasm.Other:
		if e.Class == disasm.Add && e.Access == disasm.Read && e.Size == wordSize && !e.ReadsFlags {
			dst = e.Writes.Only()
			result = add(loaded, a.reg(dst))
		}
	case disasm.Store, disasm.Narrow:
	}
	a.clobber(e.Writes)
	switch {
	case e.Step != 0:
		a.set(e.Mem.Base, base.plus(e.Step))
	case a.machine == elf.EM_PPC64 && e.Access != 0 && e.Mem.Index != disasm.NoReg && e.Writes.Has(e.Mem.Base):
		a.set(e.Mem.Base, addr) // an indexed form with update
	}
	a.set(dst, result)
	a.set(e.Dst2, second)
	if e.Writes.Has(a.sp) && (regs[a.sp].kind != stack || regs[a.sp].stride != 0) {
		regs[a.sp] = newStack(i + 1)
	}
	if a.machine == elf.EM_PPC64 && dst == ppcTOC {
		a.toc = result
	}
}

func (a *analysis) set(r disasm.Reg, v value) {
	if int(r) < a.registers {
		a.now.regs[r] = v
	}
}

func (a *analysis) clobber(regs disasm.RegSet) {
	for rest := uint64(regs) & (1<<a.registers - 1); rest != 0; rest &= rest - 1 {
		a.now.regs[bits.TrailingZeros64(rest)] = value{}
	}
}

// product returns the result of a multiplication that may be indexing an array.
func (a *analysis) product(e *disasm.Effects) value {
	factor := e.Immediate
	if !e.HasImmediate {
		factor = 1
		for _, r := range [...]disasm.Reg{e.Src, e.Src2} {
			if by := a.reg(r); by.isConstant() && by.off > 0 {
				factor = by.off
			}
		}
	}
	if factor <= 0 || factor > math.MaxInt32 {
		return value{}
	}
	product := multipleOf(uint32(factor))
	if index := a.reg(e.Src); e.HasImmediate && index.is(loose) {
		product = index.times(uint32(factor))
	}
	return add(a.reg(e.Addend), product)
}

func (a *analysis) call(i int, loaded value) {
	s, in := &a.steps[i], &a.listing.Insts[i]
	if !s.resolved {
		target := in.Target
		if in.Ref != disasm.Branch {
			target = 0
		}
		s.callee = a.locals.Callee(target, in.End())
		s.callee.NoReturn, s.resolved = s.callee.NoReturn && !in.Conditional, true
	}
	result := pointerOf(s.callee.Result)
	if s.callee.Result == nil {
		result = a.guessResult(i, loaded)
	}
	a.clobber(s.Writes&^disasm.RegSet(0).With(a.sp) | a.volatile)
	if a.locals.Go {
		a.clobber(^disasm.RegSet(0).With(a.sp).With(a.fp))
	}
	if !in.Conditional {
		a.now.regs[a.result] = result
	}
}

// guessResult returns what a call gives back when nothing describes the callee itself.
func (a *analysis) guessResult(i int, target value) value {
	s, in := &a.steps[i], &a.listing.Insts[i]
	if r := (s.Reads &^ disasm.RegSet(0).With(a.sp)).Only(); r != disasm.NoReg && target.kind == unknown && s.Mem.Base != r {
		target = a.reg(r)
	} else if a.machine == elf.EM_PPC64 {
		target = a.reg(ppcEntry)
	}
	if in.Ref != disasm.Branch && target.kind == pointer && target.typ.Kind == debuginfo.Func {
		return pointerOf(target.typ.Elem())
	}
	// __tls_get_addr and TLS descriptors take a variable's slot, and give its place.
	if a.data.ThreadBlock.Size > 0 {
		if v := a.inSlot(a.reg(a.argument)); v.kind == pointer {
			return v
		}
	}
	return value{}
}
