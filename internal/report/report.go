// Package report sums the samples of a recording by keys such as command, binary, function, source line and data
// type. It counts by site first, so that naming costs as much as there are distinct sites. It knows no layout.
package report

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/symbolize"
	"github.com/hotasm/hotasm/perfdata"
)

// Options says what to sum.
type Options struct {
	// Of the filter's parts, those for commands, processes and threads leave the totals as they are, as in perf.
	profile.Options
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

// builder makes one report.
type builder struct {
	Options
	rec   *profile.Recording
	names *symbolize.Resolver
	keys  columnSet
	tasks *profile.Filter // nil if it keeps all

	report Report
	slots  []slot // by event
	places map[Place]*Place
	rows   map[rowKey]*Row
}

// slot is where an event's sums go.
type slot struct {
	table  *Table // nil if it has none
	column int
}

type rowKey struct {
	table *Table
	task  Task
	place *Place
}

// Build reads a recording and sums it. What could not be named is left in names.
func Build(rec *profile.Recording, names *symbolize.Resolver, opts Options) (*Report, error) {
	b := &builder{Options: opts, rec: rec, names: names, keys: setOf(opts.Keys), places: map[Place]*Place{}, rows: map[rowKey]*Row{}}
	// A call has no data access of its own to be charged with.
	b.Children = b.Children && !b.keys.has(dataKeys)
	if f := &b.Filter; len(f.Comms)+len(f.PIDs)+len(f.TIDs) > 0 {
		b.tasks = &profile.Filter{Comms: f.Comms, PIDs: f.PIDs, TIDs: f.TIDs}
		f.Comms, f.PIDs, f.TIDs = nil, nil, nil
	}
	var fields perfdata.Fields
	if b.Children {
		fields = profile.ChainFields
	}
	counts, err := profile.Count(rec, b.Options.Options, fields, func() *counter { return &counter{builder: b, parts: map[context]*part{}} })
	if err != nil {
		return nil, err
	}
	b.report = Report{Keys: b.Keys, Children: b.Children, Lost: rec.Lost()}
	b.makeTables()
	if b.addSelf(counts.parts); b.Children {
		b.addChildren(counts.parts)
	}
	b.nameTasks(counts.parts)
	for _, t := range b.report.Tables {
		t.sort(b.Keys, b.Limit)
	}
	return &b.report, nil
}

func (b *builder) makeTables() {
	asked, _ := b.rec.Select(b.Filter.Events) // counting has checked the names
	b.slots = make([]slot, len(b.rec.Events))
	var table *Table
	var group *profile.Group
	for i, e := range b.rec.Events {
		if e.Kept.Samples == 0 && (!b.KeepEmpty || len(asked) > 0 && !slices.Contains(asked, e)) {
			continue
		}
		if table == nil || b.Grouping == profile.Apart || b.Grouping == profile.AsRecorded && (e.Group == nil || e.Group != group) {
			table, group = new(Table), e.Group
			b.report.Tables = append(b.report.Tables, table)
		} else if b.Grouping == profile.AsRecorded {
			table.Group = group.Name
		}
		b.slots[i] = slot{table, len(table.Events)}
		typed := b.keys.has(dataKeys)
		table.Events = append(table.Events, Event{Name: e.Name, Shifted: typed && b.Skid.Shifts(e.Timer), Approximate: typed && e.Imprecise()})
	}
}

// row finds or adds a row of an event's table.
func (b *builder) row(event int, task Task, place *Place) *Row {
	key := rowKey{b.slots[event].table, task, place}
	row := b.rows[key]
	if row == nil {
		n := len(key.table.Events)
		row = &Row{Task: task, Place: place, Self: make([]profile.Tally, n)}
		if row.Total = row.Self; b.Children {
			row.Total = make([]profile.Tally, n)
		}
		b.rows[key], key.table.Rows = row, append(key.table.Rows, row)
	}
	return row
}

func (b *builder) nameTasks(parts map[context]*part) {
	if !b.keys.has(1<<PID | 1<<TID | 1<<TGID) {
		return
	}
	threads, processes := map[int32]part{}, map[int32]part{}
	for _, p := range parts {
		if !p.filtered {
			thread, process := threads[p.TID], processes[p.PID]
			thread.rename(p.name, p.time, true)
			process.rename(p.name, p.time, p.leader)
			threads[p.TID], processes[p.PID] = thread, process
		}
	}
	for _, row := range b.rows {
		row.ThreadName, row.ProcessName = threads[row.TID].name, processes[row.PID].name
	}
}

func (t *Table) sort(keys []Column, limit float64) {
	hotter := func(a, b profile.Tally) int { return cmp.Compare(b.Period, a.Period) }
	slices.SortFunc(t.Rows, func(a, b *Row) int {
		if order := slices.CompareFunc(a.Total, b.Total, hotter); order != 0 {
			return order
		}
		// Of a caller and a callee that cost the same, the caller has less of its own and comes first.
		if order := slices.CompareFunc(b.Self, a.Self, hotter); order != 0 {
			return order
		}
		for _, key := range keys {
			if order := compare(key, a, b); order != 0 {
				return order
			}
		}
		return 0
	})
	for t.Shown < len(t.Rows) && t.Events[0].Percent(t.Rows[t.Shown].Total[0]) >= limit {
		t.Shown++
	}
}
