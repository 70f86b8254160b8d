package listing

import (
	"iter"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/profile"
)

// Apart yields a catalog for each of some sets of events, which do not overlap. It has only those events and the
// entries with samples of them, hottest first, so that listing it takes no time for the other sets.
func (c *Catalog) Apart(sets [][]int) iter.Seq[*Catalog] {
	return func(yield func(*Catalog) bool) {
		if len(sets) == 1 && len(sets[0]) == len(c.Events) {
			yield(c)
			return
		}
		for i, shares := range c.shares(sets) {
			if !yield(c.ofEvents(sets[i], shares)) {
				return
			}
		}
	}
}

// share is what an entry has of one set of events, which are numbered as in that.
type share struct {
	whole  *Entry
	starts []disasm.Addr
	counts []profile.Count
	nested []*profile.Count
}

// shares sorts the samples of the entries that have code by set.
func (c *Catalog) shares(sets [][]int) [][]*share {
	type slot struct {
		set    int
		number profile.EventID
	}
	slots := slices.Repeat([]slot{{set: len(sets)}}, len(c.Events)) // one more set takes the events that are in none
	for set, events := range sets {
		for number, event := range events {
			slots[event] = slot{set, profile.EventID(number)}
		}
	}
	shares := make([][]*share, len(sets)+1)
	var starts []disasm.Addr
	shareOf := func(e *Entry, event profile.EventID) *share {
		list := &shares[slots[event].set]
		if len(*list) == 0 || (*list)[len(*list)-1].whole != e {
			*list = append(*list, &share{whole: e, starts: starts})
		}
		return (*list)[len(*list)-1]
	}
	renumbered := func(count profile.Count) profile.Count {
		count.Event = slots[count.Event].number
		return count
	}
	probe(c.Entries)
	for _, e := range c.Entries {
		if e.Lack() != nil {
			continue
		}
		starts = e.appendStarts(nil)
		for event, cost := range e.weight(c.Children) {
			if cost.Samples > 0 {
				shareOf(e, profile.EventID(event))
			}
		}
		for _, count := range e.counts {
			s := shareOf(e, count.Event)
			s.counts = append(s.counts, renumbered(count))
		}
		for _, count := range e.nested {
			s := shareOf(e, count.Event)
			s.nested = append(s.nested, new(renumbered(*count)))
		}
	}
	return shares[:len(sets)]
}

func (c *Catalog) ofEvents(events []int, shares []*share) *Catalog {
	p := *c.Profile
	p.Events, p.Counts = nil, nil
	for _, event := range events {
		p.Events = append(p.Events, c.Events[event])
	}
	part := *c
	part.Profile, part.Entries, part.hotPlans = &p, nil, map[*Entry]hotPlan{}
	for _, s := range shares {
		e := s.entry(&p, events)
		if e.weight(c.Children).Samples() == 0 {
			continue
		}
		part.Entries = append(part.Entries, e)
		if plan, ok := c.hotPlans[s.whole]; ok {
			part.hotPlans[e] = plan
		}
	}
	slices.SortStableFunc(part.Entries, func(a, b *Entry) int { return a.weight(c.Children).At(0).Hotter(b.weight(c.Children).At(0)) })
	return &part
}

func (s *share) entry(p *profile.Profile, events []int) *Entry {
	whole := s.whole
	e := &Entry{
		Function: whole.Function, Inlined: whole.Inlined, Total: whole.Total.Of(events),
		profile: p, first: whole.first, starts: s.starts, nested: s.nested, branches: whole.branches, runs: whole.runs, copies: whole.copies,
	}
	e.probed.Do(func() {}) // the whole has code
	e.add(s.counts)
	for _, c := range whole.calls {
		if under := c.under.Of(events); under != nil {
			e.calls = append(e.calls, call{c.addr, under})
		}
	}
	return e
}
