package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// ppc64Table holds the fixed-point and floating-point instructions, and all loads and stores.
// Choices by [10:1] are by the extended opcode, in decimal as in the Power ISA.
var ppc64Table = form.Table{
	Key:      func(w word) int64 { return w.U(26, 6)<<5 | w.U(1, 5) },
	Operands: ppc64Operands,
	Forms: []form.Form{
		// Immediates and displacements.
		{0xf81f0000, 0x38000000, "<[26]?li|lis> <RT>,<SI>"},
		{0xf8000000, 0x38000000, "<[26]?addi|addis> <RT>,<RA>,<SI>"},
		{0xc0000000, 0x00000000, "<[31:26]?7=mulli|subfic|12=addic|addic.> <RT>,<RA>,<SI>"},
		{0xf8400000, 0x28000000, "cmp<[26]?l|><[21]?w|d>i <cr [25:23]><RA>,<[26]?<UI>|<SI>>"},
		{0xffffffff, 0x60000000, "nop"},
		{0xffffffff, 0x68000000, "xnop"},
		{0xffffffff, 0x63ff0000, "exser"},
		{0xe0000000, 0x60000000, "<[28:26]?ori|oris|xori|xoris|andi.|andis.> <RA>,<RT>,<UI>"},
		{0xc4000000, 0x80000000, "<[29:27]?lwz|lbz|stw|stb|lhz|lha|sth> <RT>,<SI>(<RA0>)"},
		{0xc4000000, 0x84000000, "<[29:27]?lwzu<loadable>|lbzu<loadable>|stwu|stbu|lhzu<loadable>|lhau<loadable>|sthu> <RT>,<SI>(<RAU>)"},
		{0xe0000000, 0xc0000000, "<[28:27]?lfs|lfd|stfs|stfd><[26]? <FT>,<SI>(<RA0>)|u <FT>,<SI>(<RAU>)>"},
		{0xfc000000, 0xe8000000, "<[1:0]?ld <RT>,<DS>(<RA0>)|ldu<loadable> <RT>,<DS>(<RAU>)|lwa <RT>,<DS>(<RA0>)>"},
		{0xfc000000, 0xf8000000, "<[1:0]?std <RT>,<DS>(<RA0>)|stdu <RT>,<DS>(<RAU>)>"},
		{0xfc000003, 0xf4000001, "<[2]?lxv|stxv> vs<[3,25:21]>,<s[15:4]*16>(<RA0>)"},
		{0xfc00000e, 0x18000000, "<[0]?lxvp|stxvp> vs<[21,25:22]*2>,<s[15:4]*16>(<RA0>)"},
		{0xf8000000, 0x08000000, "t<[26]?d|w><trap>i <RA>,<SI>"},

		// Branches.
		{0xfc000000, 0x48000000, "b<link><[1]?|a>"},
		{0xfe800000, 0x40800000, "b<condition><link><[1]?|a><hint [22:21]> <cr [20:18]>"},
		{0xfe9f0000, 0x42000000, "bd<[22]?nz|z><link><[1]?|a><hint [24,21]>"},
		{0xfea00000, 0x40000000, "bd<[22]?nz|z><[24]?f|t><link><[1]?|a> <bit [20:16]>,"},
		{0xffe00000, 0x42800000, "bc<link><[1]?|a> 20,<bit [20:16]>,"},
		{0xfffffbfe, 0x4e800020, "b<register><link>"},
		{0xfe80fbfe, 0x4c800020, "b<condition><register><link><hint [22:21]><[20:18]?|*= cr<[20:18]>>"},
		{0xfe9ffffe, 0x4e000020, "bd<[22]?nz|z>lr<link><hint [24,21]>"},
		{0xffffffff, 0x44000002, "sc"},
		{0xfffff01f, 0x44000001, "scv <[11:5]>"},
		{0xffffffff, 0x4c00012c, "isync"},
		{0xffffffff, 0x00000200, "attn"},
		{0xffffffbf, 0x7c00051d, "t<[6]?begin|end>."},
		{0xffe0ffff, 0x7c00071d, "tabort. <RA>"},
		{0xfc00003e, 0x4c000004, "<[20:6,0]?lnia <RT>|*=addpcis <RT>,<s[15:6,20:16,0]>>"},

		// The condition register.
		{0xfc63ffff, 0x4c000000, "mcrf cr<[25:23]>,cr<[20:18]>"},
		{0xfc00003f, 0x4c000002, "<[20:16]-[15:11]?><[25:21]-[20:16]?><[10:1]?193=crclr|289=crset> <bit [25:21]>"},
		{0xfc00003f, 0x4c000002, "<[20:16]-[15:11]?><[10:1]?33=crnot|449=crmove> <bit [25:21]>,<bit [20:16]>"},
		{0xfc00003f, 0x4c000002, "cr<[10:1]?33=nor|129=andc|193=xor|225=nand|257=and|289=eqv|417=orc|449=or> " +
			"<bit [25:21]>,<bit [20:16]>,<bit [15:11]>"},

		// Rotations, most of which have a simpler name.
		{0xfc0007fe, 0x5400003e, "rotlwi<Rc> <RA>,<RT>,<[15:11]>"},
		{0xfc00f83e, 0x5400003e, "clrlwi<Rc> <RA>,<RT>,<[10:6]>"},
		{0xfc00ffc0, 0x54000000, "clrrwi<Rc> <RA>,<RT>,<31-[5:1]>"},
		{0xfc0007c0, 0x54000000, "<[15:11]+[5:1]-31?>slwi<Rc> <RA>,<RT>,<[15:11]>"},
		{0xfc00003e, 0x5400003e, "<[15:11]+[10:6]-32?>srwi<Rc> <RA>,<RT>,<[10:6]>"},
		{0xf8000000, 0x50000000, "<[26]?rlwimi|rlwinm><Rc> <RA>,<RT>,<[15:11]>,<[10:6]>,<[5:1]>"},
		{0xfc0007fe, 0x5c00003e, "rotlw<Rc> <RA>,<RT>,<RB>"},
		{0xfc000000, 0x5c000000, "rlwnm<Rc> <RA>,<RT>,<RB>,<[10:6]>,<[5:1]>"},
		{0xfc0007fc, 0x78000000, "rotldi<Rc> <RA>,<RT>,<[1,15:11]>"},
		{0xfc00f81e, 0x78000000, "clrldi<Rc> <RA>,<RT>,<[5,10:6]>"},
		{0xfc00001c, 0x78000000, "<[1,15:11]+[5,10:6]-64?>srdi<Rc> <RA>,<RT>,<[5,10:6]>"},
		{0xfc00f81e, 0x78000004, "clrrdi<Rc> <RA>,<RT>,<63-[5,10:6]>"},
		{0xfc00001c, 0x78000004, "<[1,15:11]+[5,10:6]-63?>sldi<Rc> <RA>,<RT>,<[1,15:11]>"},
		{0xfc000010, 0x78000000, "rldi<[3:2]?cl|cr|c|mi><Rc> <RA>,<RT>,<[1,15:11]>,<[5,10:6]>"},
		{0xfc0007fe, 0x78000010, "rotld<Rc> <RA>,<RT>,<RB>"},
		{0xfc00001c, 0x78000010, "rldc<[1]?l|r><Rc> <RA>,<RT>,<RB>,<[5,10:6]>"},

		// Operations on registers.
		{0xfc0007ff, 0x7c000378, "<[25:21]-[15:11]?><[25:21]-[20:16]?><[25:21]?26=miso|yield|29=mdoio|mdoom>"},
		{0xfc0007fe, 0x7c000378, "<[25:21]-[15:11]?>mr<Rc> <RA>,<RT>"},
		{0xfc0007fe, 0x7c0000f8, "<[25:21]-[15:11]?>not<Rc> <RA>,<RT>"},
		{0xfc4007bf, 0x7c000000, "cmp<[6]?|l><[21]?w|d> <cr [25:23]><RA>,<RB>"},
		{0xfc000038, 0x7c000010, "<[9:1]?8=subfc|10=addc|40=subf|136=subfe|138=adde|233=mulld|235=mullw|266=add|393=divdeu|395=divweu|" +
			"425=divde|427=divwe|457=divdu|459=divwu|489=divd|491=divw><[10]?|o><Rc> <RT>,<RA>,<RB>"},
		{0xfc00f838, 0x7c000010, "<[9:1]?104=neg|200=subfze|202=addze|232=subfme|234=addme><[10]?|o><Rc> <RT>,<RA>"},
		{0xfc000038, 0x7c000010, "<[10:1]?9=mulhdu<Rc>|11=mulhwu<Rc>|73=mulhd<Rc>|75=mulhw<Rc>|" +
			"265=modud<[0]?>|267=moduw<[0]?>|777=modsd<[0]?>|779=modsw<[0]?>> <RT>,<RA>,<RB>"},
		{0xfc000030, 0x7c000030, "<[10:1]?24=slw|27=sld|and|60=andc|124=nor|284=eqv|316=xor|412=orc|444=or|476=nand|" +
			"536=srw|539=srd|792=sraw|794=srad><Rc> <RA>,<RT>,<RB>"},
		{0xfc00f83e, 0x7c000034, "<[10:1]?26=cntlzw|58=cntlzd|538=cnttzw|570=cnttzd|922=extsh|954=extsb|986=extsw><Rc> <RA>,<RT>"},
		{0xfc00f83f, 0x7c000034, "popcnt<[10:1]?122=b|378=w|506=d> <RA>,<RT>"},
		{0xfc000039, 0x7c000038, "<[10:1]?156=pdepd|188=pextd|220=cfuged|252=bpermd|508=cmpb> <RA>,<RT>,<RB>"},
		{0xfc00f83f, 0x7c000036, "br<[10:1]?155=w|187=d|219=h> <RA>,<RT>"},
		{0xfc00ff3f, 0x7c000300, "set<[7]?|n>bc<[6]?|r> <RT>,<bit [20:16]>"},
		{0xfc03ffff, 0x7c000100, "setb <RT>,cr<[20:18]>"},
		{0xfc0007fe, 0x7c000670, "srawi<Rc> <RA>,<RT>,<[15:11]>"},
		{0xfc00077c, 0x7c000674, "<[7]?sradi|extswsli><Rc> <RA>,<RT>,<[1,15:11]>"},
		{0xfc00003f, 0x7c00001e, "isel<[10:6]?lt|gt|eq|*=> <RT>,<RA0>,<RB><[10:6]?|||*=,<bit [10:6]>>"},
		{0xffffffff, 0x7fe00008, "trap"},
		{0xfc00077f, 0x7c000008, "t<[7]?w|d><trap> <RA>,<RB>"},

		// Indexed loads and stores.
		{0xfc000031, 0x7c000020, "<[10:1]?21=ldx|23=lwzx|87=lbzx|149=stdx|151=stwx|215=stbx|279=lhzx|341=lwax|343=lhax|407=sthx|" +
			"532=ldbrx|534=lwbrx|660=stdbrx|662=stwbrx|790=lhbrx|918=sthbrx> <RT>,<X>"},
		{0xfc000031, 0x7c000020, "<[10:1]?53=ldux|55=lwzux|119=lbzux|311=lhzux|373=lwaux|375=lhaux><loadable> <RT>,<RAU>,<RB>"},
		{0xfc000031, 0x7c000020, "<[10:1]?181=stdux|183=stwux|247=stbux|439=sthux> <RT>,<RAU>,<RB>"},
		{0xfc00003f, 0x7c00002e, "<[10:1]?535=lfsx|599=lfdx|663=stfsx|727=stfdx|855=lfiwax|887=lfiwzx|983=stfiwx> <FT>,<X>"},
		{0xfc00073e, 0x7c000028, "l<[7:6]?w|b|d|h>arx <RT>,<X><[0]?|,1>"},
		{0xfc00003f, 0x7c00002d, "st<[10:1]?150=w|214=d|694=b|726=h>cx. <RT>,<X>"},
		{0xfc00003d, 0x7c00000c, "<[10:1]?6=lvsl|lvebx|38=lvsr|lvehx|71=lvewx|103=lvx|135=stvebx|167=stvehx|199=stvewx|231=stvx> <VT>,<X>"},
		{0xfc00003e, 0x7c000018, "<[10:1]?12=lxsiwzx|76=lxsiwax|140=stxsiwx|268=lxvx|332=lxvdsx|396=stxvx|588=lxsdx|716=stxsdx|" +
			"364=lxvwsx|524=lxsspx|652=stxsspx|780=lxvw4x|812=lxvh8x|844=lxvd2x|876=lxvb16x|908=stxvw4x|940=stxvh8x|972=stxvd2x|1004=stxvb16x> <XT>,<X>"},
		{0xfc00003e, 0x7c00001a, "<[10:1]?269=lxvl|301=lxvll|397=stxvl|429=stxvll|781=lxsibzx|813=lxsihzx|909=stxsibx|941=stxsihx> <XT>,<X>"},
		{0xfc00067f, 0x7c00046e, "<[8:7]?lfsux|lfdux|stfsux|stfdux> <FT>,<RAU>,<RB>"},
		{0xec000002, 0xe4000002, "<[28]?l|st>xs<[0]?d|sp> <VT>,<DS>(<RA0>)"},
		{0xfc0007fe, 0x7c000366, "mtvsrdd <XT>,<RA0>,<RB>"},
		{0xfc00fffe, 0x7c000326, "mtvsrws <XT>,<RA>"},
		{0xfc00fffe, 0x7c000266, "mfvsrld <RA>,<XT>"},
		{0xffe007ff, 0x7c0007ec, "dcbz <X>"},
		{0xfc0007ff, 0x7c00022c, "dcbt<touch>"},
		{0xfc0007ff, 0x7c0001ec, "dcbtst<touch>"},
		{0xff9fffff, 0x7c0004ac, "<[22:21]?hw|lw|pte>sync"},

		// Moves to and from other registers.
		{0xfc0006ff, 0x7c0002a6, "<[8]?mf|mt><[15:11,20:16]?1=xer|8=lr|ctr|13=uamr|256=vrsave> <RT>"},
		{0xfc1cffff, 0x7c0022a6, "mfspr <RT>,<[15:11,20:16]>"},
		{0xfc1fffff, 0x7c0c42a6, "mftb <RT>"},
		{0xfc1fffff, 0x7c000026, "mfcr <RT>"},
		{0xfc1fffff, 0x7c0ff120, "mtcr <RT>"},
		{0xfc100fff, 0x7c000120, "mtcrf <[19:12]>,<RT>"},
		{0xfc100fff, 0x7c100026, "mfocrf <RT>,<onehot>"},
		{0xfc100fff, 0x7c100120, "mtocrf <onehot>,<RT>"},
		{0xfc00f83e, 0x7c000026, "mf<[0]?fpr|vr><[10:1]?51=d|115=wz> <RA>,<[0]?f|v><[25:21]>"},
		{0xfc00f83e, 0x7c000026, "mt<[0]?fpr|vr><[10:1]?179=d|211=wa|243=wz> <[0]?f|v><[25:21]>,<RA>"},

		// Floating point.
		{0xec0007f0, 0xec000020, "f<[5:1]?18=div|20=sub|add><precision> <FT>,<FA>,<FB>"},
		{0xec00f83e, 0xec000032, "fmul<precision> <FT>,<FA>,<FC>"},
		{0xec000038, 0xec000038, "f<[2:1]?msub|madd|nmsub|nmadd><precision> <FT>,<FA>,<FC>,<FB>"},
		{0xfc6007bf, 0xfc000000, "fcmp<[6]?u|o> cr<[25:23]>,<FA>,<FB>"},
		{0xfc1f0000, 0xfc000000, "f<[10:1]?12=rsp|14=ctiw|ctiwz|40=neg|72=mr|136=nabs|264=abs|392=rin|424=riz|456=rip|488=rim|" +
			"814=ctid|ctidz|142=ctiwu|ctiwuz|942=ctidu|ctiduz><Rc> <FT>,<FB>"},
		{0xec1f0000, 0xec000000, "f<[10:1]?22=sqrt|846=cfid|974=cfidu><precision> <FT>,<FB>"},
		{0xfc00003e, 0xfc00002e, "fsel<Rc> <FT>,<FA>,<FC>,<FB>"},
		{0xfc0007fe, 0xfc000010, "fcpsgn<Rc> <FT>,<FA>,<FB>"},
		{0xfc0007fe, 0xfc00048e, "mffs<[20:11]?<Rc>|0x20=ce<[0]?>|0x300=l<[0]?>> <FT>"},
		{0xfc1e07ff, 0xfc16048e, "mffscrn<[16]? <FT>,<FB>|i<[15:13]?> <FT>,<[12:11]>>"},
		{0xfc0107fe, 0xfc00058e, "mtfsf<Rc> <[24:17]>,<FB><[25]?|,1>"},
		{0xfc1ff83e, 0xfc00000c, "mtfsb<[10:6]?1=1|0><Rc> <[25:21]>"},
	},
}

