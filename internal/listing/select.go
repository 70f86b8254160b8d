package listing

import (
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Named returns a catalog of the functions that have a name, and of their inlined copies. If there are none it
// returns an empty one, as well as a [resolve.NotFoundError].
func (c *Catalog) Named(name string) (*Catalog, error) {
	part := *c
	var err error
	part.Entries, err = c.named(c.Entries, resolve.NewPattern(name))
	if err == nil {
		part.account(new(profile.Misses), part.Entries)
	}
	return &part, err
}

// AtLeast returns a catalog of the functions that have a percentage of some event.
func (c *Catalog) AtLeast(percent float64) *Catalog {
	part := *c
	part.Entries = slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool {
		for event := range c.Events {
			if c.Share(e.weight(c.Children), event) >= percent {
				return false
			}
		}
		return true
	})
	return &part
}

// Chosen returns the part of the profile that was sampled in the catalog's functions.
func (c *Catalog) Chosen() *profile.Profile {
	chosen := make([]bool, len(c.Locations()))
	for _, e := range c.Entries {
		for _, count := range e.counts {
			chosen[count.Location] = true
		}
	}
	return c.Filter(func(count *profile.Count) bool { return chosen[count.Location] })
}

// PassesEntry returns a test of whether a count was taken in or under one of the catalog's functions.
func (c *Catalog) PassesEntry() func(*profile.Count) bool {
	chosen := map[*resolve.Function]bool{}
	for _, e := range c.Entries {
		chosen[e.Function] = true
	}
	locations := c.Locations()
	under := make([]bool, c.Stacks()+1)
	for id := 1; id < len(under); id++ {
		stack := c.Stack(profile.StackID(id))
		under[id] = under[stack.Callers] || chosen[locations[stack.Location].Function]
	}
	return func(count *profile.Count) bool {
		return under[count.Callers] || chosen[locations[count.Location].Function]
	}
}

// named returns those of some entries that have a name, and the inlined copies of that name in the others.
func (c *Catalog) named(entries []*Entry, pattern resolve.Pattern) ([]*Entry, error) {
	found := make([]*Entry, len(entries))
	homes := map[*image.Image]bool{}
	for i, e := range entries {
		if pattern.Names(e.Function) {
			found[i] = e
			homes[e.Image] = true
		}
	}
	if len(homes) == 0 {
		pattern = pattern.Fit(Functions(entries))
	}
	// A function that has a symbol is inlined in its own image, which spares reading the DWARF of the others.
	parallel.Each(len(found), func(i int) {
		e := entries[i]
		if found[i] != nil || len(homes) > 0 && !homes[e.Image] || !pattern.MayNameScopeOf(e.Function) {
			return
		}
		spans := e.Spans()
		if len(homes) == 0 && len(spans) > 0 && pattern.NamesHost(spans[0].Scope) {
			found[i] = e // the name in the source can be less than the symbol's
		} else {
			found[i] = c.copiesIn(e, pattern.String(), spans, pattern.NamesScope)
		}
	})
	found = slices.DeleteFunc(found, func(e *Entry) bool { return e == nil })
	if len(found) == 0 {
		return nil, c.notFound(entries, pattern)
	}
	slices.SortFunc(found, c.byWeight)
	return found, nil
}

// Functions returns the function of each entry.
func Functions(entries []*Entry) []*resolve.Function {
	functions := make([]*resolve.Function, len(entries))
	for i, e := range entries {
		functions[i] = e.Function
	}
	return functions
}

func (c *Catalog) notFound(entries []*Entry, pattern resolve.Pattern) error {
	asked := map[*image.Image]bool{}
	for _, e := range entries {
		if !asked[e.Image] {
			asked[e.Image] = true
			e.Spans() // which notes a binary that has no lines, since the name may have been inlined there
		}
	}
	err := pattern.NotFound(Functions(entries))
	err.Unsampled = len(c.Events) == 0
	return err
}
