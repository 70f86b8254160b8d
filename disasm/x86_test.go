package disasm

import (
	"encoding/hex"
	"strings"
	"testing"
)

// x86One decodes bytes that should be one instruction, at 0x1000.
func x86One(t *testing.T, arch Arch, text string) *Listing {
	t.Helper()
	code, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	l := Decode(Code{Arch: arch, Addr: 0x1000, Bytes: append(code, strings.Repeat("\x90", 16)...)})
	if int(l.Insts[0].Len) != len(code) {
		t.Errorf("%s has length %d", text, l.Insts[0].Len)
	}
	return l
}

// The lengths of APX and other recent instructions are llvm-mc's, since many objdumps lack them.
func TestX86Lengths(t *testing.T) {
	for _, code := range []string{
		"d5 18 01 c0",                         // add %rax,%r16
		"d5 18 b8 88 77 66 55 44 33 22 11",    // movabs $0x1122334455667788,%r16
		"d5 d8 af 44 24 08",                   // imul 8(%r20),%r16
		"d5 90 ba e0 03",                      // bt $3,%r16d
		"d5 91 78 6d b5",                      // vmread %rbp,-0x4b(%r24)
		"d5 08 50",                            // pushp %rax
		"62 f4 f4 18 81 c0 00 10 00 00",       // add $0x1000,%rax,%rcx
		"62 f4 75 18 81 c0 00 10",             // add $0x1000,%ax,%cx
		"62 f4 e4 18 24 c1 03",                // shld $3,%rax,%rcx,%rbx
		"62 f4 04 04 f7 c1 00 10 00 00",       // ctestz $0x1000,%ecx
		"62 f4 64 18 ff f0",                   // push2 %rax,%rbx
		"c4 e7 7b f8 c0 01 00 00 00",          // urdmsr $1,%rax
		"8f ea 78 10 c3 04 00 00 00",          // bextr $4,%ebx,%eax
		strings.Repeat("66 ", 14) + "90",      // the longest there is
		"48 66 b8 34 12",                      // a REX before another prefix is ignored
		"66 48 81 c0 78 56 34 12", "9b", "06", // W overrides 66; fwait stands alone; invalid
	} {
		x86One(t, AMD64, code)
	}
	if l := Decode(Code{Arch: AMD64, Bytes: []byte(strings.Repeat("\x66", 15) + "\x90")}); len(l.Insts) != 2 || l.Insts[0].Len != 1 {
		t.Errorf("sixteen bytes became %+v", l.Insts)
	}
	if l := Decode(Code{Arch: AMD64, Bytes: []byte{0xe8, 1, 2}}); len(l.Insts) != 1 || l.Insts[0] != (Inst{Len: 3, Mode: Data}) {
		t.Errorf("a cut call became %+v", l.Insts)
	}
}

func TestX86Flow(t *testing.T) {
	for _, c := range []struct {
		arch Arch
		code string
		want Inst
	}{
		{AMD64, "e8 fb ff ff ff", Inst{Flow: Call, Ref: Branch, Target: 0x1000}},
		{AMD64, "66 66 48 e8 10 00 00 00", Inst{Flow: Call, Ref: Branch, Target: 0x1018}},
		{AMD64, "eb 02", Inst{Flow: Jump, Ref: Branch, Target: 0x1004}},
		{AMD64, "0f 85 00 01 00 00", Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 0x1106}},
		{AMD64, "e3 fe", Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 0x1000}},
		{AMD64, "c7 f8 04 00 00 00", Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 0x100a}},
		{AMD64, "d5 00 a1 00 00 00 00 01 00 00 00", Inst{Flow: Jump, Ref: Branch, Target: 1 << 32}},
		{AMD64, "3e ff e0", Inst{Flow: Jump}},
		{AMD64, "d5 10 ff d0", Inst{Flow: Call}},
		{AMD64, "ff 15 10 00 00 00", Inst{Flow: Call, Ref: Operand, Target: 0x1016}},
		{AMD64, "c7 05 10 00 00 00 01 00 00 00", Inst{Ref: Operand, Target: 0x101a}},
		{AMD64, "62 f1 7c 48 10 05 10 00 00 00", Inst{Ref: Operand, Target: 0x101a}},
		{AMD64, "67 8b 05 00 00 00 80", Inst{Ref: Operand, Target: 0x80001007}},
		{AMD64, "f3 c3", Inst{Flow: Return}},
		{AMD64, "48 cf", Inst{Flow: Return}},
		{AMD64, "48 0f 07", Inst{Flow: Return}},
		{AMD64, "0f 0b", Inst{Flow: Stop}},
		{AMD64, "cc", Inst{Flow: Stop}},
		{AMD64, "f4", Inst{}},
		{AMD64, "0f 05", Inst{}},
		{AMD64, "ff 30", Inst{}},
		{AMD64, "c5 f9 74 c0", Inst{}}, // the opcode of je, in another map
		{I386, "e9 00 e0 ff ff", Inst{Flow: Jump, Ref: Branch, Target: 0xfffff005}},
		{I386, "8b 05 10 00 00 00", Inst{}},
		{I386, "9a 00 00 00 00 08 00", Inst{Flow: Call}},
	} {
		got := x86One(t, c.arch, c.code).Insts[0]
		if got.Addr, got.Len = 0, 0; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.code, got, c.want)
		}
	}
}

