package profile

import (
	"iter"
	"math/bits"
)

// SiteCount sums the samples of one event at one site.
type SiteCount struct {
	Site
	Event int
	Tally
	Exact uint64 // how many of the samples have no skid
}

// ExactTally returns the part that has no skid, taking the samples' periods to be equal.
func (c *SiteCount) ExactTally() Tally {
	return Tally{c.Exact, c.Period - c.Period/c.Samples*(c.Samples-c.Exact)}
}

// Sites is a [Counter] by site and event. It is a hash table with open addressing, since this is the inner loop of
// most commands. The zero value is empty.
type Sites struct {
	slots      []SiteCount // a power of two
	used, room int
	shift      uint8
}

// NewSites returns an empty counter, for [Count].
func NewSites() *Sites { return new(Sites) }

// Add counts a sample.
func (c *Sites) Add(s *Sample) {
	slot := c.slot(s.Site, s.Event)
	slot.Add(Tally{1, s.Period})
	if s.ExactIP {
		slot.Exact++
	}
}

// Merge adds another counter's sums.
func (c *Sites) Merge(other *Sites) {
	// Entries come in the order of their hashes, and would pile up at one end of a table that is too small.
	for len(c.slots) < len(other.slots) {
		c.grow()
	}
	for count := range other.All() {
		slot := c.slot(count.Site, count.Event)
		slot.Add(count.Tally)
		slot.Exact += count.Exact
	}
}

// Len returns the number of sums.
func (c *Sites) Len() int { return c.used }

// All yields the sums in no particular order.
func (c *Sites) All() iter.Seq[SiteCount] {
	return func(yield func(SiteCount) bool) {
		for i := range c.slots {
			if c.slots[i].Object != nil && !yield(c.slots[i]) {
				return
			}
		}
	}
}

func (c *Sites) slot(site Site, event int) *SiteCount {
	if c.used >= c.room {
		c.grow()
	}
	hash := site.Hash(uint64(event))
	for i := int(hash >> (c.shift & 63)); ; i = (i + 1) & (len(c.slots) - 1) {
		slot := &c.slots[i]
		if slot.Offset == site.Offset && slot.Object == site.Object && slot.Event == event {
			return slot
		}
		if slot.Object == nil {
			slot.Site, slot.Event = site, event
			c.used++
			return slot
		}
	}
}

func (c *Sites) grow() {
	old := *c
	size := max(16, 2*len(old.slots))
	*c = Sites{slots: make([]SiteCount, size), room: size / 2, shift: uint8(64 - bits.TrailingZeros(uint(size)))}
	if size >= 1<<11 && size <= 1<<15 {
		c.room = size / 4 // collisions cost more than the memory does, but for the smallest recordings and the largest tables
	}
	for count := range old.All() {
		*c.slot(count.Site, count.Event) = count
	}
}
