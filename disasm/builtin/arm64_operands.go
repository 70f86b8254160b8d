package builtin

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/hotasm/hotasm/disasm/internal/arm64"
	"github.com/hotasm/hotasm/disasm/internal/form"
)

var arm64Operands = []form.Operand{
	{Name: "r", Append: func(b []byte, w word, r int64) []byte { return appendXW(b, w.Bit(31), r) }},
	{Name: "r30", Append: func(b []byte, w word, r int64) []byte { return appendXW(b, w.Bit(30), r) }},
	{Name: "sized", Append: func(b []byte, w word, r int64) []byte { return appendXW(b, w.U(30, 2) == 3, r) }},
	{Name: "x", Append: func(b []byte, _ word, r int64) []byte { return appendXW(b, true, r) }},
	{Name: "w", Append: func(b []byte, _ word, r int64) []byte { return appendXW(b, false, r) }},
	{Name: "rsp", Append: func(b []byte, w word, r int64) []byte { return appendXWOrSP(b, w.Bit(31), r) }},
	{Name: "xsp", Append: func(b []byte, _ word, r int64) []byte { return appendXWOrSP(b, true, r) }},
	{Name: "Rd", Text: "<r [4:0]>"},
	{Name: "Rn", Text: "<r [9:5]>"},
	{Name: "Rm", Text: "<r [20:16]>"},
	{Name: "Ra", Text: "<r [14:10]>"},
	{Name: "RdSP", Text: "<rsp [4:0]>"},
	{Name: "RnSP", Text: "<rsp [9:5]>"},
	{Name: "Xd", Text: "<x [4:0]>"},
	{Name: "Xn", Text: "<x [9:5]>"},
	{Name: "Xa", Text: "<x [14:10]>"},
	{Name: "Wd", Text: "<w [4:0]>"},
	{Name: "Wn", Text: "<w [9:5]>"},
	{Name: "Wm", Text: "<w [20:16]>"},
	{Name: "Rt", Text: "<sized [4:0]>"},
	{Name: "Rs", Text: "<sized [20:16]>"},
	{Name: "base", Text: "<xsp [9:5]>"},
	{Name: "d", Text: "<[4:0]>"},
	{Name: "n", Text: "<[9:5]>"},
	{Name: "m", Text: "<[20:16]>"},
	{Name: "a", Text: "<[14:10]>"},
	{Name: "float", Text: "<[23:22]?s|d|3=h>"},
	{Name: "Fd", Text: "<float><d>"},
	{Name: "Fn", Text: "<float><n>"},
	{Name: "Fm", Text: "<float><m>"},
	{Name: "bytes", Text: "<[30]?8b|16b>"},
	{Name: "fixed", Text: "<[31,15]?1=||>#<64-[15:10]>"},

	{Name: "cond", Text: "<$?eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|al|nv>"},
	{Name: "inverse", Text: "<[15:12]?ne|eq|cc|cs|pl|mi|vc|vs|ls|hi|lt|ge|le|gt>"},
	{Name: "key", Text: "<[10]?a|b>"},
	{Name: "imm12", Text: "#<hex [21:10]><[22]?|, lsl #12>"},
	{Name: "amount", Text: "<[31,15]?|2=|>#<[15:10]>"},
	{Name: "shifted", Text: "<Rm><[23:22,15:10]?|*=, <[23:22]?lsl|lsr|asr|ror> <amount>>"},
	{Name: "unrotated", Text: "<Rm><[23:22,15:10]?|*=, <[23:22]?lsl|lsr|asr> <amount>>"},
	{Name: "extr", Text: "<[20:16]-[9:5]?ror <Rd>, <Rn>|*=extr <Rd>, <Rn>, <Rm>>, #<[15:10]>"},
	{Name: "extended", Append: appendExtended},
	{Name: "bitmask", Append: appendBitmask},
	{Name: "moved", Append: appendMoved},
	{Name: "bitfield", Append: appendBitfield},
	{Name: "page", Append: func(b []byte, _ word, addr int64) []byte { return strconv.AppendUint(b, uint64(addr)&^0xfff, 16) }},
	{Name: "fraction", Append: func(b []byte, _ word, n int64) []byte { return strconv.AppendFloat(b, armFloat(n), 'e', 18, 64) }},
	{Name: "sysreg", Append: appendSystemRegister},

	{Name: "T", Text: "<[23:22]?b|h|s|d>"},
	{Name: "Zd", Text: "z<d>.<T>"},
	{Name: "Zn", Text: "z<n>.<T>"},
	{Name: "Zm", Text: "z<m>.<T>"},
	{Name: "Pd", Text: "p<[3:0]>.<T>"},
	{Name: "Pg", Text: "p<[12:10]>"},
	{Name: "real", Text: "<[23:22]?1=||>"}, // no floating-point number fits in a byte
	{Name: "contiguous", Text: "[<base><[15]?, <[20:16]?31=<refuse>|*=x<m>><[24:23]?|*=, lsl #<[24:23]>>|<[20]?><[19:16]?|*=, #<s[19:16]>, mul vl>>]"},
	{Name: "widened", Text: "<[22:21]-[24:23]?|||>1<[24:23]?b|h|w|d> {z<d>.<[22:21]?b|h|s|d>}"},

	{Name: "bh", Text: "<[31:30]?b|h||>"},
	{Name: "atomic", Text: "<[14:12]?add|clr|eor|set|smax|smin|umax|umin>"},
	{Name: "prefetch", Text: "<[4:3]?pld|pli|pst>l<[2:1]?1|2|3><[0]?keep|strm>"},
	{Name: "single", Text: "<[26]?<[31:30,23:22]?st$b <Wd>|ld$b <Wd>|ld$sb <Xd>|ld$sb <Wd>|st$h <Wd>|ld$h <Wd>|ld$sh <Xd>|ld$sh <Wd>|" +
		"st$ <Wd>|ld$ <Wd>|ld$sw <Xd>|12=st$ <Xd>|ld$ <Xd>>|<[22]?st|ld>$ <[23,31:30]?b|h|s|d|q><d>>"},
	{Name: "offset", Append: appendOffset},
	{Name: "scaled", Append: func(b []byte, w word, n int64) []byte { return appendOffset(b, w, n<<accessSize(w)) }},
	{Name: "size", Append: func(b []byte, w word, _ int64) []byte { return form.AppendInt(b, accessSize(w)) }},
	{Name: "indexed", Text: "[<base>, <[15:13]?2=<Wm>, uxtw|<x [20:16]><[12]?|, lsl>|6=<Wm>, sxtw|<x [20:16]>, sxtx><[12]?| #<size>>]"},
	{Name: "pair", Text: "<[22]?st|ld><[24:23]?np|*=p>"},
	{Name: "paired", Text: "[<base><[24:23]?1=], #<s[21:15]*$>|3=, #<s[21:15]*$>]!|*=<offset s[21:15]*$>]>"},
	// unmoved refuses a pair that updates a base which it also loads.
	{Name: "unmoved", Text: "<[23]?|<[9:5]?31=|*=<[9:5]-[4:0]?<refuse>|*=><[9:5]-[14:10]?<refuse>|*=>>>"},
}

