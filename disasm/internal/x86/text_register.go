package x86

import (
	"encoding/binary"
	"math/bits"
)

// generalNames has a line for each size and four columns for each register, so that a name is copied as one word.
const generalNames = "" +
	"al  cl  dl  bl  spl bpl sil dil r8b r9b r10br11br12br13br14br15b" +
	"ax  cx  dx  bx  sp  bp  si  di  r8w r9w r10wr11wr12wr13wr14wr15w" +
	"eax ecx edx ebx esp ebp esi edi r8d r9d r10dr11dr12dr13dr14dr15d" +
	"rax rcx rdx rbx rsp rbp rsi rdi r8  r9  r10 r11 r12 r13 r14 r15 "

var (
	highByteNames = [4]string{"ah", "ch", "dh", "bh"}
	segmentNames  = [6]string{"es", "cs", "ss", "ds", "fs", "gs"}
)

// sigil writes what AT&T puts before a register.
func (p *Printer) sigil() {
	p.buf[p.n] = '%'
	p.n += bit(!p.Intel)
}

func (p *Printer) general(n, size uint8) {
	name := binary.LittleEndian.Uint32([]byte(generalNames[bits.TrailingZeros8(size)&3*64+int(n&15)*4:][:4]))
	p.buf[p.n] = '%'
	at := p.n + bit(!p.Intel)
	binary.LittleEndian.PutUint32(p.buf[at:], name)
	p.n = at + 4 - uint8(bits.LeadingZeros32(name^0x20202020)/8)
}

func (p *Printer) numbered(stem string, n uint8) {
	p.sigil()
	p.string(stem)
	p.decimal(n)
}

func (p *Printer) named(name string) {
	p.sigil()
	p.string(name)
}

func (p *Printer) register(in *Inst, c class, n, size uint8) {
	if c == general && size > 1 {
		p.general(n, size)
		return
	}
	// REX does not extend the sets that have only eight members.
	switch c {
	case general:
		if in.isHighByte(n) {
			p.named(highByteNames[n&3])
			return
		}
		if n >= 4 {
			p.usesREX |= rexPresent
		}
		p.general(n, size)
	case vector:
		p.numbered([...]string{"xmm", "ymm", "zmm"}[size/32], n)
	case mmx:
		p.numbered("mm", n&7)
	case opmask:
		p.numbered("k", n)
	case tile:
		p.numbered("tmm", n)
	case segment:
		p.named(segmentNames[n&7])
	case control:
		p.numbered("cr", n)
	case debug:
		p.numbered([...]string{"db", "dr"}[bit(p.Intel)], n)
	case stack:
		p.numbered("st(", n&7)
		p.byte(')')
	case stackTop:
		p.named("st")
	case port:
		p.string([...]string{"(%dx)", "dx"}[bit(p.Intel)])
	}
}
