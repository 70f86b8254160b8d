package elf

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// relocations is a table of them, read in place.
type relocations struct {
	encoding
	entries    []byte
	hasAddends bool // otherwise the addend is in the place
}

type relocation struct {
	offset disasm.Addr
	symbol int
	kind   uint32
	addend int64
}

func (f *File) relocations(s *section) relocations {
	return relocations{f.encoding, f.raw(s), s.kind == elf.SHT_RELA}
}

func (s *section) isRelocations() bool { return s.kind == elf.SHT_RELA || s.kind == elf.SHT_REL }

func (t *relocations) entrySize() int {
	if t.hasAddends {
		return 3 * t.wordSize()
	}
	return 2 * t.wordSize()
}

func (t *relocations) len() int { return len(t.entries) / t.entrySize() }

func (t *relocations) offset(i int) disasm.Addr {
	return disasm.Addr(t.word(t.entries[i*t.entrySize():]))
}

func (t *relocations) at(i int) relocation {
	b, size := t.entries[i*t.entrySize():], t.wordSize()
	info, kindBits := t.word(b[size:]), t.pick(8, 32)
	r := relocation{offset: disasm.Addr(t.word(b)), symbol: int(info >> kindBits), kind: uint32(info & (1<<kindBits - 1))}
	if t.hasAddends {
		r.addend = signed(t.word(b[2*size:]), 8*size)
	}
	return r
}

// findRelative returns the relocations that only add the load address. Linkers put them first, in address order,
// and count them. They are most of a large library's, so they are searched and never scanned.
func (f *File) findRelative() (t relocations) {
	mapped.Try(func() {
		if s := f.sectionAt(disasm.Addr(f.dynamic(elf.DT_RELA))); s != nil && s.kind == elf.SHT_RELA {
			t = f.relocations(s)
			t.entries = t.entries[:int(min(f.dynamic(elf.DT_RELACOUNT), uint64(t.len())))*t.entrySize()]
		}
	})
	return t
}

// pointerAt returns the address that is stored at addr, or zero. lld and mold leave it to the relocation.
func (f *File) pointerAt(addr disasm.Addr) disasm.Addr {
	t := f.relative()
	if i, ok := sort.Find(t.len(), func(i int) int { return cmp.Compare(addr, t.offset(i)) }); ok {
		return f.displace(0, t.at(i).addend)
	}
	if s := f.sectionAt(addr); s != nil {
		data, _ := f.contents(s)
		return disasm.Addr(f.get(slice(data, uint64(addr-s.addr), uint64(f.wordSize()))))
	}
	return 0
}

// pointer is pointerAt for callers outside the package, which have no guard against a damaged file.
func (f *File) pointer(addr disasm.Addr) (target disasm.Addr) {
	mapped.Try(func() { target = f.pointerAt(addr) })
	return target
}

// slot is an entry of the global offset table that the loader fills in.
type slot struct {
	addr disasm.Addr
	// Either name, in the dynamic string table, is set, or target is: what the slot points to, or the
	// resolver that chooses that.
	target   disasm.Addr
	name     image.NameRef
	indirect bool
}

// indirectKind returns the relocation that calls a resolver.
func indirectKind(machine elf.Machine) uint32 {
	switch machine {
	case elf.EM_X86_64:
		return uint32(elf.R_X86_64_IRELATIVE)
	case elf.EM_386:
		return uint32(elf.R_386_IRELATIVE)
	case elf.EM_AARCH64:
		return uint32(elf.R_AARCH64_IRELATIVE)
	case elf.EM_ARM:
		return uint32(elf.R_ARM_IRELATIVE)
	case elf.EM_PPC64:
		return uint32(elf.R_PPC64_IRELATIVE)
	case elf.EM_S390:
		return r390IRelative
	case elf.EM_RISCV:
		return rRISCVIRelative
	}
	return 0
}

// Relocations that debug/elf has no name for.
const (
	r390IRelative   = 61
	rRISCVIRelative = 58
	rPPC64JmpIRel   = 247
)

// gotSpan returns the least stretch that has all the global offset tables in it.
func (f *File) gotSpan() (got span) {
	for _, s := range f.placed {
		if s.role == roleGOT {
			got = span{cmp.Or(got.start, s.addr), s.end()}
		}
	}
	return got
}

// maxDynamicRelocations bounds the sections that are scanned. Linkers make two or three.
const maxDynamicRelocations = 8

func (b *binaryImage) readSlots() (slots []slot) {
	f := b.file
	mapped.Try(func() {
		symbols := f.symtab(f.sectionOfType(elf.SHT_DYNSYM))
		indirect := indirectKind(f.Arch.Machine)
		tables := 0
		for _, s := range f.placed {
			if !s.isRelocations() || tables == maxDynamicRelocations {
				continue
			}
			tables++
			t, first := f.relocations(s), 0
			if relative := f.relative(); s.addr == disasm.Addr(f.dynamic(elf.DT_RELA)) {
				first = relative.len()
			}
			for i, n := first, t.len(); i < n; i++ {
				if !b.got.holds(t.offset(i)) {
					continue
				}
				r := t.at(i)
				s := slot{addr: r.offset, target: f.displace(0, r.addend)}
				s.indirect = r.kind == indirect || r.kind == rPPC64JmpIRel && f.Arch.Machine == elf.EM_PPC64
				switch {
				case r.symbol > 0 && r.symbol < symbols.len():
					s.name = image.NameRef(symbols.at(r.symbol).name)
				case !s.indirect:
					continue
				case !t.hasAddends:
					s.target = f.pointerAt(s.addr)
				}
				slots = append(slots, s)
			}
		}
	})
	slices.SortFunc(slots, func(a, b slot) int { return cmp.Compare(a.addr, b.addr) })
	return slots
}

// slotIndex finds the slot at an address among those that the loader looks up.
func (b *binaryImage) slotIndex(addr disasm.Addr) (int, bool) {
	slots := b.slots()
	return sort.Find(len(slots), func(i int) int { return cmp.Compare(addr, slots[i].addr) })
}

// slotName returns the name of what a slot points to, or "".
func (b *binaryImage) slotName(addr disasm.Addr) (name string) {
	f, s := b.file, slot{}
	i, relocated := b.slotIndex(addr)
	if relocated {
		s = b.slots()[i]
	}
	if s.name != 0 {
		return stringTables{f.symtab(f.sectionOfType(elf.SHT_DYNSYM)).names}.at(s.name)
	}
	mapped.Try(func() {
		if !relocated {
			s.target = f.pointerAt(addr)
		}
		target := s.target
		switch in := f.sectionAt(target); {
		case in == nil || in.kind == elf.SHT_DYNAMIC: // the table's own header
			return
		case in.role == roleDescriptors:
			target = f.pointerAt(target)
		}
		sym, ok := b.named().resolvers.Symbol(target)
		if !s.indirect || !ok || sym.Addr != target {
			if in := f.sectionAt(target); in != nil && in.isCode() && f.Arch.Machine == elf.EM_ARM {
				target &^= 1
			}
			sym, ok = b.named().Symbol(target)
		}
		if ok && sym.Addr == target {
			name = sym.Name
		}
	})
	if name == "" && s.indirect {
		return fmt.Sprintf("*ABS*+%#x", uint64(s.target))
	}
	return name
}
