package tui

import (
	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file grows trees when they are first asked for.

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

func newForest(c *listing.Catalog, key forestKey, finder *source.Finder) *forest {
	graph := calltree.New(c.Profile, key.event, calltree.WithInlined(c.Profile, key.inlined, c.Skid))
	f := &forest{Graph: graph, library: map[*calltree.Frame]bool{}}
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
		catalog, forests, finder := m.catalog, &m.trees.forests, m.Finder
		inBackground(m, func() *tree {
			return newTree(forests.Get(key.forestKey, func() *forest { return newForest(catalog, key.forestKey, finder) }), key.upwards)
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
