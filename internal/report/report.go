// Package report sums the samples of a recording by keys such as command, binary, function, source line and data
// type. It counts by site first, so that naming costs as much as there are distinct sites. It knows no layout.
package report

import (
	"slices"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
)

// Options says what to sum.
type Options struct {
	// Of the filter's parts, those for commands, processes and threads leave the totals as they are, as in perf.
	input.Pass
	Keys []Column
	// DSOs, Symbols and SymbolPart, which a function's name must contain, select rows unless they are empty.
	DSOs, Symbols []string
	SymbolPart    string
	// Relative takes the totals from the rows that are selected.
	Relative bool
	// HideUnresolved drops the samples that are in no function, from the totals too.
	HideUnresolved bool
	// Children adds to each row the samples taken under it, and Inlined then gives inlined functions rows.
	Children, Inlined bool
	Grouping          profile.Grouping
	KeepEmpty         bool    // give a table to an event with no samples
	Limit             float64 // the percentage under which rows are not shown
	Skid              annotate.Skid
}

// Report is the sums of a recording.
type Report struct {
	Keys     []Column
	Children bool
	Tables   []*Table
	Lost     uint64
	// Samples counts those that pass the filters.
	Samples uint64
}

// HasRows reports whether any sample passes the filters, or has a caller that does.
func (r *Report) HasRows() bool {
	return slices.ContainsFunc(r.Tables, func(t *Table) bool { return len(t.Rows) > 0 })
}

// Has reports whether one of some columns is among the keys.
func (r *Report) Has(columns ...Column) bool { return setOf(r.Keys).has(setOf(columns)) }

// Table is the rows of one event, or of several side by side.
type Table struct {
	Group  string // "" unless the events were recorded as one
	Events []Event
	// Rows come hottest first. Those after the first Shown are under the limit.
	Rows  []*Row
	Shown int
}

// Event is one thing that was counted.
type Event struct {
	Name  string
	Total profile.Tally
	// Shifted says that data types are those of the instruction before the sampled one, and Approximate that the
	// samples skid by an unknown distance.
	Shifted, Approximate bool
}

// Percent returns a sum as a percentage of the event's total.
func (e *Event) Percent(t profile.Tally) float64 {
	if e.Total.Period == 0 {
		return 0
	}
	return 100 * float64(t.Period) / float64(e.Total.Period)
}

// Row is the sums for one value of the keys. The fields of other keys are zero.
type Row struct {
	Task
	// ThreadName goes with TID, and ProcessName with PID.
	ThreadName, ProcessName string
	*Place
	// Self has a sum for each of the table's events. So has Total, which adds what was called, or is Self.
	Self, Total []profile.Tally

	latest *profile.StackCount // counted in Total
}

// Task is who ran.
type Task struct {
	Comm          string
	PID, TID, CPU int32
}
