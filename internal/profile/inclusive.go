package profile

import (
	"iter"
	"slices"
)

// Inclusive charges each count to the things that its stack passes through, such as functions or rows of a table,
// which the caller numbers from zero up to n. sampled and calling give, by location, the things that a sample there
// and a sample under a call there count for. With recursion a stack passes a thing many times, and counts once.
func Inclusive[Thing ~int32](p *Profile, n int, sampled, calling [][]Thing, charge func(*Count, Thing)) {
	latest := make([]*Count, n)
	pass := func(count *Count, things []Thing) {
		for _, thing := range things {
			if latest[thing] != count {
				latest[thing] = count
				charge(count, thing)
			}
		}
	}
	for i := range p.Counts {
		count := &p.Counts[i]
		pass(count, sampled[count.Location])
		for call := range p.Calls(count.Callers) {
			pass(count, calling[call])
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
