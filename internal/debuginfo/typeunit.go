package debuginfo

import (
	"cmp"
	"fmt"
)

// typeUnit returns the type with a signature.
func (o *object) typeUnit(signature uint64) (entry, error) {
	u, err := o.findTypeUnit(signature)
	if u == nil {
		return entry{}, cmp.Or(err, fmt.Errorf("the type unit %016x is missing", signature))
	}
	return u.entryAt(u.typeOffset)
}

func (o *object) findTypeUnit(signature uint64) (*unit, error) {
	share, packaged := o.source.(*packageShare)
	if !packaged {
		units, err := readOnce(&o.typeUnits, o.readTypeUnits)
		return units[signature], err
	}
	return readOnce(share.whole.signed.At(signature), func() (*unit, error) {
		part := (&splitPackage{share.whole}).share(secTUIndex, signature)
		if part == nil {
			return nil, nil
		}
		units, err := part.readTypeUnits()
		return units[signature], err
	})
}

func (o *object) readTypeUnits() (map[uint64]*unit, error) {
	units := make(map[uint64]*unit)
	var faults firstError
	for _, id := range [...]section{secInfo, secTypes} {
		starts, err := o.unitStarts(id)
		faults.note(err)
		for _, start := range starts {
			u, err := o.unit(id, start)
			faults.note(err)
			if err == nil && u.typeOffset != 0 {
				units[u.id] = u
			}
		}
	}
	return units, faults.err
}
