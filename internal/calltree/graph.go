package calltree

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// A Builder makes graphs of one profile, which share their frames. It is for one goroutine.
type Builder struct {
	profile *profile.Profile
	frames  []*Frame
	lines   [][]resolve.Line // numbered as the steps are
	stepTable

	// ends holds, by stack, where that ends in the graph that is being built, if that is the one noted with it.
	ends []struct {
		graph  *Graph
		vertex vertexID
	}
}

// NewBuilder finds the frames of a profile. With inlined functions, that reads their debug information.
func NewBuilder(p *profile.Profile, opts Options) *Builder {
	b := &Builder{profile: p}
	b.findSteps(opts)
	b.ends = slices.Grow(b.ends, p.Stacks()+1)[:p.Stacks()+1]
	return b
}

// Graph is each distinct path of frames that some samples have, as a tree whose vertex 0 is above all roots. It never
// changes, and is safe for concurrent use.
type Graph struct {
	// Frames lists every frame, in an order that depends on the profile alone.
	Frames []*Frame

	profile *profile.Profile
	stepTable
	counts   []*profile.Count
	leaves   []vertexID // by count
	vertices []intern.Entry[edge, vertex]

	tagged func() tagIndex
	places func() places
}

type vertexID int32

// edge leads from a vertex to one of its children.
type edge struct {
	parent vertexID
	step
}

type vertex struct {
	self, total profile.Cost
	// child is the first child, and sibling the parent's next. Zero is none.
	child, sibling vertexID
}

// New returns the graph of one of a profile's events.
func New(p *profile.Profile, event int, opts Options) *Graph {
	var counts []*profile.Count
	for i := range p.Counts {
		if count := &p.Counts[i]; int(count.Event) == event {
			counts = append(counts, count)
		}
	}
	return NewBuilder(p, opts).Of(counts)
}

// Of returns the graph of some of the profile's counts.
func (b *Builder) Of(counts []*profile.Count) *Graph {
	g := &Graph{Frames: b.frames, profile: b.profile, stepTable: b.stepTable, counts: counts, leaves: make([]vertexID, len(counts))}
	var table intern.Table[edge, vertex]
	if len(counts) == len(b.profile.Counts) {
		table.Reserve(b.allSteps())
	}
	table.Number(0, edge{parent: -1, step: step{tag: NoTag, own: NoTag}})
	descend := func(v vertexID, steps []step) vertexID {
		for _, s := range steps {
			v = vertexID(table.Number(intern.Hash(intern.Pair(v, s.frame), intern.Pair(s.tag, s.own)), edge{v, s}))
		}
		return v
	}

	b.ends[0].graph = g
	var unknown []profile.StackID
	for i, count := range counts {
		id := count.Callers
		for unknown = unknown[:0]; b.ends[id].graph != g; id = b.profile.Stack(id).Callers {
			unknown = append(unknown, id)
		}
		v := b.ends[id].vertex
		for _, id := range slices.Backward(unknown) {
			v = descend(v, b.steps[b.profile.Stack(id).Location])
			b.ends[id].graph, b.ends[id].vertex = g, v
		}
		g.leaves[i] = descend(v, b.sampledSteps(count))
		table.Entries[g.leaves[i]].Value.self.Add(count.Cost)
	}
	g.vertices = table.Entries
	g.link()
	g.tagged = sync.OnceValue(g.indexTags)
	g.places = sync.OnceValue(g.findPlaces)
	return g
}

// allSteps returns about the most vertices that a graph can have.
func (b *Builder) allSteps() (steps int) {
	for id := range profile.StackID(b.profile.Stacks()) {
		steps += len(b.steps[b.profile.Stack(id+1).Location])
	}
	for i := range b.profile.Counts {
		steps += len(b.steps[b.profile.Counts[i].Location])
	}
	return steps
}

func (g *Graph) vertex(v vertexID) *vertex { return &g.vertices[v].Value }
func (g *Graph) edge(v vertexID) *edge     { return &g.vertices[v].Key }

// link sums the totals and lists the children. A vertex comes after its parent.
func (g *Graph) link() {
	for v := vertexID(len(g.vertices) - 1); v >= 0; v-- {
		here := g.vertex(v)
		here.total.Add(here.self)
		if v > 0 {
			parent := g.vertex(g.edge(v).parent)
			parent.total.Add(here.total)
			here.sibling, parent.child = parent.child, v
		}
	}
}

// depthFirst calls enter for each vertex but the topmost before those under it, and leave after them.
func (g *Graph) depthFirst(enter, leave func(vertexID)) {
	for v := g.vertex(0).child; v != 0; {
		enter(v)
		next := g.vertex(v).child
		for ; next == 0 && v != 0; v = g.edge(v).parent {
			leave(v)
			next = g.vertex(v).sibling
		}
		v = next
	}
}

// Size returns the number of vertices.
func (g *Graph) Size() int { return len(g.vertices) }

// Total returns the cost of all the graph's samples.
func (g *Graph) Total() profile.Cost { return g.vertex(0).total }

// Path is some frames, of which each calls the next.
type Path struct {
	Frames []*Frame
	// FromRoot says that nothing called the first, and ToSample that the last is the one that was sampled.
	FromRoot, ToSample bool
}

// Along returns the part of the profile, of the graph's samples alone, whose stacks have a path.
func (g *Graph) Along(path Path) *profile.Profile {
	along := make([]bool, len(g.vertices))
	for v := range vertexID(len(g.vertices)) {
		along[v] = g.ends(v, path) || v > 0 && !path.ToSample && along[g.edge(v).parent]
	}
	kept := make(map[*profile.Count]bool)
	for i, count := range g.counts {
		if along[g.leaves[i]] {
			kept[count] = true
		}
	}
	return g.profile.Filter(func(count *profile.Count) bool { return kept[count] })
}

// ends reports whether a path ends at a vertex.
func (g *Graph) ends(v vertexID, path Path) bool {
	for _, frame := range slices.Backward(path.Frames) {
		if v == 0 || g.edge(v).frame != frame.id {
			return false
		}
		v = g.edge(v).parent
	}
	return v == 0 || !path.FromRoot
}
