package disasm

import (
	"debug/elf"
	"encoding/binary"
)

const (
	riscvOpcode = 0x7f // the mask
	riscvAuipc  = 0x17
	riscvRA     = 1
	// riscvCallerSaved is ra, t0 to t6 and a0 to a7.
	riscvCallerSaved = 1<<1 | 7<<5 | 0xff<<10 | 0xf<<28
)

// splitRISCV appends RISC-V instructions, whose lowest bits give their length.
func (l *Listing) splitRISCV(run []byte, addr Addr) {
	for len(run) > 0 {
		size := 4
		switch b := run[0]; {
		case b&3 != 3:
			size = 2
		case b&0x3f == 0x1f:
			size = 6
		case b&0x7f == 0x3f:
			size = 8
		}
		if size > len(run) {
			l.add(addr, len(run))
			return
		}
		if in := l.add(addr, size); size == 2 {
			riscvCompressedFlow(in, word(binary.LittleEndian.Uint16(run)), l.Arch.Class)
		} else if size == 4 {
			riscvFlow(in, readWord(run, elf.ELFDATA2LSB))
		}
		run, addr = run[size:], addr+Addr(size)
	}
}

func riscvFlow(in *Inst, w word) {
	switch w & riscvOpcode {
	case 0x6f: // jal
		in.branch(jumpOrCall(w.U(7, 5) != 0), w.S(31, 1)<<20|w.U(12, 8)<<12|w.U(20, 1)<<11|w.U(21, 10)<<1, false)
	case 0x67: // jalr
		in.Flow = jumpOrCall(w.U(7, 5) != 0)
		if w == 0x67|riscvRA<<15 {
			in.Flow = Return
		}
	case 0x63:
		if w.U(13, 2) != 1 {
			in.branch(Jump, w.S(31, 1)<<12|w.U(7, 1)<<11|w.U(25, 6)<<5|w.U(8, 4)<<1, true)
		}
	case 0x73:
		switch w {
		case 0x00100073, 0xc0001073: // ebreak, unimp
			in.Flow = Stop
		case 0x10200073, 0x30200073: // sret, mret
			in.Flow = Return
		}
	}
}

func riscvCompressedFlow(in *Inst, w word, class elf.Class) {
	switch {
	case w == 0, w == 0x9002: // unimp, ebreak
		in.Flow = Stop
	case w == 0x8002|riscvRA<<7:
		in.Flow = Return
	case w.Is(0xe07f, 0x8002) && w.U(7, 5) != 0: // jr, jalr
		in.Flow = jumpOrCall(w.Bit(12))
	case w.Is(0xe003, 0xa001), w.Is(0xe003, 0x2001) && class == elf.ELFCLASS32: // j, jal
		in.branch(jumpOrCall(!w.Bit(15)), w.S(12, 1)<<11|w.U(8, 1)<<10|w.U(9, 2)<<8|w.U(6, 1)<<7|
			w.U(7, 1)<<6|w.U(2, 1)<<5|w.U(11, 1)<<4|w.U(3, 3)<<1, false)
	case w.Is(0xc003, 0xc001): // beqz, bnez
		in.branch(Jump, w.S(12, 1)<<8|w.U(5, 2)<<6|w.U(2, 1)<<5|w.U(10, 2)<<3|w.U(3, 2)<<1, true)
	}
}

func isRISCVNop(enc []byte) bool {
	return string(enc) == "\x01\x00" || string(enc) == "\x13\x00\x00\x00"
}

// riscvHalf describes an instruction's part in building addresses from auipc. The destination of a far call,
// auipc and jalr, is an Operand and not a Branch, because the text of jalr does not end in it.
func riscvHalf(in *Inst, enc []byte) half {
	h := half{sets: NoReg, uses: NoReg, clobbers: 1<<32 - 1}
	switch {
	case len(enc) == 2:
		h.clobbers = riscvCompressedWrites(word(binary.LittleEndian.Uint16(enc)))
	case len(enc) == 4:
		h.riscv(readWord(enc, elf.ELFDATA2LSB), in.Addr)
	}
	if in.Flow == Call {
		h.clobbers |= riscvCallerSaved
	}
	return h
}

func (h *half) riscv(w word, addr Addr) {
	rd, rs, vector := gpr(w, 7), gpr(w, 15), w.U(12, 3) == 0 || w.Bit(14)
	h.clobbers = 1 << rd
	switch op := w & riscvOpcode; {
	case op == riscvAuipc && rd != 0:
		h.sets, h.value = rd, int64(addr)+w.S(12, 20)<<12
	case op == 0x03, op == 0x67, w.Is(0x707f, 0x13), op == 0x07 && !vector: // loads, jalr, addi
		h.uses, h.value = rs, w.S(20, 12)
	case op == 0x23, op == 0x27 && !vector: // stores
		h.uses, h.value, h.clobbers = rs, w.S(25, 7)<<5|w.U(7, 5), 0
	case op == 0x63:
		h.clobbers = 0
	case w == 0x73: // ecall
		h.clobbers = 3 << 10
	}
}

// riscvCompressedWrites returns the registers that a compressed instruction may change.
func riscvCompressedWrites(w word) uint32 {
	switch quadrant, op := w.U(0, 2), w.U(13, 3); {
	case op > 4: // stores and branches
		return 0
	case quadrant == 0:
		return 1 << (8 + w.U(2, 3))
	case quadrant == 1 && op == 4:
		return 1 << (8 + w.U(7, 3))
	default:
		return 1 << w.U(7, 5)
	}
}
