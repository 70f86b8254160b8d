package builtin

import "github.com/hotasm/hotasm/disasm/internal/form"

// s390xTable holds the general instructions and binary floating point, grouped by format. A word is always 48
// bits, with the instruction at its top; the opcode goes on in its second byte, second nibble or last byte.
var s390xTable = form.Table{
	Key:      func(w word) int64 { return w.U(40, 8) },
	Operands: s390xOperands,
	Forms: []form.Form{
		// Branches.
		{0xfff0_0000_0000, 0x0700_0000_0000, "nopr<[35:32]?|*= <R2>>"},
		{0xff00_0000_0000, 0x0700_0000_0000, "b<when [39:36]>r <R2>"},
		{0xff00_0000_0000, 0x4700_0000_0000, "b<when [39:36]> <RX>"},
		{0xff0f_0000_0000, 0xa704_0000_0000, "j<[39:36]?nop|*=<when [39:36]>>"},
		{0xff0f_0000_0000, 0xc004_0000_0000, "jg<[39:36]?nop|*=<when [39:36]>>"},
		{0xff0c_0000_0000, 0xa704_0000_0000, "<[33:32]?1=bras|brct|brctg> <R1>,"},
		{0xff0f_0000_0000, 0xc005_0000_0000, "brasl <R1>,"},
		{0xff0f_0000_0000, 0xcc06_0000_0000, "brcth <R1>,"},
		{0xfe00_0000_0000, 0x8400_0000_0000, "<[40]?brxh|brxle> <R1>,<R2>,"},
		{0xff00_0000_fffe, 0xec00_0000_0044, "<[0]?brxhg|brxlg> <R1>,<R2>,"},
		{0xff00_0000_0f00, 0xec00_0000_0000, "<[7:0]?0x64=cgrj|clgrj|0x76=crj|clrj><compared [15:12]> <R1>,<R2>,<unnamed [15:12]>"},
		{0xff00_0000_00fc, 0xec00_0000_007c, "<[1:0]?cgij|clgij|cij|clij><compared [35:32]> <R1>,<[0]?<s[15:8]>|<[15:8]>>,<unnamed [35:32]>"},

		// Two and four bytes.
		{0xff00_0000_0000, 0x0a00_0000_0000, "svc <[39:32]>"},
		{0xe000_0000_0000, 0x0000_0000_0000, "<[47:40]?5=balr|bctr|0x0d=basr|mvcl|clcl|lpr|lnr|ltr|lcr|nr|clr|or|xr|lr|cr|ar|sr|mr|dr|alr|slr> <R1>,<R2>"},
		{0xef00_0000_0000, 0x2800_0000_0000, "<[44]?ldr|ler> <F1>,%f<[35:32]>"},
		{0xc000_0000_0000, 0x4000_0000_0000, "<[47:40]?0x40=sth|la|stc|ic|ex|bal|bct|0x48=lh|ch|ah|sh|mh|bas|cvd|cvb|st|lae|" +
			"0x54=n|cl|o|x|l|c|a|s|m|d|al|sl|0x71=ms> <R1>,<RX>"},
		{0xe700_0000_0000, 0x6000_0000_0000, "<[44:43]?std|ld|ste|le> <F1>,<RX>"},
		{0xf80f_0000_0000, 0x8800_0000_0000, "<[42:40]?srl|sll|sra|sla|srdl|sldl|srda|slda> <R1>,<S>"},
		{0xf000_0000_0000, 0x9000_0000_0000, "<[43:40]?1=tm|mvi|4=ni|cli|oi|xi> <S>,<[39:32]>"},
		{0xc000_0000_0000, 0x8000_0000_0000, "<[47:40]?0x86=bxh|bxle|0x90=stm|0x98=lm|0xa8=mvcle|clcle|0xba=cs|cds> <R1>,<R2>,<S>"},
		{0xfe00_0000_0000, 0x9a00_0000_0000, "<[40]?lam|stam> %a<[39:36]>,%a<[35:32]>,<S>"},
		{0xfc00_0000_0000, 0xbc00_0000_0000, "<[41:40]?1=clm|stcm|icm> <R1>,<[35:32]>,<S>"},
		{0xff00_0000_0000, 0xa500_0000_0000, "<[35:34]?ii|ni|oi|lli><[33:32]?hh|hl|lh|ll> <R1>,<[31:16]>"},
		{0xff0c_0000_0000, 0xa700_0000_0000, "tm<[33:32]?lh|ll|hh|hl> <R1>,<[31:16]>"},
		{0xff08_0000_0000, 0xa708_0000_0000, "<[34:33]?l|a|m|c><[32]?|g>hi <R1>,<s[31:16]>"},
		{0xffff_ff00_0000, 0xb24f_0000_0000, "ear <R3>,%a<[19:16]>"},
		{0xffff_ff00_0000, 0xb24e_0000_0000, "sar %a<[23:20]>,<R4>"},
		{0xff00_ff0f_0000, 0xb200_0000_0000, "<[39:32]?0x22=ipm|0xec=etnd> <R3>"},
		{0xffff_ffff_0000, 0xb2f8_0000_0000, "tend"},
		{0xffff_0f00_0000, 0xb2e8_0000_0000, "ppa <R3>,<R4>,<[31:28]>"},
		{0xff00_ff00_0000, 0xb200_0000_0000, "<[39:32]?0x41=cksm|0x52=msr|0x55=mvst|0x5d=clst|srst> <R3>,<R4>"},
		{0xff00_0000_0000, 0xb200_0000_0000, "<[39:32]?5=stck|0x78=stcke|0x7c=stckf|0x9c=stfpc|lfpc|0xb0=stfle|0xfc=tabort> <S>"},
		{0xff00_ff00_0000, 0xb900_0000_0000, "<[39:32]?lpgr|lngr|ltgr|lcgr|lgr|6=lgbr|lghr|agr|sgr|algr|slgr|msgr|dsgr|0x0f=lrvgr|" +
			"lpgfr|lngfr|ltgfr|lcgfr|lgfr|0x16=llgfr|llgtr|agfr|sgfr|algfr|slgfr|msgfr|dsgfr|0x1f=lrvr|cgr|clgr|0x26=lbr|lhr|" +
			"0x30=cgfr|clgfr|0x46=bctgr|0x80=ngr|ogr|xgr|flogr|llgcr|llghr|mlgr|dlgr|alcgr|slbgr|0x94=llcr|llhr|mlr|dlr|alcr|slbr|0xe1=popcnt> <R3>,<R4>"},
		{0xffef_0f00_0000, 0xb9e2_0000_0000, "loc<[36]?g|>r<named [31:28]> <R3>,<R4>"},
		{0xffe0_0f00_0000, 0xb9e0_0000_0000, "<[35:32]?4=n|6=o|x|a|s|al|sl><[36]?g|>rk <R3>,<R4>,%r<[31:28]>"},
		{0xff00_0f00_0000, 0xb900_0000_0000, "<[39:32]?0x64=nngrk|ocgrk|nogrk|nxgrk|0x74=nnrk|ocrk|nork|nxrk|0xe5=ncgrk|0xec=mgrk|msgrkc|" +
			"0xf5=ncrk|0xfd=msrkc> <R3>,<R4>,%r<[31:28]>"},
		{0xff00_0000_0000, 0xb900_0000_0000, "sel<[39:32]?0xe3=g|0xf0=>r<named [27:24]> <R3>,<R4>,%r<[31:28]>"},
		{0xff00_ff00_0000, 0xb300_0000_0000, "<[39:32]?lpebr|lnebr|ltebr|lcebr|ldebr|8=kebr|cebr|aebr|sebr|0x0d=debr|0x10=lpdbr|lndbr|ltdbr|lcdbr|" +
			"sqebr|sqdbr|0x17=meebr|kdbr|cdbr|adbr|sdbr|mdbr|ddbr|0x44=ledbr|0x70=lpdfr|lndfr|0x73=lcdfr> <F3>,<F4>"},
		{0xfff0_ff22_0000, 0xb340_0000_0000, "<[35:32]?lp|ln|lt|lc|8=k|c|a|s|m|d>xbr <F3>,<F4>"},
		{0xffff_ff22_0000, 0xb365_0000_0000, "lxr <F3>,<F4>"},
		{0xffff_ff20_0000, 0xb305_0000_0000, "lxdbr <F3>,<F4>"},
		{0xffff_ff22_0000, 0xb345_0000_0000, "ldxbr <F3>,<F4>"},
		{0xfffc_ff0f_0000, 0xb374_0000_0000, "lz<[33:32]?e|d|x<[21]?>>r <F3>"},
		{0xffff_0f00_0000, 0xb372_0000_0000, "cpsdr <F3>,%f<[31:28]>,<F4>"},
		{0xfff7_ff0f_0000, 0xb384_0000_0000, "<[35]?sfpc|efpc> <R3>"},
		{0xffce_0000_0000, 0xb380_0000_0000, "c<[32]?e|d>l<[37:36]?1=f|g>br <F3>,<[31:28]>,<R4>,<[27:24]>"},
		{0xffce_0000_0000, 0xb38c_0000_0000, "cl<[37:36]?1=f|g><[32]?e|d>br <R3>,<[31:28]>,<F4>,<[27:24]>"},
		{0xfff7_0f00_0000, 0xb357_0000_0000, "fi<[35]?e|d>br <F3>,<[31:28]>,<F4>"},
		{0xfff7_0000_0000, 0xb357_0000_0000, "fi<[35]?e|d>bra <F3>,<[31:28]>,<F4>,<[27:24]>"},
		{0xffff_ff00_0000, 0xb3c1_0000_0000, "ldgr <F3>,<R4>"},
		{0xffff_ff00_0000, 0xb3cd_0000_0000, "lgdr <R3>,<F4>"},
		{0xff00_ff00_0000, 0xb300_0000_0000, "<[39:32]?0x94=cefbr|cdfbr|cxfbr<[21]?>|0xa4=cegbr|cdgbr|cxgbr<[21]?>> <F3>,<R4>"},
		{0xff00_0f00_0000, 0xb300_0000_0000, "<[39:32]?0x98=cfebr|cfdbr|0xa8=cgebr|cgdbr> <R3>,<[31:28]>,<F4>"},
		{0xffee_0f00_0000, 0xb30e_0000_0000, "m<[32]?a|s><[36]?e|d>br %f<[31:28]>,<F3>,<F4>"},

		// Six bytes.
		{0xff0f_0000_0000, 0xc000_0000_0000, "larl <R1>,<relative>"},
		{0xff00_0000_0000, 0xc000_0000_0000, "<[35:32]?6=xihf|xilf|iihf|iilf|nihf|nilf|oihf|oilf|llihf|llilf> <R1>,<[31:0]>"},
		{0xff0f_0000_0000, 0xc001_0000_0000, "lgfi <R1>,<s[31:0]>"},
		{0xff02_0000_0000, 0xc200_0000_0000, "<[35:32]?msgfi|msfi|8=agfi|afi|12=cgfi|cfi> <R1>,<s[31:0]>"},
		{0xff00_0000_0000, 0xc200_0000_0000, "<[35:32]?4=slgfi|slfi|10=algfi|alfi|14=clgfi|clfi> <R1>,<[31:0]>"},
		{0xff00_0000_0000, 0xc400_0000_0000, "<[35:32]?2=llh|4=lgh|lh|llgh|sth|lg|11=stg|lgf|l|llgf|st>rl <R1>,<relative>"},
		{0xff00_0000_0000, 0xc600_0000_0000, "<[35:32]?ex|4=cgh|ch|clgh|clh|cg|10=clg|12=cgf|c|clgf|cl>rl <R1>,<relative>"},
		{0xff0f_0000_0000, 0xc602_0000_0000, "pfdrl <[39:36]>,<relative>"},
		{0xf000_0000_0000, 0xd000_0000_0000, "<[43:40]?2=mvc|4=nc|clc|oc|xc|12=tr|trt> <[27:16]>(<[39:32]+1>,%r<[31:28]>),<[11:0]><base [15:12]>"},
		{0xff00_0000_0000, 0xe300_0000_0000, "<[7:0]?2=ltg|4=lg|8=ag|sg|alg|slg|msg|dsg|0x0f=lrvg|0x12=lt|0x14=lgf|lgh|llgf|llgt|agf|sgf|algf|slgf|" +
			"msgf|dsgf|lrv|lrvh|cg|clg|0x24=stg|0x2f=strvg|cgf|clgf|ltgf|0x34=cgh|0x38=agh|sgh|0x3e=strv|strvh|0x46=bctg|0x50=sty|msy|0x53=msc|" +
			"ny|cly|oy|xy|ly|cy|ay|sy|mfy|0x5e=aly|sly|0x70=sthy|lay|stcy|icy|0x76=lb|lgb|lhy|chy|ahy|shy|mhy|0x80=ng|og|xg|msgc|" +
			"0x86=mlg|dlg|alcg|slbg|0x90=llgc|llgh|0x94=llc|llh|ml|dl|alc|slb> <R1>,<RXY>"},
		{0xff00_0000_00ff, 0xe300_0000_0036, "pfd <[39:36]>,<RXY>"},
		{0xff00_0000_0000, 0xe500_0000_0000, "<[39:32]?0x44=mvhhi|0x48=mvghi|0x4c=mvhi|0x54=chhsi|0x58=cghsi|0x5c=chsi> <S>,<s[15:0]>"},
		{0xff00_0000_0000, 0xe500_0000_0000, "<[39:32]?0x55=clhhsi|0x59=clghsi|0x5d=clfhsi|0x60=tbegin> <S>,<[15:0]>"},
		{0xff00_0000_0000, 0xeb00_0000_0000, "<[7:0]?4=lmg|0x0a=srag|slag|srlg|sllg|0x14=csy|0x1c=rllg|rll|0x24=stmg|0x30=csg|0x44=bxhg|bxleg|0x4c=ecag|" +
			"0x90=stmy|0x98=lmy|0xdc=srak|slak|srlk|sllk|0xe4=lang|0xe6=laog|laxg|laag|0xea=laalg|0xf4=lan|0xf6=lao|lax|laa|0xfa=laal> <R1>,<R2>,<SY>"},
		{0xff00_0000_0000, 0xeb00_0000_0000, "<[7:0]?0x20=clmh|clmy|0x2c=stcmh|stcmy|0x80=icmh|icmy> <R1>,<[35:32]>,<SY>"},
		{0xff00_0000_00f8, 0xeb00_0000_0050, "<[2:0]?1=tmy|mviy|4=niy|cliy|oiy|xiy> <SY>,<[39:32]>"},
		{0xff00_0000_00eb, 0xeb00_0000_006a, "a<[2]?|l><[4]?|g>si <SY>,<s[39:32]>"},
		{0xff00_0000_00ee, 0xeb00_0000_00e2, "<[0]?l|st>oc<[4]?g|><named [35:32]> <R1>,<SY>"},
		{0xff00_0000_fffb, 0xec00_0000_0042, "loc<[2]?|g>hi<named [35:32]> <R1>,<s[31:16]>"},
		{0xff00_0000_fffc, 0xec00_0000_00d8, "<[1:0]?ahik|aghik|alhsik|alghsik> <R1>,<R2>,<s[31:16]>"},
		{0xff00_00c0_0000, 0xec00_0080_0000, "<[7:0]?0x55=risbgz|0x59=risbgnz> <R1>,<R2>,<[31:24]>,<[21:16]>,<[15:8]>"},
		{0xff00_00c0_0000, 0xec00_0000_0000, "<[7:0]?0x54=rnsbg|risbg|rosbg|rxsbg|0x59=risbgn> <R1>,<R2>,<[31:24]>,<[23:16]>,<[15:8]>"},
		{0xff00_0000_00fc, 0xed00_0000_0064, "<[1:0]?ley|ldy|stey|stdy> <F1>,<RXY>"},
		{0xff00_0000_ff00, 0xed00_0000_0000, "<[7:0]?4=ldeb|8=keb|ceb|aeb|seb|0x0d=deb|0x10=tceb|tcdb|tcxb<[37]?>|0x14=sqeb|sqdb|0x17=meeb|kdb|cdb|adb|sdb|mdb|ddb|0x24=lde> <F1>,<RX>"},
		{0xff00_0000_0fee, 0xed00_0000_000e, "m<[0]?a|s><[4]?e|d>b %f<[15:12]>,<F1>,<RX>"},
	},
}

