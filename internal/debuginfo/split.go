package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"strings"
)

// full returns the unit that holds u's entries: the split one if u is a skeleton, or else u. If that cannot be
// had it is u too, since a skeleton can have inline frames of its own.
func (u *unit) full() (*unit, error) {
	split, err := readOnce(&u.split, u.openSplit)
	return cmp.Or(split, u), err
}

func (u *unit) openSplit() (*unit, error) {
	name, err := u.string(cmp.Or(u.root.attr(dwarf.AttrDwoName), u.root.attr(attrGNUDwoName)))
	// clang refers to precompiled modules with skeletons that have no line table.
	if name == "" || !u.root.attr(dwarf.AttrStmtList).present() {
		return nil, err
	}
	d := u.object.data
	if d.opener == nil {
		return nil, fmt.Errorf("%s: %w", name, errNoOpener)
	}
	pack, packErr := d.openPackage()
	o := pack.share(secCUIndex, u.id)
	if o == nil {
		compDir, _ := u.string(u.root.attr(dwarf.AttrCompDir))
		source, err := d.opener.DWO(name, compDir, u.id)
		if source == nil || err != nil {
			return nil, cmp.Or(packErr, err, fmt.Errorf("%s: not found", name))
		}
		o = &object{data: d, source: source, name: name, split: true}
	}
	starts, err := o.unitStarts(secInfo)
	faults := firstError{err}
	for _, start := range starts {
		split, err := o.readUnit(unitKey{secInfo, start})
		faults.note(err)
		if err == nil && split.typeOffset == 0 && split.id == u.id {
			split.skeleton = u
			return split, nil
		}
	}
	return nil, cmp.Or(faults.err, fmt.Errorf("%s is from another build: it has no unit with id %016x", name, u.id))
}

// splitPackage is a .dwp file: the sections of many .dwo files, joined, with an index of each unit's shares.
type splitPackage struct{ *object }

func (d *Data) openPackage() (*splitPackage, error) {
	return readOnce(&d.dwp, func() (*splitPackage, error) {
		source, err := d.opener.DWP()
		if source == nil || err != nil {
			return nil, err
		}
		p := &splitPackage{&object{data: d, source: source, name: "the .dwp file", split: true}}
		p.prefetch(secInfo, secStr, secAbbrev, secStrOffsets)
		if r := p.reader(secCUIndex, indexHeaderSize); r.failed {
			return nil, p.damaged(secCUIndex, 0)
		}
		return p, nil
	})
}

const indexHeaderSize = 16

// share returns what the .dwo file of a unit contributed, or nil if the index lacks the unit.
func (p *splitPackage) share(index section, id uint64) *object {
	if p == nil {
		return nil
	}
	r := p.reader(index, 0)
	version := r.uint(4) // GNU's version 2 takes four bytes, and version 5 two and padding
	columns, units, slots := r.uint(4), r.uint(4), r.uint(4)
	if columns > uint64(sectionCount) || slots*12+(2*units+1)*columns*4 > r.left() {
		return nil
	}
	at := func(offset uint64, size uint8) uint64 {
		r := p.reader(index, indexHeaderSize+offset)
		return r.uint(size)
	}
	slot, step := id&(slots-1), id>>32&(slots-1)|1
	for range slots {
		row := at(8*slots+4*slot, 4)
		if row == 0 || row > units {
			break
		}
		if at(8*slot, 8) != id {
			slot = (slot + step) & (slots - 1)
			continue
		}
		s := &packageShare{whole: p.object}
		for column := range columns {
			cell := func(row uint64) uint64 { return at(12*slots+4*(row*columns+column), 4) }
			if id, ok := packagedSection(version, cell(0)); ok {
				s.parts[id] = extent{cell(row), cell(row) + cell(units+row)}
			}
		}
		return &object{data: p.data, source: s, name: p.name, split: true}
	}
	return nil
}

// packagedSection translates the heading of a column in a package's index.
func packagedSection(version, heading uint64) (section, bool) {
	switch {
	case heading == 1:
		return secInfo, true
	case heading == 2:
		return secTypes, true
	case heading == 3:
		return secAbbrev, true
	case heading == 5 && version == 2:
		return secLoc, true
	case heading == 5:
		return secLoclists, true
	case heading == 6:
		return secStrOffsets, true
	case heading == 8 && version != 2:
		return secRnglists, true
	}
	return 0, false
}

// packageShare presents one unit's part of a package as the .dwo file that it came from.
type packageShare struct {
	whole *object
	parts [sectionCount]extent
}

func (s *packageShare) Section(name string) ([]byte, error) {
	for id := range sectionCount {
		if sectionNames[id] != strings.TrimSuffix(name, ".dwo") {
			continue
		}
		data, err := s.whole.section(id)
		part := s.parts[id]
		if id == secStr || err != nil { // the strings are common to all
			return data, err
		}
		if part.end > uint64(len(data)) {
			return nil, fmt.Errorf("%s is cut short", name)
		}
		return data[part.start:part.end], nil
	}
	return nil, nil
}
