package disasm

import (
	"encoding/binary"
	"math/bits"
)

func (s *armSplitter) thumb(in *Inst, b []byte) {
	inBlock := s.conditional > 0
	s.conditional = max(0, s.conditional-1)
	if w := word(binary.LittleEndian.Uint16(b)); in.Len == 2 {
		s.thumb16(in, w)
	} else {
		s.thumb32(in, w<<16|word(binary.LittleEndian.Uint16(b[2:])))
	}
	if inBlock && in.Flow == Stop {
		in.Flow = Next
	} else if inBlock && in.Flow != Next {
		in.Conditional = true
	}
}

func (s *armSplitter) thumb16(in *Inst, w word) {
	switch {
	case w.Is(0xfe00, 0xde00): // udf and svc, in place of two conditions
		if !w.Bit(8) {
			in.Flow = Stop
		}
	case w.Is(0xf000, 0xd000):
		in.branch(Jump, 4+w.S(0, 8)*2, true)
	case w.Is(0xf800, 0xe000):
		in.branch(Jump, 4+w.S(0, 11)*2, false)
	case w.Is(0xf500, 0xb100): // cbz, cbnz
		in.branch(Jump, 4+w.U(9, 1)<<6+w.U(3, 5)*2, true)
	case w == 0x4700|armLR<<3, w == 0x4687|armLR<<3, w.Is(0xff00, 0xbd00): // bx lr; mov pc, lr; pop {pc}
		in.Flow = Return
	case w.Is(0xff00, 0x4700): // bx, blx
		in.Flow = jumpOrCall(w.Bit(7))
	case w.Is(0xfd87, 0x4487): // add or mov to the PC
		in.Flow = Jump
	case w.Is(0xff00, 0xbe00): // bkpt
		in.Flow = Stop
	case w.Is(0xff00, 0xbf00) && w.U(0, 4) != 0 && w.U(4, 4) < 14: // it, where the mask ends in a one
		s.conditional = 4 - bits.TrailingZeros8(uint8(w))
	case w.Is(0xf800, 0x4800): // ldr
		s.literal(in, true, w.U(0, 8)*4, 4)
	case w.Is(0xf800, 0xa000):
		s.adr(in, w.U(8, 3), true, w.U(0, 8)*4)
	case w.Is(0xf800, 0x2800): // cmp
		s.compared = s.remember(w.U(8, 3), w.U(0, 8))
	}
}

// thumb32 takes an instruction with its first halfword in the upper bits.
func (s *armSplitter) thumb32(in *Inst, w word) {
	rn := w.U(16, 4)
	switch {
	case w.Is(0xf8008000, 0xf0008000):
		thumbBranch(in, w)
	case w.Is(0xfff0ffe0, 0xe8d0f000): // tbb, tbh
		in.Flow = Jump
		if rn == armPC {
			s.markData(in.End(), s.tableSize(1<<w.U(4, 1), s.cases(w.U(0, 4))))
		}
	case w.Is(0xffd08000, 0xe8908000), w.Is(0xffd08000, 0xe9108000), w.Is(0xff70f000, 0xf850f000): // ldm, ldr of the PC
		in.Flow = Jump
		if rn == armSP {
			in.Flow = Return
		} else if w.Is(0xff7f0000, 0xf85f0000) {
			s.literal(in, w.Bit(23), w.U(0, 12), 4)
		}
	case w.Is(0xfe1f0000, 0xf81f0000) && w.U(12, 4) != armPC && w.U(21, 2) != 3: // ldr of each size
		s.literal(in, w.Bit(23), w.U(0, 12), 1<<w.U(21, 2))
	case w.Is(0xff7f0000, 0xe95f0000): // ldrd
		s.literal(in, w.Bit(23), w.U(0, 8)*4, 8)
	case w.Is(0xff3f0e00, 0xed1f0a00): // vldr
		s.literal(in, w.Bit(23), w.U(0, 8)*4, 4<<w.U(8, 1))
	case w.Is(0xfbff8000, 0xf20f0000), w.Is(0xfbff8000, 0xf2af0000):
		s.adr(in, w.U(8, 4), !w.Bit(23), w.U(26, 1)<<11|w.U(12, 3)<<8|w.U(0, 8))
	case w.Is(0xfff0ff00, 0xf1b00f00): // cmp.w
		s.compared = s.remember(rn, w.U(0, 8))
	case w.Is(0xfff000ff, 0xe9d00000) && s.holds(s.addressed, rn): // ldrd of a constant that adr found
		s.markData(Addr(s.addressed.value), 8)
	case w.Is(0xfff00ff0, 0xf8500020) && s.holds(s.addressed, rn): // ldr from a table of words that adr found
		s.markData(Addr(s.addressed.value), 4*s.cases(w.U(0, 4)))
	}
}

func thumbBranch(in *Inst, w word) {
	sign, j1, j2 := w.S(26, 1), w.U(13, 1), w.U(11, 1)
	far := sign<<24 | (^(j1^sign)&1)<<23 | (^(j2^sign)&1)<<22 | w.U(16, 10)<<12 | w.U(0, 11)<<1
	switch {
	case w.Bit(12): // b.w, bl
		in.branch(jumpOrCall(w.Bit(14)), 4+far, false)
	case w.Bit(14):
		if !w.Bit(0) { // blx
			in.branch(Call, int64(in.armBase()-in.Addr)+far, false)
		}
	case w.U(23, 3) != 7:
		in.branch(Jump, 4+(sign<<20|j2<<19|j1<<18|w.U(16, 6)<<12|w.U(0, 11)<<1), true)
	case w.Is(0xfff0f000, 0xf7f0a000): // udf.w
		in.Flow = Stop
	case w.Is(0xffffff00, 0xf3de8f00): // subs pc, lr
		in.Flow = Return
	}
}

// tableSize measures the table after a tbb or tbh. Its entries count halfwords from its start, so it ends at
// the nearest case at the latest, and sooner if the number of cases is known.
func (s *armSplitter) tableSize(entry int, cases int64) int64 {
	table := s.run[s.at+4:]
	end := len(table)
	if cases > 0 {
		end = min(end, int(cases)*entry)
	}
	for at := 0; at+entry <= end; at += entry {
		to := int(table[at])
		if entry == 2 {
			to = int(binary.LittleEndian.Uint16(table[at:]))
		}
		if 2*to <= at { // padding, or no table at all
			return int64(at)
		}
		end = min(end, 2*to)
	}
	return int64(end)
}
