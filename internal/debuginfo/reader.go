package debuginfo

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// reader walks over a section. Reading past the end gives zeros and sets failed, so that callers check once.
type reader struct {
	data      []byte
	pos       int
	bigEndian bool
	failed    bool
}

func (d *Data) reader(data []byte, offset uint64) reader {
	r := reader{data: data, bigEndian: d.bigEndian}
	r.skip(offset)
	return r
}

func (r *reader) more() bool { return r.pos < len(r.data) }

func (r *reader) left() uint64 { return uint64(len(r.data) - r.pos) }

func (r *reader) fail() { r.pos, r.failed = len(r.data), true }

func (r *reader) skip(n uint64) {
	if n > r.left() {
		r.fail()
		return
	}
	r.pos += int(n)
}

func (r *reader) bytes(n uint64) []byte {
	if n > r.left() {
		r.fail()
		return nil
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos]
}

func (r *reader) u8() uint8 {
	if r.pos >= len(r.data) {
		r.failed = true
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

// uint reads an integer of up to eight bytes.
func (r *reader) uint(size uint8) uint64 {
	var v uint64
	if r.left() >= 8 {
		v = binary.LittleEndian.Uint64(r.data[r.pos:])
		r.pos += int(size)
	} else {
		for i, b := range r.bytes(uint64(size)) {
			v |= uint64(b) << (8 * i)
		}
	}
	unused := 64 - 8*uint(size)
	if r.bigEndian {
		return bits.ReverseBytes64(v) >> unused
	}
	return v << unused >> unused
}

func (r *reader) uleb() uint64 {
	var v uint64
	for shift := uint(0); ; shift += 7 {
		b := r.u8()
		v |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
}

func (r *reader) sleb() int64 {
	var v int64
	for shift := uint(0); ; shift += 7 {
		b := r.u8()
		if b < 0x80 {
			return v | int64(int8(b<<1)>>1)<<shift
		}
		v |= int64(b&0x7f) << shift
	}
}

func (r *reader) cstring() []byte {
	n := bytes.IndexByte(r.data[r.pos:], 0)
	if n < 0 {
		r.fail()
		return nil
	}
	r.pos += n + 1
	return r.data[r.pos-n-1 : r.pos-1]
}

// record reads the length that starts a unit or a table, and moves past that record. It returns a reader that
// ends where the record does, and the size of the offsets in it.
func (r *reader) record() (body reader, offsetSize uint8) {
	length, offsetSize := r.uint(4), uint8(4)
	if length == 0xffffffff {
		length, offsetSize = r.uint(8), 8
	}
	body = *r
	r.skip(length)
	body.data, body.failed = r.data[:r.pos], r.failed
	return body, offsetSize
}
