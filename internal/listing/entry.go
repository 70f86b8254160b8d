package listing

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Entry is a function with its samples, before any of its code is read.
type Entry struct {
	*resolve.Function
	Costs profile.Costs
	// Total adds the samples taken in what the function called, with [Options.Totals].
	Total profile.Costs
	// Inlined is set when the entry stands only for the copies of that function inside this one.
	Inlined string

	profile  *profile.Profile
	first    profile.LocationID // tells apart functions of one name and address, such as a JIT compiles
	counts   []profile.Count    // in the order of their locations
	starts   []disasm.Addr      // if the counts are only some of those that show where instructions start
	calls    []call
	nested   []*profile.Count // those under more than one of the calls
	branches []profile.Branch
	runs     []profile.Run
	copies   []debuginfo.Span // the code of Inlined

	probed sync.Once
	lack   error
	// accesses is kept by [Catalog.DataTypes], if the listing is going to need it.
	accesses atomic.Pointer[datatype.Accesses]
}

// call is the samples that were taken while a call was in progress.
type call struct {
	addr  disasm.Addr // some byte of it
	under profile.Costs
}

// Title returns the name of the function, and of the inlined one that the entry stands for.
func (e *Entry) Title() string {
	if e.Inlined != "" {
		return e.Inlined + " inlined in " + e.Name()
	}
	return e.Name()
}

// Counts returns the samples in the function, in the order of their locations.
func (e *Entry) Counts() []profile.Count { return e.counts }

// Percent returns a cost within the function as a percentage.
func (e *Entry) Percent(m profile.Measure, c profile.Costs, event int) float64 {
	return e.profile.Percent(m, c, e.Costs, event)
}

// PercentUnder is like Percent for the cost under a call, which locally is a part of [Entry.Total].
func (e *Entry) PercentUnder(m profile.Measure, c profile.Costs, event int) float64 {
	return e.profile.Percent(m, c, e.Total, event)
}

// weight is the cost by which entries are ranked and limited.
func (e *Entry) weight(total bool) profile.Costs {
	if total {
		return e.Total
	}
	return e.Costs
}

// Lack returns the reason why the function's code cannot be shown, or nil.
func (e *Entry) Lack() error {
	e.probed.Do(func() { _, e.lack = e.Code(e.appendStarts(nil)) })
	return e.lack
}

// appendStarts appends the addresses at which execution was seen.
func (e *Entry) appendStarts(addrs []disasm.Addr) []disasm.Addr {
	if e.starts != nil {
		return append(addrs, e.starts...)
	}
	return e.profile.AppendExecuted(addrs, e.counts)
}

// probe has [Entry.Lack] answer at once for some entries.
func probe(entries []*Entry) {
	parts := slices.Collect(slices.Chunk(entries, 64))
	parallel.Each(len(parts), func(i int) {
		for _, e := range parts[i] {
			_ = e.Lack()
		}
	})
}

// gatherer sorts what a profile holds into entries.
type gatherer struct {
	catalog   *Catalog
	locations []resolve.Location
	dsos      resolve.DSOs
	unnamed   profile.Misses
	last      *Entry
}

// entryAt returns the entry of the function that holds a location, adding it if need be, or nil.
func (g *gatherer) entryAt(id profile.LocationID) *Entry {
	l := &g.locations[id]
	if l.Function == nil || !g.dsos.Include(l.Binary.Object) {
		return nil
	}
	if g.last == nil || g.last.Function != l.Function {
		key := entryKey{l.Image, l.Function.Symbol.Addr}
		if g.catalog.all[key] == nil {
			g.catalog.all[key] = &Entry{Function: l.Function, profile: g.catalog.Profile, first: id}
		}
		g.last = g.catalog.all[key]
	}
	g.last.first = min(g.last.first, id)
	return g.last
}

func (g *gatherer) addCounts() {
	for rest := g.catalog.Counts; len(rest) > 0; {
		l := &g.locations[rest[0].Location]
		counts := g.catalog.Around(rest[0].Location)
		rest = rest[len(counts):]
		if e := g.entryAt(counts[0].Location); e != nil {
			e.add(counts)
		} else if g.dsos.Include(l.Binary.Object) {
			for _, count := range counts {
				g.unnamed.Unnamed(l.Binary, int(count.Event), count.Cost)
			}
		}
	}
}

// add takes counts without copying them, unless the function is in several stretches of the profile.
func (e *Entry) add(counts []profile.Count) {
	if e.counts == nil {
		e.counts = counts
	} else {
		e.counts = append(e.counts, counts...)
	}
	for i := range counts {
		counts[i].AddTo(&e.Costs)
	}
}

// addCalls works out the total of each function, and the cost under each call.
func (g *gatherer) addCalls() {
	p := g.catalog.Profile
	// A thing is an index in sums.
	type thing struct {
		sum    *profile.Costs
		caller *nesting // nil for a total
	}
	var sums []thing
	number := func(sum *profile.Costs, caller *nesting) int32 {
		sums = append(sums, thing{sum, caller})
		return int32(len(sums) - 1)
	}
	totals := map[*Entry]int32{}
	nestings := map[*Entry]*nesting{}
	under := make([]profile.Costs, len(g.locations))
	sampled := make([][]int32, len(g.locations))
	calling := make([][]int32, len(g.locations))
	for id := range p.Reached() {
		if e := g.entryAt(id); e != nil {
			if _, known := totals[e]; !known {
				totals[e] = number(&e.Total, nil)
				nestings[e] = &nesting{entry: e}
			}
			calling[id] = []int32{totals[e], number(&under[id], nestings[e])}
			sampled[id] = calling[id][:1]
		}
	}
	profile.Inclusive(p, len(sums), sampled, calling, func(count *profile.Count, thing int32, _ profile.LocationID) {
		count.AddTo(sums[thing].sum)
		if caller := sums[thing].caller; caller != nil {
			caller.pass(count)
		}
	})
	for id, costs := range under {
		if costs != nil {
			e := g.entryAt(profile.LocationID(id))
			e.calls = append(e.calls, call{g.locations[id].Addr, costs})
		}
	}
}

func (g *gatherer) addBranches() {
	for _, branch := range g.catalog.Branches {
		if e := g.entryAt(branch.From); e != nil {
			e.branches = append(e.branches, branch)
		}
	}
	for _, run := range g.catalog.Runs {
		if e := g.entryAt(run.Last); e != nil {
			e.runs = append(e.runs, run)
		}
	}
}
