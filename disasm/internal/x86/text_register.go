package x86

import "math/bits"

var (
	// generalNames is indexed by the logarithm of the size.
	generalNames = [4][16]string{
		{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"},
		{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"},
		{"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"},
		{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"},
	}
	highByteNames = [4]string{"ah", "ch", "dh", "bh"}
	segmentNames  = [6]string{"es", "cs", "ss", "ds", "fs", "gs"}
)

// sigil writes what AT&T puts before a register.
func (p *Printer) sigil() {
	p.buf[p.n] = '%'
	p.n += bit(!p.Intel)
}

func (p *Printer) general(n, size uint8) {
	p.sigil()
	p.string(generalNames[bits.TrailingZeros8(size)&3][n&15])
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
