package report

import (
	"slices"

	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// builder makes one report.
type builder struct {
	*Query
	profile   *profile.Profile
	locations []resolve.Location
	keys      columnSet

	report Report
	misses profile.Misses
	slots  []slot // by event
	tasks  []Task
	taskOf []taskID // by labels
	places intern.Values[*Place]
	own    ownLines
	tags   *rowTags // nil without graphs
	rows   intern.Table[rowKey, *Row]
}

// slot is where an event's sums go.
type slot struct{ table, column int32 }

type placeID int32

type rowKey struct {
	table int32
	task  taskID
	place placeID
}

// Build sums a profile, which must hold what the query requests. If it is the names of functions that leave the report
// empty, it returns a [resolve.NotFoundError] too.
func Build(p *profile.Profile, q *Query) (*Report, error) {
	fitted := *q
	if len(q.Symbols) > 0 {
		fitted.Symbols = q.Symbols.Fit(p.Functions())
	}
	switch {
	case q.sumsSource(p):
		p = p.Blamed(q.Skid)
	case fitted.Symbols.Wide() && !slices.Contains(q.Keys, SymOff):
		p = p.BlamedIn(q.Skid, fitted.Symbols.HoldPartOf)
	}
	r := build(p, fitted)
	if r.HasRows() {
		return r, nil
	}
	return r, fitted.Symbols.Check(p.Functions())
}

func build(p *profile.Profile, q Query) *Report {
	b := &builder{Query: &q, profile: p, locations: p.Locations(), keys: setOf(q.Keys)}
	b.report = Report{Keys: q.Keys, Children: q.wantsChildren() && p.HasStacks, Skid: q.Skid, Lost: p.Lost}
	b.tasks, b.taskOf = q.sortTasks(p.Labels)
	b.makeTables()
	if b.keys.has(1 << Own) {
		b.findOwnLines()
	}
	if q.Graphs != nil && p.HasStacks {
		b.tags = newRowTags(len(b.locations))
	}
	hits := b.addSelf()
	if b.report.Children {
		b.addChildren()
	}
	if b.tags != nil {
		b.addGraphs(hits)
	}
	if q.Folded {
		b.report.Stacks = b.fold(hits)
	}
	for _, t := range b.report.Tables {
		t.sort(q.Keys, q.Limit)
	}
	b.report.Misses = b.misses.Sorted()
	return &b.report
}

func (b *builder) makeTables() {
	events := b.profile.Events
	b.slots = make([]slot, len(events))
	for _, set := range b.Grouping.Sets(events, !b.KeepEmpty) {
		table := new(Table)
		if b.Grouping == profile.AsRecorded && len(set) > 1 {
			table.Group = events[set[0]].Group.Name
		}
		for column, event := range set {
			b.slots[event] = slot{int32(len(b.report.Tables)), int32(column)}
			table.Events = append(table.Events, profile.EventSum{Event: events[event].Event})
		}
		b.report.Tables = append(b.report.Tables, table)
	}
}

// row finds or adds the row of a count at a place, and returns it with the count's column.
func (b *builder) row(count *profile.Count, place placeID) (*Row, int32) {
	slot := b.slots[count.Event]
	key := rowKey{slot.table, b.taskOf[count.Labels], place}
	row := b.rows.At(intern.Hash(intern.Pair(key.table, key.task), uint64(place)), key)
	if *row == nil {
		table := b.report.Tables[slot.table]
		self := make(profile.Costs, len(table.Events))
		*row = &Row{Task: &b.tasks[key.task], Place: b.places.At(int32(place)), Self: self, Total: self, order: place}
		if b.report.Children {
			(*row).Total = slices.Clone(self)
		}
		table.Rows = append(table.Rows, *row)
	}
	return *row, slot.column
}

func (b *builder) number(place *Place) placeID {
	return placeID(b.places.Number(place.hash(), place, func(a, b *Place) bool { return *a == *b }))
}

// hidden reports whether a count is left out of everything.
func (b *builder) hidden(count *profile.Count) bool {
	return b.HideUnresolved && b.locations[count.Location].Function == nil
}

// hit is a count with its place, which is nil if the filters reject it. Neighbours share the pointer if they can.
type hit struct {
	*profile.Count
	place *Place
}

// addSelf charges each sample to the row of its own instruction.
func (b *builder) addSelf() []hit {
	hits := make([]hit, len(b.profile.Counts))
	for i := range hits {
		hits[i].Count = &b.profile.Counts[i]
	}
	parallel.InParts(profile.ByBinary(b.profile, hits, func(h hit) profile.LocationID { return h.Location }), b.placeHits)

	var last *Place
	var place placeID
	for _, h := range hits {
		if b.hidden(h.Count) {
			continue
		}
		if slot := b.slots[h.Event]; h.place != nil || !b.Relative {
			b.report.Tables[slot.table].Events[slot.column].Add(h.Count)
		}
		if h.place == nil {
			continue
		}
		if h.place != last {
			last, place = h.place, b.number(h.place)
		}
		row, column := b.row(h.Count, place)
		row.Self[column].Add(h.Cost)
		if b.tags != nil {
			b.tags.sampled[h.Location] = b.tagOf(place)
		}
		b.report.Samples += h.Samples
		if l := &b.locations[h.Location]; l.Function == nil && b.showsCode() {
			b.misses.Unnamed(l.Binary, int(h.Event), h.Cost)
		}
	}
	return hits
}

// placeHits works on hits of one binary, in order.
func (b *builder) placeHits(hits []hit) {
	p := placer{builder: b}
	var last *Place
	for i := range hits {
		h := &hits[i]
		moved := p.moveTo(h.Location)
		if !p.selected || b.taskOf[h.Labels] == noTask {
			last = nil
			continue
		}
		if moved || last == nil || b.keys.has(countKeys) {
			place := p.place(0, false)
			if b.keys.has(dataKeys) {
				place.Data = p.data(h.Count)
			}
			if b.keys.has(1 << Own) {
				place.Own = p.ownLine(h.Count)
			}
			last = shared(place, last)
		}
		h.place = last
	}
}
