package report

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/symbolize"
)

// hit is samples of one context and event at one site, all of them exact or none.
type hit struct {
	profile.SiteCount
	part *part
	// place is nil if the filters reject the site. Neighbours that have the same place share the pointer.
	place *Place
	named bool
}

// addSelf charges each sample to the row of its own instruction.
func (b *builder) addSelf(parts map[context]*part) {
	lists := symbolize.ByObject(b.hits(parts), func(h *hit) input.Site { return h.Site })
	parallel.Each(len(lists), func(i int) {
		slices.SortFunc(lists[i], func(a, b *hit) int { return cmp.Compare(a.Offset, b.Offset) })
		b.vet(lists[i])
	})
	symbolize.InParts(lists, b.placeHits)

	for _, list := range lists {
		var unnamed uint64
		var last hit
		var row *Row
		for _, h := range list {
			slot := b.slots[h.Event]
			if b.HideUnresolved && !h.named {
				continue
			}
			if h.place != nil || !b.Relative {
				slot.table.Events[slot.column].Total.Add(h.Tally)
			}
			if h.place == nil {
				continue
			}
			if h.place != last.place || h.part != last.part || h.Event != last.Event {
				row, last = b.row(h.Event, h.part.Task, b.intern(h.place)), *h
			}
			row.Self[slot.column].Add(h.Tally)
			if b.report.Samples += h.Samples; !h.named {
				unnamed += h.Samples
			}
		}
		if unnamed > 0 && b.keys.has(codeKeys) {
			b.names.Missed(list[0].Object, unnamed)
		}
	}
}

func (b *builder) hits(parts map[context]*part) []*hit {
	n := 0
	for _, p := range parts {
		n += p.sites.Len()
	}
	all := make([]hit, 0, n)
	for _, p := range parts {
		for count := range p.sites.All() {
			if b.keys.has(dataKeys) && 0 < count.Exact && count.Exact < count.Samples {
				exact := count
				exact.Tally = count.ExactTally()
				all = append(all, hit{SiteCount: exact, part: p})
				count.Samples, count.Period, count.Exact = count.Samples-exact.Samples, count.Period-exact.Period, 0
			}
			all = append(all, hit{SiteCount: count, part: p})
		}
	}
	hits := make([]*hit, len(all))
	for i := range all {
		hits[i] = &all[i]
	}
	return hits
}

// locates reports whether anything depends on the functions of an object.
func (b *builder) locates(object *input.Object) bool {
	return b.HideUnresolved || symbolize.Among(object, b.DSOs) && (b.keys.has(codeKeys) || len(b.Symbols) > 0 || b.SymbolPart != "")
}

// vet holds an unproven image to its samples before it names any.
func (b *builder) vet(hits []*hit) {
	object := hits[0].Object
	if !b.locates(object) || !b.names.Unproven(object) {
		return
	}
	offsets := make([]image.Offset, len(hits))
	for i, h := range hits {
		offsets[i] = h.Offset
	}
	b.names.Vet(object, offsets)
}

// placeHits works on hits of one object, in order.
func (b *builder) placeHits(hits []*hit) {
	p := placer{builder: b}
	var last *Place
	for _, h := range hits {
		p.moveTo(h.Site)
		if h.named = p.Name != ""; h.part.filtered || !p.selected(p.Name) {
			continue
		}
		place := p.place(0, false)
		if b.keys.has(dataKeys) {
			place.Data = p.data(h)
		}
		if last == nil || place != *last {
			last = new(place)
		}
		h.place = last
	}
}

func (b *builder) intern(place *Place) *Place {
	if known := b.places[*place]; known != nil {
		return known
	}
	b.places[*place] = place
	return place
}

// frame is a site of some call chain, with the places that a sample under it counts for.
type frame struct {
	input.Site
	places []*Place
}

// addChildren charges each sample to every row that its call chain passes through, once however often it does.
func (b *builder) addChildren(parts map[context]*part) {
	var all []*frame
	frames := map[input.Site]*frame{}
	for _, p := range parts {
		for _, stack := range p.stacks.All {
			for _, site := range stack.Sites {
				if frames[site] == nil {
					all = append(all, &frame{Site: site})
					frames[site] = all[len(all)-1]
				}
			}
		}
	}
	symbolize.InParts(symbolize.ByObject(all, func(f *frame) input.Site { return f.Site }), b.placeFrames)
	for _, f := range all {
		for i, place := range f.places {
			f.places[i] = b.intern(place)
		}
	}
	for _, p := range parts {
		for _, stack := range p.stacks.All {
			if b.HideUnresolved && b.names.Code(stack.Sites[0]).Name == "" {
				continue
			}
			for _, site := range stack.Sites {
				for _, place := range frames[site].places {
					if row := b.row(stack.Event, p.Task, place); row.latest != stack {
						row.latest = stack
						row.Total[b.slots[stack.Event].column].Add(stack.Tally)
					}
				}
			}
		}
	}
}

func (b *builder) placeFrames(frames []*frame) {
	p := placer{builder: b, inlined: b.Inlined && b.keys.has(1<<Sym)}
	for _, f := range frames {
		if p.moveTo(f.Site); p.Image == nil && b.locates(f.Object) {
			b.names.Missed(f.Object, 0)
		}
		if b.HideUnresolved && p.Name == "" {
			continue
		}
		if p.selected(p.Name) {
			f.places = append(f.places, new(p.place(0, false)))
		}
		if !b.Inlined || len(p.frames) < 2 {
			continue
		}
		for depth, line := range p.frames {
			name, inlined := p.Name, depth < len(p.frames)-1
			if inlined {
				name = line.Function
			}
			if p.selected(name) {
				f.places = append(f.places, new(p.place(depth, inlined)))
			}
		}
	}
}
