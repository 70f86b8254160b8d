package disasm

import "github.com/hotasm/hotasm/disasm/internal/bitfield"

const s390ReturnAddress = 14

// s390StubEnd starts the last 16 bytes of a PLT stub: lgf %r1,12(%r1), a jg, and the word of data that lgf reads.
const s390StubEnd = "\xe3\x10\x10\x0c\x00\x14\xc0\xf4"

// splitS390X appends z/Architecture instructions, whose first two bits give their length.
func (l *Listing) splitS390X(run []byte, addr Addr) {
	for afterBasr := false; len(run) > 0; {
		size := [4]int{2, 4, 4, 6}[run[0]>>6]
		if size > len(run) {
			l.add(addr, len(run))
			return
		}
		s390Flow(l.add(addr, size), bitfield.Top48(run[:size]))
		if afterBasr && len(run) >= 16 && string(run[:len(s390StubEnd)]) == s390StubEnd {
			s390Flow(l.add(addr+6, 6), bitfield.Top48(run[6:12]))
			l.splitFixed(run[12:16], addr+12, Inst{Mode: Data, Flow: Stop})
			size = 16
		}
		afterBasr = string(run[:size]) == "\x0d\x10" // basr %r1,%r0
		run, addr = run[size:], addr+Addr(size)
	}
}

// findS390Switches tells the jumps through %r14 from returns. Once LLVM has saved the return address, it uses that
// register like any other.
func (l *Listing) findS390Switches() {
	for i := range l.Insts {
		if l.Insts[i].Flow == Return && l.s390LoadsCase(i) {
			l.Insts[i].Flow = Jump
		}
	}
}

// s390LoadsCase reports whether %r14 comes from a table just before instruction i.
func (l *Listing) s390LoadsCase(i int) bool {
	const reach, lgdr = 8, 0xb3cd
	for at := i - 1; at >= max(0, i-reach) && l.Insts[at].Flow == Next; at-- {
		w := bitfield.Top48(l.Encoding(at))
		if idiom := s390Idiom(w); idiom == ClosesFrame || w.U(32, 16) == lgdr || w.U(36, 4) == s390ReturnAddress {
			return idiom == Indexes
		}
	}
	return false
}

func s390Flow(in *Inst, w word) {
	mask, sub := w.U(36, 4), w.U(32, 4)
	short, long := w.S(16, 16)*2, w.S(0, 32)*2
	switch w.U(40, 8) {
	case 0x00:
		in.Mode, in.Flow = Data, Stop // never an instruction: padding, or a trap
	case 0x05, 0x0c, 0x0d: // balr, bassm, basr; with register 0 they only save their own address
		if sub != 0 {
			in.Flow = Call
		}
	case 0x45, 0x4d: // bal, bas
		in.Flow = Call
	case 0x06: // bctr
		if sub != 0 {
			in.Flow, in.Conditional = Jump, true
		}
	case 0x46, 0x86, 0x87: // bct, bxh, bxle
		in.Flow, in.Conditional = Jump, true
	case 0x07: // bcr
		if sub == s390ReturnAddress {
			s390Masked(in, Return, mask)
		} else if sub != 0 {
			s390Masked(in, Jump, mask)
		}
	case 0x47: // bc
		s390Masked(in, Jump, mask)
	case 0x84, 0x85: // brxh, brxle
		in.branch(Jump, short, true)
	case 0xb9:
		if w.U(32, 8) == 0x46 && w.U(16, 4) != 0 { // bctgr
			in.Flow, in.Conditional = Jump, true
		}
	case 0xa7:
		s390Relative(in, mask, sub, short)
	case 0xc0:
		if sub == 0 { // larl
			in.refer(long)
		} else if sub < 6 {
			s390Relative(in, mask, sub, long)
		}
	case 0xc4: // lgrl, strl and the like
		if 0b1111_1001_1111_0100>>sub&1 != 0 {
			in.refer(long)
		}
	case 0xc6: // exrl, pfdrl, cgrl and the like
		if 0b1111_0101_1111_0101>>sub&1 != 0 {
			in.refer(long)
		}
	case 0xcc:
		if sub == 6 { // brcth
			in.branch(Jump, long, true)
		}
	case 0xe3, 0xeb, 0xec:
		s390Extended(in, w)
	}
}

// s390Masked sets the flow of a branch on the condition code, which has a bit in mask for each of its values.
func s390Masked(in *Inst, flow Flow, mask int64) {
	if mask != 0 {
		in.Flow, in.Conditional = flow, mask != 15
	}
}

func s390Relative(in *Inst, mask, op, offset int64) {
	switch op {
	case 4: // brc; with no condition it is a nop, whose text still ends in a destination
		in.branch(Next, offset, false)
		s390Masked(in, Jump, mask)
	case 5: // bras
		in.branch(Call, offset, false)
	case 6, 7: // brct
		in.branch(Jump, offset, true)
	}
}

// s390Extended covers the instructions whose last byte completes the opcode.
func s390Extended(in *Inst, w word) {
	switch w.U(40, 8)<<8 | w.U(0, 8) {
	case 0xec44, 0xec45, 0xec64, 0xec65, 0xec76, 0xec77, 0xec7c, 0xec7d, 0xec7e, 0xec7f: // brxhg, cgrj, cgij
		in.branch(Jump, w.S(16, 16)*2, true)
	case 0xe346, 0xeb44, 0xeb45, 0xece4, 0xece5, 0xecf6, 0xecf7, 0xecfc, 0xecfd, 0xecfe, 0xecff: // bctg, bxhg, cgrb
		in.Flow, in.Conditional = Jump, true
	case 0xe347: // bic
		s390Masked(in, Jump, w.U(36, 4))
	}
}
