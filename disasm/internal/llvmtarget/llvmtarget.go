// Package llvmtarget tells LLVM which instruction set to decode, with every extension switched on. It serves
// both the library and llvm-objdump, and does not know how to call either.
package llvmtarget

import (
	"debug/elf"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
)

// The major versions of LLVM whose names for extensions are known. A later one is given the newest names.
const (
	Oldest = 14
	Newest = 22
)

// Target is an instruction set in LLVM's words.
type Target struct {
	Name                  string // as in LLVMInitializeX86Disassembler
	Triple, CPU, Features string
}

// For returns the target for one major version of LLVM, which complains on standard error of any name that it
// does not know yet.
func For(isa external.ISA, version int) (t Target, ok bool) {
	wide := isa.Class == elf.ELFCLASS64
	switch isa.Machine {
	case elf.EM_X86_64:
		t = Target{Name: "X86", Triple: "x86_64"}
	case elf.EM_386:
		t = Target{Name: "X86", Triple: "i386"}
	case elf.EM_AARCH64:
		t = Target{Name: "AArch64", Triple: "aarch64", Features: either(version >= 15, "+all", arm64Before15)}
	case elf.EM_ARM:
		t = Target{Name: "ARM", Triple: either(isa.Mode == disasm.Thumb, "thumbv8.2a", "armv8.2a"), Features: "+crypto,+dotprod,+fullfp16"}
	case elf.EM_PPC64, elf.EM_PPC:
		t = Target{Name: "PowerPC", Triple: either(wide, "powerpc64", "powerpc") + either(isa.BigEndian(), "", "le"), CPU: "future"}
	case elf.EM_S390:
		t = Target{Name: "SystemZ", Triple: "s390x", CPU: either(version >= 20, "arch15", "arch14")}
	case elf.EM_RISCV:
		t = Target{Name: "RISCV", Triple: either(wide, "riscv64", "riscv32"), Features: riscvFeatures(version)}
	case elf.EM_LOONGARCH:
		t = Target{Name: "LoongArch", Triple: either(wide, "loongarch64", "loongarch32"), Features: "+d,+lsx,+lasx,+lvz,+lbt"}
	case elf.EM_MIPS: // the n32 ABI puts 64-bit instructions in 32-bit files
		t = Target{Name: "Mips", Triple: either(isa.BigEndian(), "mips64", "mips64el"), CPU: "mips64r5", Features: "+msa"}
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		t = Target{Name: "Sparc", Triple: "sparcv9", CPU: "niagara4", Features: "+vis3"}
	case elf.EM_BPF:
		t = Target{Name: "BPF", Triple: either(isa.BigEndian(), "bpfeb", "bpfel"), CPU: either(version >= 18, "v4", "v3")}
	default:
		return t, false
	}
	t.Triple += "-unknown-linux"
	return t, true
}

// X86 corrects the ways in which LLVM's x86 decoder differs from the others.
func X86(decode external.Decoder, arch disasm.Arch) external.Decoder {
	return external.Declining(external.JoinPrefixes(decode), arch, func(e external.Escaped) bool {
		// vmgexit as vmmcall, mcommit as monitorx
		return e.Selector != 0 && e.Opcode == 0x01 && (e.ModRM == 0xd9 || e.ModRM == 0xfa)
	})
}

const arm64Before15 = "+v8.8a,+crypto,+sha3,+sm4,+fullfp16,+fp16fml,+sve2,+sve2-aes,+sve2-bitperm,+sve2-sha3,+sve2-sm4," +
	"+f32mm,+f64mm,+sme,+mte,+ls64,+rand,+tme,+spe"

func riscvFeatures(version int) string {
	var known []string
	for _, added := range []struct {
		version  int
		features string
	}{
		{14, "+m,+a,+f,+d,+c,+v,+zfh,+zba,+zbb,+zbc,+zbs,+zkn,+zks"},
		{15, "+zicbom,+zicbop,+zicboz,+zihintpause"},
		{17, "+h,+svinval,+zawrs,+zcb"},
		{18, "+zfa,+zicond,+zihintntl,+zvbb,+zvbc,+zvkg,+zvkned,+zvknhb,+zvksed,+zvksh"},
		{19, "+zabha,+zcmop,+zimop"},
		{20, "+zacas"},
	} {
		if version >= added.version {
			known = append(known, added.features)
		}
	}
	return strings.Join(known, ",")
}

func either(cond bool, yes, no string) string {
	if cond {
		return yes
	}
	return no
}
