package debuginfo

import "debug/dwarf"

// eachRange visits the stretches of code that an entry covers, apart from empty and discarded ones.
func (e entry) eachRange(visit func(extent)) error {
	if !e.hasCode {
		return nil
	}
	u := e.unit
	if v := e.attr(dwarf.AttrRanges); v.present() {
		return u.eachListed(v, false, func(x extent, _ []byte) { visit(x) })
	}
	start, err := u.address(e.attr(dwarf.AttrLowpc))
	if err != nil {
		return err
	}
	high := e.attr(dwarf.AttrHighpc)
	end, err := u.address(high)
	if high.isConstant() {
		end += start
	}
	if x := (extent{start, end}); u.live(x) {
		visit(x)
	}
	return err
}

// maxRanges bounds the ranges that are kept for a binary, beyond one for each byte of its entries. Entries can
// share a list, so its size alone does not.
const maxRanges = 1 << 22

// appendRanges appends an interval for each stretch of code that an entry covers.
func appendRanges[T any](list []interval[T], e entry, value T) ([]interval[T], error) {
	o, before := e.unit.object, len(list)
	if kept := o.rangesKept.Load(); kept > maxRanges {
		if info, _ := o.section(secInfo); kept > maxRanges+int64(len(info)) {
			return list, e.unit.damaged(e.offset)
		}
	}
	err := e.eachRange(func(x extent) { list = append(list, interval[T]{x, value}) })
	if added := len(list) - before; added > 1 {
		o.rangesKept.Add(int64(added))
	}
	return list, err
}

func (u *unit) live(x extent) bool {
	return x.start < x.end && !u.object.data.discarded(x.start, u.addrSize)
}

// The kinds of item in a DWARF 5 location list. Range lists lack listDefault, so their later kinds are one lower.
const (
	listEnd = iota
	listBaseIndex
	listIndexIndex
	listIndexLength
	listOffsets
	listDefault
	listBase
	listStartEnd
	listStartLength
	listGNUViews
)

// eachListed visits the items of a range list, or of a location list with the expression of each.
func (u *unit) eachListed(v value, locations bool, visit func(extent, []byte)) error {
	o, id, offset, err := u.findList(v, locations)
	if err != nil {
		return err
	}
	r := o.reader(id, offset)
	base, top := u.linked().lowPC, maxAddress(u.addrSize)
	indexed := func() uint64 {
		addr, indexErr := u.indexedAddress(r.uleb())
		if indexErr != nil {
			err = indexErr
			r.fail()
		}
		return addr
	}
	// Before version 5 items are pairs of addresses, except in the location lists of split units, which have an
	// early form of the kinds.
	pairs := u.version < 5 && !o.split
	for !r.failed {
		var x extent
		kind := uint8(listOffsets)
		if !pairs {
			kind = r.u8()
			if !locations && kind >= listDefault {
				kind++
			}
		}
		switch kind {
		case listEnd:
			if !r.failed {
				return nil
			}
		case listBaseIndex:
			base = indexed()
			continue
		case listBase:
			base = r.uint(u.addrSize)
			continue
		case listGNUViews:
			r.uleb()
			r.uleb()
			continue
		case listIndexIndex:
			x = extent{indexed(), indexed()}
		case listIndexLength:
			x.start = indexed()
			if u.version < 5 {
				x.end = x.start + r.uint(4)
			} else {
				x.end = x.start + r.uleb()
			}
		case listOffsets:
			if pairs {
				x = extent{r.uint(u.addrSize), r.uint(u.addrSize)}
			} else {
				x = extent{r.uleb(), r.uleb()}
			}
			if pairs && x.start == top {
				base = x.end
				continue
			}
			if pairs && x == (extent{}) && !r.failed {
				return nil
			}
			x = extent{base + x.start, base + x.end}
			if base >= top-1 {
				x = extent{}
			}
		case listDefault:
		case listStartEnd:
			x = extent{r.uint(u.addrSize), r.uint(u.addrSize)}
		case listStartLength:
			x.start = r.uint(u.addrSize)
			x.end = x.start + r.uleb()
		default:
			r.fail()
		}
		var expr []byte
		if locations && u.version < 5 {
			expr = r.bytes(r.uint(2))
		} else if locations {
			expr = r.bytes(r.uleb())
		}
		if u.live(x) && !r.failed {
			visit(x, expr)
		}
	}
	if err != nil {
		return err
	}
	return o.damaged(id, offset)
}

// findList says where the list that an attribute names is.
func (u *unit) findList(v value, locations bool) (o *object, id section, offset uint64, err error) {
	switch {
	case u.version >= 5:
		id, base := secRnglists, u.rnglistsBase
		if locations {
			id, base = secLoclists, u.locsBase
		}
		if v.form == formRnglistx || v.form == formLoclistx {
			offset, err = u.slot(id, base, v.n, u.offsetSize)
			return u.object, id, base + offset, err
		}
		return u.object, id, v.n, nil
	case locations:
		return u.object, secLoc, v.n, nil
	case u.skeleton != nil:
		return u.skeleton.object, secRanges, u.skeleton.root.attr(attrGNURangesBase).n + v.n, nil
	}
	return u.object, secRanges, v.n, nil
}
