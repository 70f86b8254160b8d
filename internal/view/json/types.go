package json

import (
	"slices"

	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

func appendData(dst []byte, access *datatype.Access) []byte {
	dst = AppendString(append(dst, `,"data":{"type":`...), access.Name())
	if field := access.Field(); field != "" {
		dst = AppendString(append(dst, `,"field":`...), field)
	}
	dst = spell.AppendDecimal(dst, `,"offset":`, access.Offset)
	if access.Global != nil {
		dst = AppendString(append(dst, `,"variable":`...), access.Global.Name)
	}
	return append(AppendString(append(dst, `,"access":`...), spell.Access(access.Mode)), '}')
}

func (d *document) appendTypes(dst []byte) []byte {
	dst = AppendList(append(dst, `,"types":`...), d.Types.Types, func(dst []byte, use *listing.TypeUse) []byte {
		dst = AppendString(append(dst, "\n{\"name\":"...), use.Name)
		dst = AppendString(append(dst, `,"image":`...), use.Image.Name)
		dst = spell.AppendDecimal(dst, `,"cache_line":`, datatype.CacheLine(use.Image.Arch))
		return d.appendExtent(dst, use.Field)
	})
	return AppendList(append(dst, `,"untyped":`...), d.Types.Untyped, func(dst []byte, u listing.Untyped) []byte {
		dst = AppendString(append(dst, `{"reason":`...), u.Reason)
		return append(d.appendSamples(dst, `,"samples":`, u.Costs), '}')
	})
}

func (d *document) appendMember(dst []byte, f listing.Field) []byte {
	dst = spell.AppendDecimal(dst, `{"offset":`, f.Offset)
	if f.Hole {
		return append(spell.AppendDecimal(dst, `,"hole":true,"size":`, f.Size), '}')
	}
	dst = AppendString(append(dst, `,"name":`...), f.Name)
	dst = AppendString(append(dst, `,"type":`...), f.TypeName)
	if f.BitSize > 0 {
		dst = spell.AppendDecimal(spell.AppendDecimal(dst, `,"bit_offset":`, uint64(f.BitOffset)), `,"bits":`, uint64(f.BitSize))
	}
	return d.appendExtent(dst, f)
}

// appendExtent appends what a type and a member have in common, and closes the object.
func (d *document) appendExtent(dst []byte, f listing.Field) []byte {
	dst = d.appendSamples(spell.AppendDecimal(dst, `,"size":`, f.Size), `,"samples":`, f.Costs)
	dst = d.appendSamples(d.appendSamples(dst, `,"reads":`, f.Reads), `,"writes":`, f.Writes)
	if latency, ok := f.Latency(slices.Concat(profile.Together.Sets(d.catalog.Events, true)...)...); ok {
		dst = appendFigure(dst, `,"latency":`, latency)
	}
	if len(f.Fields) > 0 {
		dst = AppendList(append(dst, `,"members":`...), f.Fields, d.appendMember)
	}
	return append(dst, '}')
}
