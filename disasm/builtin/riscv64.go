package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// riscvTable holds RV64GC with the bit-manipulation extensions. Like objdump 2.40, it writes an operation with
// an immediate under the name of the one on registers: add for addi.
var riscvTable = form.Table{
	Key:      func(w word) int64 { return w.U(12, 4)<<7 | w.U(0, 7) },
	Operands: riscvOperands,
	Forms: []form.Form{
		// Compressed instructions, under the names of those that they expand to.
		{0xffff, 0x0000, "unimp"},
		{0xe003, 0x0000, "add <x [4:2]+8>,sp,<nonzero [10:7,12:11,5,6]*4>"},
		{0x6003, 0x4000, "<[15]?lw|sw> <x [4:2]+8>,<[5,12:10,6]*4>(<rs1'>)"},
		{0x2003, 0x2000, "<[15:14]?fld <f [4:2]+8>|ld <x [4:2]+8>|fsd <f [4:2]+8>|sd <x [4:2]+8>>,<[6:5,12:10]*8>(<rs1'>)"},
		{0xffff, 0x0001, "nop"},
		{0xe003, 0x0001, "add <rd!>,<rd>,<nonzero s[12,6:2]>"},
		{0xe003, 0x2001, "<[12,6:2]?sext.w <rd!>,<rd>|*=addw <rd!>,<rd>,<s[12,6:2]>>"},
		{0xe003, 0x4001, "li <rd!>,<s[12,6:2]>"},
		{0xef83, 0x6101, "add sp,sp,<nonzero s[12,4:3,5,2,6]*16>"},
		{0xe003, 0x6001, "<[11:7]?2=<refuse>|*=>lui <rd!>,<[12,6:2]?<refuse>|*=<hex [12]*0xfffe0+[6:2]>>"},
		{0xe803, 0x8001, "<[10]?srl|sra> <rs1'>,<rs1'>,<shift>"},
		{0xec03, 0x8801, "and <rs1'>,<rs1'>,<s[12,6:2]>"},
		{0xec03, 0x8c01, "<[12,6:5]?sub|xor|or|and|subw|addw> <rs1'>,<rs1'>,<x [4:2]+8>"},
		{0xe003, 0xa001, "j"},
		{0xc003, 0xc001, "<[13]?beqz|bnez> <rs1'>,"},
		{0xe003, 0x0002, "sll <rd!>,<rd>,<shift>"},
		{0xe003, 0x4002, "lw <rd!>,<[3:2,12,6:4]*4>(sp)"},
		{0xa003, 0x2002, "<[14]?fld <fd>|ld <rd!>>,<[4:2,12,6:5]*8>(sp)"},
		{0xffff, 0x8082, "ret"},
		{0xffff, 0x9002, "ebreak"},
		{0xe07f, 0x8002, "<[12]?jr|jalr> <rd!>"},
		{0xe003, 0x8002, "<[12]?mv <rd!>|add <rd!>,<rd>>,<x [6:2]>"},
		{0xe003, 0xc002, "sw <x [6:2]>,<[8:7,12:9]*4>(sp)"},
		{0xa003, 0xa002, "<[14]?fsd <f [6:2]>|sd <x [6:2]>>,<[9:7,12:10]*8>(sp)"},

		// Integers.
		{0x0000005f, 0x00000017, "<[5]?auipc|lui> <rd>,<hex [31:12]>"},
		{0x0000007f, 0x0000006f, "<[11:7]?j|jal|*=jal <rd>,>"},
		{0xffffffff, 0x00008067, "ret"},
		{0x0000707f, 0x00000067, "<[11:7]?jr |jalr |*=jalr <rd>,><[31:20]?<rs1>|*=<imm>(<rs1>)>"},
		{0x01f0607f, 0x00000063, "<[12]?beqz|bnez> <rs1>,"},
		{0x000ff07f, 0x00005063, "blez <rs2>,"},
		{0x01f0607f, 0x00004063, "<[12]?bltz|bgez> <rs1>,"},
		{0x000ff07f, 0x00004063, "bgtz <rs2>,"},
		{0x0000007f, 0x00000063, "b<[14:12]?eq|ne|4=lt|ge|ltu|geu> <rs1>,<rs2>,"},
		{0x0000007f, 0x00000003, "l<[14:12]?b|h|w|d|bu|hu|wu> <rd>,<imm>(<rs1>)"},
		{0x0000007f, 0x00000023, "s<[14:12]?b|h|w|d> <rs2>,<s[31:25,11:7]>(<rs1>)"},
		{0xffffffff, 0x00000013, "nop"},
		{0x000ff07f, 0x00000013, "li <rd>,<imm>"},
		{0xfff0707f, 0x00000013, "mv <rd>,<rs1>"},
		{0xfff0707f, 0x00103013, "seqz <rd>,<rs1>"},
		{0xfff0707f, 0xfff04013, "not <rd>,<rs1>"},
		{0xfff0707f, 0x0ff07013, "zext.b <rd>,<rs1>"},
		{0x0000007f, 0x00000013, "<[14:12]?add|2=slti|sltiu|xor|6=or|and> <rd>,<rs1>,<imm>"},
		{0xff807077, 0x60001013, "<[3,22:20]?clz|ctz|cpop|4=sext.b|sext.h|8=clzw|ctzw|cpopw> <rd>,<rs1>"},
		{0xfff0707f, 0x28705013, "orc.b <rd>,<rs1>"},
		{0xfff0707f, 0x6b805013, "rev8 <rd>,<rs1>"},
		{0x0000307f, 0x00001013, "<[14,31:26]?sll|0x0a=bset|0x12=bclr|0x1a=binv|0x40=srl|0x50=sra|0x52=bext|0x58=ror> <rd>,<rs1>,<hex [25:20]>"},
		{0x0000707f, 0x0000001b, "<[31:20]?sext.w <rd>,<rs1>|*=addw <rd>,<rs1>,<imm>>"},
		{0xfc00707f, 0x0800101b, "slli.uw <rd>,<rs1>,<hex [25:20]>"},
		{0x0000307f, 0x0000101b, "<[14,31:25]?sllw|0x80=srlw|0xa0=sraw|0xb0=rorw> <rd>,<rs1>,<hex [24:20]>"},
		{0xfe0ff077, 0x40000033, "neg<[3]?|w> <rd>,<rs2>"},
		{0xfe0ff07f, 0x00003033, "snez <rd>,<rs2>"},
		{0xfff0707f, 0x00002033, "sltz <rd>,<rs1>"},
		{0xfe0ff07f, 0x00002033, "sgtz <rd>,<rs2>"},
		{0xfff0307f, 0x0800003b, "<[14]?zext.w|zext.h> <rd>,<rs1>"},
		{0x0000007f, 0x00000033, "<[31:25,14:12]?add|sll|slt|sltu|xor|srl|or|and|mul|mulh|mulhsu|mulhu|div|divu|rem|remu|" +
			"0x29=clmul|clmulr|clmulh|min|minu|max|maxu|0x82=sh1add|0x84=sh2add|0x86=sh3add|0xa1=bset|0x100=sub|0x104=xnor|sra|orn|andn|" +
			"0x121=bclr|0x125=bext|0x181=rol|0x185=ror|0x1a1=binv> <rd>,<rs1>,<rs2>"},
		{0x0000007f, 0x0000003b, "<[31:25,14:12]?addw|sllw|5=srlw|8=mulw|12=divw|divuw|remw|remuw|0x20=add.uw|" +
			"0x82=sh1add.uw|0x84=sh2add.uw|0x86=sh3add.uw|0x100=subw|0x105=sraw|0x181=rolw|0x185=rorw> <rd>,<rs1>,<rs2>"},

		// Atomics and the system.
		{0xf9f0607f, 0x1000202f, "lr<ordered> <rd>,(<rs1>)"},
		{0x0000607f, 0x0000202f, "<[31:27]?amoadd|amoswap|3=sc|amoxor|8=amoor|12=amoand|16=amomin|20=amomax|24=amominu|28=amomaxu>" +
			"<ordered> <rd>,<rs2>,(<rs1>)"},
		{0xffffffff, 0x0ff0000f, "fence"},
		{0xffffffff, 0x8330000f, "fence.tso"},
		{0xffffffff, 0x0000100f, "fence.i"},
		{0xffffffff, 0x0100000f, "pause"},
		{0xf00fffff, 0x0000000f, "fence <accesses [27:24]>,<accesses [23:20]>"},
		{0x000fffff, 0x00000073, "<[31:20]?ecall|ebreak|0x102=sret|0x105=wfi|0x302=mret>"},
		{0xffffffff, 0xc0001073, "unimp"},
		{0xffcff07f, 0xc0002073, "rd<[21:20]?cycle|time|instret> <rd>"},
		{0xffcff07f, 0x00002073, "fr<[21:20]?1=flags|rm|csr> <rd>"},
		{0xffc0707f, 0x00001073, "fs<[21:20]?1=flags|rm|csr> <[11:7]?|*=<rd>,><rs1>"},
		{0xffc0707f, 0x00005073, "fs<[21:20]?1=flagsi <rd>,<[19:15]>|rmi <rd>,<[19:15]>>"},
		{0x000ff07f, 0x00002073, "csrr <rd>,<csr>"},
		{0x00000fff, 0x00000073, "csr<[13:12]?1=w|s|c> <csr>,<[14]?<rs1>|<[19:15]>>"},
		{0x0000007f, 0x00000073, "csrr<[13:12]?1=w|s|c> <rd>,<csr>,<[14]?<rs1>|<[19:15]>>"},

		// Floating point.
		{0x0000607f, 0x00002007, "fl<[12]?w|d> <fd>,<imm>(<rs1>)"},
		{0x0000607f, 0x00002027, "fs<[12]?w|d> <fs2>,<s[31:25,11:7]>(<rs1>)"},
		{0x04000073, 0x00000043, "f<[3:2]?madd|msub|nmsub|nmadd>.<fmt> <fd>,<fs1>,<fs2>,<f [31:27]><rounding>"},
		{0xe400007f, 0x00000053, "f<[28:27]?add|sub|mul|div>.<fmt> <fd>,<fs1>,<fs2><rounding>"},
		{0xfdf0007f, 0x58000053, "fsqrt.<fmt> <fd>,<fs1><rounding>"},
		{0xfc00007f, 0x20000053, "<[19:15]-[24:20]?>f<[14:12]?mv|neg|abs>.<fmt> <fd>,<fs1>"},
		{0xf400007f, 0x20000053, "f<[27,14:12]?sgnj|sgnjn|sgnjx|8=min|max>.<fmt> <fd>,<fs1>,<fs2>"},
		{0xfff0007f, 0x40100053, "fcvt.s.d <fd>,<fs1><rounding>"},
		{0xfff0707f, 0x42000053, "fcvt.d.s <fd>,<fs1>"},
		{0xfc00007f, 0xa0000053, "f<[14:12]?le|lt|eq>.<fmt> <rd>,<fs1>,<fs2>"},
		{0xfdc0007f, 0xc0000053, "fcvt.<integer>.<fmt> <rd>,<fs1><rounding>"},
		{0xfdc0007f, 0xd0000053, "fcvt.<fmt>.<integer> <fd>,<rs1><[25,21]?2=<[14:12]?>|*=<rounding>>"},
		{0xfdf0607f, 0xe0000053, "<[12]?fmv.x.<[25]?w|d>|fclass.<fmt>> <rd>,<fs1>"},
		{0xfdf0707f, 0xf0000053, "fmv.<[25]?w|d>.x <fd>,<rs1>"},
	},
}

