package perfdata

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// order is a byte order. Unlike [binary.ByteOrder], it lets its methods be inlined.
type order struct{ big bool }

func (o order) u16(b []byte) uint16 {
	v := binary.LittleEndian.Uint16(b)
	if o.big {
		return bits.ReverseBytes16(v)
	}
	return v
}

func (o order) u32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if o.big {
		return bits.ReverseBytes32(v)
	}
	return v
}

func (o order) u64(b []byte) uint64 {
	v := binary.LittleEndian.Uint64(b)
	if o.big {
		return bits.ReverseBytes64(v)
	}
	return v
}

func (o order) binary() binary.ByteOrder {
	if o.big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// A codec moves values out of bytes or into them, so that one function states a layout for both the reader and
// the writer. Reading past the end sets short and gives zeros.
type codec struct {
	order
	writing bool
	short   bool
	buf     []byte // what is left to read, or what has been written
}

// span returns the next n bytes, to read or to fill.
func (c *codec) span(n int) []byte {
	if c.writing {
		c.buf = append(c.buf, make([]byte, n)...)
		return c.buf[len(c.buf)-n:]
	}
	if n < 0 || n > len(c.buf) {
		c.short, c.buf = true, nil
		return nil
	}
	b := c.buf[:n:n]
	c.buf = c.buf[n:]
	return b
}

type integer interface {
	~uint8 | ~uint16 | ~uint32 | ~int32 | ~uint64 | ~int64 | ~int
}

func u16[T integer](c *codec, v *T) {
	switch b := c.span(2); {
	case c.writing:
		c.binary().PutUint16(b, uint16(*v))
	case b == nil:
		*v = 0
	default:
		*v = T(c.u16(b))
	}
}

func u32[T integer](c *codec, v *T) {
	switch b := c.span(4); {
	case c.writing:
		c.binary().PutUint32(b, uint32(*v))
	case b == nil:
		*v = 0
	default:
		*v = T(c.u32(b))
	}
}

func u64[T integer](c *codec, v *T) {
	switch b := c.span(8); {
	case c.writing:
		c.binary().PutUint64(b, uint64(*v))
	case b == nil:
		*v = 0
	default:
		*v = T(c.u64(b))
	}
}

// count moves the length of a list, stored in width bytes. It refuses one whose items, of at least itemSize
// bytes each, cannot all be there.
func (c *codec) count(width, n, itemSize int) int {
	v := uint64(n)
	switch width {
	case 2:
		u16(c, &v)
	case 4:
		u32(c, &v)
	default:
		u64(c, &v)
	}
	if left := uint64(len(c.buf)); !c.writing && (v > left || v*uint64(itemSize) > left) {
		c.short, c.buf = true, nil
		return 0
	}
	return int(v)
}

// resize gives a list that is being read its length, reusing its memory.
func resize[T any](c *codec, list *[]T, n int) {
	switch {
	case c.writing:
	case n > cap(*list):
		*list = make([]T, n)
	default:
		*list = (*list)[:n]
	}
}

// list moves a 32-bit count and that many items. Of a list that is cut short, it keeps the whole items.
func list[T any](c *codec, items *[]T, minItemSize int, item func(*T)) {
	resize(c, items, c.count(4, len(*items), minItemSize))
	for i := range *items {
		item(&(*items)[i])
		if c.short {
			*items = (*items)[:i]
			return
		}
	}
}

// words moves n 64-bit values.
func (c *codec) words(v *[]uint64, n int) {
	b := c.span(8 * n)
	if c.writing {
		for i, w := range (*v)[:min(n, len(*v))] {
			if c.big {
				w = bits.ReverseBytes64(w)
			}
			binary.LittleEndian.PutUint64(b[8*i:], w)
		}
		return
	}
	resize(c, v, len(b)/8)
	order, words := c.order, *v
	for i := 0; i < len(words) && len(b) >= 8; i++ {
		words[i] = order.u64(b)
		b = b[8:]
	}
}

// blob moves n bytes. What it reads points into the input.
func (c *codec) blob(v *[]byte, n int) {
	if b := c.span(n); c.writing {
		copy(b, *v)
	} else {
		*v = b
	}
}

// array moves bytes of fixed number.
func (c *codec) array(v []byte) {
	if b := c.span(len(v)); c.writing {
		copy(b, v)
	} else {
		copy(v, b)
	}
}

// padded moves a string that zeros fill up to n bytes.
func (c *codec) padded(s *string, n int) {
	if b := c.span(n); c.writing {
		copy(b, *s)
	} else {
		text, _, _ := bytes.Cut(b, []byte{0})
		*s = string(text)
	}
}

// maxName is where a name is cut on reading. The kernel writes none longer, and each sample's line can repeat it.
const maxName = 4096

// name moves the string that ends a record.
func (c *codec) name(s *string) {
	if c.writing {
		c.padded(s, align8(len(*s)+1))
	} else {
		c.padded(s, len(c.buf))
		*s = (*s)[:min(len(*s), maxName)]
	}
}

// text moves a string of the header, which has its length before it.
func (c *codec) text(s *string) { c.padded(s, c.count(4, align8(len(*s)+1), 1)) }

// bitFields moves a word of C bit fields of the given widths, which add up to 64. In v they start from the least
// significant bit. A big-endian compiler starts from the other end, but leaves each field's own bits in order.
func (c *codec) bitFields(v *uint64, widths string) {
	if !c.big {
		u64(c, v)
		return
	}
	var stored, plain uint64
	if !c.writing {
		u64(c, &stored)
	}
	low := 0
	for _, w := range []byte(widths) {
		mask, high := uint64(1)<<w-1, 64-low-int(w)
		plain |= (stored >> high & mask) << low
		if c.writing {
			stored |= (*v >> low & mask) << high
		}
		low += int(w)
	}
	if c.writing {
		u64(c, &stored)
	} else {
		*v = plain
	}
}

func align8(n int) int { return (n + 7) &^ 7 }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
