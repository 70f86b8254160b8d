package listing

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/profile"
)

// blame works out what each instruction caused, once.
func (f *Function) blame() {
	if f.blamed {
		return
	}
	f.blamed = true
	for at, count := range f.Counts() {
		cause := f.causeOf(at, count)
		stats := f.edit(cause)
		count.AddTo(&stats.blamed)
		if cause != at {
			count.AddTo(&stats.late)
		}
	}
}

// causeOf returns the instruction to blame for a count that was recorded at instruction i.
func (f *Function) causeOf(i int, count *profile.Count) int {
	return f.catalog.Skid.Blame(&f.Body, i, f.profile.Events[count.Event].Trigger, count.Exact)
}

// Blamed returns the samples that instruction i is likely to have caused.
func (f *Function) Blamed(i int) profile.Costs {
	f.blame()
	return f.Stats(i).blamed
}

// LikelyCause reports whether instruction i deserves pointing at: it can be slow, and is blamed for much of the
// function's cost that was recorded after it.
func (f *Function) LikelyCause(i, event int) bool {
	const minPercent, minSamples = 10, 5
	if f.Costs.At(event).Samples < minSamples {
		return false
	}
	f.blame()
	late := f.Stats(i).late.At(event)
	return late.Samples >= minSamples && profile.Measure{}.Of(late, f.Costs.At(event)) >= minPercent && f.CanBeSlow(i)
}

// Cause is the remark that an instruction is the likely cause of samples that were recorded after it.
type Cause struct {
	Events []int
	// Branch is set for a branch, which is slow when it is mispredicted.
	Branch bool
}

// Kind implements [Remark].
func (Cause) Kind() RemarkKind { return CauseRemark }

// Of reports whether any of some events is among the cause's.
func (c Cause) Of(events ...int) bool {
	return slices.ContainsFunc(c.Events, func(event int) bool { return slices.Contains(events, event) })
}

func (f *Function) causeRemark(i int) Remark {
	cause := Cause{Branch: f.Insts[i].Flow == disasm.Jump}
	for event := range f.Costs {
		if f.LikelyCause(i, event) {
			cause.Events = append(cause.Events, event)
		}
	}
	if cause.Events == nil {
		return nil
	}
	return cause
}
