package annotate

import "slices"

// Covering returns the fewest entries that hold a percentage of the entries' cost, for every event, in their
// order. With call chains it adds the functions under which the remainder alone could not account for the cost.
func (p *Profile) Covering(percent float64) []*Entry {
	if percent >= 100 {
		return p.Entries
	}
	var all Costs
	for _, e := range p.Entries {
		all.Add(e.Costs)
	}
	keep := map[*Entry]bool{}
	ranked := slices.Clone(p.Entries)
	for event := range all {
		slices.SortStableFunc(ranked, func(a, b *Entry) int { return hotterCost(a.Costs.At(event), b.Costs.At(event)) })
		var covered Costs
		for _, e := range ranked {
			short := e.Costs.At(event).Samples > 0 && Measure{}.Of(covered.At(event), all[event]) < percent
			if short || (Measure{}).Of(e.Total.At(event), all[event]) > 100-percent {
				keep[e] = true
				covered.add(event, e.Costs.At(event))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Entries), func(e *Entry) bool { return !keep[e] })
}

// Account divides all samples among those that a view shows, those that it could not, and those that it left out.
type Account struct {
	Shown, Missed, LeftOut Costs
}

// Account accounts for a view of some entries, once they have been built.
func (p *Profile) Account(shown []*Entry) (a Account) {
	for _, e := range shown {
		a.Shown.Add(e.Costs)
	}
	for _, m := range p.Misses() {
		a.Missed.Add(m.Costs)
	}
	for event, e := range p.Events {
		a.LeftOut.add(event, e.Total)
	}
	a.LeftOut = a.LeftOut.without(a.Shown).without(a.Missed)
	return a
}
