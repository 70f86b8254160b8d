package annotate

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
)

// Function is the listing of an [Entry]. Instructions are known by their index in Insts. A Function is for one
// goroutine at a time.
type Function struct {
	*Entry
	disasm.Listing
	// Regions are the parts to show, in order: everything, or the hot parts, or the copies of an inlined function.
	Regions []Region
	// Frames holds every source line of the function and of what was inlined into it, callers first.
	Frames []*Frame
	// Warnings say which source is withheld or may be out of date.
	Warnings []string

	statsOf  []int32 // by instruction: one more than an index in stats, or zero
	stats    []Stats
	frameOf  []*Frame // by instruction; empty without source
	graph    *flow.Graph
	blamed   bool
	accesses []datatype.Access
}

// Region is the instructions [First, End).
type Region struct{ First, End int }

// Stats is what is known of one instruction's execution.
type Stats struct {
	// Costs is the samples recorded at the instruction.
	Costs Costs
	// Under is the samples taken while a call that it made was in progress.
	Under Costs
	// Branch is nil unless branch stacks show that the instruction ran.
	Branch *BranchStats

	exact  Costs
	blamed Costs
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
func (f *Function) Sum(r Region) (sum Costs) {
	for i := r.First; i < r.End; i++ {
		sum.Add(f.Stats(i).Costs)
	}
	return sum
}

// Graph returns the function's blocks, jumps and loops.
func (f *Function) Graph() *flow.Graph {
	if f.graph == nil {
		f.graph = flow.New(&f.Listing, f.Image)
	}
	return f.graph
}

// Function builds the listing of an entry. The error is the reason why its code cannot be shown.
func (p *Profile) Function(e *Entry) (*Function, error) {
	f := new(Function)
	if err := f.decode(e); err != nil {
		p.withhold(e, err)
		return nil, err
	}
	p.fill(f)
	f.finish()
	return f, nil
}

// code returns the entry's code, if that reaches all of its samples.
func (e *Entry) code() (disasm.Code, error) {
	code, err := e.Image.Code(e.Symbol.Addr, e.Symbol.End())
	if err != nil {
		return code, err
	}
	if n := len(e.hits); len(code.Bytes) == 0 || n > 0 && e.hits[n-1].addr-code.Addr >= disasm.Addr(len(code.Bytes)) {
		return code, fmt.Errorf("%s ends before the code that was sampled; it may be cut short, so copy it again", e.Image.File)
	}
	return code, nil
}

// decode makes f, whose memory is reused, the instructions of e.
func (f *Function) decode(e *Entry) error {
	code, err := e.code()
	if err != nil {
		return err
	}
	*f = Function{Entry: e, Listing: f.Listing, statsOf: f.statsOf, stats: f.stats[:0], frameOf: f.frameOf[:0], Regions: f.Regions[:0]}
	for _, h := range e.hits {
		code.Starts = append(code.Starts, h.addr)
	}
	f.Reset(code)
	return nil
}

// placeSamples puts the entry's counts on the instructions. On some machines their bounds are settled only once
// they have text.
func (f *Function) placeSamples() {
	f.Regions = append(f.Regions, Region{0, len(f.Insts)})
	f.statsOf = slices.Grow(f.statsOf[:0], len(f.Insts))[:len(f.Insts)]
	clear(f.statsOf)

	// A sample inside an instruction, as after a jump over a lock prefix, counts for that instruction.
	for _, h := range f.hits {
		i, _ := f.Index(h.addr)
		if stats := f.edit(i); stats.Costs == nil {
			stats.Costs, stats.exact = h.costs, h.exact
		} else {
			stats.Costs, stats.exact = sum(stats.Costs, h.costs), sum(stats.exact, h.exact)
		}
	}
	for _, call := range f.calls {
		if i, ok := f.Index(call.addr); ok {
			f.edit(i).Under.Add(call.costs)
		}
	}
	f.placeBranches()
}

func sum(a, b Costs) Costs {
	total := slices.Clone(a)
	total.Add(b)
	return total
}

// fill gives text to decoded functions.
func (p *Profile) fill(functions ...*Function) {
	listings := make([]*disasm.Listing, len(functions))
	for i, f := range functions {
		listings[i] = &f.Listing
	}
	if err := p.Chain.Fill(listings...); err != nil {
		p.note(err.Error())
	}
}

// finish adds the samples and the source to a function that has its text.
func (f *Function) finish() {
	f.placeSamples()
	if f.profile.Source != nil {
		f.addFrames(f.profile.spans(f.Image, f.Addr, f.Symbol.End()))
	}
	if f.copies != nil {
		f.narrowToCopies()
	}
	if f.profile.Hot {
		f.narrowToHot()
	}
}

// LoopCosts returns the cost of each loop in the function's graph, with that of the loops inside it.
func (f *Function) LoopCosts() []Costs {
	g := f.Graph()
	costs := make([]Costs, len(g.Loops))
	for i := range f.Insts {
		if here := f.Stats(i).Costs; here != nil {
			for loop := g.LoopOf(i); loop >= 0; loop = g.Loops[loop].Parent {
				costs[loop].Add(here)
			}
		}
	}
	return costs
}
