package unwind

import (
	"debug/elf"
	"encoding/binary"

	"github.com/hotasm/hotasm/disasm"
)

// Section is bytes of an image, and their address.
type Section struct {
	Data []byte
	Addr disasm.Addr
}

// reader reads consecutive fields of a section. Past the end it yields zeros and sets failed.
type reader struct {
	Section // what is left
	arch    disasm.Arch
	failed  bool
}

func (s Section) readerAt(arch disasm.Arch, offset uint64) reader {
	r := reader{Section: s, arch: arch}
	r.take(offset)
	return r
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.Data)) {
		r.Data, r.failed = nil, true
		return nil
	}
	b := r.Data[:n]
	r.Data = r.Data[n:]
	r.Addr += disasm.Addr(n)
	return b
}

// part moves past n bytes, and returns a reader of those.
func (r *reader) part(n uint64) reader {
	part := *r
	part.Data = r.take(n)
	part.failed = r.failed
	return part
}

func (r *reader) byte() byte {
	if len(r.Data) == 0 {
		r.failed = true
		return 0
	}
	b := r.Data[0]
	r.Data = r.Data[1:]
	r.Addr++
	return b
}

// uint reads an integer of 1, 2, 4 or 8 bytes.
func (r *reader) uint(size uint64) uint64 {
	return decode(r.take(size), r.arch.Data == elf.ELFDATA2MSB)
}

func (r *reader) int(size uint64) int64 { return signExtend(r.uint(size), 8*size) }

func (r *reader) addressSize() uint64 {
	if r.arch.Class == elf.ELFCLASS32 {
		return 4
	}
	return 8
}

func (r *reader) leb128() (v, bits uint64) {
	for {
		b := r.byte()
		v |= uint64(b&0x7f) << bits
		bits += 7
		if b < 0x80 {
			return v, min(bits, 64)
		}
	}
}

func (r *reader) uleb() uint64 {
	v, _ := r.leb128()
	return v
}

func (r *reader) sleb() int64 { return signExtend(r.leb128()) }

// Pointer encodings of the LSB's exception frames: a format in the low half, and what it is relative to in the high.
const (
	peAbsptr, peULEB128, peUdata2, peUdata4, peUdata8 = 0x00, 0x01, 0x02, 0x03, 0x04
	peSLEB128, peSdata2, peSdata4, peSdata8           = 0x09, 0x0a, 0x0b, 0x0c
	pePCRel, peDataRel                                = 0x10, 0x30
	peFormat, peApplication                           = 0x0f, 0x70
)

func (r *reader) pointer(encoding byte) disasm.Addr {
	var base disasm.Addr
	if encoding&peApplication == pePCRel {
		base = r.Addr
	}
	var v int64
	switch format := encoding & peFormat; format {
	case peAbsptr:
		v = int64(r.uint(r.addressSize()))
	case peULEB128:
		v = int64(r.uleb())
	case peSLEB128:
		v = r.sleb()
	case peUdata2, peUdata4, peUdata8:
		v = int64(r.uint(2 << (format - peUdata2)))
	case peSdata2, peSdata4, peSdata8:
		v = r.int(2 << (format - peSdata2))
	default:
		r.failed = true
	}
	return displace(r.arch, base, v)
}

// displace adds a signed distance to an address, wrapping as the machine does.
func displace(arch disasm.Arch, addr disasm.Addr, by int64) disasm.Addr {
	addr += disasm.Addr(by)
	if arch.Class == elf.ELFCLASS32 {
		addr &= 1<<32 - 1
	}
	return addr
}

// decode returns the integer that fills b, or zero if b is not of an integer's size.
func decode(b []byte, big bool) uint64 {
	switch {
	case len(b) == 8 && big:
		return binary.BigEndian.Uint64(b)
	case len(b) == 8:
		return binary.LittleEndian.Uint64(b)
	case len(b) == 4 && big:
		return uint64(binary.BigEndian.Uint32(b))
	case len(b) == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case len(b) == 2 && big:
		return uint64(binary.BigEndian.Uint16(b))
	case len(b) == 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case len(b) == 1:
		return uint64(b[0])
	}
	return 0
}

func signExtend(v, bits uint64) int64 { return int64(v) << (64 - bits) >> (64 - bits) }
