package unwind

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// registerCount is how many registers are followed.
const registerCount = 33

// Registers have their DWARF numbers, but for these.
const (
	// PPC64Link is PowerPC's link register.
	PPC64Link disasm.Reg = 32
	// regCFA is the base of locations that count from the canonical frame address.
	regCFA disasm.Reg = registerCount
)

// Registers is what a thread's registers held in user code.
type Registers struct {
	PC     uint64
	values [registerCount + 1]uint64
	known  disasm.RegSet
}

// Set records the value of a register. It ignores [disasm.NoReg].
func (r *Registers) Set(reg disasm.Reg, value uint64) {
	if reg <= regCFA {
		r.values[reg] = value
		r.known = r.known.With(reg)
	}
}

// Values returns the registers by their numbers, and which of them are known.
func (r *Registers) Values() ([]uint64, disasm.RegSet) { return r.values[:], r.known }

// Link returns arm64's link register, which perf records beside a chain of frame pointers, or zero.
func (r *Registers) Link(arch disasm.Arch) uint64 {
	const x30 = 30
	if arch.Machine != elf.EM_AARCH64 || !r.known.Has(x30) {
		return 0
	}
	return r.values[x30]
}

// Clear forgets every register.
func (r *Registers) Clear() { r.known = 0 }

func (r *Registers) get(reg disasm.Reg) (value uint64, known bool) {
	if reg > regCFA {
		return 0, false
	}
	return r.values[reg], r.known.Has(reg)
}

// abi is what unwinding needs to know of an architecture's calling convention.
type abi struct {
	machine elf.Machine
	word    int64
	sp      disasm.Reg
	fp      disasm.Reg // NoReg where frames are linked by a back chain, or in no standard way
	link    disasm.Reg // NoReg where a call pushes its return address
	pc      disasm.Reg // as expressions name it, or NoReg
	// backChainRA is where a back chain's frame holds a return address, or zero if there is no back chain.
	backChainRA int64
	// goFrame is the least that a Go function which saves the link register moves the stack by.
	goFrame int64
}

const none = disasm.NoReg

var abis = [...]abi{
	{machine: elf.EM_X86_64, word: 8, sp: 7, fp: 6, link: none, pc: 16},
	{machine: elf.EM_386, word: 4, sp: 4, fp: 5, link: none, pc: 8},
	{machine: elf.EM_AARCH64, word: 8, sp: 31, fp: 29, link: 30, pc: 32, goFrame: 16},
	{machine: elf.EM_ARM, word: 4, sp: 13, fp: none, link: 14, pc: 15, goFrame: 4},
	{machine: elf.EM_PPC64, word: 8, sp: 1, fp: none, link: PPC64Link, pc: none, backChainRA: 16, goFrame: 32},
	{machine: elf.EM_S390, word: 8, sp: 15, fp: none, link: 14, pc: none, goFrame: 8},
	{machine: elf.EM_RISCV, word: 8, sp: 2, fp: 8, link: 1, pc: none, goFrame: 8},
}

// abiOf returns nil for an architecture that cannot be unwound.
func abiOf(arch disasm.Arch) *abi {
	for i := range abis {
		a := &abis[i]
		// x32 has the registers and the stack of x86-64.
		if a.machine == arch.Machine && (a.word == 4 || arch.Class == elf.ELFCLASS64 || a.machine == elf.EM_X86_64) {
			return a
		}
	}
	return nil
}

// register returns the register that has a DWARF number, or NoReg if that one is not followed.
func (a *abi) register(number uint64) disasm.Reg {
	const ppcLink = 65
	switch {
	case a.machine == elf.EM_PPC64 && number == ppcLink:
		return PPC64Link
	case number < uint64(PPC64Link):
		return disasm.Reg(number)
	}
	return none
}

// wrap cuts a value to the width of a register.
func (a *abi) wrap(v uint64) uint64 {
	if a.word == 4 {
		return uint64(uint32(v))
	}
	return v
}

func (a *abi) leaf() Rule {
	if a.link == none {
		return Rule{cfa: is(a.sp, a.word), ra: at(regCFA, -a.word), framePointer: fpUntouched}
	}
	return Rule{cfa: is(a.sp, 0), ra: is(a.link, 0), framePointer: fpUntouched}
}

// linked returns the rule of a function that keeps a frame pointer or a back chain.
func (a *abi) linked() (Rule, bool) {
	if a.backChainRA != 0 {
		return Rule{cfa: at(a.sp, 0), ra: at(regCFA, a.backChainRA), framePointer: fpKept}, true
	}
	// A frame record is the caller's frame pointer and then the return address. arm64 has it anywhere in the frame.
	r := Rule{cfa: is(a.fp, 2*a.word), ra: at(regCFA, -a.word), framePointer: fpKept, losesSP: a.machine == elf.EM_AARCH64}
	if a.machine == elf.EM_RISCV {
		r.cfa = is(a.fp, 0)
	}
	r.set(a.fp, at(regCFA, -2*a.word))
	return r, a.fp != none
}

// framePointerOf tells from a row of call frame information what became of the frame pointer.
func (a *abi) framePointerOf(r *Rule) framePointer {
	switch {
	case r.signal:
		return fpUnknown
	case a.machine == elf.EM_PPC64 && r.cfa == is(a.sp, 0):
		return fpUntouched
	case a.machine == elf.EM_PPC64:
		return fpKept
	case a.fp == none:
		return fpUnknown
	}
	saved := r.registers[a.fp]
	switch {
	case saved.kind == sameValue:
		return fpUntouched
	case r.cfa == is(a.sp, a.word) && a.link == none:
		return fpUntouched // popped, which compilers do not bother to say
	case r.cfa.kind == isOffset && r.cfa.base == a.fp, saved.kind == atExpression: // the latter has realigned its stack
		return fpKept
	case a.machine == elf.EM_AARCH64 && saved.kind == atOffset && r.ra == at(regCFA, int64(saved.offset)+a.word):
		return fpRecorded // GCC goes on counting from the stack pointer
	}
	return fpSaved
}

// Sigreturn returns the rule of the vdso's function of a name, if that is a signal trampoline for which the vdso
// has no usable rule. The offsets are those of the kernel's signal frames.
func Sigreturn(arch disasm.Arch, name string) (Rule, bool) {
	var pc, first, count int64 // where the PC and register 0 are saved
	a := abiOf(arch)
	switch {
	case a == nil:
		return Rule{}, false
	case a.machine == elf.EM_AARCH64 && name == "__kernel_rt_sigreturn":
		pc, first, count = 568, 312, 32
	case a.machine == elf.EM_RISCV && name == "__vdso_rt_sigreturn":
		pc, first, count = 304, 304, 32
	case a.machine == elf.EM_S390 && name == "__kernel_rt_sigreturn":
		pc, first, count = 344, 352, 16
	case a.machine == elf.EM_S390 && name == "__kernel_sigreturn":
		pc, first, count = 184, 192, 16
	default:
		return Rule{}, false
	}
	r := Rule{cfa: is(a.sp, 0), ra: at(regCFA, pc), signal: true}
	for reg := range count {
		r.set(disasm.Reg(reg), at(regCFA, first+reg*a.word))
	}
	return r, true
}
