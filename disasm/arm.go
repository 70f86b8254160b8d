package disasm

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

const (
	armSP = 13
	armLR = 14
	armPC = 15
)

// armSplitter cuts one run of A32 or Thumb code. Stripped files have no mapping symbols, so it finds their
// literal pools and jump tables from the instructions that read them.
type armSplitter struct {
	run  []byte
	addr Addr
	data []bool // by halfword
	at   int    // the offset of the current instruction
	// missed says that some data turned out to lie behind, where it was taken for instructions.
	missed bool

	conditional int // how many more instructions an IT block makes conditional
	compared    armValue
	addressed   armValue
}

// armValue is the constant of the latest cmp or adr.
type armValue struct {
	reg, value int64
	until      int // the offset at which it is too old to trust
}

func (s *armSplitter) remember(reg, value int64) armValue {
	const reach = 20 // bytes: a few instructions
	return armValue{reg, value, s.at + reach}
}

func (s *armSplitter) holds(v armValue, reg int64) bool { return v.reg == reg && s.at < v.until }

func (l *Listing) splitARM(run []byte, addr Addr, mode Mode) {
	first := len(l.Insts)
	s := armSplitter{run: run, addr: addr, data: make([]bool, len(run)/2+1)}
	s.split(l, mode)
	if s.missed {
		l.Insts = l.Insts[:first]
		s = armSplitter{run: run, addr: addr, data: s.data}
		s.split(l, mode)
	}
}

func (s *armSplitter) split(l *Listing, mode Mode) {
	for s.at < len(s.run) {
		rest, addr := s.run[s.at:], s.addr+Addr(s.at)
		if s.data[s.at/2] {
			size := len(rest)
			if n := slices.Index(s.data[s.at/2:], false); n >= 0 {
				size = min(size, 2*n)
			}
			l.splitFixed(rest[:size], addr, Inst{Mode: Data, Flow: Stop})
			s.at, s.conditional = s.at+size, 0
			continue
		}
		size := 4
		if mode == Thumb && len(rest) >= 2 && rest[1] < 0xe8 {
			size = 2
		}
		whole := size <= len(rest) && (size == 2 || !s.data[s.at/2+1])
		if !whole {
			size = min(2, len(rest))
		}
		in := l.add(addr, size)
		in.Mode = mode
		if whole {
			s.classify(in, rest)
		}
		s.at += size
	}
}

// classify reads instructions as little-endian, which they also are in the big-endian format that Linux uses.
func (s *armSplitter) classify(in *Inst, b []byte) {
	if in.Mode != Thumb {
		s.a32(in, word(binary.LittleEndian.Uint32(b)))
	} else {
		s.thumb(in, b)
	}
	in.Target &= 1<<32 - 1
}

// markData records size bytes of data at addr, as far as they lie within the run.
func (s *armSplitter) markData(addr Addr, size int64) {
	if addr-s.addr >= Addr(len(s.run)) {
		return
	}
	from := int(addr - s.addr)
	for i := from / 2; i < min((from+int(size)+1)/2, len(s.data)); i++ {
		s.missed = s.missed || !s.data[i] && 2*i <= s.at
		s.data[i] = true
	}
}

// armBase returns the base of an instruction's PC-relative operands.
func (in *Inst) armBase() Addr {
	if in.Mode == Thumb {
		return (in.Addr + 4) &^ 3
	}
	return in.Addr + 8
}

// literal records an operand at offset from the PC, added or subtracted, of which size bytes are loaded.
func (s *armSplitter) literal(in *Inst, add bool, offset, size int64) {
	if !add {
		offset = -offset
	}
	in.Ref, in.Target = Operand, in.armBase()+Addr(offset)
	if size > 0 {
		s.markData(in.Target, size)
	}
}

// adr records an instruction that only computes an address, which may be of code.
func (s *armSplitter) adr(in *Inst, reg int64, add bool, offset int64) {
	s.literal(in, add, offset, 0)
	s.addressed = s.remember(reg, int64(in.Target))
}

// cases returns the number of entries in a jump table, from the check of its index, or zero.
func (s *armSplitter) cases(index int64) int64 {
	if s.holds(s.compared, index) {
		return s.compared.value + 1
	}
	return 0
}

func (s *armSplitter) a32(in *Inst, w word) {
	const always, unconditional = 14, 15
	rn, rd, fromPC := w.U(16, 4), w.U(12, 4), w.U(16, 4) == armPC
	switch {
	case w.U(28, 4) == unconditional:
		if w.U(25, 3) == 5 { // blx
			in.branch(Call, 8+w.S(0, 24)*4+w.U(24, 1)*2, false)
		}
	case w.U(25, 3) == 5: // b, bl
		in.branch(jumpOrCall(w.Bit(24)), 8+w.S(0, 24)*4, false)
	case w.Is(0x0fffffff, 0x012fff1e), w.Is(0x0fefffff, 0x01a0f00e), w.Is(0x0fffffff, 0x049df004):
		in.Flow = Return // bx lr; mov pc, lr; pop {pc}
	case w.Is(0x0fffffd0, 0x012fff10): // bx, blx
		in.Flow = jumpOrCall(w.Bit(5))
	case w.Is(0x0e108000, 0x08108000): // ldm with the PC, from the stack or the frame
		in.Flow = Jump
		if rn == armSP || rn == 11 {
			in.Flow = Return
		}
	case w.Is(0xfff000f0, 0xe7f000f0), w.Is(0xfff000f0, 0xe1200070): // udf, bkpt
		in.Flow = Stop
	case w.Is(0x0c100000, 0x04100000) && !w.Is(0x02000010, 0x02000010): // ldr, ldrb
		if rd == armPC {
			in.Flow = Jump
		}
		if fromPC && w.Is(0x03200000, 0x01000000) {
			s.literal(in, w.Bit(23), w.U(0, 12), 4-3*w.U(22, 1))
		} else if w.Is(0x0ffffff0, 0x079ff100) { // ldr pc, [pc, index, lsl #2]
			s.markData(in.armBase(), 4*s.cases(w.U(0, 4)))
		}
	case w.Is(0x0e000090, 0x00000090): // multiplications, and loads of other sizes
		if size := [8]int64{2: 8, 5: 2, 6: 1, 7: 2}[w.U(20, 1)<<2|w.U(5, 2)]; size != 0 && w.Is(0x016f0000, 0x014f0000) {
			s.literal(in, w.Bit(23), w.U(8, 4)<<4|w.U(0, 4), size)
		}
	case w.Is(0x0f3f0e00, 0x0d1f0a00): // vldr
		s.literal(in, w.Bit(23), w.U(0, 8)*4, 4<<w.U(8, 1))
	case w.Is(0x0ff00f00, 0x03500000): // cmp
		s.compared = s.remember(rn, w.U(0, 8))
	case w.U(26, 2) != 0, w.U(23, 2) == 2: // what has no destination register in the usual place
	case rd == armPC:
		in.Flow = Jump
	case w.Is(0x0fff0000, 0x028f0000), w.Is(0x0fff0000, 0x024f0000): // adr
		s.adr(in, rd, w.Bit(23), int64(uint32(w.U(0, 8)*(1<<32+1)>>(2*w.U(8, 4)))))
	}
	// Before Armv5, and to reach the kernel's helpers, a call is mov lr, pc and a jump.
	if in.Flow == Jump && in.Ref != Branch && s.at >= 4 && readWord(s.run[s.at-4:], elf.ELFDATA2LSB).Is(0x0fffffff, 0x01a0e00f) {
		in.Flow = Call
	}
	in.Conditional = in.Flow != Next && w.U(28, 4) < always
}
