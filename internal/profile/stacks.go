package profile

import (
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
)

// StackCount sums the samples of one event that have one call chain.
type StackCount struct {
	// Sites holds the sampled instruction, then a place within each call that led to it.
	Sites []input.Site
	Event int
	Tally

	sameHash *StackCount
}

// Stacks is a [Counter] by whole call chain and event, so its memory follows the number of distinct chains. It
// needs [ChainFields]. The zero value is empty.
type Stacks struct {
	All []*StackCount

	byHash  map[uint64]*StackCount
	scratch []input.Site
}

// Add counts a sample.
func (c *Stacks) Add(s *input.Sample) {
	c.scratch = append(c.scratch[:0], s.Site)
	first := true
	for _, frame := range s.AppendChain(nil) {
		if !first || frame.Role != input.Interrupted {
			c.scratch = append(c.scratch, frame.Instruction())
		}
		first = false
	}
	c.find(c.scratch, s.Event).Add(Tally{1, s.Period})
}

// Merge adds another counter's sums.
func (c *Stacks) Merge(other *Stacks) {
	for _, stack := range other.All {
		c.find(stack.Sites, stack.Event).Add(stack.Tally)
	}
}

func (c *Stacks) find(sites []input.Site, event int) *StackCount {
	hash := uint64(event)
	for _, site := range sites {
		hash = bits.RotateLeft64(hash, 23)*golden ^ site.Hash(0)
	}
	head := c.byHash[hash]
	for stack := head; stack != nil; stack = stack.sameHash {
		if stack.Event == event && slices.Equal(stack.Sites, sites) {
			return stack
		}
	}
	if c.byHash == nil {
		c.byHash = map[uint64]*StackCount{}
	}
	stack := &StackCount{Sites: slices.Clone(sites), Event: event, sameHash: head}
	c.byHash[hash], c.All = stack, append(c.All, stack)
	return stack
}
