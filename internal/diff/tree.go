package diff

import (
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// Node is a frame of both sides' call trees. Frames go by name and include inlined functions, so inlining moves nothing.
type Node struct {
	Name string // "" at the top
	// Change is of the samples whose chains have the node.
	Change
	Children []*Node
}

// Calls is the call chains of both sides.
type Calls struct {
	diff   *Diff
	graphs [2][]*calltree.Graph // by run
}

// Calls arranges the call chains, or returns nil unless both sides have them.
func (d *Diff) Calls() *Calls {
	if !d.Old.compared.HasStacks || !d.New.compared.HasStacks {
		return nil
	}
	c := &Calls{diff: d}
	parallel.Each(2, func(i int) {
		s := d.sides()[i]
		blamed := s.compared.Blamed(s.Catalog.Skid)
		runs := make([][]*profile.Count, s.Runs())
		for n := range blamed.Counts {
			count := &blamed.Counts[n]
			runs[s.runOf(count)] = append(runs[s.runOf(count)], count)
		}
		builder := calltree.NewBuilder(blamed, calltree.Options{Inlined: true, Detail: calltree.ByName})
		for _, counts := range runs {
			c.graphs[i] = append(c.graphs[i], builder.Of(counts))
		}
	})
	return c
}

// A branch is a node of the tree of one run.
type branch struct {
	*calltree.Node
	side, run int
}

// Tree joins the runs' trees of one direction, such as [calltree.Graph.TopDown]. It leaves out the nodes that have less
// than some part of the cost on both sides.
func (c *Calls) Tree(direction func(*calltree.Graph) *calltree.Node, least float64) *Node {
	var tops []branch
	for side, graphs := range c.graphs {
		for run, graph := range graphs {
			tops = append(tops, branch{direction(graph), side, run})
		}
	}
	top := &Node{Change: c.changeOf(tops)}
	top.Children = c.children(tops, least*top.larger())
	return top
}

func (c *Calls) children(parents []branch, least float64) (nodes []*Node) {
	byName := map[string][]branch{}
	for _, parent := range parents {
		for _, child := range parent.Children() {
			name := child.Name
			if f := child.Location.Function; f != nil && !child.Inlined {
				name = c.diff.sides()[parent.side].nameOf(f)
			}
			byName[name] = append(byName[name], branch{child, parent.side, parent.run})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if change := c.changeOf(byName[name]); change.larger() >= least {
			nodes = append(nodes, &Node{name, change, c.children(byName[name], least)})
		}
	}
	return nodes
}

func (c *Calls) changeOf(branches []branch) Change {
	var sums [2]Amount
	for _, b := range branches {
		c.diff.sides()[b.side].addCost(&sums[b.side], b.Total, b.run)
	}
	return c.diff.change(sums[0], sums[1])
}
