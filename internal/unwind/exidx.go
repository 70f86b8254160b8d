package unwind

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

// Exidx is the [Table] of 32-bit Arm's exception handling ABI. It has only the starts of functions, and the linker
// merges neighbours that unwind alike.
type Exidx struct {
	Arch  disasm.Arch
	Index Section // .ARM.exidx
	Extab Section // .ARM.extab
}

const exidxEntrySize = 8

// Len implements [Table].
func (x *Exidx) Len() int { return len(x.Index.Data) / exidxEntrySize }

// Start implements [Table].
func (x *Exidx) Start(i int) disasm.Addr {
	r := x.Index.readerAt(x.Arch, uint64(i)*exidxEntrySize)
	return r.prel31() &^ 1
}

// End implements [Table].
func (x *Exidx) End(int) disasm.Addr { return math.MaxUint64 }

func (r *reader) prel31() disasm.Addr {
	here := r.Addr
	return displace(r.arch, here, signExtend(r.uint(4), 31))
}

// Rule implements [Rules].
func (x *Exidx) Rule(addr disasm.Addr) (Rule, bool) {
	n := Search(x, addr)
	if n == 0 {
		return Rule{}, false
	}
	var buffer [32]byte
	instructions := x.appendInstructions(buffer[:0], n-1)
	if len(instructions) == 0 {
		return Rule{}, false
	}
	return runExidx(reader{Section: Section{Data: instructions}})
}

// appendInstructions gathers the unwinding instructions of entry i, which are packed in words from the top down.
func (x *Exidx) appendInstructions(instructions []byte, i int) []byte {
	const cantUnwind, compact = 1, 1 << 31
	r := x.Index.readerAt(x.Arch, uint64(i)*exidxEntrySize+4)
	entry := r
	word := r.uint(4)
	if word == cantUnwind {
		return nil
	}
	if word&compact == 0 {
		r = x.Extab.readerAt(x.Arch, uint64(entry.prel31()-x.Extab.Addr))
		word = r.uint(4)
	}
	var more uint64 // words
	switch personality := word >> 24; {
	case word&compact == 0: // a routine's address; those of GCC and LLVM go on alike
		word = r.uint(4)
		more = word >> 24
		instructions = append(instructions, byte(word>>16))
	case personality == 0x80:
		instructions = append(instructions, byte(word>>16))
	case personality <= 0x82:
		more = word >> 16 & 0xff
	default:
		return nil
	}
	instructions = append(instructions, byte(word>>8), byte(word))
	for range more {
		instructions = binary.BigEndian.AppendUint32(instructions, uint32(r.uint(4)))
	}
	if r.failed {
		return nil
	}
	return instructions
}

// runExidx follows the virtual stack pointer, as a register and an offset.
func runExidx(r reader) (Rule, bool) {
	const sp, lr, pc, finish = 13, 14, 15, 0xb0
	rule := Rule{onlyAtCalls: true}
	base, offset := disasm.Reg(sp), int64(0)
	pop := func(mask uint16) {
		for ; mask != 0; mask &= mask - 1 {
			rule.set(disasm.Reg(bits.TrailingZeros16(mask)), at(base, offset))
			offset += 4
		}
	}
	for len(r.Data) > 0 && r.Data[0] != finish {
		switch op := r.byte(); {
		case op < 0x40:
			offset += int64(op)*4 + 4
		case op < 0x80:
			offset -= int64(op&0x3f)*4 + 4
		case op < 0x90:
			mask := uint16(op)<<12 | uint16(r.byte())<<4
			r.failed = r.failed || mask == 0 // refuses to unwind
			pop(mask)
		case op < 0xa0:
			base, offset = disasm.Reg(op&0xf), 0
			r.failed = rule.changed.Has(base)
		case op < 0xb0: // r4 and up, and perhaps lr
			pop((2<<(op&7)-1)<<4 | uint16(op&8)<<11)
		case op == 0xb1:
			pop(uint16(r.byte() & 0xf))
		case op == 0xb2:
			offset += 0x204 + int64(r.uleb())*4
		case op == 0xb3: // the rest pop floating-point registers
			offset += int64(r.byte()&0xf)*8 + 12
		case op&0xf8 == 0xb8:
			offset += int64(op&7)*8 + 12
		case op == 0xc8, op == 0xc9:
			offset += int64(r.byte()&0xf)*8 + 8
		case op&0xf8 == 0xd0:
			offset += int64(op&7)*8 + 8
		default:
			r.failed = true
		}
		if r.failed {
			return Rule{}, false
		}
	}
	rule.cfa = is(base, offset)
	switch {
	case rule.changed.Has(pc): // only a signal trampoline restores it
		rule.ra, rule.signal, rule.onlyAtCalls = rule.registers[pc], true, false
	case rule.changed.Has(lr):
		rule.ra = rule.registers[lr]
	default:
		rule.ra = is(lr, 0)
	}
	return rule, rule.cfa.kind != undefined
}
