package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
)

// A CallerFilter keeps the samples that were taken in or under a function. Each goroutine needs its own.
type CallerFilter struct {
	resolver *Resolver
	pattern  Pattern
	locator  Locator
	inside   intern.Table[input.Site, bool]
	evidence map[*input.Object]*Evidence // in unproven binaries, which the samples that are kept may never reach
}

// NewCallerFilter returns a filter for the resolver's recording.
func (r *Resolver) NewCallerFilter(pattern Pattern) *CallerFilter {
	pattern.bySource = true
	return &CallerFilter{resolver: r, pattern: pattern, evidence: map[*input.Object]*Evidence{}}
}

// Keeps reports whether a sample, or one of its callers, is in the function or an inlined copy of it.
func (c *CallerFilter) Keeps(s *input.Sample, callers []input.PC) bool {
	return c.holds(s.Site, Executed) ||
		slices.ContainsFunc(callers, func(pc input.PC) bool { return c.holds(pc.Instruction(), ProofOf(pc.Role)) })
}

func (c *CallerFilter) holds(site input.Site, proof Proof) bool {
	inside, added := c.inside.Add(site.Hash(0), site)
	if added {
		l := c.locator.Code(c.resolver.Binary(site.Object), site.Offset)
		*inside = c.pattern.Holds(&l)
		if l.Binary.Unproven() {
			c.evidence[site.Object] = cmp.Or(c.evidence[site.Object], new(Evidence))
			c.evidence[site.Object].Add(site.Offset, proof)
		}
	}
	return *inside
}

// CheckCallers is for when the filters of a recording have seen every sample. It returns a [NotFoundError] if they
// kept none, and another error if they went by the names of a wrong build.
func CheckCallers(filters ...*CallerFilter) error {
	var seen []*Function
	found := false
	for _, c := range filters {
		for object, evidence := range c.evidence {
			c.resolver.Vet(object, *evidence)
		}
	}
	for _, c := range filters {
		for _, e := range c.inside.Entries {
			if !e.Value {
				continue
			}
			if b := c.resolver.Binary(e.Key.Object); b.Err != nil {
				return fmt.Errorf("the calls of %s cannot be told: %s: %w", c.pattern, b.Path, b.Err)
			}
			found = true
		}
		seen = slices.AppendSeq(seen, maps.Values(c.locator.functions))
	}
	if found || len(seen) == 0 {
		return nil
	}
	slices.SortFunc(seen, func(a, b *Function) int { return cmp.Compare(a.Name(), b.Name()) })
	return filters[0].pattern.NotFound(seen)
}
