package profile

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/resolve"
)

// NoCall stands for the sampled instruction itself, among the calls of a stack.
const NoCall LocationID = -1

// Inclusive charges each count to the things that its stack passes through, such as functions or rows of a table,
// which the caller numbers from zero up to n. sampled and calling give, by location, the things that a sample there
// and a sample under a call there count for. With recursion a stack passes a thing many times, and counts once, at the
// innermost call.
func Inclusive[Thing ~int32](p *Profile, n int, sampled, calling [][]Thing, charge func(count *Count, thing Thing, call LocationID)) {
	latest := make([]*Count, n)
	pass := func(count *Count, things []Thing, call LocationID) {
		for _, thing := range things {
			if latest[thing] != count {
				latest[thing] = count
				charge(count, thing, call)
			}
		}
	}
	for i := range p.Counts {
		count := &p.Counts[i]
		pass(count, sampled[count.Location], NoCall)
		for call := range p.Calls(count.Callers) {
			pass(count, calling[call], call)
		}
	}
}

// Reached yields, in order, the locations that have samples or that some sample's stack passes through.
func (p *Profile) Reached() iter.Seq[LocationID] {
	reached := make([]bool, len(p.sites))
	used := make([]bool, len(p.stacks)+1)
	for i := range p.Counts {
		reached[p.Counts[i].Location] = true
		used[p.Counts[i].Callers] = true
	}
	for i, stack := range slices.Backward(p.stacks) {
		if used[i+1] {
			reached[stack.Location] = true
			used[stack.Callers] = true
		}
	}
	return func(yield func(LocationID) bool) {
		for id, is := range reached {
			if is && !yield(LocationID(id)) {
				return
			}
		}
	}
}

// Call is the samples that were taken in or under one function while one call to it was in progress.
type Call struct {
	At LocationID
	// Callee is the first location of the function, or for code in no function, of such code in its binary.
	Callee LocationID
	Costs  Costs
}

// SumCalls returns every call with each function that ran straight under it, hottest first. With recursion a sample
// counts for such a pair once.
func (p *Profile) SumCalls() []Call {
	type callee struct {
		function *resolve.Function
		binary   *resolve.Binary
	}
	firsts := map[callee]LocationID{}
	first := make([]LocationID, len(p.sites))
	for id, l := range p.Locations() {
		key := callee{function: l.Function}
		if l.Function == nil {
			key.binary = l.Binary
		}
		if _, known := firsts[key]; !known {
			firsts[key] = LocationID(id)
		}
		first[id] = firsts[key]
	}

	type sum struct {
		Costs
		latest *Count
	}
	var sums intern.Table[[2]LocationID, sum]
	number := func(under Stack) int32 {
		pair := [2]LocationID{p.Stack(under.Callers).Location, first[under.Location]}
		return sums.Number(intern.Hash(uint64(pair[0]), uint64(pair[1])), pair)
	}
	numbers := make([]int32, len(p.stacks)) // of the pair that each stack ends in
	for i, stack := range p.stacks {
		if stack.Callers != 0 {
			numbers[i] = number(stack)
		}
	}
	for i := range p.Counts {
		count := &p.Counts[i]
		if count.Callers == 0 {
			continue
		}
		pair := number(Stack{count.Location, count.Callers})
		for id := count.Callers; id != 0; pair, id = numbers[id-1], p.Stack(id).Callers {
			if s := &sums.Entries[pair].Value; s.latest != count {
				s.latest = count
				count.AddTo(&s.Costs)
			}
		}
	}

	var calls []Call
	for _, e := range sums.Entries {
		if e.Value.Costs != nil {
			calls = append(calls, Call{e.Key[0], e.Key[1], e.Value.Costs})
		}
	}
	slices.SortFunc(calls, func(a, b Call) int {
		return cmp.Or(a.Costs.Hotter(b.Costs), cmp.Compare(a.At, b.At), cmp.Compare(a.Callee, b.Callee))
	})
	return calls
}
