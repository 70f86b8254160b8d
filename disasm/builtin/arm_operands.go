package builtin

import (
	"fmt"
	"math/bits"

	"github.com/hotasm/hotasm/disasm/internal/form"
)

// armOperands serves A32 and Thumb. Above the instruction, a word holds the condition that it runs under: A32's
// own, or that of Thumb's IT block.
var armOperands = []form.Operand{
	{Name: "r", Append: func(b []byte, _ word, r int64) []byte { return append(b, armRegisters[r]...) }},
	{Name: "Rn", Text: "<r [19:16]>"},
	{Name: "Rd", Text: "<r [15:12]>"},
	{Name: "Rs", Text: "<r [11:8]>"},
	{Name: "Rm", Text: "<r [3:0]>"},
	{Name: "cond", Text: "<$?eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le>"},
	{Name: "c", Text: "<[35:32]?14=|*=<cond [35:32]>>"},
	{Name: "s", Text: "<[20]?|s>"},
	{Name: "shift", Text: "<$?lsl|lsr|asr|ror>"},
	{Name: "shifted", Append: appendShifted},
	{Name: "rotated", Text: "<$?|*=, ror #<$*8>>"},
	{Name: "list", Append: appendRegisterList},
	{Name: "offset", Append: appendOffset},
	{Name: "positive", Append: func(b []byte, _ word, n int64) []byte { return keepIf(n > 0, form.AppendInt(b, n)) }},
	{Name: "barrier", Text: "<[6:4]?4=dsb|dmb|isb><c> <[6:0]?0x6f=sy|*=<[5]?><[3:0]?10=ishst|ish|14=st|sy>>"},

	// A32.
	{Name: "operand", Text: "<[25]?<Rm><[4]?<shifted [6:5,11:7]>|<[7]?>, <shift [6:5]> <Rs>>|#<rotatedByte>>"},
	{Name: "rotatedByte", Append: appendRotatedByte},
	{Name: "single", Text: "<[20]?str|ldr><[22]?|b><[24,21]?1=t|*=>"},
	{Name: "extra", Text: "<[24,21]?1=<refuse>|*=><[20,6:5]?1=strh|ldrd|strd|5=ldrh|ldrsb|ldrsh>"},
	{Name: "indexed", Text: "[<Rn><[24]?], <[23]?-|>$|, <[23]?-|>$]<[21]?|!>>"},
	{Name: "address", Text: "<[24:23,21]-6?<$?[<Rn>]|*=[<Rn>, #<$>]>|*=<[24,21,19:16]?0x0f=<refuse>|0x3f=<refuse>|*=><displaced $>>"},
	{Name: "displaced", Text: "[<Rn><[24]?], #<[23]?-|><$>|, #<[23]?-|><$>]<[21]?|!>>"},
	{Name: "several", Append: func(b []byte, w word, _ int64) []byte { return keepIf(bits.OnesCount16(uint16(w)) > 1, b) }},
	{Name: "padded", Append: func(b []byte, _ word, n int64) []byte { return fmt.Appendf(b, "%08x", n) }},

	// Thumb.
	{Name: "Ld", Text: "r<[2:0]>"},
	{Name: "Ln", Text: "r<[5:3]>"},
	{Name: "sc", Text: "<[35:32]?14=s|*=<cond [35:32]>>"},
	{Name: "kept", Text: "<$?!|>"},
	{Name: "block", Append: appendBlock},
	{Name: "modified", Append: appendModified},
	{Name: "testing", Text: "<[24:21]?tst<c>.w|4=teq<c>|8=cmn<c>.w|13=cmp<c>.w>"},
	{Name: "wide", Text: "<[24:21]?and|bic|orr|orn|eor|8=add|10=adc|sbc|13=sub|rsb><s><c><[24:21]?3=|14=|*=.w>"},
	{Name: "sized", Text: "<[20,24,22:21]?strb|strh|str|8=ldrb<notPC>|ldrh<notPC>|ldr|12=ldrsb<notPC>|ldrsh<notPC>><c>.w"},
	{Name: "notPC", Text: "<[15:12]?15=<refuse>|*=>"}, // the PC there makes another instruction, such as a hint
	{Name: "base", Text: "<[19:16]?15=<refuse>|*=<Rn>>"},
	{Name: "byte", Text: "<positive [7:0]>"},
	{Name: "words", Text: "#<[23]?-|><positive [7:0]*4>"},

	// Floating point.
	{Name: "f", Text: "<[8]?f32|f64>"},
	{Name: "Fd", Text: "<[8]?s<[15:12,22]>|d<[22,15:12]>>"},
	{Name: "Fn", Text: "<[8]?s<[19:16,7]>|d<[7,19:16]>>"},
	{Name: "Fm", Text: "<[8]?s<[3:0,5]>|d<[5,3:0]>>"},
	{Name: "range", Append: appendRange},
}