var riscvOperands = []form.Operand{
	{Name: "x", Append: func(b []byte, _ word, r int64) []byte { return append(b, riscvRegisters[r]...) }},
	{Name: "f", Append: func(b []byte, _ word, r int64) []byte { return append(b, riscvFloatRegisters[r]...) }},
	{Name: "rd", Text: "<x [11:7]>"},
	{Name: "rs1", Text: "<x [19:15]>"},
	{Name: "rs2", Text: "<x [24:20]>"},
	{Name: "rs1'", Text: "<x [9:7]+8>"},
	{Name: "fd", Text: "<f [11:7]>"},
	{Name: "fs1", Text: "<f [19:15]>"},
	{Name: "fs2", Text: "<f [24:20]>"},
	{Name: "imm", Text: "<s[31:20]>"},
	// With a zero in these places, a compressed instruction is a hint or reserved.
	{Name: "rd!", Text: "<[11:7]?<refuse>|*=<rd>>"},
	{Name: "nonzero", Text: "<$?<refuse>|*=<$>>"},
	{Name: "shift", Text: "<[12,6:2]?<refuse>|*=<hex [12,6:2]>>"},
	{Name: "ordered", Text: ".<[12]?w|d><[26:25]?|.rl|.aq|.aqrl>"},
	{Name: "accesses", Text: "<$?1=w|r|rw|o|ow|or|orw|i|iw|ir|irw|io|iow|ior|iorw>"},
	{Name: "csr", Text: "<[31:20]?1=fflags|frm|fcsr|0x100=sstatus|0x104=sie|stvec|0x140=sscratch|sepc|scause|stval|sip|0x180=satp>"},
	{Name: "fmt", Text: "<[25]?s|d>"},
	{Name: "integer", Text: "<[21:20]?w|wu|l|lu>"},
	{Name: "rounding", Text: "<[14:12]?,rne|,rtz|,rdn|,rup|,rmm|7=>"},
}

var riscvRegisters = [32]string{
	"zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
	"a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
}

var riscvFloatRegisters = [32]string{
	"ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
	"fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
}
