package debuginfo

import (
	"bytes"
	"debug/dwarf"
	"slices"
	"sync"
)

// maxAttributes bounds the attributes of one entry. They can take no bytes, so without a bound the time to
// read entries would not follow their size.
const maxAttributes = 255

// abbrev is the shape that entries with one code share.
type abbrev struct {
	attrs []attrSpec
	// An entry's attributes are skipped by passing each of the steps and then tail more bytes.
	steps []skipStep
	tail  uint16
	// names has the bit of each attribute. Most look-ups are for one that is absent, which this mostly shows at once.
	names uint64

	tag        dwarf.Tag
	children   bool
	hasSibling bool
	hasCode    bool // it has an address or address ranges
}

func bitOf(name dwarf.Attr) uint64 { return 1 << (name % 64) }

// attrSpec says that an attribute lies offset bytes after the first steps values of variable size.
type attrSpec struct {
	implicit int64
	name     uint16
	form     form
	offset   uint16
	steps    uint8
	size     int8
}

// skipStep is a run of values of fixed size and the value of variable size that follows them.
type skipStep struct {
	fixed uint16
	form  form
}

type abbrevKey struct {
	offset uint64
	format format
}

// abbrevTable finds abbreviations by code. Compilers number them from one, in order.
type abbrevTable struct {
	dense  []*abbrev
	sparse map[uint64]*abbrev
}

func (t *abbrevTable) find(code uint64) *abbrev {
	if code-1 < uint64(len(t.dense)) {
		return t.dense[code-1]
	}
	return t.sparse[code]
}

// maxRereads bounds how often the section is read in all. Tables do not overlap unless they are damaged.
const maxRereads = 16

// abbrevTable returns a whole table, which units can share.
func (o *object) abbrevTable(key abbrevKey) (*abbrevTable, error) {
	return readOnce(o.abbrevs.At(key), func() (*abbrevTable, error) {
		r := o.reader(secAbbrev, key.offset)
		if o.abbrevsRead.Load() > maxRereads*int64(len(r.data)) {
			r.fail()
		}
		defer func(start int) { o.abbrevsRead.Add(int64(r.pos - start)) }(r.pos)
		shared := abbrevSets.Get().(*abbrevSet)
		defer abbrevSets.Put(shared)
		if shared.known == nil || shared.format != key.format {
			*shared = abbrevSet{key.format, map[string]*abbrev{}}
		}
		t := new(abbrevTable)
		for code := r.uleb(); code != 0; code = r.uleb() {
			a := shared.read(&r)
			if r.failed {
				break
			}
			if code == uint64(len(t.dense))+1 {
				t.dense = append(t.dense, a)
				continue
			}
			if t.sparse == nil {
				t.sparse = make(map[uint64]*abbrev)
			}
			t.sparse[code] = a
		}
		if r.failed {
			return nil, o.damaged(secAbbrev, key.offset)
		}
		return t, nil
	})
}

// rootAbbrev returns the abbreviation of a unit's first entry, or nil. Of most units no more is ever read, and
// the compilers that leave us to read them all, for lack of .debug_aranges, put it first in the table.
func (o *object) rootAbbrev(key abbrevKey, code uint64) *abbrev {
	r := o.reader(secAbbrev, key.offset)
	if r.uleb() == code {
		if a := readAbbrev(&r, key.format); !r.failed {
			return a
		}
	}
	if t, err := o.abbrevTable(key); err == nil {
		return t.find(code)
	}
	return nil
}

// abbrevSet holds the abbreviations of one format by their encodings. Each unit has a table of its own, but nearly all
// that is in it is in many others too.
type abbrevSet struct {
	format format
	known  map[string]*abbrev
}

// Each worker has its own, since all units are read at once.
var abbrevSets = sync.Pool{New: func() any { return new(abbrevSet) }}

// read is readAbbrev, for less work and memory. An abbreviation ends in two zeros, and seldom has them sooner.
func (s *abbrevSet) read(r *reader) *abbrev {
	const longest, ending = 128, "\x00\x00"
	start := r.pos
	ahead := r.data[start:][:min(r.left(), longest)]
	if at := bytes.Index(ahead, []byte(ending)); at >= 0 {
		size := at + len(ending)
		if a := s.known[string(ahead[:size])]; a != nil {
			r.skip(uint64(size))
			return a
		}
	}
	a := readAbbrev(r, s.format)
	if !r.failed {
		s.known[string(r.data[start:r.pos])] = a
	}
	return a
}

func readAbbrev(r *reader, f format) *abbrev {
	const usualMostAttrs = 16
	attrs := make([]attrSpec, 0, usualMostAttrs)
	a := &abbrev{tag: dwarf.Tag(r.uleb()), children: r.u8() != 0}
	for {
		name, form := dwarf.Attr(min(r.uleb(), 0xffff)), readForm(r)
		if name == 0 && form == 0 {
			a.attrs = slices.Clone(attrs)
			return a
		}
		if len(attrs) == maxAttributes {
			r.fail()
		}
		spec := attrSpec{name: uint16(name), form: form, size: int8(f.sizeOf(form)), offset: a.tail, steps: uint8(len(a.steps))}
		switch form {
		case formImplicitConst:
			spec.implicit = r.sleb()
		case formFlagPresent:
			spec.implicit = 1
		}
		attrs = append(attrs, spec)
		if spec.size == variableSize {
			a.steps = append(a.steps, skipStep{a.tail, form})
			a.tail = 0
		} else {
			a.tail += uint16(spec.size)
		}
		a.names |= bitOf(name)
		a.hasSibling = a.hasSibling || name == dwarf.AttrSibling
		a.hasCode = a.hasCode || name == dwarf.AttrLowpc || name == dwarf.AttrRanges
	}
}
