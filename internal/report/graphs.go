package report

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/profile"
)

// Graphs asks for a call graph under each row.
type Graphs struct {
	Upwards bool // from the sampled function to its callers
	Detail  calltree.Detail
}

// rowTags says which rows the frames at each location count for.
type rowTags struct {
	sampled []calltree.Tag   // by location
	passing [][]calltree.Tag // by location, in the order of [passage]
}

func newRowTags(locations int) *rowTags {
	return &rowTags{slices.Repeat([]calltree.Tag{calltree.NoTag}, locations), make([][]calltree.Tag, locations)}
}

// tag falls back on the row of the location as a whole, where its inlined functions have none of their own.
func (r *rowTags) tag(id profile.LocationID, depth int) calltree.Tag {
	tags := r.passing[id]
	switch {
	case depth == calltree.Sampled:
		return r.sampled[id]
	case len(tags) > 1:
		return tags[1+depth]
	case len(tags) == 1:
		return tags[0]
	}
	return calltree.NoTag
}

// tagOf returns the tag of a place, which is the same whatever its own line and its data.
func (b *builder) tagOf(id placeID) calltree.Tag {
	if !b.keys.has(countKeys) {
		return calltree.Tag(id)
	}
	place := *b.places.At(int32(id))
	place.Own, place.Data = OwnLine{}, Data{}
	return calltree.Tag(b.number(&place))
}

// addGraphs gives each row the means to make its tree, of the first event of its table. The rows of one task share a
// graph, but for those of own lines and of data, which a location does not tell apart.
func (b *builder) addGraphs(hits []hit) {
	type owner struct {
		table int32
		task  taskID
		own   OwnLine
		data  Data
	}
	counts := map[owner][]*profile.Count{}
	for _, h := range hits {
		count := h.Count
		slot, task := b.slots[count.Event], b.taskOf[count.Labels]
		if slot.column == 0 && task != noTask && !b.hidden(count) {
			key := owner{table: slot.table, task: task}
			if h.place != nil {
				key.own, key.data = h.place.Own, h.place.Data
			}
			counts[key] = append(counts[key], count)
		}
	}

	builder := calltree.NewBuilder(b.profile, calltree.Options{Inlined: b.Inlined, Detail: b.Graphs.Detail, Tag: b.tags.tag})
	var building sync.Mutex
	graphs := map[owner]func() *calltree.Graph{}
	upwards, children := b.Graphs.Upwards, b.report.Children
	for _, e := range b.rows.Entries {
		key := owner{e.Key.table, e.Key.task, e.Value.Own, e.Value.Data}
		if graphs[key] == nil {
			graphs[key] = sync.OnceValue(func() *calltree.Graph {
				building.Lock()
				defer building.Unlock()
				return builder.Of(counts[key])
			})
		}
		graph, tag := graphs[key], b.tagOf(e.Key.place)
		e.Value.Tree = func() *calltree.Node { return graph().Around(tag, upwards, children) }
	}
}

// fold returns the graph of the samples that are in rows, of the first event that has any.
func (b *builder) fold(hits []hit) *calltree.Graph {
	hits = slices.DeleteFunc(hits, func(h hit) bool { return h.place == nil || b.hidden(h.Count) })
	var counts []*profile.Count
	if len(hits) > 0 {
		first := slices.MinFunc(hits, func(a, b hit) int { return cmp.Compare(a.Event, b.Event) }).Event
		for _, h := range hits {
			if h.Event == first {
				counts = append(counts, h.Count)
			}
		}
		if len(counts) < len(hits) {
			b.report.Notes = append(b.report.Notes, "the stacks are those of "+b.profile.Events[first].Name+"; --event chooses another")
		}
	}
	return calltree.NewBuilder(b.profile, calltree.Options{Inlined: b.Inlined, Detail: calltree.ByName}).Of(counts)
}
