package bpf

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// btf is the little that a listing needs of a program's BTF: its strings, and the names of its functions.
type btf struct {
	order   binary.ByteOrder
	types   []byte
	strings []byte
	seen    map[uint32]string
	// budget is how much more text may be copied out. Strings can overlap, so their sum has no other bound.
	budget int
}

const (
	btfMagic      = 0xeb9f
	btfHeaderSize = 24
	btfTypeSize   = 12
	btfKindFunc   = 12
	// maxOverlap is how many times over the strings may be used. Compilers do not overlap them at all.
	maxOverlap = 4
)

func parseBTF(data []byte, order binary.ByteOrder) (*btf, error) {
	if len(data) < btfHeaderSize || order.Uint16(data) != btfMagic {
		return nil, errors.New("it has no BTF header")
	}
	section := func(field int) ([]byte, bool) {
		from := uint64(order.Uint32(data[4:])) + uint64(order.Uint32(data[field:]))
		to := from + uint64(order.Uint32(data[field+4:]))
		if to > uint64(len(data)) {
			return nil, false
		}
		return data[from:to], true
	}
	types, ok1 := section(8)
	text, ok2 := section(16)
	if !ok1 || !ok2 {
		return nil, errors.New("it is cut short")
	}
	return &btf{order, types, text, map[uint32]string{}, maxOverlap * len(text)}, nil
}

// string returns the string at an offset, or "".
func (b *btf) string(at uint32) string {
	s, ok := b.seen[at]
	if !ok && uint64(at) < uint64(len(b.strings)) && b.budget > 0 {
		s = unix.ByteSliceToString(b.strings[at:])
		b.seen[at] = s
		b.budget -= len(s)
	}
	return s
}

// functionNames returns the names of functions by type id. Types have no index: an id is a position, so the
// walk ends at a kind whose length is unknown.
func (b *btf) functionNames() map[uint32]string {
	names := map[uint32]string{}
	for id, rest := uint32(1), b.types; len(rest) >= btfTypeSize; id++ {
		info := b.order.Uint32(rest[4:])
		kind := info >> 24 & 0x7f
		if kind == btfKindFunc {
			names[id] = b.string(b.order.Uint32(rest))
		}
		extra, known := trailerSize(kind, int(info&0xffffff))
		if !known || btfTypeSize+extra > len(rest) {
			break
		}
		rest = rest[btfTypeSize+extra:]
	}
	return names
}

// trailerSize returns how many bytes follow a struct btf_type.
func trailerSize(kind uint32, members int) (size int, known bool) {
	switch kind {
	case 2, 7, 8, 9, 10, 11, btfKindFunc, 16, 18: // pointer, forward, typedef, qualifiers, float, type tag
		return 0, true
	case 1, 14, 17: // integer, variable, declaration tag
		return 4, true
	case 3: // array
		return 12, true
	case 6, 13: // enum, prototype
		return 8 * members, true
	case 4, 5, 15, 19: // struct, union, data section, 64-bit enum
		return 12 * members, true
	}
	return 0, false
}
