package datatype

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

// classify returns what an instruction's access is until the analysis finds more.
func (c *convention) classify(in *disasm.Inst, e *disasm.Effects) Access {
	access := Access{Mode: e.Access, Width: e.Width, Miss: NoDebugInfo}
	if e.Access == 0 {
		access.Miss = NoMemory
	} else if c.isStackOperation(in, e) {
		access.Miss = StackOperation
	}
	return access
}

// isStackOperation reports whether an instruction only saves or restores a register or a return address.
func (c *convention) isStackOperation(in *disasm.Inst, e *disasm.Effects) bool {
	if in.Flow == disasm.Call {
		return e.Access == disasm.Write
	}
	leave := e.Op == disasm.Load && e.Dst == c.fp && e.Mem.Base == c.fp && e.Writes.Has(c.sp)
	return e.Mem.Base == c.sp && e.Step != 0 || leave
}

// access notes what instruction i touches at an address, and returns the word there.
func (a *analysis) access(i int, addr value) value {
	e, out := &a.steps[i].Effects, &a.accesses[i]
	if out.Miss == StackOperation {
		return a.now.spilled(addr)
	}
	typed := &a.steps[i].typed
	if typed.holdsFor(addr) {
		return typed.is
	}
	*out = Access{Mode: e.Access, Width: e.Width}
	if e.Dst2 != disasm.NoReg || e.Src2 != disasm.NoReg {
		out.Width /= 2 // to find the field of the first register
	}
	word := a.read(out, addr, i)
	*typed = answer{}
	if out.Miss == Typed {
		*typed = answer{addr, word}
	}
	if out.Miss == BadOffset || out.Miss == NoDefinition {
		// A register can hold several variables that point to neighbours, such as an object and its header.
		for v := range a.visible(i) {
			if v.Reg != e.Mem.Base || v.implied.kind == unknown {
				continue
			}
			other := Access{Mode: out.Mode, Width: out.Width}
			word = a.read(&other, a.address(i, v.implied), i)
			if other.Miss == Typed {
				*out = other
				break
			}
		}
	}
	out.Width = e.Width
	return word
}

// read fills in an access, and returns the word at its address.
func (a *analysis) read(out *Access, addr value, i int) value {
	p := addr
	switch addr.kind {
	case unknown, number:
		out.Miss = NoVariable
		if !a.described {
			out.Miss = NoDebugInfo
		}
		return value{}
	case stack:
		// A store is to the variable that has the slot afterwards.
		at := i
		if out.Mode == disasm.Write && i+1 < len(a.steps) {
			at++
		}
		p = a.inFrame(addr, at)
		if p.kind == unknown {
			out.Miss = StackSlot
			return a.now.spilled(addr)
		}
	case thread, address:
		if addr == (value{kind: thread, off: a.canary}) && a.canary != 0 {
			out.Miss = StackCanary
			return value{}
		}
		if addr == (value{kind: thread}) && a.machine == elf.EM_X86_64 { // the thread's block starts with its own address
			out.Miss = NoGlobal
			return addr
		}
		p, out.Global = a.inGlobal(addr)
		if addr.is(loose) && (p.kind == unknown || p.off > 0 || p.typ.Kind != debuginfo.Array) {
			// The address of a[i-1] is counted from just before the array.
			if next, g := a.inGlobal(addr.plus(int64(addr.stride))); g != nil && g != out.Global && g.Type.Kind == debuginfo.Array {
				p, out.Global = next, g
			}
		}
		if p.kind == unknown {
			out.Miss = NoGlobal
			if addr.stride != 0 || out.Width != wordSize || a.listing.Insts[i].Flow != disasm.Next {
				return value{}
			}
			return a.inSlot(addr)
		}
	case pointer:
	}
	word := pointerOf(out.settle(p))
	if g := out.Global; g != nil && a.image.Kernel && (g.Name == "this_cpu_off" || g.Name == "__per_cpu_offset") {
		return value{kind: thread}
	}
	switch {
	case addr.kind != stack:
		return word
	case word.kind == pointer:
		return a.refine(a.now.spilled(addr), word, i)
	}
	return a.now.spilled(addr)
}

// store follows a write to the stack. A variable's own place is not followed, since others can know its address.
func (a *analysis) store(i int, addr value) {
	e := &a.steps[i].Effects
	a.now.overwrite(addr, e.Width)
	if e.Op != disasm.Store || a.accesses[i].Miss == Typed && a.inFrame(addr, i).kind != unknown {
		return
	}
	if pair := e.Src2 != disasm.NoReg; e.Src != disasm.NoReg && (e.Width == wordSize && !pair || e.Width == 2*wordSize) {
		a.now.spill(addr, a.reg(e.Src))
	}
	if e.Src2 != disasm.NoReg && e.Width == 2*wordSize {
		a.now.spill(addr.plus(wordSize), a.reg(e.Src2))
	}
}
