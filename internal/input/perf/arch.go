package perf

import (
	"debug/elf"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/perfdata"
)

// ArchOf reads what uname -m prints.
func ArchOf(h *perfdata.Header) disasm.Arch {
	name := h.Arch
	arch := disasm.Arch{Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB}
	if strings.Contains(name, "64") || name == "s390x" {
		arch.Class = elf.ELFCLASS64
	}
	if h.BigEndian {
		arch.Data = elf.ELFDATA2MSB
	}
	for _, family := range []struct {
		prefix  string
		machine elf.Machine
	}{
		{"x86_64", elf.EM_X86_64}, {"i386", elf.EM_386}, {"i486", elf.EM_386}, {"i586", elf.EM_386}, {"i686", elf.EM_386},
		{"aarch64", elf.EM_AARCH64}, {"arm64", elf.EM_AARCH64}, {"arm", elf.EM_ARM}, {"ppc64", elf.EM_PPC64},
		{"ppc", elf.EM_PPC}, {"s390", elf.EM_S390}, {"riscv", elf.EM_RISCV}, {"loongarch", elf.EM_LOONGARCH},
		{"mips", elf.EM_MIPS}, {"sparc64", elf.EM_SPARCV9},
	} {
		if strings.HasPrefix(name, family.prefix) {
			arch.Machine = family.machine
			return arch
		}
	}
	return disasm.Arch{}
}
