package profile

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
)

// SiteCount sums the samples of one event at one site.
type SiteCount struct {
	input.Site
	Event int
	Tally
	Exact uint64 // how many of the samples have no skid
}

// ExactTally returns the part that has no skid, taking the samples' periods to be equal.
func (c *SiteCount) ExactTally() Tally {
	return Tally{c.Exact, c.Period - c.Period/c.Samples*(c.Samples-c.Exact)}
}

// Sites is a [Counter] by site and event. It has a hash table of its own, since this is the inner loop of most
// commands. The zero value is empty.
type Sites struct {
	counts []SiteCount
	// slots is the table, with open addressing: one more than an index in counts, or zero. Its size is a power of
	// two, and it is at most a quarter full, since collisions cost more than the memory does.
	slots []uint32
	shift uint8
}

// NewSites returns an empty counter, for [Count].
func NewSites() *Sites { return new(Sites) }

// Add counts a sample.
func (c *Sites) Add(s *input.Sample) {
	slot := c.slot(s.Site, s.Event)
	slot.Add(Tally{1, s.Period})
	if s.ExactIP {
		slot.Exact++
	}
}

// Merge adds another counter's sums.
func (c *Sites) Merge(other *Sites) {
	for _, count := range other.counts {
		slot := c.slot(count.Site, count.Event)
		slot.Add(count.Tally)
		slot.Exact += count.Exact
	}
}

// Len returns the number of sums.
func (c *Sites) Len() int { return len(c.counts) }

// All yields the sums in no particular order.
func (c *Sites) All() iter.Seq[SiteCount] { return slices.Values(c.counts) }

// Take returns the sums in no particular order, and leaves the counter empty.
func (c *Sites) Take() []SiteCount {
	counts := c.counts
	*c = Sites{}
	return counts
}

func (c *Sites) slot(site input.Site, event int) *SiteCount {
	if len(c.counts) >= len(c.slots)/4 {
		c.grow()
	}
	for i := c.home(site, event); ; i = (i + 1) & (len(c.slots) - 1) {
		if c.slots[i] == 0 {
			c.counts = append(c.counts, SiteCount{Site: site, Event: event})
			c.slots[i] = uint32(len(c.counts))
		}
		if count := &c.counts[c.slots[i]-1]; count.Site == site && count.Event == event {
			return count
		}
	}
}

func (c *Sites) home(site input.Site, event int) int {
	return int(site.Hash(uint64(event)) >> (c.shift & 63))
}

// grow quadruples the room, so that the counts are seldom copied.
func (c *Sites) grow() {
	size := max(16, 4*len(c.slots))
	c.slots, c.shift = make([]uint32, size), uint8(64-bits.TrailingZeros(uint(size)))
	c.counts = append(make([]SiteCount, 0, size/4), c.counts...)
	for at, count := range c.counts {
		i := c.home(count.Site, count.Event)
		for c.slots[i] != 0 {
			i = (i + 1) & (size - 1)
		}
		c.slots[i] = uint32(at + 1)
	}
}
