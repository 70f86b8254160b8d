package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// armTable holds the A32 instructions that take a condition, apart from those of coprocessors.
var armTable = form.Table{
	Key:      func(w word) int64 { return w.U(20, 8) },
	Operands: armOperands,
	Forms: []form.Form{
		{0x0e000000, 0x0a000000, "b<[24]?|l><c>"},
		{0x0fffffd0, 0x012fff10, "b<[5]?|l>x<c> <Rm>"},
		{0x0fff0ff0, 0x016f0f10, "clz<c> <Rd>, <Rm>"},
		{0x0ffffff8, 0x0320f000, "<[2:0]?nop<c> {0}|yield<c>|wfe<c>|wfi<c>|sev<c>>"},
		{0x0fb00000, 0x03000000, "mov<[22]?w|t><c> <Rd>, #<[19:16,11:0]>"},
		{0xfff000f0, 0xe7f000f0, "udf #<[19:8,3:0]>"},

		// Multiplications and the accesses that share their corner of the encoding.
		{0x0fe0f0f0, 0x00000090, "mul<s><c> <Rn>, <Rm>, <Rs>"},
		{0x0fe000f0, 0x00200090, "mla<s><c> <Rn>, <Rm>, <Rs>, <Rd>"},
		{0x0fd000f0, 0x00400090, "<[21]?umaal<c> <Rd>, <Rn>, <Rm>, <Rs>|mls<c> <Rn>, <Rm>, <Rs>, <Rd>>"},
		{0x0f8000f0, 0x00800090, "<[22]?u|s><[21]?mull|mlal><s><c> <Rd>, <Rn>, <Rm>, <Rs>"},
		{0x0ff0f090, 0x01600080, "smul<[5]?b|t><[6]?b|t><c> <Rn>, <Rm>, <Rs>"},
		{0x0ff00090, 0x01000080, "smla<[5]?b|t><[6]?b|t><c> <Rn>, <Rm>, <Rs>, <Rd>"},
		{0x0f900fff, 0x01900f9f, "ldrex<[22:21]?<c> r<[15:12]>|2=b<c> <Rd>|h<c> <Rd>>, [<Rn>]"},
		{0x0f900ff0, 0x01800f90, "strex<[22:21]?|2=b|h><c> <Rd>, <Rm>, [<Rn>]"},
		{0x0e400090, 0x00400090, "<extra><c> <Rd>, <address [11:8,3:0]>"},
		{0x0e400f90, 0x00000090, "<extra><c> <Rd>, <indexed <Rm>>"},

		// Data processing.
		{0xffffffff, 0xe1a00000, "nop"},
		{0x0fef0f90, 0x01a00000, "<[6:5]?mov<s><c> <Rd>, <Rm>|3=rrx<s><c> <Rd>, <Rm>>"},
		{0x0fef0010, 0x01a00000, "<shift [6:5]><s><c> <Rd>, <Rm>, #<[11:7]?32|*=<[11:7]>>"},
		{0x0fef0090, 0x01a00010, "<shift [6:5]><s><c> <Rd>, <Rm>, <Rs>"},
		{0x0daf0000, 0x01a00000, "<[22]?mov|mvn><s><c> <Rd>, <operand>"},
		{0x0d90f000, 0x01100000, "<[22:21]?tst|teq|cmp|cmn><c> <Rn>, <operand>"},
		{0x0c000000, 0x00000000, "<[24:21]?and|eor|sub|rsb|add|adc|sbc|rsc|12=orr|14=bic><s><c> <Rd>, <Rn>, <operand>"},

		// Loads and stores.
		{0x0fff0fff, 0x052d0004, "push<c> {<Rd>}"},
		{0x0fff0fff, 0x049d0004, "pop<c> {<Rd>}"},
		{0x0e000000, 0x04000000, "<single><c> <Rd>, <address [11:0]>"},
		{0x0e000010, 0x06000000, "<single><c> <Rd>, <indexed <Rm><shifted [6:5,11:7]>>"},
		{0x0fff0000, 0x092d0000, "<several>push<c> <list [15:0]>"},
		{0x0fff0000, 0x08bd0000, "<several>pop<c> <list [15:0]>"},
		{0x0fff0000, 0x092d0000, "stmfd<c> sp!, <list [15:0]>"},
		{0x0fff0000, 0x08bd0000, "ldmfd<c> sp!, <list [15:0]>"},
		{0x0e400000, 0x08000000, "<[20]?st|ld>m<[24:23]?da|<[21:20]?2=ia|*=>|db|ib><c> <Rn><[21]?|!>, <list [15:0]>"},

		// Media instructions.
		{0x0fbf0f70, 0x06bf0f30, "<[22,7]?rev|rev16|rbit|revsh><c> <Rd>, <Rm>"},
		{0x0faf03f0, 0x06af0070, "<[22]?s|u>xt<[20]?b|h><c> <Rd>, <Rm><rotated [11:10]>"},
		{0x0fa003f0, 0x06a00070, "<[22]?s|u>xta<[20]?b|h><c> <Rd>, <Rn>, <Rm><rotated [11:10]>"},
		{0x0fa00070, 0x07a00050, "<[22]?s|u>bfx<c> <Rd>, <Rm>, #<[11:7]>, #<[20:16]+1>"},
		{0x0fe00070, 0x07c00010, "<[3:0]?15=bfc<c> <Rd>|*=bfi<c> <Rd>, <Rm>>, #<[11:7]>, #<positive [20:16]-[11:7]+1>"},
		{0x0fd0f0f0, 0x0710f010, "<[21]?s|u>div<c> <Rn>, <Rm>, <Rs>"},
		{0x0f000000, 0x0f000000, "svc<c> 0x<padded [23:0]>"},
	},
}

