package profile

import "github.com/hotasm/hotasm/perfdata"

// Event is one of the things that were sampled.
type Event struct {
	Name    string // as perf prints it
	Index   int
	Attr    *perfdata.Attr
	Group   *Group // nil for an event on its own
	Timer   bool   // samples land one instruction late
	Precise int    // from 0, any skid, to 3, none
	// All and Kept sum up the last pass, before and after its filter.
	All, Kept Tally
}

// Imprecise reports whether the event is one of the hardware's whose samples are late by an unknown distance.
func (e *Event) Imprecise() bool {
	return e.Precise == 0 && e.Attr.Type != perfdata.PMUSoftware && e.Attr.Type != perfdata.PMUTracepoint
}

// RecordsBranches reports whether the event's branch stacks are a history. In call-stack mode they are a call chain.
func (e *Event) RecordsBranches() bool {
	return e.Attr.SampleType&perfdata.FieldBranchStack != 0 && e.Attr.BranchSampleType&perfdata.BranchCallStack == 0
}

// RecordsEveryBranch reports whether the code between the entries of a branch stack ran straight through. A stack
// that is filtered by type leaves branches out.
func (e *Event) RecordsEveryBranch() bool {
	return e.RecordsBranches() && e.Attr.BranchSampleType&perfdata.BranchAny != 0
}

// Group is a set of events that were scheduled together, the leader first.
type Group struct {
	Name   string
	Events []*Event
}

// Grouping says which events are shown side by side.
type Grouping uint8

// The groupings.
const (
	AsRecorded Grouping = iota
	Together
	Apart
)

// Tally sums samples.
type Tally struct{ Samples, Period uint64 }

// Add adds another sum.
func (t *Tally) Add(other Tally) {
	t.Samples += other.Samples
	t.Period += other.Period
}
