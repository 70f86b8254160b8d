package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// thumb16Table holds Thumb's short instructions. Most of them set the flags, and so end in s, unless they are in
// an IT block.
var thumb16Table = form.Table{
	Key:      func(w word) int64 { return w.U(8, 8) },
	Operands: armOperands,
	Forms: []form.Form{
		{0xffc0, 0x0000, "mov<sc> <Ld>, <Ln>"},
		{0xfc00, 0x1800, "<[9]?add|sub><sc> <Ld>, <Ln>, r<[8:6]>"},
		{0xfc00, 0x1c00, "<[9]?add|sub><sc> <Ld>, <Ln>, #<[8:6]>"},
		{0xe000, 0x0000, "<shift [12:11]><sc> <Ld>, <Ln>, #<[10:6]?32|*=<[10:6]>>"},
		{0xe000, 0x2000, "<[12:11]?mov<sc>|cmp<c>|add<sc>|sub<sc>> r<[10:8]>, #<[7:0]>"},
		{0xff00, 0x4200, "<[7:6]?tst<c>|neg<sc>|cmp<c>|cmn<c>> <Ld>, <Ln>"},
		{0xfc00, 0x4000, "<[9:6]?and|eor|lsl|lsr|asr|adc|sbc|ror|12=orr|mul|bic|mvn><sc> <Ld>, <Ln>"},
		{0xffff, 0x46c0, "nop<c>"},
		{0xff07, 0x4700, "b<[7]?|l>x<c> <r [6:3]>"},
		{0xfc00, 0x4400, "<[9:8]?add|cmp|mov><c> <r [7,2:0]>, <r [6:3]>"},
		{0xf800, 0x4800, "ldr<c> r<[10:8]>, [pc, #<[7:0]*4>]"},
		{0xf000, 0x5000, "<[11:9]?str|strh|strb|ldrsb|ldr|ldrh|ldrb|ldrsh><c> <Ld>, [<Ln>, r<[8:6]>]"},
		{0xf000, 0x6000, "<[11]?str|ldr><c> <Ld>, [<Ln>, #<[10:6]*4>]"},
		{0xf000, 0x7000, "<[11]?str|ldr>b<c> <Ld>, [<Ln>, #<[10:6]>]"},
		{0xf000, 0x8000, "<[11]?str|ldr>h<c> <Ld>, [<Ln>, #<[10:6]*2>]"},
		{0xf000, 0x9000, "<[11]?str|ldr><c> r<[10:8]>, [sp, #<[7:0]*4>]"},
		{0xf000, 0xa000, "add<c> r<[10:8]>, <[11]?pc|sp>, #<[7:0]*4>"},
		{0xff00, 0xb000, "<[7]?add|sub><c> sp, #<[6:0]*4>"},
		{0xf500, 0xb100, "cb<[11]?|n>z <Ld>, "},
		{0xff00, 0xb200, "<[7]?s|u>xt<[6]?h|b><c> <Ld>, <Ln>"},
		{0xfe00, 0xb400, "push<c> <list [8]*0x4000+[7:0]>"},
		{0xfe00, 0xbc00, "pop<c> <list [8]*0x8000+[7:0]>"},
		{0xff00, 0xba00, "rev<[7:6]?|16|3=sh><c> <Ld>, <Ln>"},
		{0xff0f, 0xbf00, "<[7:4]?nop|yield|wfe|wfi|sev><c>"},
		{0xff00, 0xbf00, "it<[3:0]?<refuse>|*=<block>> <cond [7:4]>"},
		{0xf800, 0xc000, "stmia<c> r<[10:8]>!, <list [7:0]>"},
		{0xf800, 0xc800, "ldmia<c> r<[10:8]><[10:8]?<kept [0]>|<kept [1]>|<kept [2]>|<kept [3]>|<kept [4]>|<kept [5]>|<kept [6]>|<kept [7]>>, <list [7:0]>"},
		{0xfe00, 0xde00, "<[8]?udf<c> #|svc<c> ><[7:0]>"},
		{0xf000, 0xd000, "b<cond [11:8]>.n"},
		{0xf800, 0xe000, "b<c>.n"},
	},
}

