package pprof

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"sync"

	pprof "github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/listed"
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
	unplaced := &input.Object{Kind: input.Unmapped, Path: rec.nowhere.Object.Path, MadeUp: true, Index: uint32(len(objects) + 1)}
	locations, sites := p.Location, rec.sites // an object outlives the samples, and must not keep them
	named := sync.OnceValue(func() map[*input.Object][]listed.Location { return locationsOf(locations, sites) })
	for _, l := range p.Location {
		site := input.Site{Object: rec.nowhere.Object, Offset: image.Offset(l.Address)}
		switch m := l.Mapping; {
		case l.Address == 0 && isNamed(l): // the profile was converted from a format with no addresses
			site = input.Site{Object: unplaced, Offset: madeUp(linesOf(l))}
		case m != nil:
			site = input.Site{Object: objects[objectKey{m.File, m.BuildID}], Offset: image.Offset(l.Address - m.Start + m.Offset)}
		}
		if object := site.Object; object.Locations == nil && isNamed(l) {
			object.Locations = func() []listed.Location { return named()[object] }
		}
		rec.sites[l] = site
	}
}

// locationsOf returns the named locations of each object.
func locationsOf(locations []*pprof.Location, sites map[*pprof.Location]input.Site) map[*input.Object][]listed.Location {
	named := map[*input.Object][]listed.Location{}
	for _, l := range locations {
		if isNamed(l) {
			site := sites[l]
			named[site.Object] = append(named[site.Object], listed.Location{Offset: site.Offset, Lines: linesOf(l)})
		}
	}
	return named
}

func isNamed(l *pprof.Location) bool {
	return len(l.Line) > 0 && nameOf(l.Line[len(l.Line)-1].Function) != ""
}

func nameOf(f *pprof.Function) string { return cmp.Or(f.SystemName, f.Name) }

// linesOf takes the lines as they are. Those of a caller are already its call's.
func linesOf(l *pprof.Location) []listed.Line {
	lines := make([]listed.Line, len(l.Line))
	for i, line := range l.Line {
		f := line.Function
		lines[i] = listed.Line{
			Function: nameOf(f), File: f.Filename,
			Start: debuginfo.Line(max(f.StartLine, 0)), Line: debuginfo.Line(max(line.Line, 0)), Column: uint32(max(line.Column, 0)),
		}
	}
	return lines
}

// madeUp returns an offset for some lines that is the same in every profile, so that those can be merged. It is in the
// lower half of the address space, as a process's are, and near the others of its function.
func madeUp(lines []listed.Line) image.Offset {
	hash := fnv.New32a()
	fmt.Fprint(hash, lines[len(lines)-1].Function)
	function := hash.Sum32()
	fmt.Fprint(hash, lines)
	return image.Offset(function)<<31 | image.Offset(hash.Sum32()>>1)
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
