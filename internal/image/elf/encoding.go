package elf

import (
	"bytes"
	"encoding/binary"

	"github.com/hotasm/hotasm/disasm"
)

// encoding reads and writes a file's integers. Unlike a [binary.ByteOrder], its methods are inlined.
type encoding struct {
	big  bool
	wide bool // addresses have 64 bits
}

func (e encoding) u16(b []byte) uint16 {
	if e.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (e encoding) u32(b []byte) uint32 {
	if e.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (e encoding) u64(b []byte) uint64 {
	if e.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// word reads an integer as wide as an address.
func (e encoding) word(b []byte) uint64 {
	if e.wide {
		return e.u64(b)
	}
	return uint64(e.u32(b))
}

func (e encoding) wordSize() int { return e.pick(4, 8) }

// pick chooses between the 32-bit and the 64-bit format's figure.
func (e encoding) pick(narrow, wide int) int {
	if e.wide {
		return wide
	}
	return narrow
}

// displace adds a signed distance to an address, wrapping as the machine does.
func (e encoding) displace(addr disasm.Addr, by int64) disasm.Addr {
	addr += disasm.Addr(by)
	if !e.wide {
		addr &= 1<<32 - 1
	}
	return addr
}

// get reads an integer that fills b.
func (e encoding) get(b []byte) (v uint64) {
	for i := range b {
		if !e.big {
			i = len(b) - 1 - i
		}
		v = v<<8 | uint64(b[i])
	}
	return v
}

// put fills b with an integer.
func (e encoding) put(b []byte, v uint64) {
	for i := range b {
		if e.big {
			i = len(b) - 1 - i
		}
		b[i], v = byte(v), v>>8
	}
}

// signed extends the sign of an integer of so many bits.
func signed[T uint32 | uint64](v T, bits int) int64 { return int64(v) << (64 - bits) >> (64 - bits) }

// tail returns b from an offset on, or nothing if that is past its end.
func tail(b []byte, offset uint64) []byte { return b[min(offset, uint64(len(b))):] }

// slice returns as much as there is of size bytes at an offset.
func slice(b []byte, offset, size uint64) []byte {
	b = tail(b, offset)
	size = min(size, uint64(len(b)))
	return b[:size:size]
}

// maxName bounds a name, which is printed at every call, and which in a table with no terminators is copied once
// for each symbol. Template-heavy C++ reaches a few thousand bytes.
const maxName = 1 << 15

// cstring returns the bytes before the terminator of the string at an offset.
func cstring(table []byte, offset uint64) []byte {
	s, _, _ := bytes.Cut(slice(table, offset, maxName), []byte{0})
	return s
}

func alignUp(n, to uint64) uint64 { return (n + to - 1) &^ (to - 1) }

// cursor reads consecutive fields. Past the end it yields zeros and sets short.
type cursor struct {
	encoding
	rest  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	b := c.rest[:n]
	c.rest = c.rest[n:]
	return b
}

// next reads an integer of n bytes.
func (c *cursor) next(n int) uint64 {
	switch b := c.take(n); len(b) {
	case 4:
		return uint64(c.u32(b))
	case 8:
		return c.u64(b)
	default:
		return c.get(b)
	}
}

func (c *cursor) nextWord() uint64 { return c.next(c.wordSize()) }

// uleb reads an unsigned LEB128 integer.
func (c *cursor) uleb() uint64 {
	if len(c.rest) == 0 || c.rest[0] >= 0x80 {
		return c.longULEB()
	}
	v := c.rest[0]
	c.rest = c.rest[1:]
	return uint64(v)
}

func (c *cursor) longULEB() uint64 {
	v, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.rest, c.short = nil, true
		return 0
	}
	c.rest = c.rest[n:]
	return v
}
