package x86

import (
	"encoding/binary"
	"math/bits"
)

// Printer writes instructions as GNU objdump does. Its zero value writes AT&T syntax.
type Printer struct {
	Intel bool

	// An index of one byte needs no bounds check, and no instruction's text comes near the end.
	buf     [256 + maxName]byte
	n       uint8
	usesREX uint8
}

// Text returns an instruction's prefixes and mnemonic, then a tab and its operands if it has any, less the
// target of a direct branch. It returns nil if it is not sure. The next call overwrites the result.
func (p *Printer) Text(in *Inst) []byte {
	f := in.Form()
	if f == nil {
		return nil
	}
	p.n, p.usesREX = 0, f.usesREX
	if in.Encoding != Legacy {
		p.encodingName(in, f)
	}
	count := p.mnemonic(in, f)
	mnemonicEnd := p.n

	if !p.Intel && f.operands[1].field == literalOne { // AT&T leaves it out
		count--
	}
	at, step := count-1, -1
	if p.Intel || f.flags&sameOrder != 0 {
		at, step = 0, 1
	}
	separator := byte('\t')
	for range count {
		p.byte(separator)
		separator = ','
		if in.Encoding == EVEX {
			p.evexOperand(in, f, at)
		} else {
			p.operand(in, f, f.operands[at])
		}
		at += step
	}

	if (in.prefixes != 0 || in.Encoding == Legacy && p.hasIdleREX(in)) && !p.insertPrefixes(in, f, mnemonicEnd) {
		return nil
	}
	return p.buf[:p.n]
}

// mnemonic writes the instruction's name, and returns how many operands are left to write.
func (p *Printer) mnemonic(in *Inst, f *Form) int {
	name, count := &f.names[bit(p.Intel)], int(f.count)
	start := p.n
	*(*[maxName]byte)(p.buf[start:]) = name.text
	p.n += name.len
	if f.predicates != nil {
		if imm := int(in.byteAt(in.immAt)); imm < len(f.predicates) && f.predicates[imm] != "" {
			p.string(f.predicates[imm])
			p.moveTail(start+name.len, start+f.predicateAt)
			count--
		}
	}

	const suffixes = "?bw?l???q"
	switch {
	case p.Intel:
		if f.flags&attOperands != 0 {
			return 0
		}
	case f.flags&suffixRegister != 0:
		p.byte(suffixes[in.bytesIn(f.operands[0].size)])
	case f.flags&suffixMemory != 0:
		for _, op := range f.operands[:count] {
			if in.inMemory(op) && (in.long || op.memSize != 'y') { // which has one size in 32-bit mode
				p.byte(suffixes[in.bytesIn(op.memSize)])
				break
			}
		}
	case in.Encoding != Legacy && in.memory && !in.evexB && in.hidesLength(f):
		p.byte("xyz"[in.vectorLen])
	}
	return count
}

func (p *Printer) operand(in *Inst, f *Form, op operand) {
	if f.flags&isIndirect != 0 && !p.Intel {
		p.byte('*')
	}
	switch {
	case in.inRegister(op):
		p.register(in, op.class, in.register(op), in.bytesIn(op.size))
	case op.field < inImm:
		p.memory(in, f, op)
	case op.field != literalOne:
		if !p.Intel {
			p.byte('$')
		}
		p.hex(truncate(uint64(in.immediate(op)), in.bytesIn(op.size)))
	default:
		p.byte('1')
	}
}

func (p *Printer) byte(b byte) {
	p.buf[p.n] = b
	p.n++
}

func (p *Printer) string(s string) {
	n := p.n
	for i := range len(s) { // these are too short to be worth a call to copy
		p.buf[n] = s[i]
		n++
	}
	p.n = n
}

func (p *Printer) hex(v uint64) {
	p.buf[p.n], p.buf[p.n+1] = '0', 'x'
	p.n += 2
	digits := uint8(bits.Len64(v|1)+3) / 4
	if digits > 8 {
		p.digits(uint32(v>>32), digits-8)
	}
	p.digits(uint32(v), min(digits, 8))
}

// digits writes the last few hexadecimal digits of v. It converts all eight at once, a byte for each, since the
// end of a loop over them would be mispredicted.
func (p *Printer) digits(v uint32, count uint8) {
	const each = 0x0101010101010101
	x := uint64(v)
	x = (x<<16 | x) & 0x0000ffff0000ffff
	x = (x<<8 | x) & 0x00ff00ff00ff00ff
	x = (x<<4 | x) & (0x0f * each)
	letters := (x + 6*each) >> 4 & each
	x += '0'*each + letters*('a'-'0'-10)
	binary.BigEndian.PutUint64(p.buf[p.n:], x<<((64-8*count)&63))
	p.n += count
}

func (p *Printer) decimal(n uint8) {
	if n >= 10 {
		p.byte('0' + n/10)
	}
	p.byte('0' + n%10)
}