// armUnconditionalTable holds the A32 instructions whose condition field is all ones.
var armUnconditionalTable = form.Table{
	Key:      func(w word) int64 { return w.U(25, 3) },
	Operands: armOperands,
	Forms: []form.Form{
		{0xfe000000, 0xfa000000, "blx"},
		{0xffffff80, 0xf57ff000, "<barrier>"},
		{0xff70f000, 0xf550f000, "pld <address [11:0]>"},
	},
}

// vfpTable holds floating point and access to the thread pointer, which A32 and Thumb encode alike.
var vfpTable = form.Table{
	Key:      func(w word) int64 { return w.U(20, 6) },
	Operands: armOperands,
	Forms: []form.Form{
		{0x0f000f10, 0x0e000f10, "m<[20]?cr|rc><c> 15, <[23:21]>, <[15:12]?15=<refuse>|*=<Rd>>, cr<[19:16]>, cr<[3:0]>, {<[7:5]>}"},
		{0x0f200e00, 0x0d000a00, "v<[20]?str|ldr><c> <Fd>, [<Rn><[23,7:0]?0x100=|*=, #<[23]?-|><[7:0]*4>>]"},
		{0x0fbf0e00, 0x0d2d0a00, "vpush<c> <range>"},
		{0x0fbf0e00, 0x0cbd0a00, "vpop<c> <range>"},
		{0x0f800e00, 0x0c800a00, "v<[20]?st|ld>mia<c> <base><[21]?|!>, <range>"},
		{0x0fa00e00, 0x0d200a00, "v<[20]?st|ld>mdb<c> <base>!, <range>"},
		{0x0fe00f7f, 0x0e000a10, "vmov<c> <[20]?s<[19:16,7]>, <Rd>|<Rd>, s<[19:16,7]>>"},
		{0x0fe00fd0, 0x0c400b10, "vmov<c> <[20]?<Fm>, <Rd>, <Rn>|<Rd>, <Rn>, <Fm>>"},
		{0x0fef0fff, 0x0ee10a10, "<[20]?vmsr<c> fpscr, <Rd>|vmrs<c> <[15:12]?15=APSR_nzcv|*=<Rd>>, fpscr>"},
		{0x0f000e10, 0x0e000a00, "v<[23,21:20,6]?mla|mls|nmls|nmla|mul|nmul|add|sub|div|10=fnms|fnma|fma|fms><c>.<f> <Fd>, <Fn>, <Fm>"},
		{0x0fb00ef0, 0x0eb00a00, "vmov<c>.<f> <Fd>, #<[19:16,3:0]>"},
		{0x0fb80e50, 0x0eb00a40, "v<[18:16,7]?mov|abs|neg|sqrt|8=cmp|cmpe><c>.<f> <Fd>, <Fm>"},
		{0x0fbf0e7f, 0x0eb50a40, "vcmp<[7]?|e><c>.<f> <Fd>, #0.0"},
		{0x0fbf0ed0, 0x0eb70ac0, "vcvt<c>.<[8]?f64.f32 d<[22,15:12]>|f32.f64 s<[15:12,22]>>, <Fm>"},
		{0x0fbf0e50, 0x0eb80a40, "vcvt<c>.<f>.<[7]?u|s>32 <Fd>, s<[3:0,5]>"},
		{0x0fbe0e50, 0x0ebc0a40, "vcvt<[7]?r|><c>.<[16]?u|s>32.<f> s<[15:12,22]>, <Fm>"},
	},
}
