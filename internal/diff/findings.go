package diff

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/listing"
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

// Findings returns the causes that came and went, the largest first. Lines move between builds, so findings are
// matched by kind and function.
func (d *Diff) Findings() []Finding {
	type key struct {
		kind     findings.Kind
		function string
	}
	var changed []Finding
	for _, sides := range [...][2]*Side{{&d.Old, &d.New}, {&d.New, &d.Old}} {
		side, other := sides[0], sides[1]
		seen := map[key]bool{}
		for _, f := range other.Catalog.Findings {
			seen[key{f.Cause, f.Function}] = true
		}
		for _, f := range side.Catalog.Findings {
			k := key{f.Cause, f.Function}
			if seen[k] || f.Percent < minFindingPercent || side.cost(f.Costs).Samples == 0 || !d.lists(f) || other.lacksCode(f.Binary) {
				continue
			}
			seen[k] = true
			var costs, none profile.Costs
			for _, like := range side.Catalog.Findings {
				if (key{like.Cause, like.Function}) == k {
					costs.Add(like.Costs)
				}
			}
			change := d.change(side.cost(costs), other.cost(none))
			if side == &d.New {
				change = d.change(other.cost(none), side.cost(costs))
			}
			changed = append(changed, Finding{f, side == &d.New, change})
		}
	}
	slices.SortStableFunc(changed, func(a, b Finding) int { return cmp.Compare(math.Abs(b.Delta()), math.Abs(a.Delta())) })
	return changed
}

// lists reports whether a finding is in one of the functions that are compared.
func (d *Diff) lists(finding *listing.Finding) bool {
	holds := func(e *listing.Entry) bool {
		return slices.ContainsFunc(finding.Spots(), func(s listing.Spot) bool { return s.Image == e.Image && e.Holds(s.Addr) })
	}
	return d.Symbol == "" || slices.ContainsFunc(d.Functions, func(f *Function) bool {
		return slices.ContainsFunc(f.OldParts, holds) || slices.ContainsFunc(f.NewParts, holds)
	})
}

// lacksCode reports whether some of a side's samples in a binary could not have been explained.
func (s *Side) lacksCode(binary string) bool {
	return slices.ContainsFunc(s.Catalog.Misses(), func(m profile.Miss) bool {
		return filepath.Base(m.Image) == filepath.Base(binary) && s.Catalog.Share(m.Costs, s.event) >= minFindingPercent
	})
}
