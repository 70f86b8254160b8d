package listing

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Function is the listing of an [Entry]. Instructions are known by their index in Insts. A Function is for one
// goroutine at a time.
type Function struct {
	*Entry
	resolve.Body
	// Regions are the parts to show, in order: everything, or the hot parts, or the copies of an inlined function.
	Regions []Region
	// Frames holds every source line of the function and of what was inlined into it, callers first.
	Frames []*SourceFrame
	// Warnings say which source is withheld or may be out of date.
	Warnings []string

	catalog   *Catalog
	executed  []disasm.Addr
	statsOf   []int32 // by instruction: one more than an index in stats, or zero
	stats     []Stats
	frameOf   []*SourceFrame // by instruction; empty without source
	frameRoom []SourceFrame  // holds the latest frames
	blamed    bool
	hasRuns   bool
	loopCosts []profile.Costs
}

// Region is the instructions [First, End).
type Region struct{ First, End int }

// Stats is what is known of one instruction's execution.
type Stats struct {
	// Costs is the samples recorded at the instruction.
	Costs profile.Costs
	// Under is the samples taken while a call that it made was in progress.
	Under profile.Costs
	// Branch is nil unless branch stacks show that the instruction ran.
	Branch *BranchStats

	finding *Finding
	weights profile.Costs // as in a [Traffic]
	blamed  profile.Costs
	late    profile.Costs // the part of blamed that was recorded elsewhere
}

var noStats Stats

// Stats returns the statistics of instruction i, which must not be changed.
func (f *Function) Stats(i int) *Stats {
	if at := f.statsOf[i]; at != 0 {
		return &f.stats[at-1]
	}
	return &noStats
}

// edit returns the statistics of instruction i for changing. The pointer is good until the next call.
func (f *Function) edit(i int) *Stats {
	if f.statsOf[i] == 0 {
		f.stats = append(f.stats, Stats{})
		f.statsOf[i] = int32(len(f.stats))
	}
	return &f.stats[f.statsOf[i]-1]
}

// Sum returns the cost of a region.
func (f *Function) Sum(r Region) (sum profile.Costs) {
	for i := r.First; i < r.End; i++ {
		sum.Add(f.Stats(i).Costs)
	}
	return sum
}

// Build builds the listing of an entry. The error is the reason why its code cannot be shown.
func (c *Catalog) Build(e *Entry) (*Function, error) {
	f := new(Function)
	if err := f.decode(c, e); err != nil {
		return nil, err
	}
	c.fill(f)
	f.finish()
	return f, nil
}

// decode makes f, whose memory is reused, the instructions of e.
func (f *Function) decode(c *Catalog, e *Entry) error {
	*f = Function{
		Entry: e, Body: f.Body, Regions: f.Regions[:0], Frames: f.Frames[:0],
		catalog: c, executed: e.appendStarts(f.executed[:0]), statsOf: f.statsOf, stats: f.stats[:0],
		frameOf: f.frameOf[:0], frameRoom: f.frameRoom[:0],
	}
	err := f.Decode(e.Function, f.executed)
	f.Analyzed = e.accesses.Load()
	e.probed.Do(func() { e.lack = err })
	if err != nil && e.lack == nil {
		c.Names.Note(err.Error()) // the file has changed since the samples were accounted for
	}
	return cmp.Or(e.lack, err)
}

// Counts yields the function's counts, each with the instruction that it was recorded at. A sample inside an
// instruction, as after a jump over a lock prefix, counts for that instruction.
func (f *Function) Counts() iter.Seq2[int, *profile.Count] {
	return func(yield func(int, *profile.Count) bool) {
		locations := f.profile.Locations()
		i, inside := 0, false
		for n := range f.counts {
			count := &f.counts[n]
			if n == 0 || count.Location != f.counts[n-1].Location {
				i, inside = f.Index(locations[count.Location].Addr)
			}
			if inside && !yield(i, count) {
				return
			}
		}
	}
}

// placeSamples puts the entry's counts on the instructions. On some machines their bounds are settled only once
// they have text.
func (f *Function) placeSamples() {
	f.Regions = append(f.Regions, Region{0, len(f.Insts)})
	f.statsOf = slices.Grow(f.statsOf[:0], len(f.Insts))[:len(f.Insts)]
	clear(f.statsOf)

	for i, count := range f.Counts() {
		count.AddTo(&f.edit(i).Costs)
		if count.Weight > 0 {
			f.edit(i).weights.AddAt(int(count.Event), weightOf(count))
		}
	}
	for _, call := range f.calls {
		// A frame at the very start may say only that the function made one of several calls.
		if i, ok := f.Index(call.addr); ok && (call.addr != f.Symbol.Addr || f.Insts[i].Flow == disasm.Call) {
			f.edit(i).Under.Add(call.under)
		}
	}
	f.placeBranches()
}

// fill gives text to decoded functions.
func (c *Catalog) fill(functions ...*Function) {
	listings := make([]*disasm.Listing, len(functions))
	for i, f := range functions {
		listings[i] = &f.Listing
	}
	if err := c.Chain.Fill(listings...); err != nil {
		c.Names.Note(err.Error())
	}
}

// finish adds the samples and the source to a function that has its text.
func (f *Function) finish() {
	f.placeSamples()
	f.placeFindings()
	if f.catalog.Source != nil {
		f.addFrames(f.Spans())
	}
	if f.copies != nil {
		f.narrowToCopies()
	}
	if plan, ok := f.catalog.hotPlans[f.Entry]; ok && f.catalog.Hot {
		f.Regions = append(f.Regions[:0], plan.regions...)
	}
}

// LoopCosts returns the cost of each loop in the function's graph, with that of the loops inside it.
func (f *Function) LoopCosts() []profile.Costs {
	if f.loopCosts != nil {
		return f.loopCosts
	}
	g := f.Graph()
	f.loopCosts = make([]profile.Costs, len(g.Loops))
	for i := range f.Insts {
		if here := f.Stats(i).Costs; here != nil {
			for loop := g.LoopOf(i); loop >= 0; loop = g.Loops[loop].Parent {
				f.loopCosts[loop].Add(here)
			}
		}
	}
	return f.loopCosts
}
