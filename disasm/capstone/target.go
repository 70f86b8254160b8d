package capstone

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
)

// Values of cs_arch, cs_mode and cs_opt_type, which versions 4 and 5 share.
const (
	archARM     = 0
	archARM64   = 1
	archMIPS    = 2
	archX86     = 3
	archPPC     = 4
	archSPARC   = 5
	archSystemZ = 6
	archM68K    = 8
	archRISCV   = 15

	mode32        = 1 << 2
	mode64        = 1 << 3
	modeThumb     = 1 << 4
	modeV9        = 1 << 4
	mode68040     = 1 << 5
	modeRISCV32   = 1 << 0
	modeRISCV64   = 1 << 1
	modeRISCVC    = 1 << 2
	modeBigEndian = 1 << 31

	optSyntax = 1
	syntaxATT = 2
)

func target(isa external.ISA, major int32) (arch, mode uintptr, ok bool) {
	if isa.BigEndian() {
		mode = modeBigEndian
	}
	switch isa.Machine {
	case elf.EM_X86_64:
		return archX86, mode64, true
	case elf.EM_386:
		return archX86, mode32, true
	case elf.EM_AARCH64:
		return archARM64, mode, true
	case elf.EM_ARM:
		if isa.Mode == disasm.Thumb {
			mode |= modeThumb
		}
		return archARM, mode, true
	case elf.EM_PPC64:
		return archPPC, mode | mode64, true
	case elf.EM_PPC:
		return archPPC, mode | mode32, true
	case elf.EM_S390:
		return archSystemZ, mode, true
	case elf.EM_MIPS:
		return archMIPS, mode | mode64, true
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		return archSPARC, mode | modeV9, true
	case elf.EM_68K:
		return archM68K, mode | mode68040, true
	case elf.EM_RISCV:
		if isa.Class == elf.ELFCLASS32 {
			return archRISCV, modeRISCV32 | modeRISCVC, major >= 5
		}
		return archRISCV, modeRISCV64 | modeRISCVC, major >= 5
	}
	return 0, 0, false
}

// guarded makes decode decline what Capstone gives the right length but the wrong text.
func guarded(decode external.Decoder, isa external.ISA) external.Decoder {
	switch isa.Machine {
	case elf.EM_X86_64, elf.EM_386:
		return external.Declining(external.JoinPrefixes(decode), isa.Arch, misreadsX86)
	case elf.EM_PPC64, elf.EM_PPC:
		order := isa.ByteOrder()
		return func(code []byte, addr disasm.Addr) ([]byte, int) {
			// A bc that is always taken, such as the bcl 20,31 that finds the PC, comes out as bdnz.
			const mask, always = 0xfe800000, 0x42800000
			if len(code) == 4 && order.Uint32(code)&mask == always {
				return nil, 0
			}
			return decode(code, addr)
		}
	}
	return decode
}

func misreadsX86(e external.Escaped) bool {
	switch e.Opcode {
	case 0x01, 0x09: // vmgexit as vmmcall, stui as wrpkru, wbnoinvd as wbinvd
		return e.Selector != 0
	case 0x1a, 0x1b, 0x1c: // MPX and cldemote as nop
		return true
	case 0xae: // tpause and umwait as mfence, incssp as lfence, ptwrite as xsave
		fsgsbase := e.Selector == 0xf3 && e.Registers() && e.ModRM < 0xe0
		flush := e.Selector == 0x66 && !e.Registers()
		return e.Selector != 0 && !fsgsbase && !flush
	case 0xc7: // rdpid as rdseed, senduipi as rdrand
		return e.Selector == 0xf3 && e.Registers()
	}
	return false
}
