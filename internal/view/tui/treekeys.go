package tui

import (
	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
)

// This file has the keys that move between the home screens, and from a tree to its code.

// goHome leaves all functions for a home screen. Where that is another tree, it opens at the function that was in sight.
func (m *model) goHome(home home, upwards bool) {
	if home != listHome && !m.needChains() {
		return
	}
	l, t := m.inSight(), m.tree()
	sameTree := m.home != listHome && upwards == m.Upwards && len(m.open) <= 1
	untouched := len(m.open) == 0 && (m.home == listHome && m.list.cursor == 0 && m.list.filter == "" || t != nil && t.cursor().last == t.start)
	m.trees.wanted = nil
	switch {
	case home == listHome || sameTree || untouched:
	case t != nil && len(m.open) <= 1:
		m.seek(t.cursor().last.Frame)
	case l != nil:
		m.seekFunction(l.entry)
	}
	m.home, m.Upwards, m.open, m.Direct = home, upwards, nil, false
}

// seek has the next tree open where most samples pass a frame like one of another tree.
func (m *model) seek(like *calltree.Frame) {
	m.trees.wanted = func(t *tree) {
		_, found := t.top.Find(func(frame *calltree.Frame) bool {
			return frame.Name == like.Name && (frame.Inlined || like.Inlined || frame.Location.Function == like.Location.Function)
		})
		for n := range found {
			t.goTo(n)
			t.setOpen(n, true)
			break
		}
	}
}

func (m *model) seekFunction(e *listing.Entry) {
	m.seek(&calltree.Frame{Name: e.Name(), Location: &resolve.Location{Function: e.Function}})
}

func (m *model) toggleInlinedFrames() {
	if t := m.tree(); t != nil {
		path := t.cursor().last
		for path.Inlined && path.Parent != t.top {
			path = path.Parent
		}
		m.seek(path.Frame)
	}
	flip(&m.NoInlined)
}

func (m *model) foldRun(t *tree) {
	if !t.fold() {
		m.message = "This is not a run of library frames."
	}
}

// unmarkOrList does what Esc does in a tree: it undoes a search, or else a zoom, or else goes to the list.
func (m *model) unmarkOrList() {
	switch t := m.tree(); {
	case m.search.pattern != nil:
		m.search.pattern = nil
	case t != nil && m.home == flameHome && t.flame.zoom != nil:
		t.zoomTo(0)
		for t.flame.find(len(t.path)-1, t.cursor().first) < 0 && len(t.path) > 1 {
			t.ascend()
		}
	default:
		m.goHome(listHome, m.Upwards)
	}
}

// visitOf returns a visit to the code of a tree's cursor, or nil if that is in no function. Narrowed to a path that
// goes up, a caller would show one call and nothing else, so the sampled function is shown then.
func (m *model) visitOf(t *tree) *visit {
	n := t.cursor().last
	shown := n
	if m.narrowed && n.Upwards() {
		shown = t.path[0].first
	}
	place := shown.Place()
	if place.Function == nil || isCut(shown.Frame) {
		return nil
	}
	return &visit{entry: m.catalog.EntryAt(place.Image, place.Addr), landing: place.Addr, landed: true, node: n, route: m.newRoute(t, n, nil)}
}

// namesTo names the nodes from the top of the tree to one.
func (t *tree) namesTo(n *calltree.Node) (names []string) {
	for _, n := range lineage(n, t.top) {
		names = append(names, t.name(n.Frame))
	}
	return names
}

// treePreview returns the listing of a tree's cursor, or nil.
func (m *model) treePreview(t *tree) *visit {
	if t.shown == nil || t.shown.node != t.cursor().last {
		t.shown = m.visitOf(t)
	}
	return t.shown
}

// openFrame does what Enter does in a tree.
func (m *model) openFrame(t *tree) {
	switch l := m.treePreview(t); {
	case l != nil:
		l.centre = true
		m.open = []*visit{l}
	case isCut(t.cursor().last.Frame):
		m.showCuts()
	default:
		m.message = "This code is in no known function; u says why."
	}
}

// stepAlong goes to the caller or the callee on the path that the cursor has taken.
func (m *model) stepAlong(t *tree, caller bool) {
	if len(m.open) > 1 && caller {
		m.toList()
		return
	}
	next := t.neighbour(caller)
	if next == nil || len(m.open) > 1 {
		m.message = "The path goes no further that way."
		return
	}
	t.goTo(next)
	l := m.treePreview(t)
	if l != nil && caller && !next.Upwards() {
		l.landing = t.went[next].Call().Addr
	}
	if m.current() != nil {
		m.open = nil
		m.openFrame(t)
	}
}
