package calltree

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// Stacks yields each distinct stack, root first, with its samples. They come in the order of their frames' names. The
// slice is reused.
func (g *Graph) Stacks() iter.Seq2[[]*Frame, profile.Cost] {
	return func(yield func([]*Frame, profile.Cost) bool) {
		type visit struct {
			vertex vertexID
			depth  int
		}
		frameOf := func(v visit) *Frame { return g.Frames[g.edge(v.vertex).frame] }
		var work []visit
		push := func(parent visit) {
			from := len(work)
			for v := g.vertex(parent.vertex).child; v != 0; v = g.vertex(v).sibling {
				work = append(work, visit{v, parent.depth + 1})
			}
			slices.SortFunc(work[from:], func(a, b visit) int {
				return cmp.Or(cmp.Compare(frameOf(b).Name, frameOf(a).Name), cmp.Compare(frameOf(b).id, frameOf(a).id))
			})
		}
		var stack []*Frame
		for push(visit{depth: -1}); len(work) > 0; {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			stack = append(stack[:v.depth], frameOf(v))
			if self := g.vertex(v.vertex).self; self.Samples > 0 && !yield(stack, self) {
				return
			}
			push(v)
		}
	}
}
