package tui

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// list is the hot functions.
type list struct {
	window
	items  []item
	filter string
	shown  *visit
	// Inlined functions are listed if they were asked for, or match a filter. They are nil until they have been read.
	inlined                   []*listing.InlinedFunction
	withInlined, askedInlined bool
}

// item is a function, or an inlined one with the function that holds its hottest copies.
type item struct {
	*listing.Entry
	inlined *listing.InlinedFunction
}

// costs returns the item's own samples, and those with what it called, which are not known for an inlined function.
func (it item) costs() (own, total profile.Costs) {
	if it.inlined != nil {
		return it.inlined.Costs, nil
	}
	return it.Costs, it.Total
}

func (m *model) weight(it item) profile.Costs {
	own, total := it.costs()
	if m.calls && total != nil {
		return total
	}
	return own
}

func (m *model) itemName(it item) string {
	if it.inlined != nil {
		return m.names.Of(it.inlined.Name)
	}
	return m.entryName(it.Entry)
}

// preview returns the listing of the function under the cursor, or nil.
func (l *list) preview() *visit {
	if l.cursor >= len(l.items) {
		return nil
	}
	if it := l.items[l.cursor]; l.shown == nil || it != (item{l.shown.entry, l.shown.inlined}) {
		l.shown = &visit{entry: it.Entry, inlined: it.inlined}
	}
	return l.shown
}

// rank fills the list, with the cursor at its head or, if a function is open, on that.
func (m *model) rank() {
	l := &m.list
	l.items = l.items[:0]
	for _, e := range m.catalog.RankedBy(m.calls, m.event) {
		l.items = append(l.items, item{Entry: e})
	}
	if l.withInlined || l.filter != "" {
		m.addInlined()
	}
	if l.filter != "" {
		want := literal(l.filter)
		l.items = slices.DeleteFunc(l.items, func(it item) bool {
			whole := it.Title()
			if it.inlined != nil {
				whole = it.inlined.Name
			}
			return !want.MatchString(whole) && !want.MatchString(m.itemName(it)) && !want.MatchString(spell.Path(it.Image.Name, m.FullPaths))
		})
	}
	l.count, l.cursor, l.shown = len(l.items), 0, nil
	if len(m.open) > 0 {
		l.reveal(max(slices.Index(l.items, item{m.open[0].entry, m.open[0].inlined}), 0))
	}
}

// addInlined ranks the inlined functions among the others, or has them read first.
func (m *model) addInlined() {
	l := &m.list
	for _, f := range l.inlined {
		if f.Costs.At(m.event).Samples > 0 {
			l.items = append(l.items, item{f.Hosts[0].Entry, f})
		}
	}
	slices.SortStableFunc(l.items, func(a, b item) int { return m.weight(a).At(m.event).Hotter(m.weight(b).At(m.event)) })
	if l.askedInlined {
		return
	}
	l.askedInlined = true
	type result struct {
		functions []*listing.InlinedFunction
		names     spell.Names
	}
	catalog := m.catalogWithSource()
	inBackground(m, func() result {
		chosen := catalog.Chosen()
		frames := calltree.NewBuilder(chosen, calltree.WithInlined(chosen, true, catalog.Skid))
		functions := append([]*listing.InlinedFunction{}, catalog.InlinedFunctions(frames.Lines)...)
		var names []string
		for _, f := range functions {
			names = append(names, f.Name)
		}
		return result{functions, spell.NewNames(catalog.Functions(), names...)}
	}, func(r result) {
		l.inlined, m.names = r.functions, r.names
		var at item
		if l.cursor > 0 {
			at = l.items[l.cursor]
		}
		m.rank()
		if row := slices.Index(l.items, at); row >= 0 {
			l.reveal(row)
		}
	})
}

func (m *model) toggleInlinedFunctions() {
	flip(&m.list.withInlined)
	m.rank()
}

// chooseItem does what Enter does in the list.
func (m *model) chooseItem() {
	if l := m.list.preview(); l != nil && l.inlined != nil && len(l.inlined.Hosts) > 1 {
		m.showHosts(l.inlined)
	} else {
		m.openSelected()
	}
}

// openSelected opens the preview.
func (m *model) openSelected() {
	if t := m.tree(); t != nil {
		m.openFrame(t)
	} else if l := m.list.preview(); m.home == listHome && l != nil {
		l.centre = true
		m.open = []*visit{l}
	}
}

// step goes to a neighbour in the list, or on a tree's path.
func (m *model) step(by int) {
	if m.home != listHome {
		inTree(func(m *model, t *tree) { m.stepAlong(t, by < 0) })(m)
		return
	}
	from := m.list.cursor
	m.list.move(by)
	if m.list.cursor == from {
		m.message = "There are no more functions that way."
	} else if m.current() != nil {
		m.openSelected()
	}
}

func (m *model) drawEntries(a area) []string {
	const meterWidth, inlinedMark = 6, " inlined"
	l, t := &m.list, &m.theme
	l.place(area{a.x, a.y + 1, a.width, a.height - 1})
	share := func(costs profile.Costs, event int) float64 {
		return m.Measure.Of(costs.At(event), m.catalog.Events[event].Total)
	}
	figures := m.headings(m.Value.Title(), true)
	if m.calls {
		figures += m.headings("Total", false)
	}
	figures += " " + blanks(meterWidth)

	imageWidth, markWidth := len("Binary"), 0
	var inSight []string
	for _, it := range l.items[l.top:min(l.top+l.height, l.count)] {
		imageWidth = min(max(imageWidth, short.Width(spell.Path(it.Image.Name, m.FullPaths))), a.width/5)
		inSight = append(inSight, m.itemName(it))
		if it.inlined != nil {
			markWidth = len(inlinedMark)
		}
	}
	names := cutApart(inSight, a.width-short.Width(figures)-imageWidth-markWidth-4)
	row := func(figures, name, image string) string {
		return spread(figures+" "+name, " "+fit(image, imageWidth)+" ", a.width)
	}

	count := fmt.Sprint(l.count)
	if l.filter != "" {
		count += fmt.Sprintf(" with %q", l.filter)
	}
	if l.askedInlined && l.inlined == nil {
		count += "; reading inlined ones…"
	}
	heading := t.faint.on(row(figures, "Function ("+count+")", "Binary"))
	return append([]string{heading}, l.lines(func(at int) string {
		it := l.items[at]
		own, total := it.costs()
		figures := m.figures(own, share)
		if m.calls {
			figures += m.figures(total, share)
		}
		weight := share(m.weight(it), m.event)
		figures += " " + t.heatOf(weight).on(meter(weight/max(share(m.weight(l.items[0]), m.event), 1e-9), meterWidth))
		name := names[m.itemName(it)]
		if it.inlined != nil {
			name += t.faint.on(inlinedMark)
		}
		line := row(figures, name, t.faint.on(spell.Path(it.Image.Name, m.FullPaths)))
		if at == l.cursor {
			return t.cursor.behind(line)
		}
		return line
	})...)
}
