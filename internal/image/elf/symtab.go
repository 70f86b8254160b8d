package elf

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

// symtab is a symbol table, read in place.
type symtab struct {
	file     *File
	entries  []byte
	names    []byte
	extended []byte // section numbers that do not fit in the entries
}

type symbol struct {
	value, size uint64
	name        uint32
	index       elf.SectionIndex
	info, other uint8
}

func (f *File) symbolSize() int { return f.pick(elf.Sym32Size, elf.Sym64Size) }

// symtab returns the table in a section, which may be nil.
func (f *File) symtab(s *section) symtab {
	t := symtab{file: f}
	if s != nil {
		t.entries, t.names = f.raw(s), f.raw(f.sectionNumber(s.link))
		if s.kind == elf.SHT_SYMTAB {
			t.extended = f.extended
		}
	}
	return t
}

func (t *symtab) len() int { return len(t.entries) / t.file.symbolSize() }

func (t *symtab) at(i int) symbol {
	e := t.file.encoding
	if e.wide {
		b := t.entries[i*elf.Sym64Size:][:elf.Sym64Size]
		return symbol{e.u64(b[8:]), e.u64(b[16:]), e.u32(b), elf.SectionIndex(e.u16(b[6:])), b[4], b[5]}
	}
	b := t.entries[i*elf.Sym32Size:][:elf.Sym32Size]
	return symbol{uint64(e.u32(b[4:])), uint64(e.u32(b[8:])), e.u32(b), elf.SectionIndex(e.u16(b[14:])), b[12], b[13]}
}

// place returns the address of symbol i and its section, which is nil if it is undefined or absolute.
func (t *symtab) place(i int, sym *symbol) (disasm.Addr, *section) {
	f, addr := t.file, disasm.Addr(sym.value)
	var s *section
	switch {
	case sym.index == elf.SHN_XINDEX:
		s = f.sectionNumber(uint32(f.get(slice(t.extended, 4*uint64(i), 4))))
	case sym.index == elf.SHN_UNDEF || sym.index >= elf.SHN_LORESERVE:
	case f.headless:
		s = f.sectionAt(addr)
	default:
		s = f.sectionNumber(uint32(sym.index))
	}
	switch {
	case f.Type != elf.ET_REL:
	case s != nil:
		addr += s.addr
	case i > 0 && sym.index != elf.SHN_ABS:
		addr = f.externs + disasm.Addr(i)*externSize
	}
	return addr, s
}

// Lookup returns the address of the first symbol of a name in the file's own tables, such as a kernel's _text.
func (f *File) Lookup(name string) (addr disasm.Addr, ok bool) {
	mapped.Try(func() {
		for _, kind := range []elf.SectionType{elf.SHT_SYMTAB, elf.SHT_DYNSYM} {
			t := f.symtab(f.sectionOfType(kind))
			for i := range t.len() {
				sym := t.at(i)
				if s := slice(t.names, uint64(sym.name), uint64(len(name))+1); sym.index != elf.SHN_UNDEF && string(cstring(s, 0)) == name {
					addr, _ = t.place(i, &sym)
					ok = true
					return
				}
			}
		}
	})
	return addr, ok
}
