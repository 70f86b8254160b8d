package unwind

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

// thread is a dump of a stack, and the registers of one of its frames.
type thread struct {
	arch  disasm.Arch
	abi   *abi
	regs  Registers
	stack []byte
	base  uint64 // the address of the dump
	// missed is the last address that was asked for and is not in the dump.
	missed uint64
	// spLost is set when the stack pointer is only a lower bound.
	spLost bool

	restored   [registerCount]uint64
	expression []byte
}

func (t *thread) load(addr, size uint64) (uint64, bool) {
	offset := addr - t.base
	if offset > uint64(len(t.stack)) || size > uint64(len(t.stack))-offset {
		t.missed = addr
		return 0, false
	}
	return decode(t.stack[offset:offset+size], t.arch.Data == elf.ELFDATA2MSB), true
}

// value returns what is at a location that is not sameValue.
func (t *thread) value(r *Rule, l location) (v uint64, known bool) {
	switch l.kind {
	case isOffset, atOffset:
		v, known = t.regs.get(l.base)
		v = t.abi.wrap(v + uint64(l.offset))
	case isExpression, atExpression:
		t.expression = append(t.expression[:0], r.expressions[l.offset:][:l.size]...)
		v, known = t.evaluate(t.expression)
	default:
	}
	if known && l.inMemory() {
		return t.load(v, uint64(t.abi.word))
	}
	return v, known
}

// returnAddress works out the CFA and the return address, and changes no other register.
func (t *thread) returnAddress(r *Rule) (uint64, bool) {
	t.missed = 0
	t.regs.known &^= 1 << regCFA
	cfa := r.cfa
	if t.spLost && cfa.base == t.abi.sp {
		// The frame record is a known distance from the CFA.
		record := r.registers[t.abi.fp]
		if r.framePointer != fpRecorded || record.base != regCFA {
			return 0, false
		}
		cfa = is(t.abi.fp, -int64(record.offset))
	}
	addr, known := t.value(r, cfa)
	if !known {
		return 0, false
	}
	t.regs.Set(regCFA, addr)
	return t.value(r, r.ra)
}

// leave gives the registers the caller's values, after returnAddress. It reports false if the stack did not shrink.
func (t *thread) leave(r *Rule, interrupted bool) bool {
	a, regs := t.abi, &t.regs
	sp, known := regs.values[a.sp], regs.known
	cfa := regs.values[regCFA] - t.base
	usual := a.word == 8 && t.arch.Data == elf.ELFDATA2LSB && len(t.stack) >= 8
	for set := uint64(r.changed); set != 0; set &= set - 1 {
		reg := bits.TrailingZeros64(set)
		l := r.registers[reg]
		if offset := cfa + uint64(l.offset); usual && l.kind == atOffset && l.base == regCFA && offset <= uint64(len(t.stack)-8) {
			t.restored[reg] = binary.LittleEndian.Uint64(t.stack[offset:])
			known |= 1 << reg
			continue
		}
		t.missed = sp
		value, ok := t.value(r, l)
		switch {
		case ok:
			known |= 1 << reg
		case t.missed < sp: // an epilogue has popped it already
			value = regs.values[reg]
		default:
			known &^= 1 << reg
		}
		t.restored[reg] = value
	}
	for set := uint64(r.changed); set != 0; set &= set - 1 {
		reg := bits.TrailingZeros64(set)
		regs.values[reg] = t.restored[reg]
	}
	regs.known = known
	if !r.changed.Has(a.sp) {
		regs.values[a.sp] = regs.values[regCFA]
	}
	if !r.signal && a.link != none {
		regs.known &^= 1 << a.link // the call overwrote it
	}
	t.spLost = r.losesSP
	return r.signal || regs.values[a.sp] > sp || regs.values[a.sp] == sp && interrupted
}
