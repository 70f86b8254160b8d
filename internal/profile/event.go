package profile

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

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

// Select returns the events that go by any of the names.
func (rec *Recording) Select(names []string) (selected []*Event, err error) {
	for _, name := range names {
		events, err := rec.named(name)
		if err != nil {
			return nil, err
		}
		selected = append(selected, events...)
	}
	return selected, nil
}

// named returns the events that go by a name: those with exactly that name, or else those that add modifiers or
// a PMU to it, as cpu_core/cycles/u does to cycles.
func (rec *Recording) named(name string) ([]*Event, error) {
	var exact, loose []*Event
	var all []string
	for _, e := range rec.Events {
		all = append(all, e.Name)
		plain := e.Name
		if parts := strings.Split(plain, "/"); len(parts) == 3 {
			pmu, terms := parts[0], parts[1]
			if plain, _, _ = strings.Cut(terms, ","); name == pmu || name == pmu+"/"+terms+"/" {
				plain = name
			}
		}
		if e.Name == name {
			exact = append(exact, e)
		} else if plain == name || strings.HasPrefix(plain, name+":") {
			loose = append(loose, e)
		}
	}
	switch {
	case len(exact) > 0:
		return exact, nil
	case len(loose) > 0:
		return loose, nil
	}
	return nil, fmt.Errorf("no event %q; the recording has %s", name, strings.Join(all, ", "))
}