// thumb32Table holds Thumb's long instructions, with the first halfword on top.
var thumb32Table = form.Table{
	Key:      func(w word) int64 { return w.U(20, 9) },
	Operands: armOperands,
	Forms: []form.Form{
		// Branches and the system.
		{0xf800d000, 0xf000d000, "bl<c>"},
		{0xf800d001, 0xf000c000, "blx<c>"},
		{0xf800d000, 0xf0009000, "b<c>.w"},
		{0xffffffff, 0xf3af8000, "nop<c>.w"},
		{0xffffff80, 0xf3bf8f00, "<barrier>"},
		{0xf800d000, 0xf0008000, "b<cond [25:22]>.w"},
		{0xfff0ffe0, 0xe8d0f000, "tb<[4]?b|h><c> [<Rn>, <Rm><[4]?|, lsl #1>]"},

		// Data processing.
		{0xfa108f00, 0xf0100f00, "<testing> <Rn>, #<modified>"},
		{0xfbcf8000, 0xf04f0000, "<[21]?mov|mvn><s><c>.w <Rs>, #<modified>"},
		{0xfa008000, 0xf0000000, "<wide> <Rs>, <Rn>, #<modified>"},
		{0xfe108f00, 0xea100f00, "<testing> <Rn>, <Rm><shifted [5:4,14:12,7:6]>"},
		{0xffcf8000, 0xea4f0000, "<[21]?mov|mvn><s><c>.w <Rs>, <Rm><shifted [5:4,14:12,7:6]>"},
		{0xfe008000, 0xea000000, "<wide> <Rs>, <Rn>, <Rm><shifted [5:4,14:12,7:6]>"},
		{0xfb508000, 0xf2000000, "<[23,21]?addw|3=subw><c> <Rs>, <Rn>, #<[26,14:12,7:0]>"},
		{0xfb708000, 0xf2400000, "mov<[23]?w|t><c> <Rs>, #<[19:16,26,14:12,7:0]>"},
		{0xff708020, 0xf3400000, "<[23]?s|u>bfx<c> <Rs>, <Rn>, #<[14:12,7:6]>, #<[4:0]+1>"},
		{0xfff08020, 0xf3600000, "<[19:16]?15=bfc<c> <Rs>|*=bfi<c> <Rs>, <Rn>>, #<[14:12,7:6]>, #<positive [4:0]-[14:12,7:6]+1>"},
		{0xff80f0f0, 0xfa00f000, "<shift [22:21]><s><c>.w <Rs>, <Rn>, <Rm>"},
		{0xffaff0c0, 0xfa0ff080, "<[20]?s|u>xt<[22]?h|b><c>.w <Rs>, <Rm><rotated [5:4]>"},
		{0xffa0f0c0, 0xfa00f080, "<[20]?s|u>xta<[22]?h|b><c> <Rs>, <Rn>, <Rm><rotated [5:4]>"},
		{0xffd0f0c0, 0xfa90f080, "<[19:16]-[3:0]?><[21,5:4]?rev<c>.w|rev16<c>.w|rbit<c>|revsh<c>.w|clz<c>> <Rs>, <Rm>"},
		{0xff80f000, 0xfa80f000, "<[22:20,7:4]?4=uadd8|0x28=sel|0x45=uqsub8><c> <Rs>, <Rn>, <Rm>"},
		{0xfff0f0f0, 0xfb00f000, "mul<c>.w <Rs>, <Rn>, <Rm>"},
		{0xfff000e0, 0xfb000000, "ml<[4]?a|s><c> <Rs>, <Rn>, <Rm>, <Rd>"},
		{0xfff0f0c0, 0xfb10f000, "smul<[5]?b|t><[4]?b|t><c> <Rs>, <Rn>, <Rm>"},
		{0xfff000c0, 0xfb100000, "smla<[5]?b|t><[4]?b|t><c> <Rs>, <Rn>, <Rm>, <Rd>"},
		{0xff9000f0, 0xfb800000, "<[21]?s|u><[22]?mull|mlal><c> <Rd>, <Rs>, <Rn>, <Rm>"},
		{0xffd0f0f0, 0xfb90f0f0, "<[21]?s|u>div<c> <Rs>, <Rn>, <Rm>"},

		// Loads and stores.
		{0xfe400000, 0xe8000000, "<[20]?st|ld>m<[24:23]?1=ia<c>.w|db<c>> <base><[21]?|!>, <list [15:0]>"},
		{0xfff00f00, 0xe8500f00, "ldrex<c> <Rd>, [<Rn><offset [7:0]*4>]"},
		{0xfff00000, 0xe8400000, "strex<c> <Rs>, <Rd><notPC>, [<Rn><offset [7:0]*4>]"},
		{0xffe00000, 0xe9c00000, "<[20]?strd|ldrd><c> <Rd>, <Rs>, [<Rn><offset [7:0]*4>]"},
		{0xfe400000, 0xe8400000, "<[20]?strd|ldrd><c> <Rd>, <Rs>, <[24,21]?1=[<Rn>], <words>|[<Rn>, <words>]|[<Rn>, <words>]!>"},
		{0xfff0f000, 0xf890f000, "pld<c> [<Rn><offset [11:0]>]"},
		{0xfe1f0000, 0xf81f0000, "<sized> <Rd>, [pc, #<[23]?-|><positive [11:0]>]"},
		{0xfe800000, 0xf8800000, "<sized> <Rd>, [<base><offset [11:0]>]"},
		{0xfe800fc0, 0xf8000000, "<sized> <Rd>, [<base>, <Rm><[5:4]?|*=, lsl #<[5:4]>>]"},
		{0xfe800800, 0xf8000800, "<sized> <Rd>, [<base><[10:8]?1=], #-<byte>|3=], #<byte>|, #-<byte>]|, #-<byte>]!|7=, #<byte>]!>"},
	},
}
