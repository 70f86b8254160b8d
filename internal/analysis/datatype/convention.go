package datatype

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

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

// isRelative reports whether the constant in instruction i is an address worked out from its own.
func (c *convention) isRelative(l *disasm.Listing, i int, e *disasm.Effects) bool {
	if e.Mem.Base != disasm.NoReg {
		return false
	}
	// adrp gives only a page, so it has no target of its own.
	return l.Insts[i].Ref == disasm.Operand || c.machine == elf.EM_AARCH64 && l.Encoding(i)[3]&0x1f == 0x10
}

// arm64Movk returns a constant after an instruction has replaced 16 of its bits, if it is one that does.
func arm64Movk(encoding []byte, old int64) (int64, bool) {
	w := int64(binary.LittleEndian.Uint32(encoding))
	shift := 16 * (w >> 21 & 3)
	return old&^(0xffff<<shift) | w>>5&0xffff<<shift, w>>23 == 0x1e5
}

// x86AddsWord reports whether an instruction with a memory operand adds all 64 bits of that to a register.
func x86AddsWord(encoding []byte) bool {
	encoding = bytes.TrimLeft(encoding, "\x64\x65") // the segments of threads and CPUs
	return len(encoding) > 2 && encoding[0]&0xf8 == 0x48 && encoding[1] == 0x03
}
