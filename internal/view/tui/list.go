package tui

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// list is the hot functions.
type list struct {
	window
	entries []*listing.Entry
	filter  string
	shown   *visit
}

func (l *list) selected() *listing.Entry {
	if l.cursor >= len(l.entries) {
		return nil
	}
	return l.entries[l.cursor]
}

// preview returns the listing of the function under the cursor, or nil.
func (l *list) preview() *visit {
	if e := l.selected(); e == nil {
		l.shown = nil
	} else if l.shown == nil || l.shown.entry != e {
		l.shown = &visit{entry: e}
	}
	return l.shown
}

// rank fills the list, with the cursor at its head or, if a function is open, on that.
func (m *model) rank() {
	l := &m.list
	l.entries = m.catalog.RankedBy(m.calls, m.event)
	if l.filter != "" {
		want := literal(l.filter)
		l.entries = slices.DeleteFunc(l.entries, func(e *listing.Entry) bool {
			return !want.MatchString(spell.Title(e)) && !want.MatchString(spell.Path(e.Image.Name, m.FullPaths))
		})
	}
	l.count, l.cursor, l.shown = len(l.entries), 0, nil
	if len(m.open) > 0 {
		l.reveal(max(slices.Index(l.entries, m.open[0].entry), 0))
	}
}

func (m *model) openSelected() {
	if l := m.list.preview(); l != nil {
		l.centre = true
		m.open = []*visit{l}
	}
}

// step goes to a neighbour in the list.
func (m *model) step(by int) {
	from := m.list.cursor
	if m.list.move(by); m.list.cursor == from {
		m.message = "There are no more functions that way."
	} else if m.current() != nil {
		m.openSelected()
	}
}

func (m *model) listTitle() string {
	figures := fmt.Sprintf("%s of %s", samples(m.catalog.Events[m.event].Total.Samples), m.eventName(m.event))
	if m.missed.At(m.event).Samples > 0 {
		share := m.catalog.Share(m.missed, m.event)
		figures += ", " + m.theme.warning.on(fmt.Sprintf("%.1f%% unannotated", max(share, 0.1)))
	}
	return spread(" "+bold.on(printable.String(m.Title)), figures+" ", m.width)
}

// drawList puts the preview beside the list, or below it, or on a low screen nowhere.
func (m *model) drawList(a area) []string {
	const leastPreview = 8
	l := m.list.preview()
	preview := func(a area) []string {
		title := m.theme.bar.behind(m.functionTitle(l.entry, a.width))
		return append([]string{title}, m.drawListing(l, area{a.x, a.y + 1, a.width, a.height - 1})...)
	}
	switch {
	case l == nil:
		return m.drawEntries(a)
	case a.height < 2*leastPreview:
		l.area = area{} // out of the mouse's reach
		return m.drawEntries(a)
	case a.width >= wide+2*(m.figuresWidth()-spell.Percent.Width()):
		left := a.width * 9 / 20
		return m.join(m.drawEntries(area{0, a.y, left, a.height}), preview(area{left + 1, a.y, a.width - left - 1, a.height}))
	}
	above := min(a.height/2, m.list.count+1)
	return append(m.drawEntries(area{0, a.y, a.width, above}), preview(area{0, a.y + above, a.width, a.height - above})...)
}

func (m *model) drawEntries(a area) []string {
	const meterWidth = 6
	l, t := &m.list, &m.theme
	l.place(area{a.x, a.y + 1, a.width, a.height - 1})
	share := func(costs profile.Costs, event int) float64 {
		return m.Measure.Of(costs.At(event), m.catalog.Events[event].Total)
	}
	weight := func(e *listing.Entry) float64 {
		if m.calls {
			return share(e.Total, m.event)
		}
		return share(e.Costs, m.event)
	}
	imageWidth := len("Binary")
	for _, e := range l.entries[l.top:min(l.top+l.height, l.count)] {
		imageWidth = min(max(imageWidth, widthOf(spell.Path(e.Image.Name, m.FullPaths))), a.width/4)
	}
	row := func(figures, name, image string) string {
		return spread(figures+" "+name, " "+fit(image, imageWidth)+" ", a.width)
	}

	figures, names := m.headings(m.Value.Title(), true), fmt.Sprintf("Function (%d)", l.count)
	if m.calls {
		figures += m.headings("Total", false)
	}
	if l.filter != "" {
		names = fmt.Sprintf("Function (%d with %q)", l.count, l.filter)
	}
	heading := t.faint.on(row(figures+" "+blanks(meterWidth), names, "Binary"))
	return append([]string{heading}, l.lines(func(at int) string {
		e := l.entries[at]
		figures := m.figures(e.Costs, share)
		if m.calls {
			figures += m.figures(e.Total, share)
		}
		figures += " " + t.heatOf(weight(e)).on(meter(weight(e)/max(weight(l.entries[0]), 1e-9), meterWidth))
		line := row(figures, spell.Title(e), t.faint.on(spell.Path(e.Image.Name, m.FullPaths)))
		if at == l.cursor {
			return t.cursor.behind(line)
		}
		return line
	})...)
}
