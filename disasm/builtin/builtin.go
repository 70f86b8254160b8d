// Package builtin is the disassembler that is always there: pure Go, with nothing to load or start. It spells
// instructions as GNU objdump does, and declines any that it is not sure of.
package builtin

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// Backend is the built-in [disasm.Backend]. Its zero value is ready for use.
type Backend struct{}

// Name returns "builtin".
func (Backend) Name() string { return "builtin" }

// Fill gives text to the instructions that the built-in decoders know. It never fails.
func (Backend) Fill(listings []*disasm.Listing, syntax disasm.Syntax) error {
	for _, l := range listings {
		switch l.Arch.Machine {
		case elf.EM_X86_64, elf.EM_386:
			fillX86(l, syntax)
		case elf.EM_AARCH64:
			fillWith(l, spellARM64)
		case elf.EM_ARM:
			fillWith(l, spellARM(l))
		case elf.EM_PPC64:
			fillWith(l, spellPPC64(l.Arch.ByteOrder()))
		case elf.EM_S390:
			fillWith(l, spellS390X)
		case elf.EM_RISCV:
			if l.Arch.Class == elf.ELFCLASS64 {
				fillWith(l, spellRISCV64)
			}
		default:
		}
	}
	return nil
}
