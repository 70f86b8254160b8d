// Package annotate joins counts, code and source into the model that every view reads.
//
// A [Profile] lists the sampled functions as cheap [Entry] values. An entry becomes a [Function], with its
// instructions, source and statistics, only when a view is about to show it. The package does not know where
// code comes from or how it is drawn.
package annotate

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/source"
)

// Options say what goes into each [Function]. They may be changed between look-ups.
type Options struct {
	Chain  disasm.Chain
	Naming image.Naming
	// Source finds source text. If it is nil, functions have no frames and no debug information is read for them.
	Source *source.Finder
	Skid   Skid
	// Hot narrows each function's regions to its hot parts.
	Hot bool
	// Types asks the views to label each memory instruction with its [Function.Access].
	Types bool
}

// Profile is the samples of one or more recordings, placed in functions.
type Profile struct {
	Options
	Events []Event
	// Entries are the functions to show, hottest first.
	Entries []*Entry
	// Stacks holds each distinct call chain, if they were gathered.
	Stacks []Stack
	// HasCalls and HasBranches say whether instructions carry [Stats.Under] and [Stats.Branch].
	HasCalls, HasBranches bool

	entries  map[entryKey]*Entry
	builds   map[string]*image.Image // so that recordings of one build share its image
	names    nameCache
	index    stackIndex
	hotTotal float64 // the heat of the entries that Options.Hot keeps

	mu     sync.Mutex // guards what building functions adds to
	misses map[missKey]*Miss
	notes  []string
}

// Event is one thing that was counted.
type Event struct {
	Name  string
	Total Cost
	// Group names the group that the event was counted in, which holds the neighbouring events that name it too.
	Group string
	// Timer is set for clock events, whose samples land one instruction late. Precise is set for hardware events
	// whose samples land on their cause. The samples of the rest are late by an unknown distance.
	Timer, Precise bool

	memory bool // its samples are in Entry.data too
}

// Entry is a function with its samples, before any of its code is read.
type Entry struct {
	Image  *image.Image
	Symbol image.Symbol
	Costs  Costs
	// Total adds the samples taken in what the function called, if call chains were gathered.
	Total Costs
	// Inlined is set when the entry stands only for the copies of that function inside this one.
	Inlined string

	profile  *Profile
	hits     []hit // by address
	calls    []hit // by address, each within a call instruction
	branches *branchCounts
	data     map[dataKey[disasm.Addr]]*dataCount
	copies   []debuginfo.Span // the code of Inlined
	withheld bool             // its samples have gone to a Miss

	name     string
	nameOnce sync.Once
}

type entryKey struct {
	image *image.Image
	addr  disasm.Addr
}

// hit is the cost of one address.
type hit struct {
	addr  disasm.Addr
	costs Costs
	exact Costs // the part that the hardware vouches for
}

// Name returns the function's name as it should be shown.
func (e *Entry) Name() string {
	e.nameOnce.Do(func() { e.name = e.profile.Naming.Of(e.Image, e.Symbol) })
	return e.name
}

// Samples returns the number of samples of all events.
func (p *Profile) Samples() (sum uint64) {
	for _, e := range p.Events {
		sum += e.Total.Samples
	}
	return sum
}

// Share returns a cost as a percentage of all of an event's samples.
func (p *Profile) Share(c Costs, event int) float64 {
	return Measure{}.Of(c.At(event), p.Events[event].Total)
}

// Percent returns a cost within the function as a percentage.
func (e *Entry) Percent(m Measure, c Costs, event int) float64 {
	return e.profile.percent(m, c, e.Costs, event)
}

// PercentUnder is like Percent for the cost under a call, which locally is a part of [Entry.Total].
func (e *Entry) PercentUnder(m Measure, c Costs, event int) float64 {
	return e.profile.percent(m, c, e.Total, event)
}

func (p *Profile) percent(m Measure, part, local Costs, event int) float64 {
	if m.Global {
		return m.Of(part.At(event), p.Events[event].Total)
	}
	return m.Of(part.At(event), local.At(event))
}

// Ranked returns the entries that have samples of any of the events, hottest first by those events.
func (p *Profile) Ranked(events []int) []*Entry {
	if len(events) == len(p.Events) {
		return p.Entries
	}
	ranked := slices.DeleteFunc(slices.Clone(p.Entries), func(e *Entry) bool {
		return !slices.ContainsFunc(events, func(event int) bool { return e.weight().At(event).Samples > 0 })
	})
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return hotterCost(a.weight().At(events[0]), b.weight().At(events[0])) })
	return ranked
}

// weight is the cost by which entries are ranked and limited.
func (e *Entry) weight() Costs {
	if e.profile.HasCalls {
		return e.Total
	}
	return e.Costs
}

// Notes returns the warnings so far, about the recordings and about the functions that have been built.
func (p *Profile) Notes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.notes)
}

// maxNotes bounds the warnings about a binary whose every unit is damaged, or every source file changed.
const maxNotes = 50

func (p *Profile) note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.notes) < maxNotes && !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

// Plain returns a profile with no samples that lists the named functions of an image, or with no names, all.
func Plain(img *image.Image, names []string, opts Options) (*Profile, error) {
	p := New(opts)
	functions := img.Functions()
	entries := make([]Entry, len(functions))
	for i, sym := range functions {
		entries[i] = Entry{Image: img, Symbol: sym, profile: p}
		p.Entries = append(p.Entries, &entries[i])
	}
	var chosen []*Entry
	for _, name := range names {
		found, err := p.named(name, false)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, found...)
	}
	if chosen != nil {
		p.Entries = chosen
	}
	return p, nil
}

// New returns a profile to which recordings can be added.
func New(opts Options) *Profile {
	return &Profile{Options: opts, entries: map[entryKey]*Entry{}, builds: map[string]*image.Image{}, misses: map[missKey]*Miss{}}
}
