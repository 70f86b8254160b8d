package tui

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/short"
)

// route is the way by which the user came to a function: a path in a tree, and then the calls that were followed. It
// may lack either. A listing can be narrowed to the samples that went that way.
type route struct {
	tree  *tree
	node  *calltree.Node
	calls []listing.CallSite
	// names are in the order in which the user met them.
	names []string
	// catalog holds only the route's samples. Its first call is for the background.
	catalog func() *listing.Catalog
}

// newRoute starts at a node, or with a nil tree at any function.
func (m *model) newRoute(t *tree, n *calltree.Node, calls []listing.CallSite, followed ...string) *route {
	r := &route{tree: t, node: n, calls: calls}
	var path calltree.Path
	if t != nil {
		path = n.Path()
		r.names = t.namesTo(n)
	}
	r.names = append(r.names, followed...)
	whole := m.catalog
	r.catalog = sync.OnceValue(func() *listing.Catalog {
		part, above := whole, 0
		if t != nil {
			part = whole.Within(t.Along(path))
			above = len(slices.DeleteFunc(path.Frames, func(frame *calltree.Frame) bool { return frame.Inlined })) - 1
		}
		if calls == nil {
			return part
		}
		return whole.Within(part.UnderCalls(above, calls))
	})
	return r
}

func (r *route) upwards() bool { return r.node != nil && r.node.Upwards() }

// routeThrough returns a route, which may be nil, with one more call. One that goes up cannot be added to.
func (m *model) routeThrough(from *route, caller *listing.Entry, call listing.CallSite, callee *listing.Entry) *route {
	if from == nil || from.upwards() {
		return m.newRoute(nil, nil, []listing.CallSite{call}, m.entryName(caller), m.entryName(callee))
	}
	// The call may be anywhere in the function that holds an inlined one.
	host, followed := from.node, from.names
	if host != nil {
		followed = followed[len(host.Path().Frames):]
		for host.Inlined {
			host = host.Parent
		}
	}
	return m.newRoute(from.tree, host, append(slices.Clip(from.calls), call), append(slices.Clip(followed), m.entryName(callee))...)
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
	return spread(" "+m.crumbs(l.route.names, l.route.upwards(), m.width-short.Width(state)-3), state, m.width)
}

// crumbs joins as many of the last names as fit.
func (m *model) crumbs(names []string, upwards bool, width int) string {
	const more = "…"
	joint := " › "
	if upwards {
		joint = " ‹ "
	}
	width -= short.Width(more + joint)
	text := ""
	for i, name := range slices.Backward(names) {
		if len(names) > 1 {
			name = short.Label(name, width/2-short.Width(joint))
		}
		if i < len(names)-1 {
			name += m.theme.faint.on(joint)
		}
		if short.Width(name+text) > width && text != "" {
			return m.theme.faint.on(more+joint) + text
		}
		text = name + text
	}
	return text
}
