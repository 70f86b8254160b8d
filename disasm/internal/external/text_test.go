package external

import (
	"bytes"
	"debug/elf"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

func TestNormalise(t *testing.T) {
	for _, c := range []struct {
		machine   elf.Machine
		raw, want string
		branch    bool
	}{
		{elf.EM_X86_64, "\tlock\t\tcmpxchgl\t%ecx, (%rdi)", "lock cmpxchgl\t%ecx,(%rdi)", false},
		{elf.EM_X86_64, "data16 cs nopw 0x0(%rax,%rax,1)", "data16 cs nopw\t0x0(%rax,%rax,1)", false},
		{elf.EM_X86_64, "{vex} vpdpbusd %ymm1,%ymm2,%ymm3", "{vex} vpdpbusd\t%ymm1,%ymm2,%ymm3", false},
		{elf.EM_X86_64, "lea    0x10(%rip),%rax        # 0x1017", "lea\t0x10(%rip),%rax", false},
		{elf.EM_X86_64, "bnd jmp 1020 <.text.0+0x20>", "bnd jmp", true},
		{elf.EM_X86_64, "jne,pt 0x1020", "jne,pt", true},
		{elf.EM_X86_64, "repz ret ", "repz ret", false},
		{elf.EM_X86_64, "nop\x1b\x07\r\n\x9b", "nop", false},
		{elf.EM_X86_64, "data16 (bad)", "", false},
		{elf.EM_X86_64, "vaddps {rn-bad},%zmm1,%zmm2,%zmm3", "", false},
		{elf.EM_X86_64, ".byte 0x62", "", false},
		{elf.EM_AARCH64, "mov\tw0, #0x1                   \t// #1", "mov\tw0, #0x1", false},
		{elf.EM_AARCH64, "ld1w\t{z0.s}, p0/z, [x1]", "ld1w\t{z0.s}, p0/z, [x1]", false},
		{elf.EM_AARCH64, "tbz\tw0, #3, 0x1040  // b.any", "tbz\tw0, #3, ", true},
		{elf.EM_AARCH64, "<unknown>", "", false},
		{elf.EM_ARM, "ldr\tr3, [pc, #8]\t@ (0x100c)", "ldr\tr3, [pc, #8]", false},
		{elf.EM_ARM, "\t\t@ <UNDEFINED> instruction: 0xffffffff", "", false},
		{elf.EM_PPC64, "beq cr7, 0x1040", "beq\tcr7,", true},
		{elf.EM_S390, "Address 0x1002 is out of bounds.", "", false},
		{elf.EM_MIPS, "\t.set\tpush\n\t.set\tmips32r2\n\trdhwr\t$3, $29\n\t.set\tpop", "rdhwr\t$3,$29", false},
		{elf.EM_SPARCV9, "unknown", "", false},
		{elf.EM_68K, "moveq #1,%d0", "moveq\t#1,%d0", false},
		{elf.EM_BPF, "if r1 < 0x5 goto +0x3 <.text.0+0x20>", "if\tr1 < 0x5 goto +0x3", false},
	} {
		got := dialectOf(disasm.Arch{Machine: c.machine}).normalise(nil, []byte(c.raw), c.branch)
		if string(got) != c.want {
			t.Errorf("%v: %q became %q, want %q", c.machine, c.raw, got, c.want)
		}
	}
}

func FuzzNormalise(f *testing.F) {
	f.Add(uint16(elf.EM_X86_64), []byte("lock \tadd $1, (%rax) # c <d>"), true)
	f.Add(uint16(elf.EM_AARCH64), []byte("cbz x0, 10 <f>"), true)
	f.Fuzz(func(t *testing.T, machine uint16, raw []byte, branch bool) {
		text := dialectOf(disasm.Arch{Machine: elf.Machine(machine)}).normalise(nil, raw, branch)
		mnemonic, operands, _ := bytes.Cut(text, []byte("\t"))
		unprintable := func(r rune) bool { return r < ' ' || r > '~' }
		if bytes.ContainsFunc(mnemonic, unprintable) || bytes.ContainsFunc(operands, unprintable) || len(text) > 0 && len(mnemonic) == 0 {
			t.Errorf("%q became %q", raw, text)
		}
	})
}
