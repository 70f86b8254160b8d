package report

import (
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/symbolize"
	"github.com/hotasm/hotasm/perfdata"
)

// builder makes one report.
type builder struct {
	Options
	rec   *perf.Recording
	names *symbolize.Resolver
	keys  columnSet
	tasks *input.Filter // nil if it keeps all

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
func Build(rec *perf.Recording, names *symbolize.Resolver, opts Options) (*Report, error) {
	b := &builder{Options: opts, rec: rec, names: names, keys: setOf(opts.Keys), places: map[Place]*Place{}, rows: map[rowKey]*Row{}}
	// A call has no data access of its own to be charged with.
	b.Children = b.Children && !b.keys.has(dataKeys)
	if f := &b.Filter; len(f.Comms)+len(f.PIDs)+len(f.TIDs) > 0 {
		b.tasks = &input.Filter{Comms: f.Comms, PIDs: f.PIDs, TIDs: f.TIDs}
		f.Comms, f.PIDs, f.TIDs = nil, nil, nil
	}
	var fields perfdata.Fields
	if b.Children {
		fields = input.ChainFields
	}
	counts, err := profile.Count(rec, b.Pass, fields, func() *counter { return &counter{builder: b, parts: map[context]*part{}} })
	if err != nil {
		return nil, err
	}
	b.report = Report{Keys: b.Keys, Children: b.Children, Lost: rec.Lost()}
	b.makeTables(counts)
	if b.addSelf(counts.parts); b.Children {
		b.addChildren(counts.parts)
	}
	b.nameTasks(counts.parts)
	for _, t := range b.report.Tables {
		t.sort(b.Keys, b.Limit)
	}
	return &b.report, nil
}

func (b *builder) makeTables(counts *counter) {
	sampled := map[int]bool{}
	for _, p := range counts.parts {
		for c := range p.sites.All() {
			sampled[c.Event] = true
		}
	}
	asked, _ := b.rec.Select(b.Filter.Events) // counting has checked the names
	b.slots = make([]slot, len(b.rec.Events))
	var table *Table
	var group input.Group
	for i, e := range b.rec.Events {
		if !sampled[i] && (!b.KeepEmpty || !asked[i]) {
			continue
		}
		if table == nil || b.Grouping == profile.Apart || b.Grouping == profile.AsRecorded && (e.Group.Name == "" || e.Group != group) {
			table, group = new(Table), e.Group
			b.report.Tables = append(b.report.Tables, table)
		} else if b.Grouping == profile.AsRecorded {
			table.Group = group.Name
		}
		b.slots[i] = slot{table, len(table.Events)}
		typed := b.keys.has(dataKeys)
		table.Events = append(table.Events, Event{Name: e.Name, Shifted: typed && b.Skid.Shifts(e.Trigger == input.Timer), Approximate: typed && e.Trigger == input.Hardware})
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
