package disasm

import (
	"debug/elf"
	"encoding/binary"
	"testing"
)

const testAddr = 0x10000

// assemble decodes words that an assembler made. On Thumb, RISC-V and s390x they are halfwords.
func assemble(arch Arch, mode Mode, words ...uint32) *Listing {
	order := arch.ByteOrder().(binary.AppendByteOrder)
	var b []byte
	for _, w := range words {
		if mode == Thumb || arch == RISCV64 || arch == S390X {
			b = order.AppendUint16(b, uint16(w))
		} else {
			b = order.AppendUint32(b, w)
		}
	}
	return Decode(Code{Arch: arch, Addr: testAddr, Bytes: b, Marks: []Mark{{testAddr, mode}}})
}

// TestWordFlow has what the comparisons with objdump, in package builtin, do not reach. Each row is about its
// last instruction.
func TestWordFlow(t *testing.T) {
	var (
		loong = Arch{elf.EM_LOONGARCH, elf.ELFCLASS64, elf.ELFDATA2LSB}
		mips  = Arch{elf.EM_MIPS, elf.ELFCLASS32, elf.ELFDATA2MSB}
		sparc = Arch{elf.EM_SPARCV9, elf.ELFCLASS64, elf.ELFDATA2MSB}
	)
	type words = []uint32
	for _, c := range []struct {
		text  string
		arch  Arch
		words words
		want  Inst // the target is relative to the first word
	}{
		{"adrp x0; ldr x1,[x0,#8]", ARM64, words{0xb0000000, 0xf9400401}, Inst{Ref: Operand, Target: 0x1008}},
		{"adrp x0; mov x0,x2; ldr", ARM64, words{0xb0000000, 0xaa0203e0, 0xf9400401}, Inst{}},
		{"adrp x0; ldp x2,x0,[sp]; ldr", ARM64, words{0xb0000000, 0xa94003e2, 0xf9400401}, Inst{}},
		{"adrp x0; bl; ldr", ARM64, words{0xb0000000, 0x94000100, 0xf9400401}, Inst{}},
		{"adrp x19; bl; ldr", ARM64, words{0xb0000013, 0x94000100, 0xf9400661}, Inst{Ref: Operand, Target: 0x1008}},
		{"cbz 1f; adrp x0; 1: ldr", ARM64, words{0xb4000042, 0xb0000000, 0xf9400401}, Inst{}},
		{"adrp x0; cbz 1f; adrp x0 elsewhere; 1: ldr", ARM64, words{0xb0000000, 0xb4000042, 0xd0000000, 0xf9400401}, Inst{}},
		{"adrp x0; cbz 1f; adrp x0 again; 1: ldr", ARM64, words{0xb0000000, 0xb4000042, 0xb0000000, 0xf9400401}, Inst{Ref: Operand, Target: 0x1008}},
		{"adrp x0; b 1f; nop; 1: ldr", ARM64, words{0xb0000000, 0x14000002, arm64Nop, 0xf9400401}, Inst{Ref: Operand, Target: 0x1008}},
		{"adrp x0; br x2; ldr", ARM64, words{0xb0000000, 0xd61f0040, 0xf9400401}, Inst{}},
		{"adrp x0; 1: cbz 2f; mov x0,x2; b 1b; 2: ldr", ARM64, words{0xb0000000, 0xb4000062, 0xaa0203e0, 0x17fffffe, 0xf9400401}, Inst{}},

		{"auipc ra; jalr -4(ra)", RISCV64, words{0x1097, 0, 0x80e7, 0xffc0}, Inst{Flow: Call, Ref: Operand, Target: 0xffc}},
		{"auipc a0; c.li a0; ld a0,8(a0)", RISCV64, words{0x1517, 0, 0x4501, 0x3503, 0x0085}, Inst{}},
		{"lgrl", S390X, words{0xc418, 0, 0x10}, Inst{Len: 6, Ref: Operand, Target: 0x20}},
		{"the end of a PLT stub", S390X, words{0x0d10, 0xe310, 0x100c, 0x0014, 0xc0f4, 0xffff, 0xffe5, 0, 0x0108}, Inst{Mode: Data, Flow: Stop}},
		{"pld r3,8@pcrel", PPC64LE, words{0x04100000, 0xe4600008}, Inst{Len: 8, Ref: Operand, Target: 8}},
		{"pld r3,8(r4)", PPC64, words{0x04000000, 0xe4640008}, Inst{Len: 8}},
		{"a traceback word; mflr", PPC64, words{0x04000000, 0x7c0802a6}, Inst{}},
		{"a traceback table", PPC64, words{0, 1, 0x80010000}, Inst{Mode: Data, Flow: Stop}},
		{"a traceback table with a name", PPC64, words{0, 0x000c2040, 0, 8, 0x00065f5f, 0x47495f5f}, Inst{Mode: Data, Flow: Stop}},
		{"the same, little-endian", PPC64LE, words{0, 0, 0x000c2040, 8, 0x5f5f0006, 0x5f5f4947}, Inst{Mode: Data, Flow: Stop}},
		{"two words of padding; lwz", PPC64, words{0, 0, 0x80010000}, Inst{}},
		{"a trap of zeros; nop; li", PPC64LE, words{0, 0x60000000, 0x38600000}, Inst{}},
		{"bctr; a case ahead; a case behind", PPC64LE, words{ppcBctr, 8, 0xfffffffc}, Inst{Mode: Data, Flow: Stop}},
		{"bctr; a case; fsub f31,f31,f1", PPC64LE, words{ppcBctr, 4, 0xffff0828}, Inst{}},
		{"bcl 20,31,.+4", PPC64, words{0x429f0005}, Inst{Ref: Branch, Target: 4}},

		{"ldr pc,[sp],#4", ARM, words{0xe49df004}, Inst{Flow: Return}},
		{"movne pc,lr", ARM, words{0x11a0f00e}, Inst{Flow: Return, Conditional: true}},
		{"addls pc,pc,r3,lsl #2", ARM, words{0x908ff103}, Inst{Flow: Jump, Conditional: true}},
		{"mov lr,pc; sub pc,r3,#31", ARM, words{0xe1a0e00f, 0xe243f01f}, Inst{Flow: Call}},
		{"ldr pc,[ip,#4]!", ARM, words{0xe5bcf004}, Inst{Flow: Jump}},
		{"cmp r3,#1; ldrls pc,[pc,r3,lsl #2]; b; two cases", ARM, words{0xe3530001, 0x979ff103, 0xea000001, 1, 2}, Inst{Mode: Data, Flow: Stop}},
		{"ldr.w pc,[sp],#4", ARM, words{0xf85d, 0xfb04}, Inst{Mode: Thumb, Flow: Return}},
		{"mov pc,r3", ARM, words{0x469f}, Inst{Mode: Thumb, Len: 2, Flow: Jump}},
		{"itt eq; mov; bxeq lr", ARM, words{0xbf04, 0x4608, 0x4770}, Inst{Mode: Thumb, Len: 2, Flow: Return, Conditional: true}},
		{"it eq; mov; bx lr", ARM, words{0xbf08, 0x4608, 0x4770}, Inst{Mode: Thumb, Len: 2, Flow: Return}},
		{"a literal like half of bl; ldr.w of it", ARM, words{0, 0xf000, 0xf85f, 0x0008, 0xf85f, 0x000c},
			Inst{Mode: Thumb, Ref: Operand}},

		{"bl -8", loong, words{0x57fffbff}, Inst{Flow: Call, Ref: Branch, Target: 1<<64 - 8}},
		{"beqz a0,-8", loong, words{0x43fff89f}, Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 1<<64 - 8}},
		{"bne a0,a1,16", loong, words{0x5c001085}, Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 16}},
		{"ret", loong, words{0x4c000020}, Inst{Flow: Return}},
		{"b 16", mips, words{0x10000003}, Inst{Flow: Jump, Ref: Branch, Target: 16}},
		{"bnez a0,16", mips, words{0x14800003}, Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 16}},
		{"bal 16", mips, words{0x04110003}, Inst{Flow: Call, Ref: Branch, Target: 16}},
		{"jal 0x10010", mips, words{0x0c004004}, Inst{Flow: Call, Ref: Branch, Target: 16}},
		{"jr ra", mips, words{0x03e00008}, Inst{Flow: Return}},
		{"call 16", sparc, words{0x40000004}, Inst{Flow: Call, Ref: Branch, Target: 16}},
		{"be %icc,16", sparc, words{0x02480004}, Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 16}},
		{"brz %o0,-8", sparc, words{0x02fa3ffe}, Inst{Flow: Jump, Conditional: true, Ref: Branch, Target: 1<<64 - 8}},
		{"retl", sparc, words{0x81c3e008}, Inst{Flow: Return}},
	} {
		mode := Native
		if c.want.Mode == Thumb {
			mode = Thumb
		}
		l := assemble(c.arch, mode, c.words...)
		got, want := l.Insts[len(l.Insts)-1], c.want
		if want.Addr = got.Addr; want.Len == 0 {
			want.Len = 4
		}
		if want.Ref != NoRef {
			want.Target += testAddr
		}
		if got != want {
			t.Errorf("%v: %s: got %+v, want %+v", c.arch, c.text, got, want)
		}
	}
}

