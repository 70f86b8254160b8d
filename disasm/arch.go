package disasm

import (
	"debug/elf"
	"encoding/binary"
	"strings"
)

// Arch is an instruction set, in the terms of an ELF header. Any machine can be described; those that this
// package has no decoder for depend on an external backend.
type Arch struct {
	Machine elf.Machine
	Class   elf.Class
	Data    elf.Data
}

// The architectures whose flow and targets are decoded here.
var (
	AMD64   = Arch{elf.EM_X86_64, elf.ELFCLASS64, elf.ELFDATA2LSB}
	I386    = Arch{elf.EM_386, elf.ELFCLASS32, elf.ELFDATA2LSB}
	ARM64   = Arch{elf.EM_AARCH64, elf.ELFCLASS64, elf.ELFDATA2LSB}
	ARM     = Arch{elf.EM_ARM, elf.ELFCLASS32, elf.ELFDATA2LSB}
	PPC64   = Arch{elf.EM_PPC64, elf.ELFCLASS64, elf.ELFDATA2MSB}
	PPC64LE = Arch{elf.EM_PPC64, elf.ELFCLASS64, elf.ELFDATA2LSB}
	S390X   = Arch{elf.EM_S390, elf.ELFCLASS64, elf.ELFDATA2MSB}
	RISCV64 = Arch{elf.EM_RISCV, elf.ELFCLASS64, elf.ELFDATA2LSB}
)

// String returns the name that Linux distributions use, such as x86_64 or ppc64le.
func (a Arch) String() string {
	switch a {
	case I386:
		return "i386"
	case ARM64:
		return "arm64"
	case PPC64LE:
		return "ppc64le"
	case S390X:
		return "s390x"
	case RISCV64:
		return "riscv64"
	}
	return strings.ToLower(strings.TrimPrefix(a.Machine.String(), "EM_"))
}

// ByteOrder returns the order of the architecture's data.
func (a Arch) ByteOrder() binary.ByteOrder {
	if a.Data == elf.ELFDATA2MSB {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// StackPointer returns the stack pointer on an architecture that has [Effects], and otherwise NoReg.
func (a Arch) StackPointer() Reg {
	switch a.Machine {
	case elf.EM_X86_64:
		return x86RSP
	case elf.EM_AARCH64:
		return arm64SP
	case elf.EM_PPC64:
		return 1
	default:
		return NoReg
	}
}

// Mode says how to read a stretch of code on architectures that mix encodings.
type Mode uint8

// The modes, which Arm's mapping symbols call $a or $x, $t and $d.
const (
	Native Mode = iota
	Thumb
	Data // a literal pool or a jump table
)

// Syntax is a dialect of x86 assembly. The other architectures have one dialect and ignore it.
type Syntax uint8

// The dialects.
const (
	ATT Syntax = iota
	Intel
)
