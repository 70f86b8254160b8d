package datatype

import (
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

const (
	// maxNesting and maxSteps end a search through a damaged type that contains itself.
	maxNesting = 64
	maxSteps   = 4096
	// maxAlternatives is how many members a path names when an access could be to any of several.
	maxAlternatives = 4
)

// search looks for the field of a type that an access falls in.
type search struct {
	width, stride uint64
	loose         bool
	named         bool // whether paths are wanted
	steps, depth  int
}

func newSearch(p value, width uint8) search {
	return search{width: uint64(width), stride: uint64(p.stride), loose: p.is(loose)}
}

// field is the result of a search.
type field struct {
	leaf     *debuginfo.Type
	offset   uint64
	path     string
	found    bool
	fits     bool // the access covers just this field
	disputed bool // it is one of several pointers to different types
	indexed  bool // an array on the way accounts for the stride
	atEnd    bool // and the offset is in the last of its several elements
}

func fieldPath(p value, width uint8) string {
	s := newSearch(p, width)
	s.named = true
	return strings.TrimPrefix(s.find(p.typ, uint64(p.off), true).path, ".")
}

func (s *search) spent() bool {
	s.steps++
	return s.steps > maxSteps || s.depth > maxNesting
}

// find searches a type. If it is open, nothing follows it, so an array at its end can run on.
func (s *search) find(t *debuginfo.Type, off uint64, open bool) (f field) {
	if s.spent() {
		return field{}
	}
	s.depth++
	switch {
	case t.Kind == debuginfo.Array:
		f = s.findElement(t, off, open)
	case isAggregate(t):
		f = s.findMember(t, off, open)
	case off < t.Size:
		f = field{found: true, offset: off}
		if off == 0 {
			f.leaf, f.fits = t, t.Size == s.width
		}
	}
	s.depth--
	return f
}

func (s *search) findElement(t *debuginfo.Type, off uint64, open bool) field {
	size := t.Elem().Size
	// Before flexible array members, they were declared with one element or none.
	flexible := open && t.Size <= size
	if size == 0 || off >= t.Size && !flexible {
		return field{}
	}
	f := s.find(t.Elem(), off%size, false)
	varies := s.stride != 0 && (s.loose || s.stride%size == 0) && (flexible || s.stride < t.Size)
	f.atEnd = f.atEnd || varies && !flexible && off >= size && t.Size-off <= size
	f.indexed = f.indexed || varies
	if !varies && !flexible {
		f.offset += off - off%size
	}
	if s.named && varies {
		f.path = "[]" + f.path
	} else if s.named {
		f.path = "[" + strconv.FormatUint(off/size, 10) + "]" + f.path
	}
	return f
}

// findMember picks among the members that overlap, as in a union, those that the access fits best.
func (s *search) findMember(t *debuginfo.Type, off uint64, open bool) field {
	var best field
	var names []string
	rivals, pointers := 0, 0
	members := t.Members()
	for i := range members {
		m := &members[i]
		if m.Offset > off {
			break
		}
		last := open && m.Offset == members[len(members)-1].Offset
		if off-m.Offset >= m.Size && !last {
			continue
		}
		f := field{found: off-m.Offset < m.Size, offset: off - m.Offset}
		if m.BitSize == 0 && m.Type.Kind != debuginfo.Opaque {
			f = s.find(m.Type, off-m.Offset, last)
		}
		if !f.found || rivals > 0 && f.rank() < best.rank() {
			continue
		}
		f.offset += m.Offset
		if s.named && m.Name != "" {
			f.path = "." + m.Name + f.path
		}
		if rivals == 0 || f.rank() > best.rank() {
			best, names = f, names[:0]
			rivals, pointers = 0, 0
		}
		rivals++
		if s.named && f.path != "" {
			names = append(names, f.path[1:])
		}
		// What is later used as a pointer was read as the member that is one, if there is no choice of those.
		if f.disputed {
			pointers += 2
		} else if pointers < 2 && f.leaf != nil && f.leaf.Kind == debuginfo.Pointer && (pointers == 0 || !f.leaf.Same(best.leaf)) {
			best.leaf = f.leaf
			pointers++
		}
	}
	best.disputed = pointers > 1
	if best.disputed {
		best.leaf = nil
	}
	if rivals > 1 && len(names) > 0 {
		if len(names) > maxAlternatives {
			names = append(names[:maxAlternatives], "...")
		}
		best.path = "." + strings.Join(names, "|")
	}
	if s.steps > maxSteps {
		return field{}
	}
	return best
}

func (f *field) rank() (rank int) {
	if f.indexed {
		rank = 2
	}
	if f.fits {
		rank++
	}
	return rank
}

// holds reports whether an object of type part starts at an offset in t.
func (s *search) holds(t *debuginfo.Type, off uint64, part *debuginfo.Type) bool {
	if off == 0 && t.Same(part) {
		return true
	}
	if s.spent() {
		return false
	}
	if t.Kind == debuginfo.Array {
		return t.Elem().Size > 0 && s.holds(t.Elem(), off%t.Elem().Size, part)
	}
	members := t.Members()
	for i := 0; i < len(members) && members[i].Offset <= off; i++ {
		m := &members[i]
		if (off-m.Offset < m.Size || i == len(members)-1) && m.BitSize == 0 && s.holds(m.Type, off-m.Offset, part) {
			return true
		}
	}
	return false
}
