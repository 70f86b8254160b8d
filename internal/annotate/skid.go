package annotate

import "github.com/hotasm/hotasm/internal/analysis/flow"

// Skid says whether a sample is blamed on the instruction before the one that it was recorded at. An interrupt
// is taken once the slow instruction has finished, so it records the address of the next.
type Skid uint8

// The choices. A sample that the hardware marks exact is never moved.
const (
	SkidAuto Skid = iota // for timer events, where the distance is known to be one
	SkidNone
	SkidOne
)

// Shifts reports whether the samples of a timer, or of another event, are blamed on the instruction before.
func (s Skid) Shifts(timer bool) bool { return s == SkidOne || s == SkidAuto && timer }

// Cause returns the instruction to blame for one sample that was recorded at instruction i of a function.
func (s Skid) Cause(g *flow.Graph, i int, timer, exact bool) int {
	if prev, ok := g.Previous(i); ok && !exact && s.Shifts(timer) {
		return prev
	}
	return i
}

// Shifts is [Skid.Shifts] for one of the profile's events.
func (p *Profile) Shifts(event int) bool { return p.Skid.Shifts(p.Events[event].Timer) }

// Cause is [Skid.Cause] for one of the profile's events.
func (f *Function) Cause(i, event int, exact bool) int {
	return f.profile.Skid.Cause(f.Graph(), i, f.profile.Events[event].Timer, exact)
}

// Blamed returns the samples that instruction i is likely to have caused. They differ from those recorded at it
// only where one instruction alone can have run before the sampled one.
func (f *Function) Blamed(i int) Costs {
	if !f.blamed {
		f.blamed = true
		for at := range f.Insts {
			f.blame(at)
		}
	}
	return f.Stats(i).blamed
}

func (f *Function) blame(at int) {
	stats := *f.Stats(at)
	if stats.Costs == nil {
		return
	}
	f.edit(at).blamed.Add(stats.exact)
	for event, cost := range stats.Costs.without(stats.exact) {
		f.edit(f.Cause(at, event, false)).blamed.add(event, cost)
	}
}

// LikelyCause reports whether instruction i deserves pointing at: it is blamed for much of the function's cost,
// and for far more than was recorded at it.
func (f *Function) LikelyCause(i, event int) bool {
	const minPercent, minSamples = 15, 5
	blamed := f.Blamed(i).At(event)
	return blamed.Samples >= minSamples && blamed.Samples > 2*f.Stats(i).Costs.At(event).Samples &&
		Measure{}.Of(blamed, f.Costs.At(event)) >= minPercent
}
