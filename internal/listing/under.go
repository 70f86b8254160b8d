package listing

import (
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// callSets yields sets of the function's calls, each with the samples under just those. With recursion one sample is
// under several, and a line that holds two of them must count it once.
func (f *Function) callSets() iter.Seq2[[]int, profile.Costs] {
	return func(yield func([]int, profile.Costs) bool) {
		locations := f.profile.Locations()
		shared := map[int]profile.Costs{}
		calls := make([]int, 0, 1)
		for _, count := range f.nested {
			calls = calls[:0]
			for id := range f.profile.Calls(count.Callers) {
				if locations[id].Function != f.Function {
					continue
				}
				if i, ok := f.Index(locations[id].Addr); ok && f.Stats(i).Under != nil && !slices.Contains(calls, i) {
					calls = append(calls, i)
				}
			}
			var costs profile.Costs
			count.AddTo(&costs)
			for _, i := range calls {
				sum := shared[i]
				sum.Add(costs)
				shared[i] = sum
			}
			if !yield(calls, costs) {
				return
			}
		}
		for i := range f.Insts {
			if under := f.Stats(i).Under; under != nil && !yield(append(calls[:0], i), under.Without(shared[i])) {
				return
			}
		}
	}
}

// addUnder adds the samples under the function's calls to the sums that each call is part of.
func (f *Function) addUnder(sumsOf func(call int, add func(*profile.Costs))) {
	if len(f.calls) == 0 {
		return
	}
	var sums sumSet
	for calls, costs := range f.callSets() {
		for _, i := range calls {
			sumsOf(i, sums.include)
		}
		sums.charge(costs)
	}
}

// sumSet is the sums that some samples count for, once each.
type sumSet []*profile.Costs

func (s *sumSet) include(sum *profile.Costs) {
	if !slices.Contains(*s, sum) {
		*s = append(*s, sum)
	}
}

// charge adds to each sum, and empties the set.
func (s *sumSet) charge(costs profile.Costs) {
	for _, sum := range *s {
		sum.Add(costs)
	}
	*s = (*s)[:0]
}

// nesting finds the counts that pass more than one of a function's calls.
type nesting struct {
	entry *Entry
	count *profile.Count
	calls int
}

func (n *nesting) pass(count *profile.Count) {
	if count != n.count {
		n.count, n.calls = count, 0
	}
	n.calls++
	if n.calls == 2 {
		n.entry.nested = append(n.entry.nested, count)
	}
}
