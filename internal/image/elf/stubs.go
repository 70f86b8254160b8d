package elf

import (
	"bytes"
	"encoding/binary"

	"github.com/hotasm/hotasm/disasm"
)

// stubReader recognises one architecture's stubs.
type stubReader struct {
	encoding
	got         disasm.Addr // the base that i386's %ebx or PowerPC's r2 holds
	ripRelative bool        // x86-64, whose x32 ABI has 32-bit addresses
}

// A matcher returns the length of the stub that code starts with, or zero, and the slot that it jumps through.
type matcher func(r stubReader, code []byte, addr disasm.Addr) (length int, slot disasm.Addr)

// x86 matches [endbr] [mov $index,%r11d or %ecx, from mold] [bnd] jmp *slot.
func (r stubReader) x86(code []byte, addr disasm.Addr) (int, disasm.Addr) {
	rest := code
	if bytes.HasPrefix(rest, []byte{0xf3, 0x0f, 0x1e}) {
		rest = tail(rest, 4)
	}
	if r.ripRelative && bytes.HasPrefix(rest, []byte{0x41, 0xbb}) {
		rest = tail(rest, 6)
	} else if !r.ripRelative && bytes.HasPrefix(rest, []byte{0xb9}) {
		rest = tail(rest, 5)
	}
	rest = bytes.TrimPrefix(rest, []byte{0xf2})
	if len(rest) < 6 || rest[0] != 0xff {
		return 0, 0
	}
	length, distance := len(code)-len(rest)+6, signed(r.u32(rest[2:]), 32)
	switch {
	case rest[1] == 0x25 && r.ripRelative:
		return length, r.displace(addr+disasm.Addr(length), distance)
	case rest[1] == 0x25:
		return length, r.displace(0, distance)
	case rest[1] == 0xa3:
		return length, r.displace(r.got, distance)
	}
	return 0, 0
}

// little returns word i of code that is little-endian whatever the data are, or zero.
func little(code []byte, i int) uint32 {
	if len(code) < 4*i+4 {
		return 0
	}
	return binary.LittleEndian.Uint32(code[4*i:])
}

// arm64 matches [bti c] adrp x16,page; ldr x17,[x16,#offset], which an add and a br follow.
func (r stubReader) arm64(code []byte, addr disasm.Addr) (int, disasm.Addr) {
	i := 0
	if little(code, 0) == 0xd503245f {
		i++
	}
	adrp, ldr := little(code, i), little(code, i+1)
	if adrp&0x9f00001f != 0x90000010 || ldr&0xffc003ff != 0xf9400211 {
		return 0, 0
	}
	page := signed(adrp>>5<<2|adrp>>29&3, 21) << 12
	return 4 * (i + 3), r.displace((addr+disasm.Addr(4*i))&^0xfff, page+int64(ldr>>10&0xfff)*8)
}

// thumbBxPC is how Thumb code enters the Arm code at the next word.
const thumbBxPC = 0x4778

// arm matches [bx pc], then add ip,pc,#n; add ip,ip,#n...; ldr pc,[ip,#n]! or the long form, which loads the
// distance from a literal.
func (r stubReader) arm(code []byte, addr disasm.Addr) (int, disasm.Addr) {
	i := 0
	if uint16(little(code, 0)) == thumbBxPC {
		i++
	}
	pc := addr + disasm.Addr(4*i) + 8
	if little(code, i) == 0xe59fc004 && little(code, i+1) == 0xe08cc00f {
		return 4 * (i + 4), r.displace(pc+4, int64(little(code, i+3)))
	}
	if little(code, i)&^0xfff != 0xe28fc000 {
		return 0, 0
	}
	for last := i + 3; i <= last; i++ {
		switch word := little(code, i); word &^ 0xfff {
		case 0xe28fc000, 0xe28cc000:
			value, rotation := word&0xff, word>>8&0xf*2
			pc = r.displace(pc, int64(value>>rotation|value<<(32-rotation)))
		case 0xe5bcf000:
			return 4 * (i + 1), r.displace(pc, int64(word&0xfff))
		default:
			return 0, 0
		}
	}
	return 0, 0
}

// ppc64 matches [std r2,24 or 40(r1)], a load of r12 from the TOC or relative to the stub, and mtctr r12. The
// stub ends with the next branch that is unconditional.
func (r stubReader) ppc64(code []byte, addr disasm.Addr) (int, disasm.Addr) {
	const longest, mtctr, bctr, nop = 12, 0x7d8903a6, 0x4e800420, 0x60000000
	word := func(i int) uint32 { return uint32(r.get(slice(code, uint64(4*i), 4))) }
	// Every word of a stripped library comes here, so most are turned away by their opcode's byte.
	if len(code) < 4 || code[0] != 0xf8 && code[0] != 0x04 && code[3] != 0xf8 && code[3] != 0x04 {
		return 0, 0
	}
	i, slot := 0, r.got
	saved := word(0) == 0xf8410018 || word(0) == 0xf8410028
	if saved {
		i++
		if word(i) == nop {
			i++
		}
	}
	switch {
	case word(i)&^0x3ffff == 0x04100000 && word(i+1)&^0xffff == 0xe5800000: // pld r12
		slot = r.displace(addr+disasm.Addr(4*i), signed(uint64(word(i))<<16|uint64(word(i+1)&0xffff), 34))
		i += 2
	case !saved:
		return 0, 0
	default:
		if word(i)&0xfc1f0000 == 0x3c020000 { // addis from r2
			slot = r.displace(slot, signed(word(i), 16)<<16)
			i++
		}
		if word(i)&0xffe00003 != 0xe9800000 { // ld r12
			return 0, 0
		}
		slot = r.displace(slot, signed(word(i), 16))
		i++
	}
	if word(i) != mtctr && word(i+1) != mtctr {
		return 0, 0
	}
	for ; i < longest; i++ {
		if word(i) == bctr || word(i)&0xfc000003 == 0x48000000 {
			return 4 * (i + 1), slot
		}
	}
	return 0, 0
}

// s390x matches larl %r1,slot; lg %r1,0(%r1), which a branch follows.
func (r stubReader) s390x(code []byte, addr disasm.Addr) (int, disasm.Addr) {
	if len(code) < 14 || r.u16(code) != 0xc010 || r.get(code[6:12]) != 0xe31010000004 {
		return 0, 0
	}
	return 14, r.displace(addr, 2*signed(r.u32(code[2:]), 32))
}

// riscv matches auipc t3,high; ld or lw t3,low(t3), which a jalr follows.
func (r stubReader) riscv(code []byte, addr disasm.Addr) (int, disasm.Addr) {
	auipc, load := little(code, 0), little(code, 1)
	if auipc&0xfff != 0xe17 || load&0xfefff != 0xe2e03 {
		return 0, 0
	}
	return 12, r.displace(addr, signed(auipc&^0xfff, 32)+signed(load>>20, 12))
}
