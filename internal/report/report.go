// Package report is the query that sums a profile by keys such as command, binary, function, source line and data
// type. It knows no layout.
package report

import (
	"slices"
	"time"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
)

// Query says what to sum.
type Query struct {
	Keys []Column
	// Tasks, DSOs, Symbols and SymbolPart, which a function's name must contain, select rows unless they are empty. As
	// in perf, they leave the totals as they are, unless Relative is set.
	Tasks      input.Filter
	DSOs       resolve.DSOs
	Symbols    resolve.Patterns
	SymbolPart string
	Relative   bool
	// HideUnresolved drops the samples that are in no function, from the totals too.
	HideUnresolved bool
	// Children adds to each row the samples taken under it, and Inlined then gives inlined functions rows.
	Children, Inlined bool
	Grouping          profile.Grouping
	KeepEmpty         bool    // give a table to an event with no samples
	Limit             float64 // the percentage under which rows are not shown
	Skid              resolve.Skid
	// Source tells the user's own code, for the key of that name.
	Source  *source.Finder
	Graphs  *Graphs       // nil for none
	Folded  bool          // asks for [Report.Stacks]
	Quantum time.Duration // of the key Time
}

// Request returns the least that a profile must hold to answer the query.
func (q *Query) Request() profile.Request {
	keys := setOf(q.Keys)
	request := profile.Request{Quantum: q.Quantum, Stacks: q.followsCalls() || q.wantsChildren(), Opens: q.locates}
	if keys.has(1<<Comm|threadKeys) || len(q.Tasks.Comms) > 0 {
		request.Labels |= profile.ByComm
	}
	if keys.has(threadKeys) || len(q.Tasks.PIDs)+len(q.Tasks.TIDs) > 0 {
		request.Labels |= profile.ByThread
	}
	if keys.has(1 << CPU) {
		request.Labels |= profile.ByCPU
	}
	if keys.has(1 << Time) {
		request.Labels |= profile.ByTime
	}
	if keys.has(dataKeys) {
		request.Labels |= profile.ByVariable
	}
	return request
}

// wantsChildren is false for the keys of data, since a call has no access of its own to be charged with, and for
// own lines, which have been charged with the libraries that they called.
func (q *Query) wantsChildren() bool { return q.Children && !setOf(q.Keys).has(countKeys) }

func (q *Query) hasInlinedRows(p *profile.Profile) bool {
	return q.wantsChildren() && p.HasStacks && q.Inlined && slices.Contains(q.Keys, Sym)
}

// sumsSource reports whether rows stand for source, whose figures follow the cause. Those of an instruction do not.
func (q *Query) sumsSource(p *profile.Profile) bool {
	keys := setOf(q.Keys)
	inlinedFrames := q.Inlined && (q.Folded || q.Graphs != nil && q.Graphs.Detail != calltree.ByAddress)
	return (keys.has(lineKeys|1<<Own) || q.hasInlinedRows(p) || inlinedFrames) && !keys.has(1<<SymOff)
}

// followsCalls reports whether the answer takes in the callers of every sample, whatever rows are selected.
func (q *Query) followsCalls() bool {
	return q.Graphs != nil || q.Folded || slices.Contains(q.Keys, Own)
}

// showsCode reports whether the answer names functions, or something within them.
func (q *Query) showsCode() bool { return q.Folded || setOf(q.Keys).has(codeKeys) }

// locates reports whether anything depends on the functions of an object.
func (q *Query) locates(object *input.Object) bool {
	return q.HideUnresolved || q.followsCalls() || q.DSOs.Include(object) && (setOf(q.Keys).has(codeKeys) || len(q.Symbols) > 0 || q.SymbolPart != "")
}

// Report is the sums of a profile.
type Report struct {
	Keys     []Column
	Children bool
	Skid     resolve.Skid
	Tables   []*Table
	Lost     uint64
	// Samples counts those that are in rows, and Misses explains those of them that have no function.
	Samples uint64
	Misses  []profile.Miss
	Stacks  *calltree.Graph // of the samples that are in rows
	Notes   []string
}

// HasRows reports whether any sample passes the filters, or has a caller that does.
func (r *Report) HasRows() bool {
	return slices.ContainsFunc(r.Tables, func(t *Table) bool { return len(t.Rows) > 0 })
}

// Has reports whether one of some columns is among the keys.
func (r *Report) Has(columns ...Column) bool { return setOf(r.Keys).has(setOf(columns)) }

// Table is the rows of one event, or of several side by side.
type Table struct {
	Group string // "" unless the events were recorded as one
	// Events have the totals that percentages are of.
	Events []profile.EventSum
	// Rows come hottest first, but for those under the limit, which come after the first Shown.
	Rows  []*Row
	Shown int
}

// Percent returns a row's cost as a percentage of the total of one of the table's events.
func (t *Table) Percent(c profile.Costs, event int) float64 {
	return profile.Measure{}.Of(c[event], t.Events[event].Total)
}

// Row is the sums for one value of the keys. The fields of other keys are zero.
type Row struct {
	*Task
	*Place
	// Self has a cost for each of the table's events. So has Total, which adds what was called, or is Self.
	Self, Total profile.Costs
	// Tree makes the row's call graph, if the query asked for those. Several rows may do so at a time.
	Tree func() *calltree.Node

	order placeID // parts the rows that no key does
}
