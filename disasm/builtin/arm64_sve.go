package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// sveTable holds the scalable vector instructions that the C library's copies, and plain vectorised loops, use.
var sveTable = form.Table{
	Key:      func(w word) int64 { return w.U(24, 8) },
	Operands: arm64Operands,
	Forms: []form.Form{
		{0xfe000000, 0xa4000000, "<[15:13]?2=|5=>ld<widened>, <Pg>/z, <contiguous>"},
		{0xfe000000, 0xe4000000, "<[15:13]?2=|7=>st<widened>, <Pg>, <contiguous>"},
		{0xff20e400, 0x25200400, "while<[11,4]?lt|le|lo|ls> <Pd>, <[12]?<Wn>, <Wm>|<Xn>, <x [20:16]>>"},
		{0xff3efff0, 0x2518e3e0, "ptrue<[16]?|s> <Pd>"},
		{0xff20ffe0, 0x0420e3e0, "<[20]?cnt|inc><[23:22]?b|h|w|d> <Xd><[19:16]?|*=, all, mul #<[19:16]+1>>"},
		{0xff3ffc00, 0x05203800, "mov <Zd>, <[23:22]?3=<base>|*=<[9:5]?31=wsp|*=<Wn>>>"},
		{0xff3fe000, 0x2538c000, "mov <Zd>, #<s[12:5]>"},
		{0xff20fc00, 0x05202000, "<[23:22]?>mov z<d>.<[20:16]?1=b, b|h, h|4=s, s|8=d, d><n>"},
		{0xff3fe000, 0x2539c000, "fmov<real> <Zd>, #<fraction [12:5]>"},
		{0xffe0fc00, 0x04603000, "<[20:16]-[9:5]?>mov z<d>.d, z<n>.d"},
		{0xff20fc00, 0x04203000, "<[23:22]?and|orr|eor|bic> z<d>.d, z<n>.d, z<m>.d"},
		{0xff20e000, 0x04200000, "<[12:10]?add|sub|4=sqadd|uqadd|sqsub|uqsub> <Zd>, <Zn>, <Zm>"},
		{0xff20e000, 0x04000000, "<[20:16]?add|sub|3=subr|8=smax|umax|smin|umin|16=mul|24=orr|eor|and|bic> <Zd>, <Pg>/m, <Zd>, <Zn>"},
		{0xfffffc00, 0x0420bc00, "movprfx z<d>, z<n>"},
		{0xff20f000, 0x65000000, "f<[11:10]?add|sub|mul><real> <Zd>, <Zn>, <Zm>"},
		{0xff30e000, 0x65008000, "f<[19:16]?add|sub|mul|subr|maxnm|minnm|max|min|12=divr|div><real> <Zd>, <Pg>/m, <Zd>, <Zn>"},
		{0xff3ce000, 0x65188000, "f<[17:16]?add|sub|mul><real> <Zd>, <Pg>/m, <Zd>, #<[9:6]?><[17,5]?0.5|1.0|0.5|2.0>"},
		{0xff200000, 0x65200000, "f<[15:13]?mla|mls|nmla|nmls|mad|msb|nmad|nmsb><real> <Zd>, <Pg>/m, <Zn>, <Zm>"},
	},
}