// appendXW adds a general register, of which number 31 is the zero register.
func appendXW(b []byte, wide bool, r int64) []byte {
	letter := byte('w')
	if wide {
		letter = 'x'
	}
	if r == 31 {
		return append(b, letter, 'z', 'r')
	}
	return form.AppendInt(append(b, letter), r)
}

func appendXWOrSP(b []byte, wide bool, r int64) []byte {
	switch {
	case r != 31:
		return appendXW(b, wide, r)
	case wide:
		return append(b, "sp"...)
	}
	return append(b, "wsp"...)
}

func appendOffset(b []byte, _ word, n int64) []byte {
	if n == 0 {
		return b
	}
	return form.AppendInt(append(b, ", #"...), n)
}

// accessSize returns the logarithm of the bytes that a load or store of one register moves.
func accessSize(w word) int64 { return w.U(26, 1)&w.U(23, 1)<<2 | w.U(30, 2) }

// appendExtended adds an extended register. Beside the stack pointer, the extension that changes nothing is
// written as a shift.
func appendExtended(b []byte, w word, _ int64) []byte {
	option, amount := w.U(13, 3), w.U(10, 3)
	if amount > 4 {
		return nil
	}
	b = appendXW(b, w.Bit(31) && option&3 == 3, w.U(16, 5))
	if stack := w.U(5, 5) == 31 || w.U(0, 5) == 31 && !w.Bit(29); !stack || option != 2+w.U(31, 1) {
		b = append(b, ',', ' ', "us"[option>>2], 'x', 't', "bhwx"[option&3])
	} else if amount != 0 {
		b = append(b, ", lsl"...)
	}
	if amount != 0 {
		b = append(b, ' ', '#', '0'+byte(amount))
	}
	return b
}

func appendHex(b []byte, n uint64) []byte { return strconv.AppendUint(append(b, "0x"...), n, 16) }

