package debuginfo

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"sync"

	"github.com/hotasm/hotasm/internal/parallel"
)

// The GNU attributes, most of which DWARF 5 later took in under other numbers.
const (
	attrMIPSLinkageName  dwarf.Attr = 0x2007
	attrGNUDwoName       dwarf.Attr = 0x2130
	attrGNUDwoID         dwarf.Attr = 0x2131
	attrGNURangesBase    dwarf.Attr = 0x2132
	attrGNUAddrBase      dwarf.Attr = 0x2133
	attrGNUDiscriminator dwarf.Attr = 0x2136
	attrZigParent        dwarf.Attr = 0x2ccd
)

// The kinds of unit whose DWARF 5 header has more fields.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

type unitKey struct {
	section section
	start   uint64
}

// unit is a compile, partial or type unit. Offsets are from the start of its section.
type unit struct {
	unitKey
	format
	object       *object
	bytes        []byte // the section, up to the end of the unit
	abbrevOffset uint64
	root         entry
	id           uint64 // a type's signature, or what ties a skeleton to its split unit
	typeOffset   uint64 // of the type that a type unit defines; zero in other units
	skeleton     *unit  // of a split unit

	lowPC                                            uint64
	addrBase, strOffsetsBase, rnglistsBase, locsBase uint64

	split     parallel.Once[result[*unit]]
	abbrevs   parallel.Once[result[*abbrevTable]]
	header    parallel.Once[result[*lineHeader]]
	lines     parallel.Once[result[intervals[lineChunk]]]
	functions [2]parallel.Once[result[intervals[*function]]] // by thoroughness
	found     map[int]*function                              // by offset, so that both searches, which run in turn, give the same ones
	types     sync.Map                                       // of offset to *Type
	callees   parallel.Memo[int, Callee]
	globals   parallel.Once[unitGlobals]
	declared  parallel.Once[declarations]
	origins   parallel.Memo[int, result[Scope]]
}

// unit returns the unit whose header is at an offset.
func (o *object) unit(id section, start uint64) (*unit, error) {
	key := unitKey{id, start}
	return readOnce(o.units.At(key), func() (*unit, error) { return o.readUnit(key) })
}

func (o *object) readUnit(key unitKey) (*unit, error) {
	section := o.unitReader(key)
	r, offsetSize := section.record()
	version := r.uint(2)
	u := &unit{unitKey: key, object: o, bytes: r.data, format: format{version: uint8(version), offsetSize: offsetSize}}
	var kind uint8
	if version >= 5 {
		kind = r.u8()
		u.addrSize = r.u8()
		u.abbrevOffset = r.uint(offsetSize)
	} else {
		u.abbrevOffset, u.addrSize = r.uint(offsetSize), r.u8()
	}
	switch {
	case kind == unitSkeleton || kind == unitSplitCompile:
		u.id = r.uint(8)
	case kind == unitType || kind == unitSplitType || key.section == secTypes:
		u.id, u.typeOffset = r.uint(8), key.start+r.uint(offsetSize)
	}
	offset := r.pos
	code := r.uleb()
	if r.failed || version < 2 || version > 5 || u.addrSize == 0 || u.addrSize > 8 {
		return nil, o.damaged(key.section, key.start)
	}
	a := o.rootAbbrev(abbrevKey{u.abbrevOffset, u.format}, code)
	if a == nil {
		return nil, o.damaged(secAbbrev, u.abbrevOffset)
	}
	u.root = entry{unit: u, abbrev: a, offset: offset, attrsAt: r.pos}
	u.readBases()
	return u, nil
}

// readBases notes where the unit's shares of the indexed sections start.
func (u *unit) readBases() {
	if u.version < 5 && u.typeOffset == 0 {
		u.id = u.root.attr(attrGNUDwoID).n
	}
	if u.object.split {
		// A split unit has those sections to itself, so its tables follow the first header.
		if u.version >= 5 {
			lengthSize := 2*uint64(u.offsetSize) - 4
			u.strOffsetsBase = lengthSize + 4
			u.rnglistsBase = lengthSize + 8
			u.locsBase = lengthSize + 8
		}
		return
	}
	u.addrBase = cmp.Or(u.root.attr(dwarf.AttrAddrBase), u.root.attr(attrGNUAddrBase)).n
	u.strOffsetsBase = u.root.attr(dwarf.AttrStrOffsetsBase).n
	u.rnglistsBase = u.root.attr(dwarf.AttrRnglistsBase).n
	u.locsBase = u.root.attr(dwarf.AttrLoclistsBase).n
	u.lowPC, _ = u.address(u.root.attr(dwarf.AttrLowpc))
}

// linked returns the unit that the linker saw, which has the addresses and the line table.
func (u *unit) linked() *unit {
	if u.skeleton != nil {
		return u.skeleton
	}
	return u
}

func (u *unit) reader(pos int) reader {
	return reader{data: u.bytes, pos: pos, bigEndian: u.object.data.bigEndian}
}

func (u *unit) damaged(offset int) error { return u.object.damaged(u.section, uint64(offset)) }

// slot reads the indexed item of a table at base.
func (u *unit) slot(id section, base, index uint64, size uint8) (uint64, error) {
	r := u.object.reader(id, base)
	r.skip(min(index, r.left()) * uint64(size))
	v := r.uint(size)
	if r.failed {
		return 0, u.object.damaged(id, base)
	}
	return v, nil
}

func (u *unit) indexedAddress(index uint64) (uint64, error) {
	u = u.linked()
	return u.slot(secAddr, u.addrBase, index, u.addrSize)
}

func (u *unit) address(v value) (uint64, error) {
	switch v.form {
	case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4, formGNUAddrIndex:
		return u.indexedAddress(v.n)
	}
	return v.n, nil
}

// maxString is where a name or a path is cut. Any number of entries can share one, and each would copy and show it.
const maxString = 1 << 15

// text returns the bytes of a string in its section. An inline one is in the given data.
func (u *unit) text(v value, inline []byte) ([]byte, error) {
	o, id, offset := u.object, secStr, v.n
	var err error
	switch v.form {
	case formString:
		return inline[v.at:][:min(v.n, maxString)], nil
	case formStrp:
	case formLineStrp:
		id = secLineStr
	case formStrpSup, formGNUStrpAlt:
		o, err = o.data.openSupplement()
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4, formGNUStrIndex:
		offset, err = u.slot(secStrOffsets, u.strOffsetsBase, v.n, u.offsetSize)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r := o.reader(id, offset)
	if rest := r.data[r.pos:]; len(rest) > maxString && bytes.IndexByte(rest[:maxString], 0) < 0 {
		return rest[:maxString], nil
	}
	if s := r.cstring(); !r.failed {
		return s, nil
	}
	return nil, o.damaged(id, offset)
}

// string returns a copy of a string attribute.
func (u *unit) string(v value) (string, error) {
	s, err := u.text(v, u.bytes)
	return string(s), err
}

// follow returns the entry that a reference leads to.
func (u *unit) follow(v value) (entry, error) {
	switch v.form {
	case formRefAddr:
		if u.section == secInfo && u.start <= v.n && v.n < uint64(len(u.bytes)) {
			return u.entryAt(v.n)
		}
		return u.object.entryAt(v.n)
	case formGNURefAlt, formRefSup4, formRefSup8:
		o, err := u.object.data.openSupplement()
		if err != nil {
			return entry{}, err
		}
		return o.entryAt(v.n)
	case formRefSig8:
		return u.object.typeUnit(v.n)
	}
	if !v.isLocalRef() {
		return entry{}, u.damaged(int(u.start))
	}
	return u.entryAt(u.start + v.n)
}
