// Package pprof exports call chains in the format of go tool pprof, with their addresses, lines and inline frames.
// It knows nothing of instructions.
package pprof

import (
	"cmp"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

// Write writes some of a profile's stacks.
func Write(w io.Writer, p *annotate.Profile, stacks []annotate.Stack) error {
	e := encoder{profile: p}
	e.text("") // the table must start with it
	e.addTypes()
	// pprof takes the first mapping for the program, so the hottest comes first.
	stacks = slices.Clone(stacks)
	slices.SortStableFunc(stacks, func(a, b annotate.Stack) int { return cmp.Compare(b.Costs.Samples(), a.Costs.Samples()) })
	e.addSamples(stacks)
	e.addMappings(e.addLocations())
	e.addFunctions()
	for _, text := range e.strings.all {
		e.out = e.out.bytes(profileString, message(text))
	}

	packer, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	if _, err := packer.Write(e.out); err != nil {
		return err
	}
	return packer.Close()
}

type encoder struct {
	profile   *annotate.Profile
	out       message
	strings   table[string]
	places    table[*annotate.StackPlace]
	segments  table[segment]
	functions table[function]
}

// table numbers values from one, in the order in which they are first seen.
type table[T comparable] struct {
	all []T
	ids map[T]uint64
}

func (t *table[T]) id(value T) uint64 {
	id, ok := t.ids[value]
	if !ok {
		if t.ids == nil {
			t.ids = map[T]uint64{}
		}
		t.all = append(t.all, value)
		id, t.ids[value] = uint64(len(t.all)), uint64(len(t.all))
	}
	return id
}

func (e *encoder) text(s string) uint64 { return e.strings.id(s) - 1 }

// segment is a part of an object whose addresses are at one distance from their offsets. Mapping it at those
// addresses makes them objdump's, and lets the processes and recordings of one build share it.
type segment struct {
	path    string
	buildID perfdata.BuildID
	image   *image.Image
	shift   uint64
}

// extent is what the locations in a segment span and say.
type extent struct {
	first, last uint64
	hasLines    bool
}

type function struct{ name, linkage, path, start uint64 }

func (e *encoder) addTypes() {
	for i, event := range e.profile.Events {
		unit := "count"
		if event.Timer {
			unit = "nanoseconds"
		}
		samples := event.Name + "_samples"
		if i == 0 {
			samples = "samples" // the name that Go's compiler looks for in a profile
		}
		for _, kind := range [][2]string{{samples, "count"}, {event.Name, unit}} {
			e.out = e.out.bytes(profileSampleType, message{}.number(typeName, e.text(kind[0])).number(typeUnit, e.text(kind[1])))
		}
		if i == 0 {
			e.out = e.out.number(profileDefaultType, e.text(event.Name))
		}
	}
}

func (e *encoder) addSamples(stacks []annotate.Stack) {
	var sample, locations, values message
	for _, stack := range stacks {
		locations, values = locations[:0], values[:0]
		for _, place := range stack.Places {
			locations = locations.packed(e.places.id(place))
		}
		for event := range e.profile.Events {
			cost := stack.Costs.At(event)
			values = values.packed(cost.Samples).packed(cost.Period)
		}
		sample = sample[:0].bytes(sampleLocations, locations).bytes(sampleValues, values)
		e.out = e.out.bytes(profileSample, sample)
	}
}

// addLocations returns the extent of each segment.
func (e *encoder) addLocations() (extents []extent) {
	origins := make([][]annotate.Origin, len(e.places.all))
	parallel.Each(len(origins), func(i int) { origins[i] = e.profile.Origins(e.places.all[i].Place) })

	var location, line message
	for i, place := range e.places.all {
		addr := uint64(place.Addr)
		id := e.segments.id(segment{place.Object, place.BuildID, place.Image, addr - uint64(place.Offset)})
		if id > uint64(len(extents)) {
			extents = append(extents, extent{first: addr})
		}
		x := &extents[id-1]
		x.first, x.last = min(x.first, addr), max(x.last, addr)

		location = location[:0].number(locationID, uint64(i+1)).number(locationMapping, id).number(locationAddress, addr)
		for _, o := range origins[i] {
			f := function{e.text(o.Name), e.text(o.Linkage), e.text(o.Path), uint64(o.Decl)}
			line = line[:0].number(lineFunction, e.functions.id(f)).number(lineNumber, uint64(o.Line)).number(lineColumn, uint64(o.Column))
			location, x.hasLines = location.bytes(locationLine, line), x.hasLines || o.Line != 0
		}
		e.out = e.out.bytes(profileLocation, location)
	}
	return extents
}

func (e *encoder) addMappings(extents []extent) {
	const page = 4096
	for i, s := range e.segments.all {
		x := extents[i]
		offset := (x.first - s.shift) &^ (page - 1)
		m := message{}.number(mappingID, uint64(i+1)).number(mappingStart, offset+s.shift).number(mappingLimit, max(x.last, x.last+1)).
			number(mappingOffset, offset).number(mappingFile, e.text(s.path)).number(mappingBuildID, e.text(s.buildID.String()))
		// pprof names what has no names from any file at the path, which is safe only if a build id can refute it.
		if s.image != nil || s.buildID == "" {
			m = m.number(mappingHasFunctions, 1)
		}
		if x.hasLines {
			m = m.number(mappingHasFiles, 1).number(mappingHasLines, 1).number(mappingHasInlines, 1)
		}
		e.out = e.out.bytes(profileMapping, m)
	}
}

func (e *encoder) addFunctions() {
	var m message
	for i, f := range e.functions.all {
		m = m[:0].number(functionID, uint64(i+1)).number(functionName, f.name).number(functionLinkage, f.linkage).
			number(functionFile, f.path).number(functionStart, f.start)
		e.out = e.out.bytes(profileFunction, m)
	}
}
