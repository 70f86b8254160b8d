package calltree

import (
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// tagIndex finds the vertices that have a tag.
type tagIndex struct {
	vertices map[Tag][]vertexID
	sampled  map[Tag][]vertexID // those with samples that belong to the tag
	// outer is, by vertex, the nearest above it that has the same tag, or zero.
	outer []vertexID
}

func (g *Graph) indexTags() tagIndex {
	x := tagIndex{vertices: map[Tag][]vertexID{}, sampled: map[Tag][]vertexID{}, outer: make([]vertexID, len(g.vertices))}
	open := map[Tag]vertexID{}
	g.depthFirst(func(v vertexID) {
		e := g.edge(v)
		x.vertices[e.tag] = append(x.vertices[e.tag], v)
		if g.vertex(v).self.Samples > 0 {
			x.sampled[e.own] = append(x.sampled[e.own], v)
		}
		x.outer[v] = open[e.tag]
		open[e.tag] = v
	}, func(v vertexID) { open[g.edge(v).tag] = x.outer[v] })
	return x
}

// outermost returns the vertices that have a tag and are under no other that has.
func (x tagIndex) outermost(tag Tag) []vertexID {
	return slices.DeleteFunc(slices.Clone(x.vertices[tag]), func(v vertexID) bool { return x.outer[v] != 0 })
}

// innermost returns a cursor for each vertex with a tag, with the samples for which that is the last such.
func (g *Graph) innermost(tag Tag, without map[vertexID]profile.Cost) (cursors []cursor) {
	x := g.tagged()
	costOf := func(v vertexID) profile.Cost { return g.vertex(v).total.Without(without[v]) }
	inner := map[vertexID]profile.Cost{}
	for _, v := range slices.Backward(x.vertices[tag]) {
		if cost := costOf(v).Without(inner[v]); cost.Samples > 0 {
			cursors = append(cursors, cursor{at: v, cost: cost})
		}
		if outer := x.outer[v]; outer != 0 {
			sum := inner[outer]
			sum.Add(costOf(v))
			inner[outer] = sum
		}
	}
	return cursors
}

// Around returns the tree that perf report draws under a row, which a tag stands for. The samples that belong to the
// tag have their whole chains in it. With children set, so have the others that pass through a frame with the tag,
// from that frame on.
func (g *Graph) Around(tag Tag, upwards, children bool) *Node {
	t := &tree{Graph: g, upwards: upwards, tag: tag}
	sampled := g.tagged().sampled[tag]
	if children || !upwards {
		t.own = g.sumUp(sampled)
	}
	var cursors []cursor
	if upwards {
		for _, v := range sampled {
			cursors = append(cursors, cursor{at: v, cost: g.vertex(v).self})
		}
		if children {
			cursors = append(cursors, g.innermost(tag, t.own)...)
		}
		return t.top(cursors)
	}
	cursors = t.appendBelow(nil, cursor{part: ownPart})
	if children {
		for _, v := range g.tagged().outermost(tag) {
			if cost := t.costOf(v, otherPart); cost.Samples > 0 {
				cursors = append(cursors, cursor{at: v, part: otherPart, cost: cost})
			}
		}
	}
	return t.top(cursors)
}

// sumUp returns, for some vertices and those above them, the samples at those vertices that lie at or under each.
func (g *Graph) sumUp(sampled []vertexID) map[vertexID]profile.Cost {
	sums := map[vertexID]profile.Cost{0: {}}
	var reached []vertexID
	for _, leaf := range sampled {
		for v := leaf; ; v = g.edge(v).parent {
			if _, known := sums[v]; known {
				break
			}
			sums[v] = profile.Cost{}
			reached = append(reached, v)
		}
		sums[leaf] = g.vertex(leaf).self
	}
	slices.Sort(reached)
	for _, v := range slices.Backward(reached) {
		parent := g.edge(v).parent
		sum := sums[parent]
		sum.Add(sums[v])
		sums[parent] = sum
	}
	return sums
}