// ppc64PrefixedTable holds the prefixed loads, stores and additions, with the prefix in the upper word.
var ppc64PrefixedTable = form.Table{
	Key:      func(w word) int64 { return w.U(26, 6) },
	Operands: ppc64Operands,
	Forms: []form.Form{
		{0xfffc0000_fc1f0000, 0x06000000_38000000, "pli <RT>,<s[49:32,15:0]>"},
		{0xfffc0000_fc1f0000, 0x06100000_38000000, "pla <RT>,<s[49:32,15:0]>"},
		{0xfffc0000_fc000000, 0x06000000_38000000, "paddi <RT>,<RA>,<s[49:32,15:0]>"},
		{0xffec0000_00000000, 0x06000000_00000000, "p<[31:26]?32=lwz r|34=lbz r|36=stw r|38=stb r|40=lhz r|42=lha r|44=sth r|" +
			"48=lfs f|50=lfd f|52=stfs f|54=stfd f><[25:21]>,<far>"},
		{0xffec0000_00000000, 0x04000000_00000000, "p<[31:26]?41=lwa r|lxsd v|lxssp v|46=stxsd v|stxssp v|57=ld r|61=std r><[25:21]>,<far>"},
		{0xffec0000_e8000000, 0x04000000_c8000000, "p<[28]?lxv|stxv> vs<[26:21]>,<far>"},
		{0xffec0000_ec000000, 0x04000000_e8000000, "p<[28]?lxvp|stxvp> vs<[21,25:22]*2>,<far>"},
		{0xffff0000_fc1c0000, 0x05000000_80040000, "xxsplti<[17]?dp|w> vs<[16,25:21]>,<[47:32,15:0]>"},
		{0xffff0000_fc1c0000, 0x05000000_80000000, "xxsplti32dx vs<[16,25:21]>,<[17]>,<[47:32,15:0]>"},
		{0xffffffff_00000000, 0x07000000_00000000, "pnop"},
	},
}

