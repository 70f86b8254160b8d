package elf

import (
	"cmp"
	"debug/elf"
	"math"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
)

// frames holds the bounds that unwind tables give functions. Where the linker left a search table, that is
// used in place; otherwise the tables are read into a list.
type frames struct {
	encoding
	ehFrame   []byte
	ehFrameAt disasm.Addr
	table     []byte // pairs of a function and its description, as 32-bit distances from tableBase
	tableBase disasm.Addr
	list      []span
}

// span is the addresses [start, end).
type span struct{ start, end disasm.Addr }

func (s span) holds(addr disasm.Addr) bool { return addr >= s.start && addr < s.end }

// Pointer encodings of the LSB's exception frames: a format in the low half, and what it is relative to in the high.
const (
	peWord, peULEB, peU2, peU4, peU8 = 0x00, 0x01, 0x02, 0x03, 0x04
	peSLEB, peS2, peS4, peS8         = 0x09, 0x0a, 0x0b, 0x0c
	pePCRelative, peDataRelative     = 0x10, 0x30
)

func (f *File) readFrames() *frames {
	fr := &frames{encoding: f.encoding}
	try(func() {
		if index := f.section(".ARM.exidx"); index != nil && f.Arch.Machine == elf.EM_ARM && f.Type != elf.ET_REL {
			fr.readArmIndex(f.raw(index), index.addr)
		} else if !fr.useSearchTable(f) {
			if s := f.section(".eh_frame"); s != nil {
				fr.ehFrame, _ = f.contents(s)
				fr.ehFrameAt = s.addr
				fr.readAll()
			}
		}
	})
	slices.SortFunc(fr.list, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return fr
}

func (fr *frames) useSearchTable(f *File) bool {
	s := f.section(".eh_frame_hdr")
	c := cursor{encoding: f.encoding, rest: f.raw(s)}
	header := c.take(4)
	if c.short || header[0] != 1 || header[3] != peDataRelative|peS4 {
		return false
	}
	fr.ehFrameAt = c.pointer(header[1], s.addr+4)
	count := uint64(c.pointer(header[2], 0))
	if fr.ehFrame, _ = f.from(fr.ehFrameAt); c.short || fr.ehFrame == nil || count > uint64(len(c.rest)/8) {
		return false
	}
	fr.table, fr.tableBase = c.rest[:8*count], s.addr
	return true
}

func (fr *frames) readAll() {
	for at := uint64(0); at+4 <= uint64(len(fr.ehFrame)); at += 4 + uint64(fr.u32(fr.ehFrame[at:])) {
		if s := fr.describe(at); s.end > s.start {
			fr.list = append(fr.list, s)
		}
	}
}

// readArmIndex reads 32-bit Arm's table, which has only the starts of functions. The linker merges neighbours
// that unwind alike.
func (fr *frames) readArmIndex(index []byte, addr disasm.Addr) {
	for at := 0; at+8 <= len(index); at += 8 {
		start := fr.displace(addr+disasm.Addr(at), signed(fr.u32(index[at:]), 31)) &^ 1
		fr.list = append(fr.list, span{start, math.MaxUint64})
	}
}

// describe returns the code that the record at an offset in .eh_frame covers: none, if it is no description.
func (fr *frames) describe(at uint64) span {
	c := cursor{encoding: fr.encoding, rest: tail(fr.ehFrame, at)}
	length, toCommon := c.next(4), c.next(4)
	if length == 0 || toCommon == 0 || toCommon > at+4 {
		return span{}
	}
	format, ok := fr.addressFormat(at + 4 - toCommon)
	start := c.pointer(format, fr.ehFrameAt+disasm.Addr(at)+8)
	size := c.pointer(format&0x0f, 0)
	if !ok || c.short {
		return span{}
	}
	return span{start, start + size}
}

// addressFormat reads how the descriptions that share a common entry encode their addresses.
func (fr *frames) addressFormat(at uint64) (format byte, ok bool) {
	const maxAugmentation = 8
	c := cursor{encoding: fr.encoding, rest: tail(fr.ehFrame, at+8)}
	version := c.next(1)
	augmentation := cstring(slice(c.rest, 0, maxAugmentation), 0)
	c.take(len(augmentation) + 1)
	if len(augmentation) == 0 || augmentation[0] != 'z' {
		return peWord, len(augmentation) == 0
	}
	c.uleb() // code alignment
	c.uleb() // data alignment
	// The return address register.
	if version == 1 {
		c.take(1)
	} else {
		c.uleb()
	}
	c.uleb() // length of what follows
	for _, letter := range augmentation[1:] {
		switch letter {
		case 'R':
			format = byte(c.next(1))
			return format, !c.short
		case 'P':
			c.pointer(byte(c.next(1)), 0)
		case 'L':
			c.take(1)
		}
	}
	return peWord, !c.short
}

// pointer reads an encoded pointer that is stored at the address pc.
func (c *cursor) pointer(format byte, pc disasm.Addr) disasm.Addr {
	var v int64
	switch format & 0x0f {
	case peWord:
		v = int64(c.nextWord())
	case peULEB:
		u, _ := c.uleb()
		v = int64(u)
	case peSLEB:
		v = signed(c.uleb())
	case peU2:
		v = int64(c.next(2))
	case peS2:
		v = signed(c.next(2), 16)
	case peU4:
		v = int64(c.next(4))
	case peS4:
		v = signed(c.next(4), 32)
	case peU8, peS8:
		v = int64(c.next(8))
	default:
		c.short = true
	}
	if format&0x70 != pePCRelative {
		pc = 0
	}
	return c.displace(pc, v)
}

func (fr *frames) start(i int) disasm.Addr {
	if fr.table == nil {
		return fr.list[i].start
	}
	return fr.displace(fr.tableBase, int64(int32(fr.u32(fr.table[8*i:]))))
}

func (fr *frames) end(i int) disasm.Addr {
	if fr.table == nil {
		return fr.list[i].end
	}
	description := fr.displace(fr.tableBase, int64(int32(fr.u32(fr.table[8*i+4:]))))
	return fr.describe(uint64(description - fr.ehFrameAt)).end
}

// around returns the function that holds addr or, if framed is false, the gap between functions that does.
func (fr *frames) around(addr disasm.Addr) (start, end disasm.Addr, framed bool) {
	end = math.MaxUint64
	try(func() {
		n := len(fr.list) + len(fr.table)/8
		next := sort.Search(n, func(i int) bool { return fr.start(i) > addr })
		if next < n {
			end = max(addr+1, fr.start(next))
		}
		if next > 0 {
			start = min(addr, fr.start(next-1))
			if last := fr.end(next - 1); addr < last {
				end, framed = min(end, last), true
			} else {
				start = max(start, last)
			}
		}
	})
	return start, end, framed
}
