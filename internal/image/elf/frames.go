package elf

import (
	"debug/elf"
	"math"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/unwind"
)

// frames is the unwind tables that are loaded with a file's code. They also give functions their bounds.
type frames struct {
	ehFrame unwind.Table
	exidx   unwind.Table // nil but on 32-bit Arm
}

// span is the addresses [start, end).
type span struct{ start, end disasm.Addr }

func (s span) holds(addr disasm.Addr) bool { return addr >= s.start && addr < s.end }

func (f *File) readFrames() *frames {
	fr := &frames{ehFrame: new(unwind.CFI)}
	mapped.Try(func() {
		if index := f.loaded(".ARM.exidx"); index.Data != nil && f.Arch.Machine == elf.EM_ARM && f.Type != elf.ET_REL {
			fr.exidx = &unwind.Exidx{Arch: f.Arch, Index: index, Extab: f.loaded(".ARM.extab")}
		}
		table := unwind.EhFrameHdr(f.Arch, f.loaded(".eh_frame_hdr"), func(addr disasm.Addr) []byte {
			rest, _ := f.from(addr)
			return rest
		})
		if table == nil {
			table = unwind.EhFrame(f.Arch, f.loaded(".eh_frame"))
		}
		fr.ehFrame = table
	})
	return fr
}

// loaded returns the section of a name, which is empty if it is missing or damaged.
func (f *File) loaded(name string) unwind.Section {
	s := f.section(name)
	if s == nil {
		return unwind.Section{}
	}
	data, _ := f.contents(s)
	return unwind.Section{Data: data, Addr: s.addr}
}

// around returns the function that holds addr or, if framed is false, the gap between functions that does.
func (fr *frames) around(addr disasm.Addr) (start, end disasm.Addr, framed bool) {
	table := fr.ehFrame
	if fr.exidx != nil {
		table = fr.exidx
	}
	end = math.MaxUint64
	mapped.Try(func() {
		next := unwind.Search(table, addr)
		if next < table.Len() {
			end = max(addr+1, table.Start(next))
		}
		if next > 0 {
			start = min(addr, table.Start(next-1))
			if last := table.End(next - 1); addr < last {
				end, framed = min(end, last), true
			} else {
				start = max(start, last)
			}
		}
	})
	return start, end, framed
}
