package datatype

import (
	"math"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

// kind is what a value is counted from.
type kind uint8

const (
	unknown kind = iota
	number
	address // in the image
	pointer // into an object of a type
	stack
	thread // the thread pointer or, in the kernel, this CPU's offset
)

// value is what a register holds: its kind's base, plus off, plus some multiple of stride.
type value struct {
	typ *debuginfo.Type // of a pointer's object
	off int64
	detail
	kind kind
}

// detail qualifies a value. It is apart because Go keeps a struct in registers only up to four fields.
type detail struct {
	stride uint32
	// origin tells apart stack pointers whose distance is not known, as after alloca. Zero is the CFA.
	origin uint8
	flags  flags
}

type flags uint8

const (
	// loose says that the multiple is an index that was not followed, so the real stride can be a multiple too.
	loose flags = 1 << iota
	// summed says that it comes from adding two indexes, as when shifts and additions multiply by 24.
	summed
	// whole says that the object is a variable, and so is not one of an array of its type.
	whole
)

func (v value) is(f flags) bool { return v.flags&f != 0 }

// variableAt returns a pointer to an offset in a variable, which varies as an address does.
func variableAt(t *debuginfo.Type, off int64, addr value) value {
	return value{kind: pointer, typ: t, off: off, detail: detail{stride: addr.stride, flags: addr.flags | whole}}
}

func constant(n int64) value { return value{kind: number, off: n} }

func (v value) isConstant() bool { return v.kind == number && v.stride == 0 }

// multipleOf returns an index that was not followed, times a factor.
func multipleOf(factor uint32) value {
	return value{kind: number, detail: detail{stride: factor, flags: loose}}
}

// pointerOf returns the value that a variable or a field of a type holds.
func pointerOf(t *debuginfo.Type) value {
	if t == nil || t.Kind != debuginfo.Pointer {
		return value{}
	}
	t = t.Elem()
	if t.Kind == debuginfo.Void {
		return value{}
	}
	return value{kind: pointer, typ: t}
}

// lowestFixedAddress tells the absolute addresses in code that is not position-independent from other constants.
// Linkers put no such program lower.
const lowestFixedAddress = 1 << 21

// plus adds a displacement.
func (v value) plus(disp int64) value {
	if disp == 0 {
		return v
	}
	if v.kind == unknown {
		v = multipleOf(1)
	}
	v.off += disp
	if v.kind == number && (disp >= lowestFixedAddress || disp <= -lowestFixedAddress) {
		v.kind = address
	}
	return v
}

func (v value) times(scale uint32) value {
	switch {
	case scale == 1:
		return v
	case v.kind != number || uint64(v.stride)*uint64(scale) > math.MaxInt32:
		return multipleOf(scale)
	}
	v.off, v.stride = v.off*int64(scale), v.stride*scale
	return v
}

// add returns the sum of two values, of which at most one can be a pointer of some kind.
func add(a, b value) value {
	if a.kind < b.kind {
		a, b = b, a
	}
	switch {
	case a.kind == thread && (b.kind == address || b.kind == pointer):
		a, b = b, a // that is this thread's or this CPU's copy of the object
	case b.kind > number, a.kind == unknown:
		return value{}
	case b.kind == unknown:
		b = multipleOf(1)
	}
	a.off += b.off
	a.flags |= b.flags
	if a.kind == number && a.stride != 0 && b.stride != 0 {
		a.flags |= loose | summed
	}
	a.stride = gcd(a.stride, b.stride)
	return a
}

func gcd(a, b uint32) uint32 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// widen returns a value that covers two with the same base, as a pointer that steps through a loop needs. Once
// it has a stride it keeps its offset, so widening soon stops changing it.
func widen(a, b value) value {
	distance := max(a.off, b.off) - min(a.off, b.off)
	if uint64(distance) > math.MaxInt32 || a.kind == number && (a.is(loose) || b.is(loose)) && distance != 0 {
		return value{}
	}
	if a.stride == 0 {
		a.off = min(a.off, b.off)
	}
	a.stride = gcd(gcd(a.stride, b.stride), uint32(distance))
	a.flags = a.flags&b.flags | (a.flags|b.flags)&loose
	return a
}

// nearby is how far outside an array a loop's pointer may start.
const nearby = 64

// join returns what is true of a register whichever of two paths led to instruction i.
func (a *analysis) join(x, y value, i int) value {
	switch {
	case x == y:
		return x
	case x.kind == unknown || y.kind == unknown:
		return value{}
	case y == constant(0) && x.kind > number: // nothing is read through a null pointer
		return x
	case x == constant(0) && y.kind > number:
		return y
	case x.kind == number || x.kind == thread:
		if x.kind != y.kind {
			return value{}
		}
		return widen(x, y)
	}
	p, q := a.object(x, i), a.object(y, i)
	if x.kind == y.kind && x.kind != pointer && x.origin == y.origin {
		oneObject := p.typ == q.typ && x.off-p.off == y.off-q.off
		twins := p.typ != nil && q.typ != nil && p.off == q.off && p.typ.Same(q.typ)
		if oneObject || !twins && max(x.off, y.off)-min(x.off, y.off) <= nearby {
			return widen(x, y)
		}
	}
	switch {
	case p.kind != pointer || q.kind != pointer:
		return value{}
	case p.typ.Same(q.typ):
		return widen(p, q)
	case encloses(q, p):
		p.flags &^= whole
		return p
	case encloses(p, q):
		q.flags &^= whole
		return q
	}
	return value{}
}

// refine reconciles what data flow found in a register with what a variable there is declared to point to. The
// declaration wins unless the other says more.
func (a *analysis) refine(found, declared value, i int) value {
	if found.kind <= number || found == declared {
		return declared
	}
	p := a.object(found, i)
	if p.kind != pointer {
		return declared
	}
	if encloses(p, declared) {
		return found
	}
	// A pointer to bytes says less than one to a struct, and so does a variable that points beside this address.
	if p.stride == 0 && p.inside() && (!declared.inside() || isAggregate(p.typ) && declared.typ.Kind == debuginfo.Scalar) {
		return found
	}
	return declared
}

func (v value) inside() bool {
	return uint64(v.off) < v.typ.Size || v.off == 0 && v.typ.Kind == debuginfo.Opaque
}

func isAggregate(t *debuginfo.Type) bool {
	return t.Kind == debuginfo.Struct || t.Kind == debuginfo.Union
}
