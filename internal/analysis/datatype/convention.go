package datatype

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

const wordSize = 8

// convention is all that the analysis knows of an architecture's ABI. Registers have their DWARF numbers.
type convention struct {
	machine          elf.Machine
	registers        int
	sp, fp           disasm.Reg
	argument, result disasm.Reg
	volatile         disasm.RegSet // what a call may change
	entrySP          int64         // from the CFA
	canary           int64         // from the thread pointer, where it is kept there
}

var (
	amd64 = convention{
		machine: elf.EM_X86_64, registers: 16, sp: 7, fp: 6, argument: 5, result: 0,
		volatile: 0b1111_0011_0111, entrySP: -wordSize, canary: 0x28,
	}
	arm64 = convention{machine: elf.EM_AARCH64, registers: 32, sp: 31, fp: 29, volatile: 1<<19 - 1 | 1<<30}
	ppc64 = convention{
		machine: elf.EM_PPC64, registers: 32, sp: 1, fp: 31, argument: 3, result: 3,
		volatile: 0b1_1111_1111_1001, canary: -0x7010,
	}
)

// The registers to which PowerPC gives a fixed job.
const (
	ppcTOC    disasm.Reg = 2
	ppcEntry  disasm.Reg = 12 // holds the function's address at its global entry
	ppcThread disasm.Reg = 13
)

func conventionOf(arch disasm.Arch) *convention {
	switch arch {
	case disasm.AMD64:
		return &amd64
	case disasm.ARM64:
		return &arm64
	case disasm.PPC64, disasm.PPC64LE:
		return &ppc64
	}
	return nil
}

// threadBlock returns where an executable's thread-local variables start, from the thread pointer.
func (c *convention) threadBlock(data *debuginfo.Data) int64 {
	align := max(data.ThreadBlock.Align, 1)
	aligned := func(n uint64) int64 { return int64((n + align - 1) / align * align) }
	switch c.machine {
	case elf.EM_X86_64:
		return -aligned(data.ThreadBlock.Size)
	case elf.EM_AARCH64:
		return aligned(2 * wordSize) // after the thread's control block
	}
	return -0x7000
}
