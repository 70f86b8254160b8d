package debuginfo

import (
	"debug/dwarf"
	"hash/fnv"
	"strconv"
)

// Name returns the type's name as perf spells it: "struct node", "size_t" or "char*".
func (t *Type) Name() string { return tryOnce(&t.name, func() string { return t.spell(0) }) }

func (t *Type) spell(depth int) string {
	if t.alias.unit != nil {
		return string(t.alias.inheritedText(dwarf.AttrName))
	}
	if t.Kind == Void || depth > maxTypeDepth {
		return "void"
	}
	name := string(t.source.inheritedText(dwarf.AttrName))
	keyword := ""
	switch t.source.tag {
	case dwarf.TagStructType:
		keyword = "struct"
	case dwarf.TagClassType:
		keyword = "class"
	case dwarf.TagUnionType:
		keyword = "union"
	case dwarf.TagEnumerationType:
		keyword = "enum"
	}
	switch {
	case name != "" && keyword != "":
		return keyword + " " + name
	case name != "" || keyword != "":
		return keyword + name
	case t.source.tag == dwarf.TagPointerType:
		return t.Elem().spell(depth+1) + "*"
	case t.Kind == Pointer:
		return t.Elem().spell(depth+1) + "&"
	case t.Kind == Array:
		return t.spellArray(depth)
	case t.Kind == Func:
		return "(function_type)"
	}
	return "(unnamed)"
}

func (t *Type) spellArray(depth int) string {
	var dimensions []byte
	for first := t; t == first || t.Kind == Array && t.alias.unit == nil; t = t.Elem() {
		dimensions = append(dimensions, '[')
		if size := t.Elem().Size; t.Size > 0 && size > 0 {
			dimensions = strconv.AppendUint(dimensions, t.Size/size, 10)
		}
		dimensions = append(dimensions, ']')
	}
	return t.spell(depth+1) + string(dimensions)
}

// typeKey is what the descriptions of one type in several units have in common.
type typeKey struct {
	name    string
	size    uint64
	members uint64 // a hash of their names and places
}

// Identity returns one pointer for all the descriptions and typedefs of a type in the binary.
func (t *Type) Identity() *Type {
	if t.Kind == Void {
		return t
	}
	return derived(&t.identity, func() *Type {
		key := typeKey{name: t.plain.Name(), size: t.Size}
		if t.Kind == Struct || t.Kind == Union {
			hash := fnv.New64a()
			var text []byte
			for _, m := range t.Members() {
				text = strconv.AppendUint(append(text[:0], m.Name...), m.Offset<<24^m.Size<<8^uint64(m.BitSize), 32)
				hash.Write(text)
			}
			key.members = hash.Sum64()
		}
		return t.source.unit.object.data.identities.Get(key, func() *Type { return t.plain })
	})
}

// Same reports whether two types have one identity.
func (t *Type) Same(other *Type) bool {
	return t.shape == other.shape || t.Kind == other.Kind && t.Size == other.Size && (t.Kind == Void || t.Identity() == other.Identity())
}
