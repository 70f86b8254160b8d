package tui

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/short"
)

// route is the calls by which the user came to a function. A listing can be narrowed to the samples that took them.
type route struct {
	names []string // callers first
	// catalog holds only those samples. Its first call is for the background.
	catalog func() *listing.Catalog
}

func newRoute(names []string, narrow func() *listing.Catalog) *route {
	return &route{names, sync.OnceValue(narrow)}
}

// routeThrough returns a route, which may be nil, with one more call: that within [start, end) of a caller.
func (m *model) routeThrough(from *route, caller *listing.Entry, start, end disasm.Addr, callee *listing.Entry) *route {
	whole := m.catalog
	if from == nil {
		from = &route{[]string{m.entryName(caller)}, func() *listing.Catalog { return whole }}
	}
	return newRoute(append(slices.Clip(from.names), m.entryName(callee)), func() *listing.Catalog {
		return whole.Within(from.catalog().UnderCall(caller.Function, start, end))
	})
}

func (m *model) toggleNarrowed() {
	if !m.needChains() {
		return
	}
	if l := m.inSight(); !m.narrowed && m.tree() == nil && (l == nil || l.route == nil) {
		m.message = "No path leads here. Choose one in a tree (2, 3, 4) or among the callers (x), or follow a call."
		return
	}
	flip(&m.narrowed)
	// What a path that goes up shows depends on this.
	if t := m.tree(); t != nil && t.top.Upwards() {
		t.shown = nil
		if len(m.open) == 1 {
			m.open = nil
			m.openFrame(t)
		}
	}
}

// routeLine says how the user came to a function, and whether its figures are those of that path alone.
func (m *model) routeLine(l *visit) string {
	state := m.theme.accent.on("F") + m.theme.faint.on(" narrow ")
	if m.narrowed {
		state = m.theme.warning.on("this path only ")
	}
	return spread(" "+m.crumbs(l.route.names, " › ", m.width-widthOf(state)-3), state, m.width)
}

// crumbs joins as many of the last names as fit.
func (m *model) crumbs(names []string, joint string, width int) string {
	const more = "…"
	width -= widthOf(more + joint)
	text := ""
	for i, name := range slices.Backward(names) {
		if len(names) > 1 {
			name = short.Label(name, width/2-widthOf(joint))
		}
		if i < len(names)-1 {
			name += m.theme.faint.on(joint)
		}
		if widthOf(name+text) > width && text != "" {
			return m.theme.faint.on(more+joint) + text
		}
		text = name + text
	}
	return text
}
