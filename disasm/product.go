package disasm

import (
	"debug/elf"
	"encoding/binary"
)

// Product says that an instruction sets Dst to Addend plus some multiple of Factor, as code does to index an
// array of structs. Where it multiplies two registers, Factor is one and By names them.
type Product struct {
	Dst, Addend Reg
	By          [2]Reg
	Factor      uint32
}

// Product describes instruction i if it is a left shift or a multiplication on x86-64, arm64 or ppc64.
func (l *Listing) Product(i int) (Product, bool) {
	p := Product{Addend: NoReg, By: [2]Reg{NoReg, NoReg}}
	switch enc := l.Encoding(i); {
	case l.Insts[i].Mode == Data:
	case l.Arch.Machine == elf.EM_X86_64:
		p.x86(enc)
	case l.Arch.Machine == elf.EM_AARCH64 && len(enc) == 4:
		p.arm64(readWord(enc, elf.ELFDATA2LSB))
	case l.Arch.Machine == elf.EM_PPC64 && len(enc) == 4:
		p.ppc64(readWord(enc, l.Arch.Data))
	}
	return p, p.Factor != 0
}

func (p *Product) x86(enc []byte) {
	var rex byte
	if enc[0]&0xf0 == 0x40 {
		rex, enc = enc[0], enc[1:]
	}
	if len(enc) < 2 {
		return
	}
	modRM, last := enc[1], enc[len(enc)-1]
	p.Dst = x86Reg(modRM>>3&7 | rex&4<<1)
	switch {
	case enc[0] == 0xc1 && modRM&0xf8 == 0xe0: // shl
		p.Dst, p.Factor = x86Reg(modRM&7|rex&1<<3), 1<<last
	case enc[0] == 0x6b: // imul
		p.Factor = uint32(max(int8(last), 0))
	case enc[0] == 0x69 && len(enc) >= 6:
		p.Factor = uint32(max(int32(binary.LittleEndian.Uint32(enc[len(enc)-4:])), 0))
	}
}

func (p *Product) arm64(w word) {
	if p.Dst = xOrZero(w, 0); p.Dst == NoReg {
		return
	}
	switch {
	case w.Is(0x3f800000, 0x13000000) && w.U(10, 6) < w.U(16, 6): // lsl, sbfiz, ubfiz
		p.Factor = 1 << (uint64(32<<w.U(31, 1)-w.U(16, 6)) & 63)
	case w.Is(0xffe08000, 0x9b000000), w.Is(0xff608000, 0x9b200000): // madd, smaddl, umaddl
		p.Factor, p.Addend, p.By = 1, xOrZero(w, 10), [2]Reg{xOrZero(w, 5), xOrZero(w, 16)}
	}
}

func (p *Product) ppc64(w word) {
	shift, maskEdge := w.U(11, 5)|w.U(1, 1)<<5, w.U(6, 5)|w.U(5, 1)<<5
	p.Dst = gpr(w, 16)
	switch op := w.U(26, 6); {
	case op == 7: // mulli
		p.Dst, p.Factor = gpr(w, 21), uint32(max(w.S(0, 16), 0))
	case op == 30 && w.U(2, 3) == 1 && maskEdge == 63-shift, // sldi
		op == 30 && w.U(2, 3) == 2 && maskEdge <= 63-shift, // rldic
		op == 31 && w.U(2, 9) == 445:                       // extswsli
		p.Factor = 1 << shift
	case op == 4 && w.U(0, 6) == 51: // maddld
		p.Dst, p.Factor, p.Addend, p.By = gpr(w, 21), 1, gpr(w, 6), [2]Reg{gpr(w, 16), gpr(w, 11)}
	}
}
