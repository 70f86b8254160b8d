// Package external is what the backends that other people's code stands behind have in common: which
// instructions to ask about, in what context, and how to bring the answers into one form. It knows none of
// those disassemblers.
package external

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// ISA is everything that a disassembler must be told before it starts.
type ISA struct {
	disasm.Arch
	Mode   disasm.Mode
	Syntax disasm.Syntax
}

// NewISA describes code in the terms that matter to a disassembler, so that equal work has equal values.
func NewISA(arch disasm.Arch, mode disasm.Mode, syntax disasm.Syntax) ISA {
	isa := ISA{arch, mode, syntax}
	switch arch.Machine {
	case elf.EM_AARCH64, elf.EM_ARM, elf.EM_RISCV:
		isa.Data = elf.ELFDATA2LSB // instructions are little-endian even where data is not
	}
	if !IsX86(arch) {
		isa.Syntax = disasm.ATT
	}
	return isa
}

// BigEndian reports whether instructions are stored with their high byte first.
func (isa ISA) BigEndian() bool { return isa.Data == elf.ELFDATA2MSB }

// IsX86 reports whether arch is x86 of any width.
func IsX86(arch disasm.Arch) bool { return arch.Machine == elf.EM_X86_64 || arch.Machine == elf.EM_386 }

// Survey returns those of the machines that Linux commonly runs on that a disassembler knows.
func Survey(knows func(ISA) bool) []disasm.Arch {
	var known []disasm.Arch
	for _, arch := range []disasm.Arch{
		disasm.AMD64, disasm.I386, disasm.ARM64, disasm.ARM, disasm.PPC64, disasm.PPC64LE, disasm.S390X, disasm.RISCV64,
		{Machine: elf.EM_LOONGARCH, Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB},
		{Machine: elf.EM_MIPS, Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB},
		{Machine: elf.EM_SPARCV9, Class: elf.ELFCLASS64, Data: elf.ELFDATA2MSB},
		{Machine: elf.EM_PPC, Class: elf.ELFCLASS32, Data: elf.ELFDATA2MSB},
		{Machine: elf.EM_68K, Class: elf.ELFCLASS32, Data: elf.ELFDATA2MSB},
	} {
		if knows(ISA{Arch: arch}) {
			known = append(known, arch)
		}
	}
	return known
}
