package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// ppc64VectorTable holds AltiVec and VSX, apart from their loads and stores. As in the Power ISA's opcode maps,
// a form is one column and its choice goes down the rows.
var ppc64VectorTable = form.Table{
	Key:      func(w word) int64 { return w.U(26, 6)<<3 | w.U(3, 3) },
	Operands: ppc64Operands,
	Forms: []form.Form{
		{0xfc0007ff, 0x10000504, "<[20:16]-[15:11]?>vnot <VT>,<VA>"},
		{0xfc0007ff, 0x10000484, "<[20:16]-[15:11]?>vmr <VT>,<VA>"},
		{0xfc00003f, 0x10000000, "v<[10]?add|sub><[9:6]?ubm|uhm|uwm|udm|uqm|cuq|cuw|8=ubs|uhs|uws|12=sbs|shs|sws> <V3>"},
		{0xfc00043f, 0x10000002, "v<[9]?max|min><[8]?u|s><lane> <V3>"},
		{0xfc00063f, 0x10000402, "vavg<[8:6]?ub|uh|uw|4=sb|sh|sw> <V3>"},
		{0xfc00073f, 0x10000403, "vabsdu<[7:6]?b|h|w> <V3>"},
		{0xfc1f073e, 0x10000702, "v<[0]?clz|popcnt><lane> <VT>,<VB>"},
		{0xfc00003f, 0x10000004, "v<[10:6]?rlb|rlh|rlw|rld|slb|slh|slw|sl|srb|srh|srw|sr|srab|srah|sraw|srad|" +
			"and|andc|or|xor|nor|orc|nand|sld|26=eqv|srd|srv|slv> <V3>"},
		{0xfc00003e, 0x10000006, "vcmp<[0,9:6]?equb|equh|equw|eqfp|7=gefp|gtub|gtuh|gtuw|gtfp|gtsb|gtsh|gtsw|bfp|" +
			"neb|neh|new|equd|nezb|nezh|nezw|equq|26=gtuq|gtud|30=gtsq|gtsd><[10]?|.> <V3>"},
		{0xfc00043f, 0x10000008, "vmul<[9]?o|e><[8]?u|s><lane> <V3>"},
		{0xfc00003e, 0x10000008, "v<[0,10:6]?16=pmsumb|pmsumh|pmsumw|pmsumd|cipher|ncipher|24=sum4ubs|sum4shs|sum2sws|28=sum4sbs|30=sumsws|" +
			"34=muluwm|39=mulld|42=mulhuw|mulhud|46=mulhsw|mulhsd|52=cipherlast|ncipherlast> <V3>"},
		{0xfc00003f, 0x1000000a, "v<[10:6]?add|sub|16=max|min>fp <V3>"},
		{0xfc00073f, 0x1000030a, "v<[7:6]?cfux|cfsx|ctuxs|ctsxs> <VT>,<VB>,<[20:16]>"},
		{0xfc00003f, 0x1000000c, "v<[10:6]?mrghb|mrghh|mrghw|4=mrglb|mrglh|mrglw|16=slo|sro|21=bpermq|23=bpermd|26=mrgow|30=mrgew> <V3>"},
		{0xfc10073f, 0x1000020c, "vsplt<[7:6]?b|h<[19]?>|w<[19:18]?>> <VT>,<VB>,<[19:16]>"},
		{0xfc00ff3f, 0x1000030c, "vspltis<[7:6]?b|h|w> <VT>,<s[20:16]>"},
		{0xfc1f07ff, 0x1000050c, "vgbbd <VT>,<VB>"},
		{0xfc10063f, 0x1000020d, "v<[8:6]?extractub|extractuh|extractuw|extractd|insertb|inserth|insertw|insertd> <VT>,<VB>,<[19:16]>"},
		{0xfc00063f, 0x1000060d, "vextu<[7:6]?b|h|w><[8]?l|r>x <RT>,<RA>,<VB>"},
		{0xfc00003f, 0x1000000e, "vpk<[10:6]?uhum|uwum|uhus|uwus|shus|swus|shss|swss|12=px|17=udum|19=udus|21=sdus|23=sdss> <V3>"},
		{0xfc1f023f, 0x1000020e, "vupk<[7]?h|l><[10,8,6]?sb|sh|3=px|5=sw> <VT>,<VB>"},
		{0xfc0007ff, 0x10000602, "v<[20:16]?clzlsbb r|ctzlsbb r|6=negw v|negd v|16=extsb2w v|extsh2w v|24=extsb2d v|extsh2d v|extsw2d v|" +
			"28=ctzb v|ctzh v|ctzw v|ctzd v><[25:21]>,<VB>"},
		{0xfc1807ff, 0x10080642, "vextract<[18:16]?b|h|w|d|q>m <RT>,<VB>"},
		{0xfc1fffff, 0x10000604, "mfvscr <VT>"},
		{0xffff07ff, 0x10000644, "mtvscr <VB>"},
		{0xfc00043f, 0x1000002c, "vsldoi <V3>,<[9:6]>"},
		{0xfc00003e, 0x1000002e, "v<[0]?madd|nmsub>fp <VT>,<VA>,v<[10:6]>,<VB>"},
		{0xfc00003c, 0x10000030, "madd<[1:0]?hd|hdu|3=ld> <RT>,<RA>,<RB>,r<[10:6]>"},
		{0xfc000020, 0x10000020, "v<[4:0]?mhaddshs|mhraddshs|mladduhm|msumudm|msumubm|msummbm|msumuhm|msumuhs|msumshm|msumshs|sel|perm|" +
			"13=permxor|27=permr|addeuqm|addecuq|subeuqm|subecuq> <V3>,v<[10:6]>"},

		{0xfc000438, 0xf0000000, "<[9:8]?xs|xs|xv|xv><[7:6]?add|sub|mul|div><[8]?s|d>p <X3>"},
		{0xfc000038, 0xf0000008, "x<[9]?s|v><[10]?|n>m<[7]?add|sub><[6]?a|m><[8]?s|d>p <X3>"},
		{0xfc0006f8, 0xf0000680, "<[2,20:16]-[1,15:11]?>xvmov<[8]?s|d>p <XT>,<XA>"},
		{0xfc000438, 0xf0000400, "x<[9:6]?smaxcdp|smincdp|smaxjdp|sminjdp|smaxdp|smindp|scpsgndp|8=vmaxsp|vminsp|vcpsgnsp|viexpsp|" +
			"vmaxdp|vmindp|vcpsgndp|viexpdp> <X3>"},
		{0xfc000478, 0xf0000410, "<[2,20:16]-[1,15:11]?><[10:3]?146=xxmr|162=xxlnot> <XT>,<XA>"},
		{0xfc000638, 0xf0000410, "xxl<[8:6]?and|andc|or|xor|nor|orc|nand|eqv> <X3>"},
		{0xfc0004f8, 0xf0000050, "<[2,20:16]-[1,15:11]?><[9:8]?xxspltd <XT>,<XA>,0|2=xxswapd <XT>,<XA>|xxspltd <XT>,<XA>,1>"},
		{0xfc0004f8, 0xf0000050, "<[9:8]?xxmrghd <X3>|3=xxmrgld <X3>|*=xxpermdi <X3>,<[9:8]>>"},
		{0xfc0004f8, 0xf0000010, "xxsldwi <X3>,<[9:8]>"},
		{0xfc0006b8, 0xf0000090, "xx<[8,6]?mrghw|perm|mrglw|permr> <X3>"},
		{0xfc1c07fc, 0xf0000290, "xxspltw <XT>,<XB>,<[17:16]>"},
		{0xfc1807fe, 0xf00002d0, "xxspltib <XT>,<[18:11]>"},
		{0xfc000738, 0xf0000018, "xscmp<[7:6]?eq|gt|ge>dp <X3>"},
		{0xfc600739, 0xf0000118, "xscmp<[7:6]?u|o|3=exp>dp cr<[25:23]>,<XA>,<XB>"},
		{0xfc000238, 0xf0000218, "xvcmp<[7:6]?eq|gt|ge><[8]?s|d>p<[10]?|.> <X3>"},
		{0xfc000030, 0xf0000030, "xxsel <X3>,vs<[3,10:6]>"},
		{0xfc1f0030, 0xf0000020, "x<[10:2]?11=ssqrtsp|72=scvdpuxws|srdpi|75=ssqrtdp|88=scvdpsxws|srdpiz|105=srdpip|107=srdpic|121=srdpim|" +
			"136=vcvspuxws|vrspi|139=vsqrtsp|152=vcvspsxws|vrspiz|168=vcvuxwsp|184=vcvsxwsp|200=vcvdpuxws|vrdpi|203=vsqrtdp|216=vcvdpsxws|vrdpiz|" +
			"232=vcvuxwdp|vrdpip|248=vcvsxwdp|vrdpim|265=scvdpsp|267=scvdpspn|281=srsp|296=scvuxdsp|312=scvsxdsp|328=scvdpuxds|scvspdp|331=scvspdpn|" +
			"344=scvdpsxds|sabsdp|360=scvuxddp|snabsdp|376=scvsxddp|snegdp|393=vcvdpsp|409=vabssp|441=vnegsp|456=vcvdpuxds|vcvspdp|" +
			"472=vcvdpsxds|vabsdp|488=vcvuxddp|vnabsdp|504=vcvsxddp|vnegdp> <XT>,<XB>"},
		{0xfc0707fc, 0xf007076c, "xxbr<[20:19]?h|w|d|q> <XT>,<XB>"},

		// Quadruple precision.
		{0xfc00003e, 0xfc000008, "xs<[10:6]?add|mul|12=madd|msub|nmadd|nmsub|sub|div>qp<[0]?|o> <V3>"},
		{0xfc00003f, 0xfc000008, "xs<[10:6]?2=cmpeq|cpsgn|6=cmpge|cmpgt|21=maxc|23=minc|27=iexp>qp <V3>"},
		{0xfc60003f, 0xfc000008, "xscmp<[10:6]?4=o|exp|20=u>qp cr<[25:23]>,<VA>,<VB>"},
		{0xfc0007ff, 0xfc000648, "xs<[20:16]?abs|2=xexp|8=nabs|16=neg|18=xsig|27=sqrt>qp <VT>,<VB>"},
		{0xfc0007ff, 0xfc000688, "xscv<[20:16]?1=qpuwz|udqp|9=qpswz|sdqp|17=qpudz|20=qpdp|22=dpqp|25=qpsdz> <VT>,<VB>"},
	},
}
