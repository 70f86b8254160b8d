package listing

import (
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// This file answers the questions of someone who moves around a function.

// Hottest returns the instructions that have samples of an event, hottest first. With calls set, the samples
// taken under a call count for it.
func (f *Function) Hottest(event int, calls bool) []int {
	cost := func(i int) profile.Cost {
		own := f.Stats(i).Costs.At(event)
		if calls {
			own.Add(f.Stats(i).Under.At(event))
		}
		return own
	}
	var hot []int
	for i := range f.Insts {
		if cost(i).Samples > 0 {
			hot = append(hot, i)
		}
	}
	slices.SortStableFunc(hot, func(a, b int) int { return cost(a).Hotter(cost(b)) })
	return hot
}

// HottestOf returns the instruction that caused the most among those of a line and of what was inlined into it, or
// the first if all are cold.
func (f *Function) HottestOf(line *SourceFrame, event int) int {
	cost := func(i int) profile.Cost { return together(f.Blamed(i), f.Stats(i).Under).At(event) }
	best := -1
	for i := range f.Insts {
		if f.Frame(i).Within(line) && (best < 0 || cost(i).Hotter(cost(best)) < 0) {
			best = i
		}
	}
	return max(best, 0)
}
