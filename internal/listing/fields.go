package listing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/analysis/datatype"
)

// Field is a type, a member of one, or a hole between members, with the samples that touched it. An access counts
// for the members that hold its first byte.
type Field struct {
	datatype.Member // its Members are in Fields
	Traffic
	Fields []Field
	Hole   bool
	// NewLine is set for the first field that starts in a later cache line than those before it, and gives that
	// line's number. The type is taken to start a line.
	NewLine uint64
}

// empty reports whether a member is a C++ base with no data, which shares its byte with another member.
func empty(m datatype.Member) bool {
	return m.Base && m.Size <= 1 && !slices.ContainsFunc(m.Members, func(inner datatype.Member) bool { return !empty(inner) })
}

func (t *TypeUse) layOut() {
	offsets := slices.Sorted(maps.Keys(t.byOffset))
	lineSize, line := datatype.CacheLine(t.Image.Arch), uint64(0)

	var lay func(m datatype.Member, runsOn bool) Field
	lay = func(m datatype.Member, runsOn bool) Field {
		f := Field{Member: m}
		f.Members = nil
		if m.Offset/lineSize > line {
			line = m.Offset / lineSize
			f.NewLine = line
		}
		first, _ := slices.BinarySearch(offsets, m.Offset)
		for _, offset := range offsets[first:] {
			if offset-m.Offset >= m.Size && !runsOn || empty(m) {
				break
			}
			f.add(t.byOffset[offset])
		}
		f.Fields = slices.Grow(f.Fields, len(m.Members))
		end := m.Offset
		holeUpTo := func(next uint64) {
			if next > end && len(m.Members) > 0 {
				hole := lay(datatype.Member{Offset: end, Size: next - end}, false)
				hole.Hole = true
				f.Fields = append(f.Fields, hole)
			}
		}
		for _, member := range m.Members {
			holeUpTo(member.Offset)
			f.Fields = append(f.Fields, lay(member, member.Flexible))
			end = max(end, member.Offset+member.Size)
		}
		holeUpTo(m.Offset + m.Size)
		return f
	}
	t.Field = lay(datatype.Layout(t.Type), true)
	t.TypeName = cmp.Or(t.Name, t.TypeName)
}