func TestX86Effects(t *testing.T) {
	const rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, none Reg = 0, 1, 2, 3, 4, 5, 6, 7, 8, NoReg
	set := func(regs ...Reg) (s RegSet) {
		for _, r := range regs {
			s = s.With(r)
		}
		return s
	}
	at, nowhere := x86Mem, x86Mem(none, 0)
	for _, c := range []struct {
		code, text    string
		reads, writes RegSet
		op            Op
		dst, src      Reg
		access        Access
		width         uint8
		mem           Mem
		step          int64
	}{
		{"4c 8b 44 cb 08", "mov 8(%rbx,%rcx,8),%r8", set(rbx, rcx), set(r8), Load, r8, none, Read, 8, Mem{Disp: 8, Base: rbx, Index: rcx, Scale: 8}, 0},
		{"0f b6 07", "movzbl (%rdi),%eax", set(rdi), set(rax), Load, rax, none, Read, 1, at(rdi, 0), 0},
		{"88 26", "mov %ah,(%rsi)", set(rax, rsi), 0, Store, none, rax, Write, 1, at(rsi, 0), 0},
		{"c7 05 10 00 00 00 01 00 00 00", "movl $1,0x10(%rip)", 0, 0, Store, none, none, Write, 4, Mem{Disp: 0x101a, Base: none, Index: none, Relative: true}, 0},
		{"64 48 8b 04 25 28 00 00 00", "mov %fs:0x28,%rax", 0, set(rax), Load, rax, none, Read, 8, Mem{Disp: 0x28, Base: none, Index: none, Segment: FS}, 0},
		{"65 ff 00", "incl %gs:(%rax)", set(rax), 0, Other, none, none, Read | Write, 4, Mem{Disp: 0, Base: rax, Index: none, Segment: GS}, 0},
		{"48 39 47 f8", "cmp %rax,-8(%rdi)", set(rax, rdi), 0, Other, none, none, Read, 8, at(rdi, -8), 0},
		{"48 8d 05 10 00 00 00", "lea 0x10(%rip),%rax", 0, set(rax), Address, rax, none, 0, 0, Mem{Disp: 0x1017, Base: none, Index: none, Relative: true}, 0},
		{"8d 47 01", "lea 1(%rdi),%eax", set(rdi), set(rax), Narrow, rax, none, 0, 0, at(rdi, 1), 0},
		{"48 89 fb", "mov %rdi,%rbx", set(rdi), set(rbx), Address, rbx, none, 0, 0, at(rdi, 0), 0},
		{"89 fb", "mov %edi,%ebx", set(rdi), set(rbx), Narrow, rbx, none, 0, 0, at(rdi, 0), 0},
		{"bf 00 00 00 80", "mov $0x80000000,%edi", 0, set(rdi), Address, rdi, none, 0, 0, at(none, 1<<31), 0},
		{"31 c0", "xor %eax,%eax", 0, set(rax), Address, rax, none, 0, 0, nowhere, 0},
		{"48 83 ec 18", "sub $0x18,%rsp", set(rsp), set(rsp), Address, rsp, none, 0, 0, at(rsp, -0x18), 0},
		{"48 01 d0", "add %rdx,%rax", set(rax, rdx), set(rax), Address, rax, none, 0, 0, Mem{Disp: 0, Base: rax, Index: rdx, Scale: 1}, 0},
		{"48 0f 44 c2", "cmove %rdx,%rax", set(rax, rdx), set(rax), Select, rax, rdx, 0, 0, nowhere, 0},
		{"55", "push %rbp", set(rbp, rsp), set(rsp), Store, none, rbp, Write, 8, at(rsp, -8), -8},
		{"5b", "pop %rbx", set(rsp), set(rbx, rsp), Load, rbx, none, Read, 8, at(rsp, 0), 8},
		{"ff 73 08", "push 8(%rbx)", set(rbx, rsp), set(rsp), Other, none, none, Read, 8, at(rbx, 8), 0},
		{"e8 00 00 00 00", "call", set(rsp), set(rsp), Other, none, none, Write, 8, at(rsp, -8), 0},
		{"ff 50 10", "call *0x10(%rax)", set(rax, rsp), set(rsp), Other, none, none, Read, 8, at(rax, 0x10), 0},
		{"c9", "leave", set(rbp), set(rbp, rsp), Load, rbp, none, Read, 8, at(rbp, 0), 0},
		{"f3 48 ab", "rep stos", set(rax, rcx, rdi), set(rcx, rdi), Other, none, none, Write, 8, at(rdi, 0), 0},
		{"a4", "movsb", set(rsi, rdi), set(rsi, rdi), Other, none, none, Read, 1, at(rsi, 0), 0},
		{"48 f7 f1", "div %rcx", set(rax, rdx, rcx), set(rax, rdx), Other, none, none, 0, 0, nowhere, 0},
		{"f2 0f 58 47 08", "addsd 8(%rdi),%xmm0", set(rdi), 0, Other, none, none, Read, 8, at(rdi, 8), 0},
		{"62 f1 7c 48 11 47 02", "vmovups %zmm0,0x80(%rdi)", set(rdi), 0, Other, none, none, Write, 64, at(rdi, 0x80), 0},
		{"62 f1 7c 58 58 47 02", "vaddps 8(%rdi){1to16}", set(rdi), 0, Other, none, none, Read, 4, at(rdi, 8), 0},
		{"c4 e2 6d 90 04 8f", "vpgatherdd (%rdi,%ymm1,4)", set(rdi), 0, Other, none, none, Read, 4, at(rdi, 0), 0},
		{"0f 18 08", "prefetcht0 (%rax)", set(rax), 0, Other, none, none, Read, 0, at(rax, 0), 0},
		{"66 2e 0f 1f 04 00", "cs nopw (%rax,%rax,1)", 0, 0, Other, none, none, 0, 0, nowhere, 0},
		{"d5 18 01 c0", "unknown", x86AllRegs, x86AllRegs, Other, none, none, 0, 0, nowhere, 0},
	} {
		want := Effects{
			Reads: c.reads, Writes: c.writes, Op: c.op, Dst: c.dst, Src: c.src, Src2: none,
			Access: c.access, Width: c.width, Mem: c.mem, Step: c.step,
		}
		if c.op == Select {
			want.Src2 = c.dst
		}
		e, ok := x86One(t, AMD64, c.code).Effects(0)
		got := Effects{
			Reads: e.Reads, Writes: e.Writes, Op: e.Op, Dst: e.Dst, Src: e.Src, Src2: e.Src2,
			Access: e.Access, Width: e.Width, Mem: e.Mem, Step: e.Step,
		}
		if !ok || got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", c.text, got, want)
		}
	}
}

func TestX86CutInstructionKeepsItsFourBytes(t *testing.T) {
	l := Decode(Code{Arch: AMD64, Bytes: []byte{0xe8, 1, 2, 3}})
	if err := (Chain{}).Fill(l); err != nil {
		t.Fatal(err)
	}
	if directive, value := l.Text(0); string(directive) != ".byte" || string(value) != "0xe8,0x01,0x02,0x03" {
		t.Errorf("got %s %s", directive, value)
	}
}
