package listing

import (
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// Covering returns the fewest entries that hold a percentage of the entries' cost, for every event, in their
// order. With call chains it adds the callers under which lies a tenth of the remainder.
func (c *Catalog) Covering(percent float64) []*Entry {
	if percent >= 100 {
		return c.Entries
	}
	var all profile.Costs
	for _, e := range c.Entries {
		all.Add(e.Costs)
	}
	keep := map[*Entry]bool{}
	ranked := slices.Clone(c.Entries)
	for event := range all {
		slices.SortStableFunc(ranked, func(a, b *Entry) int { return a.Costs.At(event).Hotter(b.Costs.At(event)) })
		var covered profile.Costs
		for _, e := range ranked {
			short := e.Costs.At(event).Samples > 0 && profile.Measure{}.Of(covered.At(event), all[event]) < percent
			if short || (profile.Measure{}).Of(e.Total.At(event), all[event]) > (100-percent)/10 {
				keep[e] = true
				covered.AddAt(event, e.Costs.At(event))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return !keep[e] })
}

// Account divides all samples among those that a view shows, those that it could not, and those that it left out.
type Account struct {
	Shown, Missed, LeftOut profile.Costs
}

// Account accounts for a view of some entries.
func (c *Catalog) Account(shown []*Entry) (a Account) {
	for _, e := range shown {
		a.Shown.Add(e.Costs)
	}
	for _, m := range c.Misses() {
		a.Missed.Add(m.Costs)
	}
	for event, e := range c.Events {
		a.LeftOut.AddAt(event, e.Total)
	}
	a.LeftOut = a.LeftOut.Without(a.Shown).Without(a.Missed)
	return a
}

// NarrowToSampled cuts a whole function down to the code around the instructions that have samples, make sampled calls
// or took recorded branches. It reports whether that left anything out.
func (f *Function) NarrowToSampled() bool {
	const context = 6 // instructions on each side
	whole := Region{0, len(f.Insts)}
	var kept []Region
	for i := range f.Insts {
		if stats := f.Stats(i); stats.Costs != nil || stats.Under != nil || stats.Branch != nil || f.Blamed(i) != nil {
			kept = append(kept, Region{max(0, i-context), min(len(f.Insts), i+1+context)})
		}
	}
	if kept == nil || !slices.Equal(f.Regions, []Region{whole}) {
		return false
	}
	f.Regions = joinRegions(kept)
	return f.Regions[0] != whole
}
