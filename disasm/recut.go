package disasm

import (
	"debug/elf"
	"math"
	"slices"
)

// Provisional reports whether the instructions' boundaries are still a guess. That is so on machines whose
// rule for lengths this package does not know, such as m68k, until a backend has called [Listing.Recut] and
// given text. On those machines, take positions in Insts only after [Chain.Fill].
func (l *Listing) Provisional() bool {
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386, elf.EM_AARCH64, elf.EM_ARM, elf.EM_PPC64, elf.EM_S390, elf.EM_RISCV:
		return false
	case elf.EM_PPC, elf.EM_LOONGARCH, elf.EM_MIPS, elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9,
		elf.EM_PARISC, elf.EM_ALPHA:
		return false // every instruction is one word
	}
	return len(l.text) == 0
}

// Recut lets a backend's lengths stand in a [Listing.Provisional] listing, and leaves any other alone. The
// function returns the length of the instruction at the start of code. Later backends must agree with it.
func (l *Listing) Recut(length func(code []byte, addr Addr) int) {
	if !l.Provisional() {
		return
	}
	old := l.Insts
	l.Insts = make([]Inst, 0, 2*len(old))
	for len(old) > 0 {
		mode := old[0].Mode
		n := slices.IndexFunc(old, func(in Inst) bool { return in.Mode != mode })
		if n < 0 {
			n = len(old)
		}
		run := old[:n]
		old = old[n:]
		if mode == Data {
			l.Insts = append(l.Insts, run...)
			continue
		}
		addr := run[0].Addr
		for code := l.Bytes[addr-l.Addr : run[n-1].End()-l.Addr]; len(code) > 0; {
			size := min(max(length(code, addr), 1), len(code), math.MaxUint8)
			l.Insts = append(l.Insts, Inst{Addr: addr, Len: uint8(size), Mode: mode})
			code, addr = code[size:], addr+Addr(size)
		}
	}
}
