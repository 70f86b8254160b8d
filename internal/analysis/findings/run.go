package findings

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// run adds the value of instruction i, and applies it to a state.
func (p *pass) run(i int, now *state) {
	e := &p.effects[i]
	if p.Insts[i].Flow == disasm.Call {
		v := p.add(newValue(opaque, i))
		now[resultReg], now[firstVector], now[theFlags] = v, v, v
		return
	}
	v := newValue(computed, i)
	reg := func(r disasm.Reg) sum {
		if r == disasm.NoReg {
			return sum{}
		}
		return p.read(now[:], location(r)).sum
	}
	address := sum{constant: e.Mem.Disp}.plus(reg(e.Mem.Base), 1).plus(reg(e.Mem.Index), int64(e.Mem.Scale))
	slot, isCell := p.cellAt(i, address)
	operands := p.readOperands(v, now)
	var memory *sum
	switch {
	case isCell && e.Access&disasm.Read != 0:
		held := p.read(now[:], slot)
		v.inputs = append(v.inputs, held)
		memory = &held.sum
		if e.Class == disasm.Divide {
			v.divisor = held
		}
	case isCell:
		p.read(now[:], slot)
	case e.Access != 0:
		v.pointer = new(address)
	}
	if s, ok := sumOf(e, reg, address, operands, memory); ok && len(s.terms) <= maxTerms {
		v.sum = s
	}
	v.operands = slices.Concat(v.inputs, v.address)
	if v.flags != nil {
		v.operands = append(v.operands, v.flags)
	}
	p.values[i] = p.add(v)

	var stepped *value
	if e.Step != 0 {
		stepped = p.add(newValue(computed, i))
		stepped.inputs = []*value{p.read(now[:], location(e.Mem.Base))}
		stepped.operands = stepped.inputs
		stepped.sum = reg(e.Mem.Base).plus(sum{constant: e.Step}, 1)
	}
	for r := range members(e.Writes) {
		now[r] = v
	}
	if stepped != nil {
		now[e.Mem.Base] = stepped
	}
	for r := range members(e.VectorWrites) {
		now[firstVector+r] = v
	}
	if e.WritesFlags {
		now[theFlags] = v
	}
	if isCell && e.Access&disasm.Write != 0 {
		now[slot] = v
	}
}

// readOperands links a value to those in the registers that it reads. It returns the general ones that are data.
func (p *pass) readOperands(v *value, now *state) disasm.RegSet {
	e := &p.effects[v.inst]
	var locating disasm.RegSet
	if e.Access != 0 {
		locating = locating.With(e.Mem.Base).With(e.Mem.Index)
	}
	data := e.Reads &^ locating
	if e.Op != disasm.Load && e.Step == 0 {
		data |= e.Reads & e.Writes
	}
	data = data.With(e.Src) & e.Reads
	for r := range members(locating) {
		v.address = append(v.address, p.read(now[:], location(r)))
	}
	for r := range members(data) {
		v.inputs = append(v.inputs, p.read(now[:], location(r)))
	}
	for r := range members(e.VectorReads) {
		v.inputs = append(v.inputs, p.read(now[:], location(firstVector+r)))
	}
	for r := range members(e.Divisor) {
		v.divisor = p.read(now[:], location(r))
	}
	for r := range members(e.VectorDivisor) {
		v.divisor = p.read(now[:], location(firstVector+r))
	}
	if e.ReadsFlags {
		v.flags = p.read(now[:], theFlags)
	}
	return data
}

// cellAt returns the cell that instruction i touches, if its address is the same in every pass.
func (p *pass) cellAt(i int, address sum) (location, bool) {
	e := &p.effects[i]
	c := cell{offset: address.constant}
	if e.Access == 0 || e.Atomic || e.Dst2 != disasm.NoReg || e.Src2 != disasm.NoReg && e.Op == disasm.Store || len(address.terms) > 1 {
		return 0, false
	}
	if len(address.terms) == 1 {
		base := address.terms[0]
		reg := disasm.Reg(base.source)
		steady := reg == p.sp || p.isLoop() && reg < firstVector && !p.written.Has(reg)
		if base.origin != initial || base.factor != 1 || !steady {
			return 0, false
		}
		c.base = base.value
	}
	if p.cells[c] == 0 && len(p.cells) < maxCells {
		p.cells[c] = location(firstCell + len(p.cells))
	}
	return p.cells[c], p.cells[c] != 0
}

// sumOf returns an instruction's result as a sum, if it is one. Overflow of a narrow sum is taken not to happen.
func sumOf(e *disasm.Effects, reg func(disasm.Reg) sum, address sum, operands disasm.RegSet, memory *sum) (sum, bool) {
	switch {
	case e.Op == disasm.Address && e.Mem.Segment == disasm.Flat, e.Op == disasm.Narrow && e.Size >= 4:
		return address, true
	case e.Op == disasm.Load && memory != nil:
		return *memory, true
	case e.Op == disasm.Store && e.Src != disasm.NoReg:
		return reg(e.Src), true
	case e.Op == disasm.Product && e.HasImmediate && e.Access == 0:
		return reg(e.Addend).plus(reg(e.Src), e.Immediate), true
	case e.Class != disasm.Add && e.Class != disasm.Subtract, e.VectorReads != 0, e.ReadsFlags, e.Access != 0 && memory == nil:
		return sum{}, false
	}
	sign := int64(1)
	if e.Class == disasm.Subtract {
		sign = -1
	}
	dst := e.Writes.Only()
	other := (operands &^ e.Writes).Only()
	switch {
	case e.Access == disasm.Read|disasm.Write && e.HasImmediate:
		return memory.plus(sum{constant: e.Immediate}, sign), true
	case e.Access == disasm.Read|disasm.Write && other != disasm.NoReg:
		return memory.plus(reg(other), sign), true
	case e.Access == disasm.Read|disasm.Write && sign > 0:
		return memory.plus(sum{constant: 1}, 1), true
	case e.Access == disasm.Read && dst != disasm.NoReg:
		return reg(dst).plus(*memory, sign), true
	case e.Access == 0 && operands.Has(dst) && other != disasm.NoReg:
		return reg(dst).plus(reg(other), sign), true
	}
	return sum{}, false
}
