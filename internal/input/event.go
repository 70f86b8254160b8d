package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// Event is one of the things that were sampled.
type Event struct {
	Name     string // as perf prints it
	Unit     string // of its periods, if the recording says
	Group    Group  // zero for an event on its own
	Trigger  Trigger
	Fields   perfdata.Fields // what its samples hold
	Chains   bool            // they say who called
	Branches BranchRecord
	UserOnly bool // it was not sampled in the kernel
	Summed   bool // it comes from a pprof profile, which has sums, and no flag of perf's has a say in it
	Dummy    bool // it counts nothing, and is there only to collect mappings and the like
}

// Group names a set of events that were scheduled together. They are neighbours, with the leader first.
type Group struct {
	Name   string
	Leader int
}

// Trigger is what takes an event's samples, which decides how far they land from their cause.
type Trigger uint8

// The triggers.
const (
	Software Trigger = iota // the instruction itself, as for a page fault
	Timer                   // an interrupt, which lands one instruction late
	Hardware                // a counter, which lands late by an unknown distance unless the sample is marked exact
	Runtime                 // a call into a runtime, such as to allocate; the address is some byte of the call
)

// BranchRecord says what history of branches comes with a sample. A branch stack in call-stack mode is none.
type BranchRecord uint8

// The kinds of history.
const (
	NoBranches   BranchRecord = iota
	SomeBranches              // filtered by type
	EveryBranch               // so the code between two entries ran straight through
)

// RecordsMemory reports whether the samples tell of an access. A timer's have the fields at most as zeros.
func (e *Event) RecordsMemory() bool { return e.Trigger != Timer && e.Fields&MemoryFields != 0 }

// Select reports for each event whether it goes by one of the names. With no names, all do.
func (d *Description) Select(names []string) ([]bool, error) {
	selected := slices.Repeat([]bool{len(names) == 0}, len(d.Events))
	for _, name := range names {
		events, err := d.named(name)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			selected[event] = true
		}
	}
	return selected, nil
}

// named returns the events that go by a name: those with exactly that name, or else those that add modifiers or
// a PMU to it, as cpu_core/cycles/u does to cycles.
func (d *Description) named(name string) ([]int, error) {
	var exact, loose []int
	var all []string
	for i, e := range d.Events {
		all = append(all, e.Name)
		plain := e.Name
		if parts := strings.Split(plain, "/"); len(parts) == 3 {
			pmu, terms := parts[0], parts[1]
			plain, _, _ = strings.Cut(terms, ",")
			if name == pmu || name == pmu+"/"+terms+"/" {
				plain = name
			}
		}
		if e.Name == name {
			exact = append(exact, i)
		} else if plain == name || strings.HasPrefix(plain, name+":") {
			loose = append(loose, i)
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
