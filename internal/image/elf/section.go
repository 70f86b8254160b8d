package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"sort"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

// role is what a section's addresses are used for.
type role uint8

const (
	roleNone role = iota // it is not loaded
	roleData
	roleGOT
	roleDescriptors // ppc64 ELFv1
	roleCode
	rolePLT
)

type section struct {
	name                string
	kind                elf.SectionType
	flags               elf.SectionFlag
	addr                disasm.Addr
	offset, size, align uint64
	nameAt, link, info  uint32
	role                role
	relocations         *section // in a relocatable object

	stream   zlibStream
	prepare  sync.Once
	prepared []byte // inflated and relocated
	err      error
}

func (s *section) end() disasm.Addr { return s.addr + disasm.Addr(s.size) }

func (s *section) holds(addr disasm.Addr) bool { return uint64(addr-s.addr) < s.size }

func (s *section) isCode() bool { return s.role >= roleCode }

// constant makes no system call, as Read would. Its callers have just read the code that refers to the address, which
// showed the file to be unchanged.
func (f *File) constant(addr disasm.Addr, size int) (data []byte) {
	s := f.sectionAt(addr)
	if s == nil || s.kind != elf.SHT_PROGBITS || s.flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR) != 0 {
		return nil
	}
	mapped.Try(func() {
		rest, _ := f.from(addr) // the code's read reports any error
		data = bytes.Clone(rest[:min(len(rest), size)])
	})
	return data
}

func (s *section) classify() role {
	executable := s.flags&elf.SHF_EXECINSTR != 0
	if s.flags&elf.SHF_ALLOC == 0 {
		return roleNone
	}
	switch s.name {
	case ".plt", ".iplt", ".plt.sec", ".plt.got", ".plt.bnd":
		if executable {
			return rolePLT
		}
		return roleGOT // on PowerPC the stubs are in the text, and .plt holds their slots
	case ".got", ".got.plt", ".igot.plt", ".toc":
		return roleGOT
	case ".opd":
		return roleDescriptors
	}
	if executable {
		return roleCode
	}
	return roleData
}

// section returns the section of a name, unless it has no contents.
func (f *File) section(name string) *section {
	for i := range f.sections {
		if s := &f.sections[i]; s.name == name && s.kind != elf.SHT_NOBITS {
			return s
		}
	}
	return nil
}

func (f *File) sectionOfType(kind elf.SectionType) *section {
	for i := range f.sections {
		if s := &f.sections[i]; s.kind == kind {
			return s
		}
	}
	return nil
}

// sectionNumber returns the section that another, or a symbol, refers to, or nil.
func (f *File) sectionNumber(index uint32) *section {
	if index == 0 || uint64(index) >= uint64(len(f.sections)) {
		return nil
	}
	return &f.sections[index]
}

// debugSection returns .debug_NAME in either of its spellings.
func (f *File) debugSection(name string) *section {
	if s := f.section(".debug_" + name); s != nil {
		return s
	}
	return f.section(".zdebug_" + name)
}

func (f *File) sectionAt(addr disasm.Addr) *section {
	i := sort.Search(len(f.placed), func(i int) bool { return f.placed[i].addr > addr })
	if i == 0 || !f.placed[i-1].holds(addr) {
		return nil
	}
	return f.placed[i-1]
}

// raw returns as much of a section as the file has, in place. s may be nil.
func (f *File) raw(s *section) []byte {
	if s == nil || s.kind == elf.SHT_NOBITS {
		return nil
	}
	return slice(f.data, s.offset, s.size)
}

// contents returns a section inflated and relocated, or in place if it needs neither. s may be nil.
func (f *File) contents(s *section) ([]byte, error) {
	if s == nil {
		return nil, nil
	}
	compressed := s.flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.name, ".zdebug_")
	if !compressed && s.relocations == nil {
		return f.raw(s), nil
	}
	s.prepare.Do(func() {
		s.err = mapped.Guard(func() (err error) {
			var data []byte
			if !compressed {
				data = bytes.Clone(f.raw(s))
			} else if data, err = f.inflate(s); err != nil {
				return err
			}
			if s.relocations != nil {
				f.relocate(s, data)
			}
			s.prepared = data
			return nil
		})
		if s.err != nil {
			s.err = fmt.Errorf("section %s: %w", s.name, s.err)
		}
	})
	return s.prepared, s.err
}

// Section returns a copy of the contents of a section, or nil if there is none of that name.
func (f *File) Section(name string) (data []byte, err error) {
	err = f.guard(func() error {
		inPlace, err := f.contents(f.section(name))
		data = bytes.Clone(inPlace)
		return err
	})
	return data, err
}

// Extent is a section that is loaded.
type Extent struct {
	Name       string
	Start, End disasm.Addr
	Code       bool
}

// Extents lists the sections that are loaded, in address order.
func (f *File) Extents() []Extent {
	extents := make([]Extent, len(f.placed))
	for i, s := range f.placed {
		extents[i] = Extent{s.name, s.addr, s.end(), s.isCode()}
	}
	return extents
}
