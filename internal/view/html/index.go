package html

import (
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/short"
)

// longestList bounds the lists of the index, but for that of the functions.
const longestList = 2000

// index is the data that the page reads when it opens. It unpacks the rest when that is first shown.
type index struct {
	Title     string    `json:"title"`
	Measure   string    `json:"measure"`
	Events    []event   `json:"events"`
	Functions []summary `json:"functions"`
	Inlined   []summary `json:"inlined,omitempty"`
	Findings  []finding `json:"findings,omitempty"`
	// Branches is some of BranchCount.
	Branches    []branch `json:"branches,omitempty"`
	BranchCount int      `json:"branchCount,omitempty"`

	ByTotal   bool `json:"byTotal"` // functions are ranked with what they called
	HasCalls  bool `json:"hasCalls"`
	HasSource bool `json:"hasSource"`
	HasTypes  bool `json:"hasTypes"`

	Shown   cost `json:"shown"`
	Missed  cost `json:"missed"`
	LeftOut cost `json:"leftOut"`
	// Trimmed and Dropped count the functions that gave way to the limit of size.
	Trimmed    int      `json:"trimmed,omitempty"`
	Dropped    int      `json:"dropped,omitempty"`
	Misses     []miss   `json:"misses"`
	MoreMisses int      `json:"moreMisses,omitempty"`
	Notes      []string `json:"notes"`
	MoreNotes  int      `json:"moreNotes,omitempty"`
}

type event struct {
	Name    string `json:"name"`
	Samples uint64 `json:"samples"`
	Timer   bool   `json:"timer"`
	Precise bool   `json:"precise"`
}

// summary is a row of the list of functions.
type summary struct {
	ID   int    `json:"id"` // of its listing, or -1
	Name string `json:"name"`
	// Scope is the start of Name that says where the function is.
	Scope string `json:"scope,omitempty"`
	Whole string `json:"whole,omitempty"`
	// Symbol is the name by which links know it, if that is not the whole name.
	Symbol  string `json:"symbol,omitempty"`
	Address string `json:"address,omitempty"` // in hex, since a script's numbers have 53 bits
	Image   string `json:"image"`
	Cost    cost   `json:"cost"`
	Total   cost   `json:"total,omitempty"`
	// An inlined function has no listing, but Hosts. Own is set if it is the user's.
	Hosts []target `json:"hosts,omitempty"`
	Own   bool     `json:"own,omitempty"`
}

type miss struct {
	Image     string    `json:"image"`
	Reason    string    `json:"reason"`
	Cost      cost      `json:"cost"`
	Functions []summary `json:"functions,omitempty"`
	More      int       `json:"more,omitempty"`
}

// index cuts its lists to a length.
func (w *writer) index(s *shelf, length int) *index {
	c := w.catalog
	x := &index{
		Title: w.Title, Measure: w.Measure.String(),
		Functions: w.summaries(s.entries), Inlined: w.inlinedSummaries(s, length), Findings: w.findings(length),
		Branches: mostTelling(s.branches, length/10), BranchCount: len(s.branches),
		ByTotal: c.Children, HasCalls: c.HasStacks, HasSource: s.hasSource, HasTypes: w.tables != nil,
		Trimmed: s.trimmed, Dropped: w.wanted - len(s.entries),
	}
	for _, e := range c.Events {
		x.Events = append(x.Events, event{e.Name, e.Total.Samples, e.Timer(), e.Precise()})
	}
	account := c.Account(s.entries)
	x.Shown, x.Missed, x.LeftOut = w.share(account.Shown), w.share(account.Missed), w.share(account.LeftOut)
	x.Misses, x.MoreMisses = w.misses(length)
	x.Notes, x.MoreNotes = first(c.Notes(), length)
	return x
}

func (w *writer) misses(length int) (groups []miss, more int) {
	const namedPerMiss = 20
	misses, more := first(w.catalog.Misses(), length)
	for _, m := range misses {
		functions, more := first(m.Functions, namedPerMiss)
		group := miss{Image: m.Image, Reason: m.Reason, Cost: w.share(m.Costs), More: more}
		for _, f := range functions {
			group.Functions = append(group.Functions, summary{ID: -1, Name: w.names.Of(f.Name), Cost: w.share(f.Costs)})
		}
		groups = append(groups, group)
	}
	return groups, more
}

func (w *writer) summaries(entries []*listing.Entry) []summary {
	rows := make([]summary, len(entries))
	for i, e := range entries {
		row := named(w.names.Function(e.Function), e.Name())
		if e.Inlined != "" {
			row = named(e.Inlined+" inlined in "+row.Name, e.Title())
			row.Symbol = e.Name()
		}
		row.ID = w.ids[startOf(e.Function)]
		row.Address = hex(e.Symbol.Addr)
		row.Image = e.Image.Name
		row.Cost = w.share(e.Costs)
		row.Total = w.share(e.Total)
		rows[i] = row
	}
	return rows
}

// inlinedSummaries lists the hottest inlined functions that have a copy on the page.
func (w *writer) inlinedSummaries(s *shelf, length int) (rows []summary) {
	const mostHosts = 50
	for _, f := range w.inlined {
		row := named(w.names.Of(f.Name), f.Name)
		for _, host := range f.Hosts {
			t := w.target(host.Function, host.Symbol.Addr)
			offset, onPage := s.copies[inlinedCopy{t.ID, f.Name}]
			if onPage && len(row.Hosts) < mostHosts {
				t.Offset = offset
				t.Cost = w.share(host.Costs)
				row.Hosts = append(row.Hosts, t)
			}
		}
		if row.Hosts != nil && len(rows) < length {
			row.ID = -1
			row.Image = f.Image.Name
			row.Cost = w.share(f.Costs)
			row.Own = f.Own
			rows = append(rows, row)
		}
	}
	return rows
}

func named(name, whole string) summary {
	return summary{Name: name, Scope: short.Scope(name), Whole: unless(whole, name)}
}

// unless returns a text, or nothing if it is the same as one that the page has anyway.
func unless(text, same string) string {
	if text == same {
		return ""
	}
	return text
}
