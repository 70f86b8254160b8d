package annotate

import (
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/perfdata"
)

// counter is one worker's sums. The parts that were not asked for are nil and cost nothing.
type counter struct {
	sites    *profile.Sites
	stacks   *profile.Stacks
	branches *branchCounter
	memory   *memoryCounter
	caller   *callerFilter
}

func (c *counter) Add(s *input.Sample) {
	if c.caller != nil && !c.caller.keeps(s) {
		return
	}
	c.sites.Add(s)
	if c.stacks != nil {
		c.stacks.Add(s)
	}
	if c.branches != nil {
		c.branches.add(s)
	}
	if c.memory != nil {
		c.memory.add(s)
	}
}

func (c *counter) Merge(other *counter) {
	c.sites.Merge(other.sites)
	if c.stacks != nil {
		c.stacks.Merge(other.stacks)
	}
	if c.branches != nil {
		c.branches.merge(other.branches)
	}
	if c.memory != nil {
		for key, count := range other.memory.counts {
			slot(c.memory.counts, key).add(*count)
		}
	}
}

// callerFilter keeps the samples whose call chain passes through a function.
type callerFilter struct {
	inside func(input.Site) bool
	known  map[input.Site]bool
}

func (c *callerFilter) keeps(s *input.Sample) bool {
	for _, frame := range s.AppendChain(nil) {
		site := frame.Instruction()
		is, ok := c.known[site]
		if !ok {
			is = c.inside(site)
			c.known[site] = is
		}
		if is {
			return true
		}
	}
	return false
}

// branchCounter sums the entries of branch stacks, and the straight runs of code between them.
type branchCounter struct {
	events []input.Event
	edges  map[[2]input.Site]*edgeCount
	runs   map[[2]input.Site]*runCount
}

func (c *branchCounter) add(s *input.Sample) {
	event := c.events[s.Event]
	if event.Branches == input.NoBranches {
		return
	}
	complete := event.Branches == input.EveryBranch
	var landed input.Site
	for _, b := range slices.Backward(s.Branches) {
		if b.Flags&perfdata.NotTaken != 0 {
			continue
		}
		from, to := s.Resolve(b.From), s.Resolve(b.To)
		edge := slot(c.edges, [2]input.Site{from, to})
		if edge.taken++; b.Flags&perfdata.Mispredicted != 0 {
			edge.mispredicted++
		}
		if complete && landed.Object == from.Object && landed.Offset <= from.Offset {
			run := slot(c.runs, [2]input.Site{landed, from})
			if run.runs++; b.Flags.Cycles() > 0 {
				cycles := uint64(b.Flags.Cycles())
				run.timing.add(timing{timed: 1, cycles: cycles, fastest: cycles, slowest: cycles})
			}
		}
		landed = to
	}
}

func (c *branchCounter) merge(other *branchCounter) {
	for key, count := range other.edges {
		slot(c.edges, key).add(*count)
	}
	for key, count := range other.runs {
		slot(c.runs, key).add(*count)
	}
}

// slot returns the value of a key, which starts as zero.
func slot[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}
