// Package elf makes an [image.Image] of an ELF file: an executable, a library, a kernel or a relocatable object.
//
// Files are mapped and read in place, and opening one reads only its headers. The package does not know where
// files are kept: it asks a [Companions] for debug files, and leaves DWARF itself to package debuginfo. It matches
// instructions' bytes only where an ABI fixes them, as in PLT stubs, and to tell stripped Thumb code from Arm.
package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// ErrNotELF is the cause when a file is of another kind.
var ErrNotELF = errors.New("not an ELF file")

// smallFile is the size up to which a file is read rather than mapped. That is quicker, and perf inject --jit
// leaves more small files than a process may have mappings.
const smallFile = 32 << 10

// File is an open ELF file. It is safe for concurrent use.
type File struct {
	Path    string
	Info    fs.FileInfo // nil if the file came from [Parse]
	Arch    disasm.Arch
	Type    elf.Type
	BuildID BuildID // empty if it has none

	encoding
	data     []byte
	mapping  *mapped.File
	segments []segment
	sections []section  // by their index in the file
	placed   []*section // those that have addresses, in address order
	// headless is set when the section headers are missing or damaged, and sections stand for segments.
	headless bool
	extended []byte // the section numbers that do not fit in the symbol table

	externs   disasm.Addr // in a relocatable object, where the undefined symbols are put
	placement *Placement  // nil unless the caller chose the addresses of its sections
	relative  func() relocations

	digest struct {
		sync.Once
		id BuildID // empty if the file cannot be read
	}
}

// Open opens a regular file, which may be compressed whole, as kernel modules are.
func Open(path string) (*File, error) {
	m, err := readOrMap(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Info: m.Info, mapping: m}
	err = f.guard(func() (err error) {
		f.data, err = unpack(m.Data, maxUnpacked)
		return err
	})
	if err != nil {
		return nil, err
	}
	return parse(f)
}

func readOrMap(path string) (*mapped.File, error) {
	file, info, err := mapped.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > smallFile {
		return mapped.Open(path)
	}
	m := &mapped.File{Path: path, Info: info, Data: make([]byte, info.Size())}
	if _, err := io.ReadFull(file, m.Data); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return m, nil
}

// Parse opens a file that is in memory, and keeps data. The name is for messages.
func Parse(name string, data []byte) (*File, error) {
	return parse(&File{Path: name, data: data})
}

func parse(f *File) (*File, error) {
	f.relative = sync.OnceValue(f.findRelative)
	if err := f.guard(f.readHeaders); err != nil {
		return nil, err
	}
	return f, nil
}

// guard runs code that touches the mapping, and names the file in its error.
func (f *File) guard(read func() error) error {
	if err := mapped.Guard(read); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

func (f *File) check() error {
	if f.mapping == nil {
		return nil
	}
	return f.mapping.Check()
}

// clone copies the bytes at an address. A small section may as well come into the process, which spares a system call each time.
func (f *File) clone(addr disasm.Addr, part []byte) []byte {
	const small = 4 << 20
	if f.mapping == nil || len(part) == 0 || f.sectionAt(addr).size <= small {
		return bytes.Clone(part)
	}
	return f.mapping.Clone(part)
}

// Size returns the length of the file.
func (f *File) Size() int64 { return int64(len(f.data)) }

// WriteTo writes the whole file.
func (f *File) WriteTo(w io.Writer) (n int64, err error) {
	err = f.guard(func() error {
		n, err = bytes.NewReader(f.data).WriteTo(w)
		return err
	})
	return n, errors.Join(err, f.check())
}

// IsDebugFile reports whether the file describes code that it does not hold, as a separate debug file does.
func (f *File) IsDebugFile() bool {
	return slices.ContainsFunc(f.placed, func(s *section) bool { return s.role == roleCode && s.kind == elf.SHT_NOBITS })
}

// HasSymbols reports whether the file has a full symbol table.
func (f *File) HasSymbols() bool { return f.sectionOfType(elf.SHT_SYMTAB) != nil }

// HasDWARF reports whether the file has debug information of its own.
func (f *File) HasDWARF() bool {
	return f.debugSection("info") != nil || f.debugSection("line") != nil
}

// Address implements [image.Layout]. It goes by the segment that holds the very offset, since lld and mold put
// several segments in one page. In a relocatable object an offset counts from the start of the text.
func (f *File) Address(offset image.Offset) (disasm.Addr, bool) {
	off := uint64(offset)
	if f.Type == elf.ET_REL {
		return disasm.Addr(off), f.sectionAt(disasm.Addr(off)) != nil
	}
	var zeroed *segment
	for i := range f.segments {
		switch p := &f.segments[i]; {
		case p.kind != elf.PT_LOAD:
		case off-p.offset < p.size:
			return p.addr + disasm.Addr(off-p.offset), true
		case off-p.offset < p.memSize:
			zeroed = p
		}
	}
	if zeroed != nil {
		return zeroed.addr + disasm.Addr(off-zeroed.offset), true
	}
	if len(f.segments) == 0 { // as older versions of perf inject --jit write them
		for _, s := range f.placed {
			if s.kind != elf.SHT_NOBITS && off-s.offset < s.size {
				return s.addr + disasm.Addr(off-s.offset), true
			}
		}
	}
	return 0, false
}

// Read returns a copy of the bytes from start up to end, or to the end of their section, with a relocatable
// object's relocations applied.
func (f *File) Read(start, end disasm.Addr) ([]byte, error) {
	var out []byte
	err := f.guard(func() error {
		rest, err := f.from(start)
		out = f.clone(start, rest[:min(uint64(len(rest)), uint64(max(start, end)-start))])
		return err
	})
	if changed := f.check(); changed != nil {
		return nil, changed
	}
	return out, err
}

// from returns the rest of the section that holds addr, in place.
func (f *File) from(addr disasm.Addr) ([]byte, error) {
	s := f.sectionAt(addr)
	switch {
	case s == nil:
		return nil, fmt.Errorf("no section holds the address %#x", uint64(addr))
	case s.kind == elf.SHT_NOBITS && s.isCode():
		return nil, errors.New("it is a separate debug file, which holds no code; supply the binary that it belongs to")
	}
	data, err := f.contents(s)
	if err == nil && uint64(addr-s.addr) >= uint64(len(data)) {
		err = fmt.Errorf("it holds no bytes for the address %#x", uint64(addr))
	}
	if err != nil {
		return nil, err
	}
	return data[addr-s.addr:], nil
}
