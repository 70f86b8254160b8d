package disasm

import "debug/elf"

const (
	arm64Nop = 0xd503201f
	// arm64CallerSaved is x0 to x18, and the link register.
	arm64CallerSaved = 1<<19 - 1 | 1<<30
)

// arm64Flow sets the flow and target that one instruction shows by itself.
func arm64Flow(in *Inst, w word) {
	switch {
	case w.Is(0x7c000000, 0x14000000): // b, bl
		in.branch(jumpOrCall(w.Bit(31)), w.S(0, 26)*4, false)
	case w.Is(0xff000000, 0x54000000): // b.cond and bc.cond; conditions 14 and 15 both mean always
		in.branch(Jump, w.S(5, 19)*4, w.U(0, 4) < 14)
	case w.Is(0x7e000000, 0x34000000): // cbz, cbnz
		in.branch(Jump, w.S(5, 19)*4, true)
	case w.Is(0x7e000000, 0x36000000): // tbz, tbnz
		in.branch(Jump, w.S(5, 14)*4, true)
	case w.Is(0xfedff000, 0xd61f0000): // br and blr, with or without authentication
		in.Flow = jumpOrCall(w.Bit(21))
	case w.Is(0xfffff000, 0xd65f0000), w.Is(0xffdff000, 0xd69f0000): // ret, retaa, eret, drps
		in.Flow = Return
	case w.Is(0xffff0000, 0), w.Is(0xffe0001f, 0xd4200000), w.Is(0xffe0001f, 0xd4400000): // udf, brk, hlt
		in.Flow = Stop
	case w.Is(0x9f000000, 0x10000000): // adr
		in.refer(arm64AdrOffset(w))
	case w.Is(0x3b000000, 0x18000000): // a load of a literal
		in.refer(w.S(5, 19) * 4)
	}
}

func arm64AdrOffset(w word) int64 { return w.S(5, 19)<<2 | w.U(29, 2) }

const adrpMask, adrpBits = 0x9f000000, 0x90000000

func arm64IsAdrp(w word) bool { return w.Is(adrpMask, adrpBits) }

// arm64Page returns what an adrp at addr computes.
func arm64Page(w word, addr Addr) int64 { return int64(addr&^0xfff) + arm64AdrOffset(w)<<12 }

func isARM64Nop(enc []byte) bool { return len(enc) == 4 && readWord(enc, elf.ELFDATA2LSB) == arm64Nop }

// arm64Half describes an instruction's part in building addresses from adrp.
func arm64Half(in *Inst, enc []byte) half {
	h := half{sets: NoReg, uses: NoReg}
	if len(enc) != 4 {
		return h
	}
	w := readWord(enc, elf.ELFDATA2LSB) // instructions are little-endian whatever the order of data
	var e Effects
	e.arm64(w, in.Addr)
	h.clobbers = uint32(e.Writes)
	switch {
	case arm64IsAdrp(w):
		h.sets, h.value = e.Dst, e.Mem.Disp
	case w.Is(0xffc00000, 0x91000000), w.Is(0x3b000000, 0x39000000):
		// The only forms that a low-12-bits relocation applies to: add, and access at an unsigned offset.
		h.uses, h.value = e.Mem.Base, e.Mem.Disp
	case in.Flow == Call:
		h.clobbers |= arm64CallerSaved
	}
	return h
}
