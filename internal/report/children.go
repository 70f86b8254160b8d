package report

import (
	"slices"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// passage is a location that stacks pass through, with the places that a sample there or under it counts for: that
// of the location as a whole, and then, if it has inlined functions, that of each frame from the innermost. One that
// the filters reject is nil.
type passage struct {
	id     profile.LocationID
	places []*Place
}

// addChildren charges each sample to every row that its stack passes through.
func (b *builder) addChildren() {
	p := b.profile
	if b.HideUnresolved || slices.Contains(b.taskOf, noTask) {
		p = p.Filter(func(count *profile.Count) bool { return !b.hidden(count) && b.taskOf[count.Labels] != noTask })
	}
	passages := make([]passage, 0, len(b.locations))
	for id := range p.Reached() {
		passages = append(passages, passage{id: id})
	}
	parallel.InParts(profile.ByBinary(p, passages, func(p passage) profile.LocationID { return p.id }), b.placePassages)

	places := make([][]placeID, len(b.locations))
	for _, passage := range passages {
		for _, place := range passage.places {
			tag := calltree.NoTag
			if place != nil {
				id := b.number(place)
				places[passage.id] = append(places[passage.id], id)
				tag = calltree.Tag(id)
			}
			if b.tags != nil {
				b.tags.passing[passage.id] = append(b.tags.passing[passage.id], tag)
			}
		}
		if binary := b.locations[passage.id].Binary; b.locates(binary.Object) {
			b.misses.Unnamed(binary, 0, profile.Cost{})
		}
	}
	profile.Inclusive(p, b.places.Len(), places, places, func(count *profile.Count, place placeID, _ profile.LocationID) {
		row, column := b.row(count, place)
		row.Total[column].Add(count.Cost)
	})
}

func (b *builder) placePassages(passages []passage) {
	p := placer{builder: b, inlined: b.Inlined && b.keys.has(1<<Sym), framed: b.Inlined}
	var last *Place
	for i := range passages {
		passage := &passages[i]
		p.moveTo(passage.id)
		if b.HideUnresolved && p.Function == nil {
			continue
		}
		add := func(kept bool, depth int, inlined bool) {
			var place *Place
			if kept {
				last = shared(p.place(depth, inlined), last)
				place = last
			}
			passage.places = append(passage.places, place)
		}
		add(p.selected, 0, false)
		if !b.Inlined || len(p.lines) < 2 {
			continue
		}
		for depth, line := range p.lines {
			add(line.Inlined() && p.selectsInlined(line) || !line.Inlined() && p.selected, depth, line.Inlined())
		}
	}
}
