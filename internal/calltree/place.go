package calltree

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// places holds, by vertex, where most of its samples were: in its own frame, and in that of its parent.
type places struct{ within, calling []place }

type place struct {
	location profile.LocationID
	cost     profile.Cost
}

func (p place) hotter(other place) bool {
	return cmp.Or(p.cost.Hotter(other.cost), cmp.Compare(p.location, other.location)) < 0
}

// Place returns the instruction to open a node at. Going down, that is the sampled one or the call that has most of
// its samples. Going up, it is the call that leads to the node's parent. It is nil at the top of a tree.
func (n *Node) Place() *resolve.Location {
	if len(n.cursors) == 0 {
		return nil
	}
	places := n.tree.places()
	c := slices.MinFunc(n.cursors, func(a, b cursor) int {
		return cmp.Or(a.cost.Hotter(b.cost), cmp.Compare(places.of(a).location, places.of(b).location))
	})
	return &n.tree.profile.Locations()[places.of(c).location]
}

// Call returns the call that leads to a node from its parent, in a tree that goes down. The parent must have a frame.
func (n *Node) Call() *resolve.Location {
	calling := n.tree.places().calling
	c := slices.MinFunc(n.cursors, func(a, b cursor) int {
		return cmp.Or(a.cost.Hotter(b.cost), cmp.Compare(calling[a.at].location, calling[b.at].location))
	})
	return &n.tree.profile.Locations()[calling[c.at].location]
}

func (p places) of(c cursor) place {
	if c.from != 0 {
		return p.calling[c.from]
	}
	return p.within[c.at]
}

// findPlaces goes up the stack of every count, in step with its vertices.
func (g *Graph) findPlaces() places {
	within := tally{first: make([]place, len(g.vertices))}
	calling := tally{first: make([]place, len(g.vertices))}
	// A stack is visited once, with the cost of all that is under it.
	type visit struct {
		vertex vertexID
		cost   profile.Cost
	}
	stacks := make([]visit, g.profile.Stacks()+1)
	pass := func(v vertexID, at profile.Stack, steps []step, cost profile.Cost) {
		for depth := range steps {
			within.add(v, at.Location, cost)
			if depth < len(steps)-1 {
				calling.add(v, at.Location, cost)
			} else if at.Callers != 0 {
				calling.add(v, g.profile.Stack(at.Callers).Location, cost)
			}
			v = g.edge(v).parent
		}
		stacks[at.Callers].vertex = v
		stacks[at.Callers].cost.Add(cost)
	}
	for i, count := range g.counts {
		pass(g.leaves[i], profile.Stack{Location: count.Location, Callers: count.Callers}, g.sampledSteps(count), count.Cost)
	}
	for id := profile.StackID(g.profile.Stacks()); id > 0; id-- {
		if s := stacks[id]; s.cost.Samples > 0 {
			at := g.profile.Stack(id)
			pass(s.vertex, at, g.steps[at.Location], s.cost)
		}
	}
	return places{within.hottest(), calling.hottest()}
}

// tally sums costs by vertex and location. Most vertices have only one location, which takes no hashing.
type tally struct {
	first  []place // by vertex
	others intern.Table[tallyKey, profile.Cost]
}

type tallyKey struct {
	vertex   vertexID
	location profile.LocationID
}

func (t *tally) add(v vertexID, location profile.LocationID, cost profile.Cost) {
	first := &t.first[v]
	switch {
	case *first == place{}:
		*first = place{location, cost}
	case first.location == location:
		first.cost.Add(cost)
	default:
		t.others.At(intern.Hash(uint64(v), uint64(location)), tallyKey{v, location}).Add(cost)
	}
}

// hottest returns a place for each vertex, and uses up the tally.
func (t *tally) hottest() []place {
	best := t.first
	for _, e := range t.others.Entries {
		if p := (place{e.Key.location, e.Value}); p.hotter(best[e.Key.vertex]) {
			best[e.Key.vertex] = p
		}
	}
	return best
}
