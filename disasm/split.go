package disasm

import "debug/elf"

// split appends the instructions of run, which is all in one mode and starts at addr.
func (l *Listing) split(run []byte, addr Addr, mode Mode) {
	if mode == Data {
		l.splitFixed(run, addr, Inst{Mode: Data, Flow: Stop})
		return
	}
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		l.splitX86(run, addr)
	case elf.EM_AARCH64:
		l.splitWords(run, addr, elf.ELFDATA2LSB, arm64Flow)
	case elf.EM_ARM:
		l.splitARM(run, addr, mode)
	case elf.EM_PPC64, elf.EM_PPC:
		l.splitPPC64(run, addr)
	case elf.EM_S390:
		l.splitS390X(run, addr)
	case elf.EM_RISCV:
		l.splitRISCV(run, addr)
	case elf.EM_LOONGARCH:
		l.splitWords(run, addr, elf.ELFDATA2LSB, loongFlow)
	case elf.EM_MIPS:
		l.splitWords(run, addr, l.Arch.Data, mipsFlow)
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		l.splitWords(run, addr, elf.ELFDATA2MSB, sparcFlow)
	default:
		l.splitFixed(run, addr, Inst{Mode: mode})
	}
}

// link finds the targets and the flow that take more than one instruction to work out.
func (l *Listing) link() {
	switch l.Arch.Machine {
	case elf.EM_AARCH64:
		l.resolvePairs(pairRules{firstMask: adrpMask, firstBits: adrpBits, describe: arm64Half, isPadding: isARM64Nop})
	case elf.EM_RISCV:
		l.resolvePairs(pairRules{firstMask: riscvOpcode, firstBits: riscvAuipc, describe: riscvHalf, isPadding: isRISCVNop})
	case elf.EM_S390:
		l.findS390Switches()
	default:
	}
}

// splitFixed cuts run into words, each a copy of like.
func (l *Listing) splitFixed(run []byte, addr Addr, like Inst) {
	for at := 0; at < len(run); at += int(like.Len) {
		like.Addr, like.Len = addr+Addr(at), uint8(min(4, len(run)-at))
		l.Insts = append(l.Insts, like)
	}
}
