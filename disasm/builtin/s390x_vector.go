package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// s390xVectorTable holds the vector facility's common instructions, under the names that include the size of
// their elements. Their first byte is always 0xe7.
var s390xVectorTable = form.Table{
	Key:      func(w word) int64 { return w.U(4, 4) },
	Operands: s390xOperands,
	Forms: []form.Form{
		// Loads, stores and constants.
		{0x0000_0000_07f7, 0x0006, "v<[3]?l|st> <V1>,<RX><[15:12]?|*=,<[15:12]>>"},
		{0x0000_0000_07f4, 0x0000, "v<[3]?l|st>e<[1:0]?b|h|g|f> <V1>,<RX>,<[15:12]>"},
		{0x0000_0000_07fe, 0x0004, "v<[0]?llez|lrep><element> <V1>,<RX>"},
		{0x0000_0000_07ff, 0x0007, "vlbb <V1>,<RX>,<[15:12]>"},
		{0x0000_0000_0fff, 0x0027, "lcbb <R1>,<RX>,<[15:12]>"},
		{0x0000_0000_0bff, 0x0021, "vlgv<element> <R1>,<V2>,<S>"},
		{0x0000_0000_07ff, 0x0022, "vlvg<element> <V1>,<R2>,<S>"},
		{0x0000_0000_03f7, 0x0036, "v<[3]?l|st>m <V1>,<V2>,<S><[15:12]?|*=,<[15:12]>>"},
		{0x0000_0000_f7f7, 0x0037, "v<[3]?l|st>l <V1>,<R2>,<S>"},
		{0x0000_0000_03f0, 0x0030, "ve<[3:0]?sl|3=rll|8=srl|10=sra><element> <V1>,<V2>,<S>"},
		{0x000f_0000_07fc, 0x0040, "vlei<[1:0]?b|h|g|f> <V1>,<s[31:16]>,<[15:12]>"},
		{0x000f_0000_f7ff, 0x0044, "<s[31:16]+1?vone <V1>|vzero <V1>|*=vgbm <V1>,<[31:16]>>"},
		{0x000f_0000_07ff, 0x0045, "vrepi<element> <V1>,<s[31:16]>"},
		{0x000f_0000_07ff, 0x0046, "vgm<element> <V1>,<[31:24]>,<[23:16]>"},
		{0x0000_0000_03ff, 0x004d, "vrep<element> <V1>,<V2>,<[31:16]>"},
		{0x0000_0fff_f7ff, 0x0062, "vlvgp <V1>,<R2>,%r<[31:28]>"},

		// Integers and strings.
		{0x0000_ffff_f300, 0x0000, "v<[7:0]?0x56=lr|0xd8=tm> <V1>,<V2>"},
		{0x0000_ffff_0300, 0x0000, "v<[7:0]?0x50=popct|0x52=ctz|clz|0xd9=ecl|0xdb=ec|0xde=lc|lp><element> <V1>,<V2>"},
		{0x0000_ffff_0300, 0x0000, "v<[7:0]?0x5f=seg<narrow h>|0xd4=upll<narrow h>|uplh<narrow h>|upl<narrow hw>|uph<narrow h>> <V1>,<V2>"},
		{0x0000_0fff_f100, 0x0000, "v<[7:0]?0x66=cksm|0x68=n|nc|o|no|nx|x|nn|oc|0x74=sl|slb|0x7c=srl|srlb|sra|srab|0x85=bperm> <V123>"},
		{0x0000_0fff_0100, 0x0000, "v<[7:0]?0x60=mrl|mrh|0x70=eslv|0x73=erllv|0x78=esrlv|0x7a=esrav|0xb4=gfm|0xf0=avgl|0xf2=avg|" +
			"0xfc=mnl|mxl|mn|mx><element> <V123>"},
		{0x0000_0fff_01f0, 0x00f0, "v<[3:0]?1=acc|3=a|5=scbi|7=s><[15:12]?b|h|f|g|q> <V123>"},
		{0x0000_0fff_01f8, 0x00a0, "v<[2:0]?1=mlh<narrow h>|ml<narrow hw>|mh<narrow h>|mle<narrow h>|mlo<narrow h>|me<narrow h>|mo<narrow h>> <V123>"},
		{0x0000_0fff_01fc, 0x0064, "vsum<[1:0,15:12]?b|h|0x11=gh|gf|0x32=qf|qg> <V123>"},
		{0x0000_0fff_01ff, 0x0094, "vpk<[15:12]?1=h|f|g> <V123>"},
		{0x0000_0fef_01fc, 0x00f8, "vc<[1:0]?eq|hl|3=h><element><[20]?|s> <V123>"},
		{0x0000_0fcf_01fc, 0x0080, "vf<[1:0]?ee|ene|ae><[21]?|z><narrow h><[20]?|s> <V123>"},
		{0x0000_0fff_01ff, 0x0084, "vpdi <V123>,<[15:12]>"},
		{0x0000_0f00_f1ff, 0x0077, "vsldb <V123>,<[23:16]>"},
		{0x0000_0fff_00fe, 0x008c, "v<[0]?perm|sel> <V123>,<V4>"},

		// Floating point, where w in place of v means one element.
		{0x0000_0ff7_01f8, 0x00e0, "<[19]?v|w>f<[2:0]?2=s|a|5=d|7=m><format [15:12]> <V123>"},
		{0x0000_0fe7_01fc, 0x00e8, "<[19]?v|w>fc<[1:0]?e|2=he|h><format [15:12]><[20]?|s> <V123>"},
		{0x0000_0f07_01fe, 0x00ee, "<[19]?v|w>f<[0]?min|max><format [15:12]> <V123>,<[23:20]>"},
		{0x0000_00f7_00ee, 0x008e, "<[19]?v|w>f<[4]?|n>m<[0]?s|a><format [27:24]> <V123>,<V4>"},
		{0x0000_ff00_f3fc, 0x30c0, "<[19]?v|w>c<[1:0]?lgd|dlg|gd|dg>b <V1>,<V2>,<[18:16]>,<[23:20]>"},
		{0x0000_fff7_03ff, 0x00ce, "<[19]?v|w>fsq<format [15:12]> <V1>,<V2>"},
		{0x0000_ff07_03ff, 0x00cc, "<[19]?v|w>fl<[23:20]?c|n|p><format [15:12]> <V1>,<V2>"},
		{0x0000_ffff_03fe, 0x00ca, "wf<[0]?k|c><[15:12]?2=s|d|x>b <V1>,<V2>"},
	},
}
