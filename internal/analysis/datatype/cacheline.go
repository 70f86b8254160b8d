package datatype

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// CacheLine returns the size of a cache line on an architecture's usual processors.
func CacheLine(arch disasm.Arch) uint64 {
	switch arch.Machine {
	case elf.EM_PPC64:
		return 128
	case elf.EM_S390:
		return 256
	}
	return 64
}