var s390xOperands = []form.Operand{
	{Name: "R1", Text: "%r<[39:36]>"},
	{Name: "R2", Text: "%r<[35:32]>"},
	{Name: "R3", Text: "%r<[23:20]>"},
	{Name: "R4", Text: "%r<[19:16]>"},
	{Name: "F1", Text: "%f<[39:36]>"},
	{Name: "F3", Text: "%f<[23:20]>"},
	{Name: "F4", Text: "%f<[19:16]>"},
	{Name: "base", Text: "<$?|*=(%r<$>)>"},
	{Name: "indexed", Text: "<[35:32]?<base [31:28]>|*=(<R2>,%r<[31:28]>)>"},
	{Name: "S", Text: "<[27:16]><base [31:28]>"},
	{Name: "SY", Text: "<s[15:8,27:16]><base [31:28]>"},
	{Name: "RX", Text: "<[27:16]><indexed>"},
	{Name: "RXY", Text: "<s[15:8,27:16]><indexed>"},
	{Name: "relative", Text: "<addr s[31:0]*2+pc>"},
	{Name: "named", Text: "<$?1=o|h|nle|l|nhe|lh|ne|e|nlh|he|nl|le|nh|no>"},
	{Name: "when", Text: "<$?15=|*=<named $>>"},
	// The highest bit of each vector register's number lies apart from the rest.
	{Name: "V1", Text: "%v<[11,39:36]>"},
	{Name: "V2", Text: "%v<[10,35:32]>"},
	{Name: "V4", Text: "%v<[8,15:12]>"},
	{Name: "V123", Text: "<V1>,<V2>,%v<[9,31:28]>"},
	{Name: "element", Text: "<[15:12]?b|h|f|g>"},
	{Name: "narrow", Text: "<[15:12]?b|$|f>"},
	{Name: "format", Text: "<$?2=s|d|<[19]?1=x>>b"},
	// A compare-and-branch has names for six masks, and takes any other as an operand.
	{Name: "compared", Text: "<$?2=h|4=l|6=ne|8=e|10=nl|12=nh|*=>"},
	{Name: "unnamed", Text: "<$?2=|4=|6=|8=|10=|12=|*=<$>,>"},
}
