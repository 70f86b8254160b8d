package elf

import (
	"cmp"
	"debug/elf"
	"math/bits"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

const (
	// externSize is the room that each undefined symbol of a relocatable object is given, past the last section,
	// so that calls to it have a target with its name.
	externSize = 16
	// maxSectionAlignment ignores absurd alignments, which would put sections out of each other's reach.
	maxSectionAlignment = 1 << 21
)

// Placement says where a loader put the sections of a relocatable object.
type Placement struct {
	Sections map[string]disasm.Addr
	Rest     disasm.Addr // where to start laying out those that are not named
}

// Placed returns a relocatable object with its sections at other addresses. Its debug file will follow suit.
func (f *File) Placed(p *Placement) (*File, error) {
	return parse(&File{Path: f.Path, Info: f.Info, data: f.data, mapping: f.mapping, placement: p})
}

// layOut gives the sections of a relocatable object addresses from zero. The text comes first and is placed as
// the kernel places a module's, which keeps the code for initialisation apart.
func (f *File) layOut() {
	group := func(s *section) int {
		switch {
		case s.role == roleNone:
			return -1
		case !s.isCode():
			return 2
		case strings.HasPrefix(s.name, ".init"):
			return 1
		}
		return 0
	}
	placement := cmp.Or(f.placement, new(Placement))
	next := uint64(placement.Rest)
	for g := range 3 {
		for i := range f.sections {
			if s := &f.sections[i]; group(s) == g {
				if addr, ok := placement.Sections[s.name]; ok {
					s.addr = addr
					continue
				}
				if bits.OnesCount64(s.align) == 1 && s.align <= maxSectionAlignment {
					next = alignUp(next, s.align)
				}
				s.addr = disasm.Addr(next)
				next += s.size
			}
		}
	}
	f.externs = disasm.Addr(alignUp(next, 4096))
	for i := range f.sections {
		if s := &f.sections[i]; s.isRelocations() {
			if target := f.sectionNumber(s.info); target != nil {
				target.relocations = s
			}
		}
	}
}

// place is the target of one relocation.
type place struct {
	encoding
	bytes []byte // from the place to the end of the section
	addr  disasm.Addr
	// value is the symbol plus the addend. If inPlace is set, the addend is still in the bytes.
	value   uint64
	inPlace bool
}

func (p *place) distance() uint64 { return p.value - uint64(p.addr) }

// store writes an integer of size bytes.
func (p *place) store(size int, v uint64) {
	if p.inPlace {
		p.add(size, v)
	} else if len(p.bytes) >= size {
		p.put(p.bytes[:size], v)
	}
}

func (p *place) add(size int, v uint64) {
	if len(p.bytes) >= size {
		p.put(p.bytes[:size], p.get(p.bytes[:size])+v)
	}
}

// load reads the integer of size bytes at an offset from the place.
func (p *place) load(at, size uint64) uint64 { return p.get(slice(p.bytes, at, size)) }

// patch replaces the bits of mask in the integer of size bytes at an offset from the place.
func (p *place) patch(at, size, mask, v uint64) {
	if b := slice(p.bytes, at, size); uint64(len(b)) == size {
		p.put(b, p.get(b)&^mask|v&mask)
	}
}

// relocate applies a section's relocations to a copy of it. Those that a listing and DWARF can do without, such
// as for thread-local storage, are left as the assembler wrote them. There being no global offset table, a
// reference through one leads to the symbol itself.
func (f *File) relocate(s *section, data []byte) {
	t := f.relocations(s.relocations)
	symbols := f.symtab(f.sectionNumber(s.relocations.link))
	var highParts map[disasm.Addr]uint64
	if f.Arch.Machine == elf.EM_RISCV {
		highParts = map[disasm.Addr]uint64{}
	}
	for i := range t.len() {
		r := t.at(i)
		if f.Arch.Machine == elf.EM_MIPS && f.wide && !f.big {
			// Its fields are a 32-bit symbol and then four single bytes, the type last.
			r.symbol, r.kind = int(r.kind), uint32(r.symbol)>>24
		}
		if r.symbol >= symbols.len() {
			continue
		}
		sym := symbols.at(r.symbol)
		value, _ := symbols.place(r.symbol, &sym)
		p := place{f.encoding, tail(data, uint64(r.offset)), s.addr + r.offset, uint64(value) + uint64(r.addend), !t.hasAddends}
		switch f.Arch.Machine {
		case elf.EM_X86_64:
			p.amd64(elf.R_X86_64(r.kind))
		case elf.EM_386:
			p.i386(elf.R_386(r.kind))
		case elf.EM_AARCH64:
			p.arm64(elf.R_AARCH64(r.kind))
		case elf.EM_ARM:
			p.arm(elf.R_ARM(r.kind))
		case elf.EM_PPC64, elf.EM_PPC:
			p.powerPC(elf.R_PPC64(r.kind))
		case elf.EM_S390:
			p.s390(elf.R_390(r.kind))
		case elf.EM_RISCV:
			p.riscv(elf.R_RISCV(r.kind), highParts)
		default:
			p.data(f.Arch.Machine, r.kind)
		}
	}
}
