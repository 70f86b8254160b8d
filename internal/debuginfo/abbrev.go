package debuginfo

import (
	"bytes"
	"debug/dwarf"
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

	tag        dwarf.Tag
	children   bool
	hasSibling bool
	hasCode    bool // it has an address or address ranges
}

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
	dense  []abbrev
	sparse map[uint64]*abbrev
}

func (t *abbrevTable) find(code uint64) *abbrev {
	if code-1 < uint64(len(t.dense)) {
		return &t.dense[code-1]
	}
	return t.sparse[code]
}

// maxRereads bounds how often the section is read in all. Tables do not overlap unless they are damaged.
const maxRereads = 16

// abbrevTable returns a whole table, which units can share.
func (o *object) abbrevTable(key abbrevKey) (*abbrevTable, error) {
	return o.abbrevs.get(key, newLazy).get(func() (*abbrevTable, error) {
		p := abbrevParser{reader: o.reader(secAbbrev, key.offset), format: key.format}
		abbrevs, attrs := p.estimate()
		t := &abbrevTable{dense: make([]abbrev, 0, abbrevs)}
		p.batch = attrs + usualMostAttrs
		if o.abbrevsRead.Load() > maxRereads*int64(len(p.data)) {
			p.fail()
		}
		defer func(start int) { o.abbrevsRead.Add(int64(p.pos - start)) }(p.pos)
		for code := p.uleb(); code != 0; code = p.uleb() {
			a := p.next()
			if p.failed {
				break
			}
			if code == uint64(len(t.dense))+1 {
				t.dense = append(t.dense, a)
				continue
			}
			if t.sparse == nil {
				t.sparse = make(map[uint64]*abbrev)
			}
			t.sparse[code] = new(a)
		}
		if p.failed {
			return nil, o.damaged(secAbbrev, key.offset)
		}
		return t, nil
	})
}

// rootAbbrev returns the abbreviation of a unit's first entry, or nil. Of most units no more is ever read, and
// the compilers that leave us to read them all, for lack of .debug_aranges, put it first in the table.
func (o *object) rootAbbrev(key abbrevKey, code uint64) *abbrev {
	p := abbrevParser{reader: o.reader(secAbbrev, key.offset), format: key.format, batch: 16}
	if p.uleb() == code {
		if a := p.next(); !p.failed {
			return &a
		}
	}
	if t, err := o.abbrevTable(key); err == nil {
		return t.find(code)
	}
	return nil
}

// abbrevParser carves the slices of many abbreviations out of a few allocations.
type abbrevParser struct {
	reader
	format format
	batch  int
	attrs  []attrSpec
	steps  []skipStep
}

// usualMostAttrs is as many as an abbreviation commonly has.
const usualMostAttrs = 16

// estimate says how much room the table needs, or the start of a long one. The C library has thousands of short
// ones. An abbreviation ends in two zeros, and the table in one more.
func (p *abbrevParser) estimate() (abbrevs, attrs int) {
	const window, overhead = 2048, 5 // the code, the tag, the flag for children and the zeros
	ahead := p.reader
	table, _, _ := bytes.Cut(ahead.bytes(min(ahead.left(), window)), []byte{0, 0, 0})
	abbrevs = bytes.Count(table, []byte{0, 0}) + 1
	return abbrevs, max(0, len(table)+2-overhead*abbrevs) / 2
}

func (p *abbrevParser) next() abbrev {
	if cap(p.attrs)-len(p.attrs) < usualMostAttrs {
		p.attrs = make([]attrSpec, 0, p.batch)
		p.steps = make([]skipStep, 0, p.batch/4)
	}
	firstAttr, firstStep := len(p.attrs), len(p.steps)
	a := abbrev{tag: dwarf.Tag(p.uleb()), children: p.u8() != 0}
	for {
		name, form := dwarf.Attr(min(p.uleb(), 0xffff)), readForm(&p.reader)
		if name == 0 && form == 0 {
			a.attrs, a.steps = p.attrs[firstAttr:], p.steps[firstStep:]
			return a
		}
		if len(p.attrs)-firstAttr == maxAttributes {
			p.fail()
		}
		spec := attrSpec{
			name: uint16(name), form: form, size: int8(p.format.sizeOf(form)),
			offset: a.tail, steps: uint8(len(p.steps) - firstStep),
		}
		switch form {
		case formImplicitConst:
			spec.implicit = p.sleb()
		case formFlagPresent:
			spec.implicit = 1
		}
		p.attrs = append(p.attrs, spec)
		if spec.size == variableSize {
			p.steps, a.tail = append(p.steps, skipStep{a.tail, form}), 0
		} else {
			a.tail += uint16(spec.size)
		}
		a.hasSibling = a.hasSibling || name == dwarf.AttrSibling
		a.hasCode = a.hasCode || name == dwarf.AttrLowpc || name == dwarf.AttrRanges
	}
}
