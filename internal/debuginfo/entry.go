package debuginfo

import "debug/dwarf"

// entry is a debugging information entry. Its attributes are decoded only when asked for.
type entry struct {
	unit *unit
	*abbrev
	offset  int
	attrsAt int
}

func (r *reader) skipSteps(steps []skipStep, f format) {
	for _, s := range steps {
		r.skip(uint64(s.fixed))
		switch s.form {
		case formExprloc:
			r.skip(r.uleb())
		case formString:
			r.cstring()
		default:
			r.value(s.form, f)
		}
	}
}

func (e entry) attr(name dwarf.Attr) value {
	if e.names&bitOf(name) == 0 {
		return value{}
	}
	for i := range e.attrs {
		spec := &e.attrs[i]
		if dwarf.Attr(spec.name) != name {
			continue
		}
		if spec.size == 0 {
			return value{form: spec.form, n: uint64(spec.implicit)}
		}
		r := e.unit.reader(e.attrsAt)
		if spec.steps > 0 {
			r.skipSteps(e.steps[:spec.steps], e.unit.format)
		}
		r.skip(uint64(spec.offset))
		v := value{form: spec.form}
		if spec.size > 0 {
			v.n = r.uint(uint8(spec.size))
		} else {
			v = r.value(spec.form, e.unit.format)
		}
		if !r.failed {
			return v
		}
	}
	return value{}
}

// maxOrigins bounds the chain from a concrete entry through its abstract one to its declaration.
const maxOrigins = 8

// withOrigins calls visit for an entry and each one that it takes attributes from, until visit returns false.
func (e entry) withOrigins(visit func(entry) bool) (err error) {
	for range maxOrigins {
		if !visit(e) {
			return nil
		}
		ref := e.attr(dwarf.AttrAbstractOrigin)
		if !ref.present() {
			ref = e.attr(dwarf.AttrSpecification)
			if !ref.present() {
				return nil
			}
		}
		if e, err = e.unit.follow(ref); err != nil {
			return err
		}
	}
	return e.unit.damaged(e.offset)
}

// cursor walks over the entries below one, parents before their children.
type cursor struct {
	entry     // the current one
	depth int // of the current entry: 1 for a child of the one that the walk began at
	err   error

	r     reader
	table *abbrevTable
	open  int // the depth of the entry at r
}

func (u *unit) abbrevTable() (*abbrevTable, error) {
	return readOnce(&u.abbrevs, func() (*abbrevTable, error) { return u.object.abbrevTable(abbrevKey{u.abbrevOffset, u.format}) })
}

func (u *unit) entryAt(offset uint64) (entry, error) {
	table, err := u.abbrevTable()
	if err != nil {
		return entry{}, err
	}
	r := u.reader(0)
	r.skip(offset)
	a := table.find(r.uleb())
	if a == nil || offset < uint64(u.root.offset) {
		return entry{}, u.damaged(int(offset))
	}
	return entry{unit: u, abbrev: a, offset: int(offset), attrsAt: r.pos}, nil
}

// walk returns a cursor that stands before the entry's first child.
func (e entry) walk() cursor {
	c := cursor{entry: e, r: e.unit.reader(e.attrsAt)}
	c.r.skipSteps(e.steps, e.unit.format)
	c.r.skip(uint64(e.tail))
	if c.table, c.err = e.unit.abbrevTable(); c.err == nil && e.children {
		c.open = 1
	}
	return c
}

// next moves to the following entry, which is the first child if there is one.
func (c *cursor) next() bool { return c.advance(0) }

// advance moves to the following entry, unless that means rising to the given depth.
func (c *cursor) advance(floor int) bool {
	r := &c.r
	for c.open > floor && r.more() {
		offset := r.pos
		code := uint64(r.data[offset])
		if code < 0x80 {
			r.pos++
		} else {
			code = r.uleb()
		}
		if code == 0 {
			c.open--
			continue
		}
		a := c.table.find(code)
		if a == nil {
			r.fail()
			break
		}
		c.abbrev = a
		c.offset = offset
		c.attrsAt = r.pos
		c.depth = c.open
		if len(a.steps) > 0 {
			r.skipSteps(a.steps, c.unit.format)
		}
		r.skip(uint64(a.tail))
		if a.children {
			c.open++
		}
		if !r.failed {
			return true
		}
	}
	if r.failed && c.err == nil {
		c.err = c.unit.damaged(c.offset)
	}
	return false
}

// leap passes over the current entry's children if it says where they end, and reports whether it did.
func (c *cursor) leap() bool {
	if !c.hasSibling || !c.children {
		return false
	}
	v := c.attr(dwarf.AttrSibling)
	to := c.unit.start + v.n
	if !v.isLocalRef() || to <= uint64(c.r.pos) || to > uint64(len(c.r.data)) {
		return false
	}
	c.r.pos = int(to)
	c.open--
	return true
}

// skipChildren makes next move to the current entry's sibling. The current entry is undefined until then.
func (c *cursor) skipChildren() {
	if floor := c.depth; c.children && !c.leap() {
		for c.advance(floor) {
			c.leap()
		}
	}
}
