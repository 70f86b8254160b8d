package elf

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// Segment is a part of a file that a loader maps.
type Segment struct {
	Addr                  disasm.Addr
	Offset, Size, MemSize uint64
	Executable            bool
}

// Segments lists the loadable segments, in the order of their headers.
func (f *File) Segments() (loaded []Segment) {
	for _, p := range f.segments {
		if p.kind == elf.PT_LOAD {
			loaded = append(loaded, Segment{p.addr, p.offset, p.size, p.memSize, p.flags&elf.PF_X != 0})
		}
	}
	return loaded
}

// FixedAddresses reports whether the file runs only at the addresses that it was linked for.
func (f *File) FixedAddresses() bool { return f.Type == elf.ET_EXEC }
