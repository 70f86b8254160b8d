package unwind

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// GoFrame is what the Go runtime's tables say of an instruction.
type GoFrame struct {
	SPDelta  int32 // how far the function has moved the stack pointer
	TopFrame bool  // nothing called the function
	SPWrite  bool  // it sets the stack pointer in a way that SPDelta does not follow
	Injected bool  // a signal handler made it look as if the interrupted code had called it
}

// Rule returns the frame's rule.
func (g GoFrame) Rule(arch disasm.Arch) (Rule, bool) {
	a, delta := abiOf(arch), int64(g.SPDelta)
	switch {
	case a == nil || delta < 0:
		return Rule{}, false
	case g.TopFrame:
		return Root(), true
	case g.SPWrite:
		return Rule{switches: true}, true
	}
	r := a.leaf()
	r.cfa = is(a.sp, int64(r.cfa.offset)+delta)
	r.signal, r.injected = g.Injected, g.Injected
	if delta == 0 {
		return r, true
	}
	if a.link != none {
		r.ra = at(a.sp, 0)
	}
	if a.link != none && g.Injected { // the handler pushed the link register
		r.set(a.link, at(a.sp, delta))
		r.cfa = is(a.sp, delta+a.goFrame)
	}
	r.framePointer = fpRecorded
	switch a.machine {
	case elf.EM_X86_64:
		r.set(a.fp, at(regCFA, -2*a.word))
	case elf.EM_AARCH64:
		r.set(a.fp, at(a.sp, -a.word))
	default:
		r.framePointer = fpSaved
	}
	return r, true
}
