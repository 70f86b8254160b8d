package disasm

import "debug/elf"

// splitPPC64 appends PowerPC instructions. A prefix and the word after it are one instruction.
func (l *Listing) splitPPC64(run []byte, addr Addr) {
	order, at := l.Arch.Data, 0
	for size := 0; at+4 <= len(run); at += size {
		w, here := readWord(run[at:], order), addr+Addr(at)
		size = ppcData(run, at, order)
		switch {
		case size > 0:
			l.splitFixed(run[at:at+size], here, Inst{Mode: Data, Flow: Stop})
		case at+8 <= len(run) && l.Arch.Class == elf.ELFCLASS64 && ppcIsPrefixed(w, readWord(run[at+4:], order)):
			size = 8
			if in := l.add(here, size); ppcIsRelative(w) {
				in.refer(ppcLongOffset(w, readWord(run[at+4:], order)))
			}
		default:
			size = 4
			ppcFlow(l.add(here, size), w)
		}
	}
	l.splitFixed(run[at:], addr+Addr(at), Inst{})
}

// ppcIsPrefixed reports whether two words form a prefixed instruction. The check is strict, since the
// traceback tables between functions hold words that look like a prefix.
func ppcIsPrefixed(prefix, suffix word) bool {
	if prefix.U(26, 6) != 1 {
		return false
	}
	var suffixes uint64 // the primary opcodes that may follow
	switch {
	case prefix.Is(0x03ec0000, 0x00000000): // eight-byte loads and stores
		suffixes = 1<<41 | 1<<42 | 1<<43 | 1<<46 | 1<<47 | 3<<50 | 3<<54 | 7<<56 | 7<<60
	case prefix.Is(0x03ec0000, 0x02000000): // modified loads and stores, and paddi
		suffixes = 1<<14 | 1<<32 | 1<<34 | 1<<36 | 1<<38 | 1<<40 | 1<<42 | 1<<44 | 1<<48 | 1<<50 | 1<<52 | 1<<54
	case prefix.Is(0x03ff0000, 0x01000000): // eight-byte operations on registers
		suffixes = 7 << 32
	case prefix.Is(0x03ff0000, 0x03900000): // masked matrix operations
		suffixes = 1 << 59
	case prefix == 0x07000000: // pnop, before anything but a branch
		suffixes = ^uint64(0xf << 16)
	}
	return suffixes>>suffix.U(26, 6)&1 != 0
}

// ppcIsRelative reports whether a prefix makes its load, store or addition relative to its own address.
func ppcIsRelative(prefix word) bool { return prefix.Is(0x01100000, 0x00100000) }

func ppcLongOffset(prefix, suffix word) int64 { return prefix.S(0, 18)<<16 | suffix.U(0, 16) }

// ppcAddpcisOffset returns what addpcis adds to its own address.
func ppcAddpcisOffset(w word) int64 { return 4 + (w.S(6, 10)<<6|w.U(16, 5)<<1|w.U(0, 1))<<16 }

// ppcReadPC is bcl 20,31 to the next instruction, which only puts that address in the link register.
const ppcReadPC = 0x429f0005

func ppcFlow(in *Inst, w word) {
	flow, conditional := jumpOrCall(w.Bit(0)), !w.Is(0x14<<21, 0x14<<21)
	switch w.U(26, 6) {
	case 16:
		if w.Is(0xffff0003, ppcReadPC&0xffff0003) { // a longer hop skips data that the code goes on to read
			flow = Jump
		}
		in.branch(flow, w.S(2, 14)*4, conditional)
		if w == ppcReadPC {
			in.Flow = Next
		}
	case 18:
		in.branch(flow, w.S(2, 24)*4, false)
	case 19:
		switch w.U(1, 10) {
		case 16: // to the link register
			if flow == Jump {
				flow = Return
			}
			in.Flow, in.Conditional = flow, conditional
		case 528, 560: // to the count or the target register
			in.Flow, in.Conditional = flow, conditional
		case 18, 50, 82, 146, 274, 306: // rfid and the other returns from an interrupt
			in.Flow = Return
		}
	case 2, 3, 31: // the traps whose conditions cannot all fail
		if w.Is(0xfbe00000, 0x0be00000) || w.Is(0xffe0077f, 0x7fe00008) {
			in.Flow = Stop
		}
	}
	if in.Ref == Branch && w.Bit(1) { // absolute
		in.Target -= in.Addr
	}
}
