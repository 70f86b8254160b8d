package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"
)

// Member is a field or a base class.
type Member struct {
	Name string // empty for a base, and for an anonymous struct or union
	Type *Type
	// Offset and Size give the bytes that it lies in.
	Offset, Size uint64
	// BitSize is zero unless it is a bit field. BitOffset then counts from the first bit of those bytes.
	BitOffset, BitSize uint16
	Base               bool
	Variant            bool // of a Rust enum
}

// Members returns the parts of a struct or a union, by offset. The tag and the variants of a Rust enum are its
// members, and overlap. Virtual bases have no fixed offset and are left out.
func (t *Type) Members() []Member {
	return tryOnce(&t.members, func() []Member {
		if t.Kind != Struct && t.Kind != Union {
			return nil
		}
		var members []Member
		for c := t.source.walk(); c.next(); {
			switch c.tag {
			case dwarf.TagVariantPart, dwarf.TagVariant:
				continue
			case dwarf.TagMember, dwarf.TagInheritance:
				if m, ok := c.readMember(); ok {
					m.Variant = c.depth > 2
					members = append(members, m)
				}
			}
			c.skipChildren()
		}
		slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(a.Offset, b.Offset) })
		// A class that another binary defines, such as std::string, takes the room up to the next member.
		end := t.Size
		for i := len(members) - 1; i >= 0 && t.Kind == Struct; i-- {
			m := &members[i]
			if m.Type.Kind == Opaque && m.Offset < end {
				m.Size = end - m.Offset
			}
			end = m.Offset
		}
		return members
	})
}

func (e entry) readMember() (m Member, ok bool) {
	if e.attr(dwarf.AttrDeclaration).n != 0 { // a static member
		return m, false
	}
	v := e.attr(dwarf.AttrDataMemberLoc)
	m.Offset = v.n
	if v.isBlock() {
		r := e.unit.object.data.reader(e.unit.block(v), 0)
		op := r.u8()
		m.Offset = r.uleb()
		if op != opPlusUconst || r.more() {
			return m, false
		}
	}
	m.Name, _ = e.unit.string(e.attr(dwarf.AttrName))
	m.Type = e.typeOf(0).Definition()
	m.Base = e.tag == dwarf.TagInheritance
	m.Size = m.Type.Size
	if size := uint64(uint16(e.attr(dwarf.AttrBitSize).n)); size != 0 {
		first := 8*m.Offset + e.attr(dwarf.AttrDataBitOffset).n
		// The older attribute counts from the most significant bit of a storage unit.
		if old := e.attr(dwarf.AttrBitOffset); old.present() && e.unit.object.data.bigEndian {
			first += old.n
		} else if old.present() {
			first += 8*cmp.Or(e.attr(dwarf.AttrByteSize).n, m.Size) - old.n - size
		}
		m.Offset, m.Size = first/8, (first%8+size+7)/8
		m.BitOffset, m.BitSize = uint16(first%8), uint16(size)
	}
	return m, m.Offset <= maxTypeSize
}

func (u *unit) block(v value) []byte { return u.bytes[v.at:][:v.n] }
