package elf

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// What each architecture's relocations do, from its processor supplement to the ELF ABI.

func (p *place) amd64(kind elf.R_X86_64) {
	switch kind {
	case elf.R_X86_64_64:
		p.store(8, p.value)
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		p.store(4, p.value)
	case elf.R_X86_64_PC64:
		p.store(8, p.distance())
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32, elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		p.store(4, p.distance())
	}
}

func (p *place) i386(kind elf.R_386) {
	switch kind {
	case elf.R_386_32:
		p.store(4, p.value)
	case elf.R_386_PC32, elf.R_386_PLT32:
		p.store(4, p.distance())
	}
}

func (p *place) arm64(kind elf.R_AARCH64) {
	instruction := func(mask, v uint64) {
		p.big = false // instructions are little-endian whatever the data are
		p.patch(0, 4, mask, v)
	}
	adr := func(v uint64) { instruction(0x60ffffe0, v&3<<29|v>>2&0x7ffff<<5) }
	low12 := func(scale int) { instruction(0xfff<<10, p.value&0xfff>>scale<<10) }
	switch kind {
	case elf.R_AARCH64_ABS64:
		p.store(8, p.value)
	case elf.R_AARCH64_ABS32:
		p.store(4, p.value)
	case elf.R_AARCH64_PREL64:
		p.store(8, p.distance())
	case elf.R_AARCH64_PREL32:
		p.store(4, p.distance())
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		instruction(1<<26-1, p.distance()>>2)
	case elf.R_AARCH64_CONDBR19, elf.R_AARCH64_LD_PREL_LO19:
		instruction(0x7ffff<<5, p.distance()>>2<<5)
	case elf.R_AARCH64_TSTBR14:
		instruction(0x3fff<<5, p.distance()>>2<<5)
	case elf.R_AARCH64_ADR_PREL_LO21:
		adr(p.distance())
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_PREL_PG_HI21_NC, elf.R_AARCH64_ADR_GOT_PAGE:
		adr(p.value>>12 - uint64(p.addr)>>12)
	case elf.R_AARCH64_ADD_ABS_LO12_NC, elf.R_AARCH64_LDST8_ABS_LO12_NC:
		low12(0)
	case elf.R_AARCH64_LDST16_ABS_LO12_NC:
		low12(1)
	case elf.R_AARCH64_LDST32_ABS_LO12_NC:
		low12(2)
	case elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LD64_GOT_LO12_NC:
		low12(3)
	case elf.R_AARCH64_LDST128_ABS_LO12_NC:
		low12(4)
	}
}

func (p *place) arm(kind elf.R_ARM) {
	switch kind {
	case elf.R_ARM_ABS32:
		p.store(4, p.value)
	case elf.R_ARM_REL32:
		p.store(4, p.distance())
	case elf.R_ARM_CALL, elf.R_ARM_JUMP24, elf.R_ARM_PLT32, elf.R_ARM_PC24:
		p.patch(0, 4, 1<<24-1, p.load(0, 4)+p.distance()>>2)
	case elf.R_ARM_THM_PC22, elf.R_ARM_THM_JUMP24:
		// The distance is S:I1:I2:imm10:imm11:0, where the second halfword has J = not (I xor S) for each I.
		first, second := p.load(0, 2), p.load(2, 2)
		sign := first >> 10 & 1
		d := sign<<24 | ^(second>>13^sign)&1<<23 | ^(second>>11^sign)&1<<22 | first&0x3ff<<12 | second&0x7ff<<1
		d += p.distance() &^ 1
		sign = d >> 24 & 1
		p.patch(0, 2, 0x7ff, sign<<10|d>>12&0x3ff)
		p.patch(2, 2, 0x2fff, ^(d>>23^sign)&1<<13|^(d>>22^sign)&1<<11|d>>1&0x7ff)
	}
}

// powerPC serves 32-bit objects too, whose relocations have the same numbers.
func (p *place) powerPC(kind elf.R_PPC64) {
	switch kind {
	case elf.R_PPC64_ADDR64:
		p.store(8, p.value)
	case elf.R_PPC64_ADDR32:
		p.store(4, p.value)
	case elf.R_PPC64_REL64:
		p.store(8, p.distance())
	case elf.R_PPC64_REL32:
		p.store(4, p.distance())
	case elf.R_PPC64_REL24, elf.R_PPC64_REL24_NOTOC:
		p.patch(0, 4, 0x3fffffc, p.distance())
	case elf.R_PPC64_REL14:
		p.patch(0, 4, 0xfffc, p.distance())
	case elf.R_PPC64_PCREL34, elf.R_PPC64_GOT_PCREL34:
		p.patch(0, 4, 0x3ffff, p.distance()>>16)
		p.patch(4, 4, 0xffff, p.distance())
	}
}

func (p *place) s390(kind elf.R_390) {
	switch kind {
	case elf.R_390_64:
		p.store(8, p.value)
	case elf.R_390_32:
		p.store(4, p.value)
	case elf.R_390_PC64:
		p.store(8, p.distance())
	case elf.R_390_PC32:
		p.store(4, p.distance())
	case elf.R_390_PC32DBL, elf.R_390_PLT32DBL, elf.R_390_GOTENT:
		p.store(4, p.distance()>>1)
	case elf.R_390_PC16DBL, elf.R_390_PLT16DBL:
		p.store(2, p.distance()>>1)
	}
}

// Relocations that debug/elf has no name for.
const (
	rRISCVSetULEB elf.R_RISCV = 60
	rRISCVSubULEB elf.R_RISCV = 61
)