// TestWordOperations covers what the text of an instruction does not show: its Op and the roles of registers.
func TestWordOperations(t *testing.T) {
	const none = NoReg
	at := func(base Reg, disp int64) Mem { return Mem{Disp: disp, Base: base, Index: none} }
	relative := func(addr int64) Mem { return Mem{Disp: addr, Base: none, Index: none, Relative: true} }
	for _, c := range []struct {
		text  string
		arch  Arch
		words []uint32
		op    Op
		regs  [4]Reg // Dst, Dst2, Src, Src2
		mem   Mem
	}{
		{"mov x0,x2", ARM64, []uint32{0xaa0203e0}, Address, [4]Reg{0, none, none, none}, at(2, 0)},
		{"mov w0,w2", ARM64, []uint32{0x2a0203e0}, Narrow, [4]Reg{0, none, none, none}, at(2, 0)},
		{"movk x3,#5,lsl #16", ARM64, []uint32{0xf2a000a3}, Insert, [4]Reg{3, none, none, none}, at(none, 0)},
		{"mov w0,#-1", ARM64, []uint32{0x12800000}, Address, [4]Reg{0, none, none, none}, at(none, 0xffffffff)},
		{"sub sp,sp,#1,lsl #12", ARM64, []uint32{0xd14007ff}, Address, [4]Reg{31, none, none, none}, at(31, -4096)},
		{"add x0,x1,w2,sxtw #3", ARM64, []uint32{0x8b22cc20}, Address, [4]Reg{0, none, none, none}, Mem{Base: 1, Index: 2, Scale: 8}},
		{"adrp x0", ARM64, []uint32{0xb0000000}, Address, [4]Reg{0, none, none, none}, relative(testAddr + 0x1000)},
		{"mrs x20,tpidr_el0", ARM64, []uint32{0xd53bd054}, Address, [4]Reg{20, none, none, none}, Mem{Base: none, Index: none, Segment: Thread}},
		{"csel x0,x1,xzr,eq", ARM64, []uint32{0x9a9f0020}, Select, [4]Reg{0, none, 1, none}, at(none, 0)},
		{"ldp x19,x21,[sp,#16]", ARM64, []uint32{0xa94157f3}, Load, [4]Reg{19, 21, none, none}, at(31, 16)},
		{"stp x16,x30,[sp,#-16]!", ARM64, []uint32{0xa9bf7bf0}, Store, [4]Reg{none, none, 16, 30}, at(31, -16)},
		{"cas w0,w1,[x2]", ARM64, []uint32{0x88a07c41}, Load, [4]Reg{0, none, none, none}, at(2, 0)},
		{"mr r0,r3", PPC64, []uint32{0x7c601b78}, Address, [4]Reg{0, none, none, none}, at(3, 0)},
		{"addis r2,r12,34", PPC64, []uint32{0x3c4c0022}, Address, [4]Reg{2, none, none, none}, at(12, 34<<16)},
		{"add r3,r12,r13", PPC64, []uint32{0x7c6c6a14}, Address, [4]Reg{3, none, none, none}, Mem{Base: 12, Index: 13, Scale: 1}},
		{"isellt r11,0,r11", PPC64, []uint32{0x7d60581e}, Select, [4]Reg{11, none, none, 11}, at(none, 0)},
		{"ldarx r3,0,r9", PPC64, []uint32{0x7c6048a8}, Load, [4]Reg{3, none, none, none}, at(9, 0)},
		{"stdu r1,-32(r1)", PPC64, []uint32{0xf821ffe1}, Store, [4]Reg{none, none, 1, none}, at(1, -32)},
		{"pld r3,8@pcrel", PPC64LE, []uint32{0x04100000, 0xe4600008}, Load, [4]Reg{3, none, none, none}, relative(testAddr + 8)},
		{"pla r3,8@pcrel", PPC64LE, []uint32{0x06100000, 0x38600008}, Address, [4]Reg{3, none, none, none}, relative(testAddr + 8)},
	} {
		e, ok := assemble(c.arch, Native, c.words...).Effects(0)
		if regs := [4]Reg{e.Dst, e.Dst2, e.Src, e.Src2}; !ok || e.Op != c.op || regs != c.regs || e.Mem != c.mem {
			t.Errorf("%s: got %+v, want %v %v %+v", c.text, e, c.op, c.regs, c.mem)
		}
	}
}