var ppc64Operands = []form.Operand{
	{Name: "RT", Text: "r<[25:21]>"},
	{Name: "RA", Text: "r<[20:16]>"},
	{Name: "RB", Text: "r<[15:11]>"},
	{Name: "RA0", Text: "<[20:16]?0|*=<RA>>"},
	{Name: "X", Text: "<RA0>,<RB>"},
	// An instruction that updates its base can have neither r0 there, nor the register that it loads.
	{Name: "RAU", Text: "<[20:16]?<refuse>|*=<RA>>"},
	{Name: "loadable", Text: "<[20:16]-[25:21]?<refuse>|*=>"},
	{Name: "SI", Text: "<s[15:0]>"},
	{Name: "UI", Text: "<[15:0]>"},
	{Name: "DS", Text: "<s[15:2]*4>"},
	{Name: "Rc", Text: "<[0]?|.>"},
	{Name: "FT", Text: "f<[25:21]>"},
	{Name: "FA", Text: "f<[20:16]>"},
	{Name: "FB", Text: "f<[15:11]>"},
	{Name: "FC", Text: "f<[10:6]>"},
	{Name: "XT", Text: "vs<[0,25:21]>"},
	{Name: "XA", Text: "vs<[2,20:16]>"},
	{Name: "XB", Text: "vs<[1,15:11]>"},
	{Name: "X3", Text: "<XT>,<XA>,<XB>"},
	{Name: "VT", Text: "v<[25:21]>"},
	{Name: "VA", Text: "v<[20:16]>"},
	{Name: "VB", Text: "v<[15:11]>"},
	{Name: "V3", Text: "<VT>,<VA>,<VB>"},
	{Name: "lane", Text: "<[7:6]?b|h|w|d>"},
	{Name: "precision", Text: "<[28]?s|><Rc>"},
	{Name: "link", Text: "<[0]?|l>"},
	{Name: "register", Text: "<[10]?lr|ctr>"},
	{Name: "condition", Text: "<[24,17:16]?ge|le|ne|ns|lt|gt|eq|so>"},
	{Name: "hint", Text: "<$?|2=-|+>"},
	{Name: "cr", Text: "<$?|*=cr<$>,>"},
	{Name: "bit", Append: appendConditionBit},
	{Name: "onehot", Text: "<[19:12]?1=1|2|4=4|8=8|16=16|32=32|64=64|128=128>"},
	{Name: "trap", Text: "<[25:21]?1=lgt|llt|4=eq|lge|lle|8=gt|12=ge|16=lt|20=le|24=ne|31=u>"},
	{Name: "touch", Text: "<[25:21]?ct|8=ds|16=t> <X>"},
	{Name: "far", Text: "<s[49:32,15:0]><[52]?(<RA0>)|<[20:16]?>>"},
}

func appendConditionBit(b []byte, _ word, bit int64) []byte {
	if bit > 3 {
		b = append(b, '4', '*', 'c', 'r', '0'+byte(bit/4), '+')
	}
	return append(b, "ltgteqso"[bit%4*2:][:2]...)
}
