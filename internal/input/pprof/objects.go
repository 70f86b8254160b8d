package pprof

import (
	"cmp"
	"encoding/hex"
	"hash/fnv"

	pprof "github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// objectKey makes one object of the mappings of a file's segments.
type objectKey struct{ file, buildID string }

// maxMappings bounds those that are kept for a file. A loader makes one or two.
const maxMappings = 16

// placeLocations makes the objects, and gives each location its site.
func (rec *Recording) placeLocations() {
	p := rec.profile
	rec.nowhere.Object = &input.Object{Kind: input.Unmapped, Path: "[unknown]"}
	rec.sites = make(map[*pprof.Location]input.Site, len(p.Location))
	objects := map[objectKey]*input.Object{}
	for _, m := range p.Mapping {
		key := objectKey{m.File, m.BuildID}
		object := objects[key]
		if object == nil {
			object = objectOf(m)
			objects[key] = object
			object.Index = uint32(len(objects))
			object.Main = m.File == p.Mapping[0].File
			rec.objects = append(rec.objects, object)
		}
		// Tools join and make up mappings, so these only place the code of a known build. Names vet any other.
		if object.BuildID != "" && m.Limit > m.Start && len(object.Mappings) < maxMappings {
			object.Mappings = append(object.Mappings, locate.Mapping{Start: m.Start, Size: m.Limit - m.Start, Offset: m.Offset})
		}
	}
	for _, l := range p.Location {
		site := input.Site{Object: rec.nowhere.Object, Offset: image.Offset(l.Address)}
		if m := l.Mapping; m != nil {
			site = input.Site{Object: objects[objectKey{m.File, m.BuildID}], Offset: image.Offset(l.Address - m.Start + m.Offset)}
		}
		if last := len(l.Line) - 1; last >= 0 && l.Line[last].Function != nil {
			name := cmp.Or(l.Line[last].Function.SystemName, l.Line[last].Function.Name)
			if l.Address == 0 { // the profile was converted from a format with no addresses
				site = input.Site{Object: rec.nowhere.Object, Offset: madeUp(name)}
			}
			site.Object.Names = append(site.Object.Names, input.Name{Offset: site.Offset, Function: name})
		}
		rec.sites[l] = site
	}
}

// madeUp returns an offset for a function that is the same in every profile, so that those can be merged. It is in the
// lower half of the address space, as a process's are.
func madeUp(function string) image.Offset {
	hash := fnv.New64a()
	hash.Write([]byte(function))
	return image.Offset(hash.Sum64() >> 1)
}

func objectOf(m *pprof.Mapping) *input.Object {
	object := &input.Object{Kind: input.File, Path: cmp.Or(m.File, "[program]")}
	if id, err := hex.DecodeString(m.BuildID); err == nil {
		object.BuildID = perfdata.BuildID(id)
	}
	switch m.File {
	case "[vdso]":
		object.Kind = input.Vdso
	case "[unknown]":
		object.Kind = input.Unmapped
	}
	return object
}
