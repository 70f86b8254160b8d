package diff

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// Finding is a cause of time in one function that only one of the two recordings shows.
type Finding struct {
	// Finding is the largest of those that were summed.
	*listing.Finding
	// Came is set if it is the new recording's.
	Came bool
	Change
}

// minFindingPercent is the least share of a finding that the other recording would not have missed by chance.
const minFindingPercent = 3

// findingKey is what a finding keeps from one build to the next, as its line does not.
type findingKey struct {
	kind     findings.Kind
	function string
}

func findingKeyOf(f *listing.Finding) findingKey { return findingKey{f.Cause, stem(f.Function)} }

// Findings returns the causes that came and went, the largest first. Where no cost changed by more than noise, there is
// nothing to explain. They are worked out once, which may be while functions are aligned.
func (d *Diff) Findings() []Finding { return d.findings() }

func (d *Diff) findChanged() []Finding {
	if !d.Total.Significant() && !slices.ContainsFunc(d.Functions, (*Function).Significant) {
		return nil
	}
	sides := d.sides()
	var found [2]map[findingKey][]*listing.Finding
	var ranked [2][]*listing.Finding
	parallel.Each(2, func(i int) {
		ranked[i] = explain.Explain(d.listed(i)).Findings
		found[i] = map[findingKey][]*listing.Finding{}
		for _, f := range ranked[i] {
			found[i][findingKeyOf(f)] = append(found[i][findingKeyOf(f)], f)
		}
	})
	var changed []Finding
	for i, s := range sides {
		for _, f := range ranked[i] {
			alike := found[i][findingKeyOf(f)]
			if f != alike[0] || found[1-i][findingKeyOf(f)] != nil {
				continue
			}
			if f.Percent < minFindingPercent || s.cost(f.Costs).Samples == 0 || sides[1-i].lacksCode(f) {
				continue
			}
			var amounts [2]Amount
			for _, like := range alike {
				amounts[i].add(s.cost(like.Costs))
			}
			changed = append(changed, Finding{f, s == &d.New, d.change(amounts[0], amounts[1])})
		}
	}
	slices.SortStableFunc(changed, func(a, b Finding) int { return cmp.Compare(math.Abs(b.Delta()), math.Abs(a.Delta())) })
	return changed
}

// listed returns a side's catalog of the functions that are compared.
func (d *Diff) listed(side int) *listing.Catalog {
	c := *d.sides()[side].Catalog
	if d.Symbol != "" {
		c.Entries = nil
		for _, f := range d.Functions {
			c.Entries = append(c.Entries, f.parts()[side]...)
		}
	}
	return &c
}

// lacksCode reports whether a side could not have shown a finding of the other, for want of the code of its binary, or
// of its function in a binary of another name.
func (s *Side) lacksCode(f *listing.Finding) bool {
	isItsFunction := func(missed profile.MissedFunction) bool {
		return stem(missed.Name) == stem(f.Function) ||
			slices.ContainsFunc(f.Evidence, func(e listing.Evidence) bool { return stem(missed.Name) == stem(e.Name()) })
	}
	return slices.ContainsFunc(s.Catalog.Misses(), func(m profile.Miss) bool {
		return s.Catalog.Share(m.Costs, s.event) >= minFindingPercent &&
			(filepath.Base(m.Image) == filepath.Base(f.Binary) || slices.ContainsFunc(m.Functions, isItsFunction))
	})
}
