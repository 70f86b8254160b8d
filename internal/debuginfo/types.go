package debuginfo

import (
	"debug/dwarf"
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/internal/parallel"
)

// Kind is the sort of a type.
type Kind uint8

// The kinds of type.
const (
	Void    Kind = iota // or a type that could not be read
	Opaque              // a struct that is only declared here; see [Type.Definition]
	Scalar              // a number or an enumeration
	Pointer             // or a reference
	Struct              // or a class, or a Rust enum
	Union
	Array
	Func
)

// Type is a type as one unit describes it, under the name that it was used by. Qualifiers are dropped. Damage
// in the description shows as [Void].
type Type struct {
	Kind Kind
	Size uint64 // zero if it is unknown, as for a flexible array

	alias entry // the typedef that names it, if any
	name  parallel.Once[string]
	*shape
}

// shape is what a type and its typedefs share.
type shape struct {
	source entry
	plain  *Type // the type with no typedef, unless it has no name but that

	elem       parallel.Once[*Type]
	members    parallel.Once[[]Member]
	definition parallel.Once[*Type]
	identity   parallel.Once[*Type]
}

const (
	// maxTypeDepth bounds a chain of typedefs, qualifiers, pointers and dimensions, which damage can close.
	maxTypeDepth = 64
	maxTypeSize  = 1 << 44
)

func newType(kind Kind, size uint64, source entry) *Type {
	both := &struct {
		Type
		shape shape
	}{Type: Type{Kind: kind, Size: min(size, maxTypeSize)}, shape: shape{source: source}}
	both.Type.shape, both.shape.plain = &both.shape, &both.Type
	return &both.Type
}

func voidType() *Type { return newType(Void, 0, entry{}) }

// inherited returns an attribute of an entry or of its origins, and the unit to read it in.
func (e entry) inherited(name dwarf.Attr) (u *unit, v value) {
	_ = e.withOrigins(func(e entry) bool { // what cannot be reached is absent
		u, v = e.unit, e.attr(name)
		return !v.present()
	})
	return u, v
}

func (e entry) inheritedText(name dwarf.Attr) []byte {
	u, v := e.inherited(name)
	text, _ := u.text(v, u.bytes)
	return text
}

// typeOf returns the type that an entry has.
func (e entry) typeOf(depth int) *Type {
	u, ref := e.inherited(dwarf.AttrType)
	return u.typeAt(ref, depth)
}

func (u *unit) typeAt(ref value, depth int) *Type {
	if !ref.present() || depth > maxTypeDepth {
		return voidType()
	}
	e, err := u.follow(ref)
	if err != nil {
		return voidType()
	}
	return e.asType(depth + 1)
}

// asType holds no lock while it reads, since a damaged type can lead back to itself.
func (e entry) asType(depth int) *Type {
	t, ok := e.unit.types.Load(e.offset)
	if !ok {
		t, _ = e.unit.types.LoadOrStore(e.offset, e.readType(depth))
	}
	return t.(*Type)
}

func (e entry) readType(depth int) *Type {
	if signature := e.attr(dwarf.AttrSignature); signature.present() {
		return e.unit.typeAt(signature, depth)
	}
	var size uint64
	if v := e.attr(dwarf.AttrByteSize); v.isConstant() {
		size = v.n
	}
	switch e.tag {
	case dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType, dwarf.TagImmutableType:
		return e.typeOf(depth)
	case dwarf.TagTypedef, dwarf.TagTemplateAlias:
		return e.readTypedef(depth)
	case dwarf.TagBaseType, dwarf.TagEnumerationType:
		return newType(Scalar, size, e)
	case dwarf.TagPtrToMemberType:
		size = uint64(e.unit.addrSize)
		if e.typeOf(depth).Kind == Func {
			size *= 2 // the function, and an adjustment of this
		}
		return newType(Scalar, size, e)
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		return newType(Pointer, uint64(e.unit.addrSize), e)
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		switch {
		case e.attr(dwarf.AttrDeclaration).n != 0:
			return newType(Opaque, 0, e)
		case e.tag == dwarf.TagUnionType:
			return newType(Union, size, e)
		}
		return newType(Struct, size, e)
	case dwarf.TagArrayType:
		return e.readArray(depth)
	case dwarf.TagSubroutineType:
		return newType(Func, size, e)
	}
	return voidType()
}

func (e entry) readTypedef(depth int) *Type {
	t := e.typeOf(depth)
	aggregate := t.Kind == Struct || t.Kind == Union || t.Kind == Opaque
	switch {
	case aggregate && t.alias.unit == nil && t.source.inheritedText(dwarf.AttrName) == nil:
		t = newType(t.Kind, t.Size, t.source)
		t.alias = e
		return t
	case aggregate && e.unit.isCPlusPlus(): // where most typedefs are the likes of value_type
		return t
	}
	return &Type{Kind: t.Kind, Size: t.Size, alias: e, shape: t.shape}
}

func (u *unit) isCPlusPlus() bool {
	switch u.root.attr(dwarf.AttrLanguage).n {
	case 0x04, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x3a: // DW_LANG_C_plus_plus and its versions
		return true
	}
	return false
}

// readArray makes an array of arrays out of one with several dimensions.
func (e entry) readArray(depth int) *Type {
	var counts []uint64
	for c := e.walk(); c.next() && len(counts) < maxTypeDepth; {
		var count uint64
		if v := c.attr(dwarf.AttrCount); v.isConstant() {
			count = v.n
		} else if v := c.attr(dwarf.AttrUpperBound); v.isConstant() {
			count = v.n + 1 - c.attr(dwarf.AttrLowerBound).n
		}
		counts = append(counts, count)
	}
	if len(counts) == 0 {
		counts = []uint64{0}
	}
	t := e.typeOf(depth).Definition()
	for _, count := range slices.Backward(counts) {
		elem := t
		overflow, size := bits.Mul64(count, elem.Size)
		if overflow != 0 || size > maxTypeSize {
			size = 0
		}
		t = newType(Array, size, e)
		t.elem.Get(func() *Type { return elem }) // settles it
	}
	return t
}

// Elem returns what a pointer points to, what an array is made of, or what a function returns.
func (t *Type) Elem() *Type {
	return derived(&t.elem, func() *Type {
		if t.Kind != Pointer && t.Kind != Func {
			return voidType()
		}
		return t.source.typeOf(0)
	})
}

// derived returns a type that is worked out once.
func derived(once *parallel.Once[*Type], read func() *Type) *Type {
	if t := tryOnce(once, read); t != nil {
		return t
	}
	return voidType()
}

// Definition returns the type itself, unless it is [Opaque] and the rest of the binary agrees on what it is.
// Finding that out reads every unit.
func (t *Type) Definition() *Type {
	if t.Kind != Opaque {
		return t
	}
	found := derived(&t.definition, func() *Type {
		if e, ok := t.source.findDefinition(); ok {
			return e.asType(0)
		}
		return t.plain
	})
	if t.alias.unit == nil {
		return found
	}
	return &Type{Kind: found.Kind, Size: found.Size, alias: t.alias, shape: found.shape}
}
