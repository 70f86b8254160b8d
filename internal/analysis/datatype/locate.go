package datatype

import (
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

// location is where in a type an access falls.
type location struct {
	place  value           // with the arrays around the type taken away
	offset uint64          // as Access has it
	leaf   *debuginfo.Type // of the field, if the access starts where that does
}

// maxElementOffset bounds the constant index at which a pointer to a number is still believed to find one.
const maxElementOffset = 1 << 16

// locate finds the field that a pointer leads to.
func locate(p value, width uint8) (location, Miss) {
	p.typ = p.typ.Definition()
	inArray := false
	for depth := 0; p.typ.Kind == debuginfo.Array; depth++ {
		array := p.typ
		p.typ, inArray = array.Elem(), true
		switch {
		case p.typ.Size == 0 || depth == maxNesting:
			return location{}, NoDefinition
		case p.is(whole) && array.Size > 0 && uint64(p.off) >= array.Size:
			return location{}, BadOffset
		case p.is(whole) && array.Size > 0 && uint64(p.stride) > array.Size:
			return location{}, UnknownIndex
		}
		p.off = modulo(p.off, p.typ.Size)
	}
	size := p.typ.Size
	switch {
	case p.typ.Kind == debuginfo.Void || p.typ.Kind == debuginfo.Func:
		return location{}, NoVariable
	case isAggregate(p.typ):
		return locateMember(p, width, inArray)
	case size == 0:
		return location{}, NoDefinition
	case p.is(whole) && !inArray && p.stride != 0:
		return location{}, UnknownIndex
	case uint64(p.off) >= size && (p.is(whole) || p.off%int64(size) != 0 || max(p.off, -p.off) > maxElementOffset):
		return location{}, BadOffset
	}
	p.off = modulo(p.off, size)
	found := location{place: p, offset: uint64(p.off)}
	if p.off == 0 {
		found.leaf = p.typ
	}
	return found, Typed
}

// locateMember is locate for a struct or a union. A variable offset has to be explained by an array: one in the
// struct, or else one of such structs.
func locateMember(p value, width uint8, inArray bool) (location, Miss) {
	find := func(p value) field {
		if p.off < 0 {
			return field{}
		}
		s := newSearch(p, width)
		return s.find(p.typ, uint64(p.off), !inArray)
	}
	size, stride := p.typ.Size, uint64(p.stride)
	f := find(p)
	// The address of a[i-1] is counted from just before the array.
	if next := p.plus(int64(stride)); p.is(loose) && (!f.indexed || f.atEnd) && stride < size {
		if g := find(next); g.indexed && !g.atEnd && g.fits {
			p, f = next, g
		}
	}
	switch {
	case f.found && (stride == 0 || f.indexed):
		return location{p, f.offset, f.leaf}, Typed
	case stride == 0:
		return location{}, BadOffset
	case size == 0 || p.is(whole) && !inArray:
		return location{}, UnknownIndex
	}
	// The stride must then be the size, or the last step of a multiplication by it.
	partial := p.is(loose) && inArray || p.is(summed) && stride > 1 && size%stride == 0 && !hasArray(p.typ)
	if stride%size != 0 && !partial {
		return location{}, UnknownIndex
	}
	p.off, p.stride, p.flags = modulo(p.off, size), 0, 0
	return locateMember(p, width, true)
}

func hasArray(t *debuginfo.Type) bool {
	return slices.ContainsFunc(t.Members(), func(m debuginfo.Member) bool { return m.Type.Kind == debuginfo.Array })
}

func modulo(off int64, size uint64) int64 {
	if uint64(off) < size {
		return off
	}
	n := int64(size)
	return (off%n + n) % n
}

// encloses reports whether inner points into a part of what outer does, or into the same.
func encloses(outer, inner value) bool {
	if inner.stride != 0 {
		return false
	}
	outer.off -= inner.off
	if outer.off == 0 && outer.stride == 0 && outer.typ.Same(inner.typ) {
		return true
	}
	found, miss := locate(outer, 0)
	if miss != Typed {
		return false
	}
	s := newSearch(outer, 0)
	return s.holds(found.place.typ, found.offset, inner.typ.Definition())
}
