package datatype

import "github.com/hotasm/hotasm/internal/debuginfo"

// Member is a type, or a part of one, in a layout.
type Member struct {
	Name     string // empty for the type itself, a base class, and an anonymous struct or union
	TypeName string
	// Offset, from the start of the outermost type, and Size give the bytes that it lies in.
	Offset, Size uint64
	// BitSize is zero unless it is a bit field. BitOffset then counts from the first bit of those bytes.
	BitOffset, BitSize uint16
	Union              bool // its members overlap, as a Rust enum's do too
	Base               bool
	// Flexible is set for an array at the end that runs on. Accesses to it have the offsets of its first element,
	// whatever Size is.
	Flexible bool
	Members  []Member // by offset; an array has none
}

// maxLayout bounds the members of a layout, which unions or damage can multiply.
const maxLayout = 1 << 16

// Layout returns a type with its members, and theirs in turn.
func Layout(t *debuginfo.Type) Member {
	budget := maxLayout
	root := Member{TypeName: t.Name(), Size: t.Size}
	root.expand(t, true, 0, &budget)
	return root
}

func (m *Member) expand(t *debuginfo.Type, open bool, depth int, budget *int) {
	m.Union = t.Kind == debuginfo.Union
	m.Flexible = open && t.Kind == debuginfo.Array && t.Size <= t.Elem().Size
	parts := t.Members()
	if len(parts) == 0 || depth == maxNesting || *budget < len(parts) {
		return
	}
	*budget -= len(parts)
	m.Members = make([]Member, len(parts))
	for i, p := range parts {
		m.Members[i] = Member{
			Name: p.Name, TypeName: p.Type.Name(), Offset: m.Offset + p.Offset, Size: p.Size,
			BitOffset: p.BitOffset, BitSize: p.BitSize, Base: p.Base,
		}
		m.Members[i].expand(p.Type, open && p.Offset == parts[len(parts)-1].Offset, depth+1, budget)
		m.Union = m.Union || p.Variant
	}
}
