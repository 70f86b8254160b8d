package listing

import "github.com/hotasm/hotasm/internal/profile"

// cause returns the instruction to blame for a count, which was recorded at instruction i.
func (f *Function) cause(i int, count *profile.Count) int {
	return f.catalog.Skid.Cause(&f.Body, i, f.profile.Events[count.Event].Trigger, count.Exact)
}

// Blamed returns the samples that instruction i is likely to have caused.
func (f *Function) Blamed(i int) profile.Costs {
	if !f.blamed {
		f.blamed = true
		for at, count := range f.Counts() {
			count.AddTo(&f.edit(f.cause(at, count)).blamed)
		}
	}
	return f.Stats(i).blamed
}

// LikelyCause reports whether instruction i deserves pointing at: it is blamed for much of the function's cost,
// and for far more than was recorded at it.
func (f *Function) LikelyCause(i, event int) bool {
	const minPercent, minSamples = 15, 5
	blamed := f.Blamed(i).At(event)
	return blamed.Samples >= minSamples && blamed.Samples > 2*f.Stats(i).Costs.At(event).Samples &&
		profile.Measure{}.Of(blamed, f.Costs.At(event)) >= minPercent
}