// appendBitmask adds a logical immediate. As an operand of mov it must not be a constant that movz or movn could have
// made.
func appendBitmask(b []byte, w word, inMov int64) []byte {
	value, ok := arm64.BitmaskImmediate(w)
	if !ok {
		return nil
	}
	oneHalfword := func(n uint64) bool { return n>>(bits.TrailingZeros64(n)&^15) <= 0xffff }
	if inMov != 0 && w.U(0, 5) != 31 && (oneHalfword(value) || oneHalfword(value^arm64.RegisterMask(w))) {
		return nil
	}
	return appendHex(b, value)
}

// appendMoved adds the result of movz or movn, unless an assembler would choose another encoding for it.
func appendMoved(b []byte, w word, _ int64) []byte {
	n := uint64(w.U(5, 16))
	shift := 16 * w.U(21, 2)
	inverted := !w.Bit(30)
	wide := w.Bit(31)
	if n == 0 && shift != 0 || !wide && (shift > 16 || inverted && n == 0xffff) {
		return nil
	}
	n <<= shift
	if inverted {
		n ^= arm64.RegisterMask(w)
	}
	return appendHex(b, n)
}

// appendBitfield adds the whole of an sbfm, bfm or ubfm, which are always written as one of their aliases.
func appendBitfield(b []byte, w word, _ int64) []byte {
	const signed, merging, unsigned = 0, 1, 2
	op, r, s, wide := w.U(29, 2), w.U(16, 6), w.U(10, 6), w.Bit(31)
	size := int64(32) << w.U(31, 1)
	write := func(name string, wideSource bool, numbers ...int64) []byte {
		b = appendXW(append(append(b, name...), ' '), wide, w.U(0, 5))
		if name != "bfc" {
			b = appendXW(append(b, ", "...), wideSource, w.U(5, 5))
		}
		for _, n := range numbers {
			b = form.AppendInt(append(b, ", #"...), n)
		}
		return b
	}
	switch {
	case op > unsigned:
		return nil
	case op != merging && s == size-1:
		return write([...]string{signed: "asr", unsigned: "lsr"}[op], wide, r)
	case op == unsigned && s+1 == r:
		return write("lsl", wide, size-r)
	case op == signed && r == 0 && (s == 7 || s == 15 || s == 31):
		return write([...]string{"sxtb", "sxth", 3: "sxtw"}[s/8], false)
	case op == unsigned && r == 0 && !wide && (s == 7 || s == 15):
		return write([...]string{"uxtb", "uxth"}[s/8], false)
	case s >= r:
		return write([...]string{"sbfx", "bfxil", "ubfx"}[op], wide, r, s-r+1)
	case op == merging && w.U(5, 5) == 31:
		return write("bfc", wide, size-r, s+1)
	}
	return write([...]string{"sbfiz", "bfi", "ubfiz"}[op], wide, size-r, s+1)
}

// armFloat expands an eight-bit floating-point immediate: a sign, three bits of exponent and four of fraction.
func armFloat(n int64) float64 {
	return math.Ldexp(float64((16+n&15)*(1-n>>7*2)), int(n>>4&7^4)-7)
}

// systemRegisters holds those that programs and the kernel's hot paths use, by their field in mrs and msr.
var systemRegisters = [...]struct {
	code int64
	name string
}{
	{0xde82, "tpidr_el0"}, {0xde83, "tpidrro_el0"}, {0xc684, "tpidr_el1"}, {0xe682, "tpidr_el2"},
	{0xc208, "sp_el0"}, {0xda10, "nzcv"}, {0xda11, "daif"}, {0xda20, "fpcr"}, {0xda21, "fpsr"},
	{0xd801, "ctr_el0"}, {0xd807, "dczid_el0"}, {0xc000, "midr_el1"}, {0xc005, "mpidr_el1"},
	{0xdf00, "cntfrq_el0"}, {0xdf01, "cntpct_el0"}, {0xdf02, "cntvct_el0"}, {0xdf06, "cntvctss_el0"},
	{0xc200, "spsr_el1"}, {0xc201, "elr_el1"}, {0xc212, "currentel"}, {0xc290, "esr_el1"}, {0xc300, "far_el1"},
	{0xc080, "sctlr_el1"}, {0xc100, "ttbr0_el1"}, {0xc101, "ttbr1_el1"}, {0xc230, "icc_pmr_el1"},
	{0xd920, "rndr"}, {0xdce8, "pmccntr_el0"},
}

func appendSystemRegister(b []byte, _ word, code int64) []byte {
	for _, r := range &systemRegisters {
		if r.code == code {
			return append(b, r.name...)
		}
	}
	return nil
}
