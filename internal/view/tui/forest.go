package tui

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file grows trees when they are first asked for, and leads from them to listings.

// forest is what the two trees of an event share. It never changes.
type forest struct {
	*calltree.Graph
	names spell.Names
	// library holds the frames that are not the user's own, if any are.
	library map[*calltree.Frame]bool
}

type forestKey struct {
	event   int
	inlined bool
}

type treeKey struct {
	forestKey
	upwards bool
}

// trees holds those that have been asked for. One that is still being built is nil.
type trees struct {
	forests parallel.Memo[forestKey, *forest]
	built   map[treeKey]*tree
	// wanted, if set, moves the cursor of the next tree to come into sight.
	wanted func(*tree)
}

func newForest(p *profile.Profile, key forestKey, finder *source.Finder) *forest {
	f := &forest{Graph: calltree.New(p, key.event, calltree.Options{Inlined: key.inlined}), library: map[*calltree.Frame]bool{}}
	var functions []*resolve.Function
	var others []string
	anyOwn := false
	for _, frame := range f.Frames {
		if isFunction(frame) {
			functions = append(functions, frame.Location.Function)
		} else {
			others = append(others, frame.Name)
		}
		own := finder.Own(frame.Location.Image, frame.Pos.File)
		f.library[frame] = !own && !isCut(frame)
		anyOwn = anyOwn || own
	}
	if !anyOwn {
		f.library = nil
	}
	f.names = spell.NewNames(functions, others...)
	return f
}

func isFunction(frame *calltree.Frame) bool { return !frame.Inlined && frame.Location.Function != nil }

// isCut reports whether a frame is the root that stands for the callers which some chains lack.
func isCut(frame *calltree.Frame) bool { return frame.Location.Binary.Kind == input.Cut }

func (f *forest) name(frame *calltree.Frame) string {
	if isFunction(frame) {
		return f.names.Function(frame.Location.Function)
	}
	return f.names.Of(frame.Name)
}

func (m *model) treeKey() treeKey { return treeKey{forestKey{m.event, !m.NoInlined}, m.Upwards} }

// tree returns the tree of the home screen, or nil if that is the list, or the tree is not built or has no samples.
func (m *model) tree() *tree {
	if t := m.trees.built[m.treeKey()]; m.home != listHome && t != nil && !t.empty() {
		return t
	}
	return nil
}

// settleTree has the home screen's tree built, or brings it up to date with its cursor.
func (m *model) settleTree() {
	key := m.treeKey()
	if _, asked := m.trees.built[key]; !asked {
		m.trees.built[key] = nil
		p, forests, finder := m.catalog.Profile, &m.trees.forests, m.Finder
		inBackground(m, func() *tree {
			return newTree(forests.Get(key.forestKey, func() *forest { return newForest(p, key.forestKey, finder) }), key.upwards)
		}, func(t *tree) { m.trees.built[key] = t })
	}
	t := m.tree()
	if t == nil {
		return
	}
	if m.trees.wanted != nil {
		m.trees.wanted(t)
		m.trees.wanted = nil
	}
	if m.home == flameHome {
		t.settleFlame(m.width)
	} else {
		t.settleRows()
	}
}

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
	return &visit{entry: m.catalog.EntryAt(place.Image, place.Addr), landing: place.Addr, landed: true, node: n, route: t.routeTo(n, m.catalog)}
}

func (t *tree) routeTo(n *calltree.Node, whole *listing.Catalog) *route {
	path := n.Path()
	return newRoute(t.namesOf(path), func() *listing.Catalog { return whole.Within(t.Along(path)) })
}

func (f *forest) namesOf(path calltree.Path) []string {
	names := make([]string, len(path.Frames))
	for i, frame := range path.Frames {
		names[i] = f.name(frame)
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

// hits is the nodes that match a search, which are found as the user goes through them.
type hits struct {
	text  string
	cost  profile.Cost
	nodes iter.Seq[*calltree.Node]
	at    int
}

func (t *tree) matches(frame *calltree.Frame, s *search) bool {
	return s.pattern != nil && (s.pattern.MatchString(t.name(frame)) || s.pattern.MatchString(frame.Name))
}

// findFrame goes to the next match, or with a sense of -1 the previous, hottest first.
func (m *model) findFrame(t *tree, sense int) {
	s := &m.search
	if t.hits == nil || t.hits.text != s.last {
		t.hits = &hits{text: s.last, at: -sense}
		t.hits.cost, t.hits.nodes = t.top.Find(func(frame *calltree.Frame) bool { return t.matches(frame, s) })
	}
	want := max(t.hits.at+sense, 0)
	var found []*calltree.Node
	for n := range t.hits.nodes {
		if found = append(found, n); len(found) > want {
			break
		}
	}
	if len(found) == 0 {
		m.message = "Not found: " + s.last
		return
	}
	t.hits.at = want % len(found)
	t.goTo(found[t.hits.at])
}

// treeTitle names the tree, and says what share a search has found.
func (m *model) treeTitle() string {
	title := [...]string{treeHome: "Top-down", flameHome: "Flame graph"}[m.home]
	if m.Upwards {
		title = [...]string{treeHome: "Bottom-up", flameHome: "Inverted flame graph"}[m.home]
	}
	if t := m.tree(); t != nil && t.hits != nil && m.search.pattern != nil && m.search.prompt == "" && t.hits.text == m.search.last {
		title += m.theme.accent.on(fmt.Sprintf("  %.2f%% match", m.Measure.Of(t.hits.cost, t.top.Total)))
	}
	return title
}

// frameDetail gives the path to a tree's cursor.
func (m *model) frameDetail(t *tree) string {
	n := t.cursor().last
	figures := fmt.Sprintf("%.2f%% ", m.Measure.Of(t.cursor().first.Total, t.top.Total))
	if m.width >= roomy {
		figures = spell.Path(n.Location.Binary.Path, m.FullPaths) + "  " + samples(t.cursor().first.Total.Samples) + ", " + figures
	}
	names, joint := t.namesOf(n.Path()), " › "
	if n.Upwards() {
		slices.Reverse(names)
		joint = " ‹ "
	}
	return spread(" "+m.crumbs(names, joint, m.width-widthOf(figures)-3), figures, m.width)
}

// drawTreeHome draws a tree as rows or as a flame graph, with the code of its cursor where there is room.
func (m *model) drawTreeHome(a area) []string {
	t := m.tree()
	if t == nil && m.trees.built[m.treeKey()] == nil {
		return note(a, "Reading the call chains…")
	}
	if t == nil {
		return note(a, "This event has no samples.")
	}
	a.height--
	var lines []string
	if m.home == flameHome {
		lines = m.drawFlameHome(t, a)
	} else {
		lines = m.withPreview(a, a.height, 11, func(a area) []string { return m.drawRows(t, a) })
	}
	return append(lines, m.theme.bar.behind(m.frameDetail(t)))
}
