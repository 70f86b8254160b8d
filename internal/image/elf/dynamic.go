package elf

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// dynamic returns the value of a tag in the dynamic section, or zero.
func (f *File) dynamic(tag elf.DynTag) uint64 {
	c := cursor{encoding: f.encoding, rest: f.raw(f.sectionOfType(elf.SHT_DYNAMIC))}
	for {
		switch key, value := elf.DynTag(c.nextWord()), c.nextWord(); key {
		case tag:
			return value
		case elf.DT_NULL:
			return 0
		}
	}
}

// sectionsFromSegments makes up sections for a file that has only what the loader needs.
func (f *File) sectionsFromSegments() {
	f.headless, f.sections = true, make([]section, 1, len(f.segments)+3)
	for _, p := range f.segments {
		f.sections = append(f.sections, section{addr: p.addr, offset: p.offset, size: p.size, align: p.align})
		switch s := &f.sections[len(f.sections)-1]; p.kind {
		case elf.PT_LOAD:
			s.kind = elf.SHT_PROGBITS
			s.flags = elf.SHF_ALLOC
			s.role = roleData
			if p.flags&elf.PF_X != 0 {
				s.role = roleCode
			}
		case elf.PT_NOTE:
			s.kind = elf.SHT_NOTE
		case elf.PT_DYNAMIC:
			s.kind = elf.SHT_DYNAMIC
		case elf.PT_GNU_EH_FRAME:
			s.name = ".eh_frame_hdr"
		case elf.PT_ARM_EXIDX:
			s.name = ".ARM.exidx"
		}
	}
	if f.dynamic(elf.DT_SYMTAB) != 0 {
		f.sections = append(f.sections,
			section{kind: elf.SHT_STRTAB, offset: f.dynamicOffset(elf.DT_STRTAB), size: f.dynamic(elf.DT_STRSZ)},
			section{
				kind: elf.SHT_DYNSYM, link: uint32(len(f.sections)),
				offset: f.dynamicOffset(elf.DT_SYMTAB), size: f.countDynamicSymbols() * uint64(f.symbolSize()),
			})
	}
}

// dynamicOffset returns where in the file a tag points, or the end of the file.
func (f *File) dynamicOffset(tag elf.DynTag) uint64 {
	if addr := disasm.Addr(f.dynamic(tag)); addr != 0 {
		for _, p := range f.segments {
			if p.kind == elf.PT_LOAD && uint64(addr-p.addr) < p.size {
				return p.offset + uint64(addr-p.addr)
			}
		}
	}
	return uint64(len(f.data))
}

// countDynamicSymbols works out the length of the dynamic symbol table, which only its hash table implies.
func (f *File) countDynamicSymbols() uint64 {
	c := cursor{encoding: f.encoding, rest: tail(f.data, f.dynamicOffset(elf.DT_GNU_HASH))}
	if len(c.rest) == 0 {
		return f.get(slice(f.data, f.dynamicOffset(elf.DT_HASH)+4, 4))
	}
	buckets, first, bloom := c.next(4), c.next(4), c.next(4)
	c.rest = tail(c.rest, 4+bloom*uint64(f.wordSize()))
	var last uint64
	for ; buckets > 0 && !c.short; buckets-- {
		last = max(last, c.next(4))
	}
	if last < first {
		return first
	}
	// The last chain ends at a hash whose low bit is set.
	for c.rest = tail(c.rest, 4*(last-first)); c.next(4)&1 == 0 && !c.short; {
		last++
	}
	return last + 1
}