var armRegisters = [16]string{"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "sl", "fp", "ip", "sp", "lr", "pc"}

// keepIf returns text, or refuses the word.
func keepIf(valid bool, text []byte) []byte {
	if !valid {
		return nil
	}
	return text
}

// appendShifted adds a shift, given as two bits of kind and five of amount. An amount of zero has a meaning of
// its own for each kind.
func appendShifted(b []byte, _ word, shift int64) []byte {
	kind, amount := shift>>5, shift&31
	if amount == 0 {
		return append(b, [4]string{"", ", lsr #32", ", asr #32", ", rrx"}[kind]...)
	}
	return form.AppendInt(append(b, [4]string{", lsl #", ", lsr #", ", asr #", ", ror #"}[kind]...), amount)
}

func appendRegisterList(b []byte, _ word, set int64) []byte {
	separator := "{"
	for rest := uint16(set); rest != 0; rest &= rest - 1 {
		b = append(append(b, separator...), armRegisters[bits.TrailingZeros16(rest)]...)
		separator = ", "
	}
	return keepIf(set != 0, append(b, '}'))
}

// appendRotatedByte adds A32's immediate. One that an assembler would have encoded with a smaller rotation is
// written in its parts.
func appendRotatedByte(b []byte, w word, _ int64) []byte {
	rotation := 2 * int(w.U(8, 4))
	value := bits.RotateLeft32(uint32(w.U(0, 8)), -rotation)
	for smaller := 0; smaller < rotation; smaller += 2 {
		if bits.RotateLeft32(value, smaller) <= 0xff {
			return form.AppendInt(append(form.AppendInt(b, w.U(0, 8)), ", "...), int64(rotation))
		}
	}
	return form.AppendInt(b, int64(int32(value)))
}

// appendModified adds Thumb's immediate: a byte, repeated or rotated.
func appendModified(b []byte, w word, _ int64) []byte {
	code := w.U(26, 1)<<4 | w.U(12, 3)<<1 | w.U(7, 1)
	if code < 8 {
		return form.AppendInt(b, w.U(0, 8)*[4]int64{1, 0x00010001, 0x01000100, 0x01010101}[code>>1])
	}
	return form.AppendInt(b, int64(bits.RotateLeft32(uint32(0x80|w.U(0, 7)), -int(code))))
}

// appendBlock adds a t or an e for each instruction of an IT block after the first.
func appendBlock(b []byte, w word, _ int64) []byte {
	for mask := w.U(0, 4); mask&7 != 0; mask <<= 1 {
		b = append(b, "te"[mask>>3&1^w.U(4, 1)])
	}
	return b
}

// appendRange adds a range of floating-point registers, whose length is given in words.
func appendRange(b []byte, w word, _ int64) []byte {
	letter, first, count := byte('s'), w.U(12, 4)<<1|w.U(22, 1), w.U(0, 8)
	if w.Bit(8) {
		letter, first, count = 'd', w.U(22, 1)<<4|w.U(12, 4), count/2
	}
	b = form.AppendInt(append(b, '{', letter), first)
	if count > 1 {
		b = form.AppendInt(append(b, '-', letter), first+count-1)
	}
	return keepIf(count > 0 && w.U(0, 8) <= 32 && first+count <= 32 && !w.Is(0x101, 0x101), append(b, '}'))
}
