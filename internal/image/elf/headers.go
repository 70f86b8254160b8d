package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// segment is a program header.
type segment struct {
	kind                  elf.ProgType
	flags                 elf.ProgFlag
	offset, size, memSize uint64
	addr                  disasm.Addr
	align                 uint64
}

// readHeaders does the job of [elf.NewFile], which touches every compressed section, and refuses a file with
// damaged section headers although such a file runs.
func (f *File) readHeaders() error {
	if len(f.data) < elf.EI_NIDENT || !bytes.HasPrefix(f.data, []byte(elf.ELFMAG)) {
		return ErrNotELF
	}
	class := elf.Class(f.data[elf.EI_CLASS])
	order := elf.Data(f.data[elf.EI_DATA])
	f.encoding = encoding{big: order == elf.ELFDATA2MSB, wide: class == elf.ELFCLASS64}
	c := cursor{encoding: f.encoding, rest: f.data[elf.EI_NIDENT:]}
	f.Type = elf.Type(c.next(2))
	f.Arch = disasm.Arch{Machine: elf.Machine(c.next(2)), Class: class, Data: order}
	c.take(4 + f.wordSize()) // version, entry point
	segmentsAt, sectionsAt := c.nextWord(), c.nextWord()
	c.take(4 + 2) // flags, header size
	segmentSize := c.next(2)
	segments := c.next(2)
	sectionSize := c.next(2)
	sections := c.next(2)
	names := c.next(2)
	if c.short || !f.wide && class != elf.ELFCLASS32 || !f.big && order != elf.ELFDATA2LSB {
		return errors.New("its ELF header is damaged; get a whole copy")
	}

	f.readSegments(tail(f.data, segmentsAt), segmentSize, segments)
	if sectionsAt == 0 || !f.readSections(tail(f.data, sectionsAt), sectionSize, sections, names) {
		if len(f.segments) == 0 {
			return errors.New("it is cut short or damaged, with neither segments nor sections; get a whole copy")
		}
		f.sectionsFromSegments()
	}
	if f.Type == elf.ET_REL {
		f.layOut()
	}
	for i := range f.sections {
		// Thread-local zeros take up no addresses, and overlap what follows them.
		s := &f.sections[i]
		if s.flags&elf.SHF_ALLOC != 0 && s.end() > s.addr && (s.flags&elf.SHF_TLS == 0 || s.kind != elf.SHT_NOBITS) {
			f.placed = append(f.placed, s)
		}
	}
	slices.SortStableFunc(f.placed, func(a, b *section) int { return cmp.Compare(a.addr, b.addr) })
	f.extended = f.raw(f.sectionOfType(elf.SHT_SYMTAB_SHNDX))
	f.BuildID = f.readBuildID()
	return nil
}

func (f *File) readSegments(table []byte, size, count uint64) {
	if size < uint64(f.pick(32, 56)) || count*size > uint64(len(table)) {
		return
	}
	f.segments = make([]segment, count)
	for i := range f.segments {
		p := &f.segments[i]
		c := cursor{encoding: f.encoding, rest: table[uint64(i)*size:]}
		p.kind = elf.ProgType(c.next(4))
		flags := c.next(f.pick(0, 4))
		p.offset, p.addr = c.nextWord(), disasm.Addr(c.nextWord())
		c.nextWord() // physical address
		p.size, p.memSize = c.nextWord(), c.nextWord()
		p.flags = elf.ProgFlag(flags | c.next(f.pick(4, 0)))
		p.align = c.nextWord()
	}
}

func (f *File) readSections(table []byte, size, count, namesIndex uint64) bool {
	if size < uint64(f.pick(40, 64)) || size > uint64(len(table)) {
		return false
	}
	// Figures that do not fit in the file's header are in the null section's.
	var null section
	f.readSection(&null, table)
	if count == 0 {
		count = null.size
	}
	if namesIndex == uint64(elf.SHN_XINDEX) {
		namesIndex = uint64(null.link)
	}
	if count > uint64(len(table))/size || namesIndex >= count {
		return false
	}
	f.sections = make([]section, count)
	stored := 0
	for i := 1; i < len(f.sections); i++ {
		f.readSection(&f.sections[i], table[uint64(i)*size:])
		stored += len(f.raw(&f.sections[i]))
	}
	// Sections do not overlap, which keeps the work of reading them in step with the file. The margin lets one
	// have a damaged size.
	if stored > 2*len(f.data) || f.sections[namesIndex].kind != elf.SHT_STRTAB {
		return false
	}
	names := bytes.Clone(f.raw(&f.sections[namesIndex]))
	for i := range f.sections {
		s := &f.sections[i]
		s.name = string(cstring(slice(names, uint64(s.nameAt), maxSectionName), 0))
		s.role = s.classify()
	}
	return true
}

// maxSectionName is more than is needed to tell apart the sections that are known by name.
const maxSectionName = 256

func (f *File) readSection(s *section, header []byte) {
	c := cursor{encoding: f.encoding, rest: header}
	s.nameAt = uint32(c.next(4))
	s.kind = elf.SectionType(c.next(4))
	s.flags = elf.SectionFlag(c.nextWord())
	s.addr = disasm.Addr(c.nextWord())
	s.offset = c.nextWord()
	s.size = c.nextWord()
	s.link = uint32(c.next(4))
	s.info = uint32(c.next(4))
	s.align = c.nextWord()
}