// riscv notes each auipc's distance in highParts, since the relocation of the low part names the auipc.
func (p *place) riscv(kind elf.R_RISCV, highParts map[disasm.Addr]uint64) {
	d := p.distance()
	high := func(v uint64) { p.patch(0, 4, 0xfffff000, v+0x800) }
	lowI := func(at, v uint64) { p.patch(at, 4, 0xfff00000, v<<20) }
	lowS := func(v uint64) { p.patch(0, 4, 0xfe000f80, v>>5<<25|v&31<<7) }
	switch kind {
	case elf.R_RISCV_64:
		p.store(8, p.value)
	case elf.R_RISCV_32, elf.R_RISCV_SET32:
		p.store(4, p.value)
	case elf.R_RISCV_SET8, elf.R_RISCV_SET16:
		p.store(1<<(kind-elf.R_RISCV_SET8), p.value)
	case elf.R_RISCV_32_PCREL:
		p.store(4, d)
	case elf.R_RISCV_ADD8, elf.R_RISCV_ADD16, elf.R_RISCV_ADD32, elf.R_RISCV_ADD64:
		p.add(1<<(kind-elf.R_RISCV_ADD8), p.value)
	case elf.R_RISCV_SUB8, elf.R_RISCV_SUB16, elf.R_RISCV_SUB32, elf.R_RISCV_SUB64:
		p.add(1<<(kind-elf.R_RISCV_SUB8), -p.value)
	case rRISCVSetULEB:
		p.changeULEB(0, p.value)
	case rRISCVSubULEB:
		p.changeULEB(1, -p.value)
	case elf.R_RISCV_BRANCH:
		p.patch(0, 4, 0xfe000f80, d>>12&1<<31|d>>5&63<<25|d>>1&15<<8|d>>11&1<<7)
	case elf.R_RISCV_JAL:
		p.patch(0, 4, 0xfffff000, d>>20&1<<31|d>>1&0x3ff<<21|d>>11&1<<20|d&0xff000)
	case elf.R_RISCV_RVC_BRANCH:
		p.patch(0, 2, 0x1c7c, d>>8&1<<12|d>>3&3<<10|d>>6&3<<5|d>>1&3<<3|d>>5&1<<2)
	case elf.R_RISCV_RVC_JUMP:
		p.patch(0, 2, 0x1ffc, d>>11&1<<12|d>>4&1<<11|d>>8&3<<9|d>>10&1<<8|d>>6&1<<7|d>>7&1<<6|d>>1&7<<3|d>>5&1<<2)
	case elf.R_RISCV_CALL, elf.R_RISCV_CALL_PLT:
		high(d)
		lowI(4, d)
	case elf.R_RISCV_PCREL_HI20, elf.R_RISCV_GOT_HI20:
		high(d)
		highParts[p.addr] = d
	case elf.R_RISCV_PCREL_LO12_I:
		lowI(0, highParts[disasm.Addr(p.value)])
	case elf.R_RISCV_PCREL_LO12_S:
		lowS(highParts[disasm.Addr(p.value)])
	case elf.R_RISCV_HI20:
		high(p.value)
	case elf.R_RISCV_LO12_I:
		lowI(0, p.value)
	case elf.R_RISCV_LO12_S:
		lowS(p.value)
	}
}

// changeULEB sets a LEB128 integer to keep times its value, plus v, in the bytes that it already has.
func (p *place) changeULEB(keep, v uint64) {
	c := cursor{rest: p.bytes}
	old := c.uleb()
	if c.short {
		return
	}
	v += keep * old
	for i := range len(p.bytes) - len(c.rest) {
		p.bytes[i], v = p.bytes[i]&0x80|byte(v)&0x7f, v>>7
	}
}

// data applies the relocations that DWARF needs, for architectures whose code is left to external backends.
func (p *place) data(machine elf.Machine, kind uint32) {
	const bpfAbs64, bpfAbs32 = 2, 3
	var abs32, abs64 bool
	switch machine {
	case elf.EM_BPF:
		abs32, abs64 = kind == bpfAbs32, kind == bpfAbs64
	case elf.EM_MIPS:
		abs32 = elf.R_MIPS(kind&0xff) == elf.R_MIPS_32
		abs64 = elf.R_MIPS(kind&0xff) == elf.R_MIPS_64
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		kind := elf.R_SPARC(kind & 0xff)
		abs32 = kind == elf.R_SPARC_32 || kind == elf.R_SPARC_UA32
		abs64 = kind == elf.R_SPARC_64 || kind == elf.R_SPARC_UA64
	case elf.EM_LOONGARCH:
		switch kind := elf.R_LARCH(kind); kind {
		case elf.R_LARCH_ADD8, elf.R_LARCH_ADD16, elf.R_LARCH_ADD24, elf.R_LARCH_ADD32:
			p.add(1+int(kind-elf.R_LARCH_ADD8), p.value)
		case elf.R_LARCH_SUB8, elf.R_LARCH_SUB16, elf.R_LARCH_SUB24, elf.R_LARCH_SUB32:
			p.add(1+int(kind-elf.R_LARCH_SUB8), -p.value)
		case elf.R_LARCH_ADD64:
			p.add(8, p.value)
		case elf.R_LARCH_SUB64:
			p.add(8, -p.value)
		case elf.R_LARCH_ADD_ULEB128:
			p.changeULEB(1, p.value)
		case elf.R_LARCH_SUB_ULEB128:
			p.changeULEB(1, -p.value)
		default:
			abs32, abs64 = kind == elf.R_LARCH_32, kind == elf.R_LARCH_64
		}
	}
	if abs32 {
		p.store(4, p.value)
	} else if abs64 {
		p.store(8, p.value)
	}
}
