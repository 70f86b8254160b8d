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
	if v = v.plus(m.Disp); a.isRelative(a.listing, i, e) {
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
	case disasm.Other:
		dst, result = a.compute(i, loaded)
	case disasm.Store:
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
	if e.Writes.Has(a.sp) {
		if a.now.framed = true; regs[a.sp].kind != stack || regs[a.sp].stride != 0 {
			regs[a.sp] = newStack(i + 1)
		}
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

// onlyReg returns the member of a set that has one, or NoReg.
func onlyReg(set disasm.RegSet) disasm.Reg {
	if bits.OnesCount64(uint64(set)) != 1 {
		return disasm.NoReg
	}
	return disasm.Reg(bits.TrailingZeros64(uint64(set)))
}

// compute returns the result of arithmetic that helps to form an address without being a plain addition.
func (a *analysis) compute(i int, loaded value) (disasm.Reg, value) {
	e := &a.steps[i].Effects
	if dst := onlyReg(e.Writes); a.machine == elf.EM_X86_64 && e.Access != 0 && x86AddsWord(a.listing.Encoding(i)) {
		return dst, add(loaded, a.reg(dst))
	}
	if old := a.reg(onlyReg(e.Reads)); a.machine == elf.EM_AARCH64 && old.kind == number && old.stride == 0 {
		if n, ok := arm64Movk(a.listing.Encoding(i), old.off); ok {
			return onlyReg(e.Writes), constant(n)
		}
	}
	p, ok := a.listing.Product(i)
	if !ok {
		return disasm.NoReg, value{}
	}
	for _, r := range p.By {
		if by := a.reg(r); by.kind == number && by.stride == 0 && 0 < by.off && by.off <= math.MaxInt32 {
			p.Factor = uint32(by.off)
		}
	}
	product := multipleOf(p.Factor)
	if r := onlyReg(e.Reads); r != disasm.NoReg && e.Access == 0 && a.reg(r).is(loose) {
		product = a.reg(r).times(p.Factor)
	}
	return p.Dst, add(a.reg(p.Addend), product)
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
	if a.clobber(s.Writes&^disasm.RegSet(0).With(a.sp) | a.volatile); a.locals.Go {
		a.clobber(^disasm.RegSet(0).With(a.sp).With(a.fp))
	}
	if !in.Conditional {
		a.now.regs[a.result] = result
	}
}

// guessResult returns what a call gives back when nothing describes the callee itself.
func (a *analysis) guessResult(i int, target value) value {
	s, in := &a.steps[i], &a.listing.Insts[i]
	if r := onlyReg(s.Reads &^ disasm.RegSet(0).With(a.sp)); r != disasm.NoReg && target.kind == unknown && s.Mem.Base != r {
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
