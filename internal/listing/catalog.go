// Package listing is the query that puts a profile's samples on instructions and source lines.
//
// A [Catalog] lists the sampled functions as cheap [Entry] values. An entry becomes a [Function], with its
// instructions, source and remarks, only when a view is about to show it. The package does not know where code comes
// from or how it is drawn.
package listing

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
)

// Options say what goes into each [Function].
type Options struct {
	Chain disasm.Chain
	Names *resolve.Names
	// Source finds source text. If it is nil, functions have no frames and no debug information is read for them.
	Source *source.Finder
	Skid   resolve.Skid
	// Types asks the views to label each memory instruction with the data that it touches.
	Types bool
	// Totals works out [Entry.Total] and [Stats.Under], if the profile has stacks.
	Totals bool
	// PlainFrames leaves frames without costs, which spares a view that shows none the blaming of samples.
	PlainFrames bool
	// Children ranks functions with what they called, and asks the views to show [Stats.Under].
	Children bool
}

// Catalog is some of a profile's functions. It never changes, and is safe for concurrent use.
type Catalog struct {
	*profile.Profile
	Options
	// Entries are the functions to show, hottest first.
	Entries []*Entry
	// Hot is set if each function is narrowed to its hot parts.
	Hot bool
	// Overview is set with Hot.
	Overview *Overview

	calls    func() *callIndex
	findings func() []*Finding // or nil
	all      map[entryKey]*Entry
	someDSOs bool
	branched bool
	unnamed  []profile.Miss
	misses   func() []profile.Miss
	hotPlans map[*Entry]hotPlan
}

type entryKey struct {
	image *image.Image
	addr  disasm.Addr
}

// New lists the functions of some binaries that have samples, make calls or take branches.
func New(p *profile.Profile, dsos resolve.DSOs, opts Options) *Catalog {
	c := &Catalog{Profile: p, Options: opts, all: map[entryKey]*Entry{}, someDSOs: len(dsos) > 0}
	c.branched = slices.ContainsFunc(c.Events, func(e profile.EventSum) bool { return e.Branches != input.NoBranches })
	g := gatherer{catalog: c, locations: p.Locations(), dsos: dsos, unnamed: profile.Misses{ByImage: true}}
	g.addCounts()
	if opts.Totals && p.HasStacks {
		g.addCalls()
	}
	g.addBranches()
	c.Entries = slices.SortedFunc(maps.Values(c.all), c.byWeight)
	c.calls = sync.OnceValue(c.indexCalls)
	c.unnamed = g.unnamed.Sorted()
	c.account(&g.unnamed, c.Entries)
	return c
}

// Plain returns a catalog with no samples that lists the named functions of an image, or with no names, all.
func Plain(img *image.Image, names []string, opts Options) (*Catalog, error) {
	c := &Catalog{Profile: new(profile.Builder).Profile(), Options: opts}
	c.calls = sync.OnceValue(c.indexCalls)
	// To list all the functions of stripped code takes inferring them, which most names can do without.
	all := sync.OnceValue(func() []*Entry { return c.entriesOf(img, img.Functions()) })
	withSymbols := sync.OnceValue(func() []*Entry { return c.entriesOf(img, img.NamedFunctions()) })
	if len(names) == 0 {
		c.Entries = all()
	}
	for _, name := range names {
		pattern := resolve.NewPattern(name)
		lacksName := func(e *Entry) bool { return !pattern.Names(e.Function) }
		found := slices.DeleteFunc(slices.Clone(withSymbols()), lacksName)
		if addr, ok := image.AddressInName(name); ok && len(found) == 0 {
			if e := c.EntryAt(img, addr); e != nil && !lacksName(e) {
				found = []*Entry{e}
			}
		}
		if len(found) == 0 {
			var err error
			found, err = c.named(all(), pattern)
			if err != nil {
				return nil, err
			}
		}
		c.Entries = append(c.Entries, found...)
	}
	c.account(new(profile.Misses), c.Entries)
	return c, nil
}

func (c *Catalog) entriesOf(img *image.Image, functions []image.Symbol) []*Entry {
	room := make([]Entry, len(functions))
	entries := make([]*Entry, len(functions))
	for i, sym := range functions {
		room[i] = Entry{Function: c.Names.Function(img, sym), profile: c.Profile}
		entries[i] = &room[i]
	}
	return entries
}

// With returns a catalog of the same functions that builds them in another way.
func (c *Catalog) With(opts Options) *Catalog {
	other := *c
	other.Options = opts
	return &other
}

// Bare returns a catalog that builds whole functions, without their source.
func (c *Catalog) Bare() *Catalog {
	other := *c
	other.Source, other.Hot = nil, false
	return &other
}

// IsWhole reports whether the entries are all of the profile's functions.
func (c *Catalog) IsWhole() bool {
	return !c.someDSOs && len(c.Entries) == len(c.all) && !slices.ContainsFunc(c.Entries, func(e *Entry) bool { return e.Inlined != "" })
}

// account settles which samples cannot be shown: those in no function, and those of the entries that have no code.
func (c *Catalog) account(unnamed *profile.Misses, entries []*Entry) {
	plain := len(c.Events) == 0
	c.misses = sync.OnceValue(func() []profile.Miss {
		entries := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.Costs.Samples() == 0 && !plain })
		probe(entries)
		for _, e := range entries {
			if err := e.Lack(); err != nil {
				unnamed.Withheld(e.Image.Name, err, profile.MissedFunction{Name: e.Title(), Costs: e.Costs})
			}
		}
		return unnamed.Sorted()
	})
}

// Misses returns the samples that are on no instruction, the largest group first. They are those of all the
// catalog's binaries, whichever functions it keeps, unless it was narrowed to a name.
func (c *Catalog) Misses() []profile.Miss { return c.misses() }

// Unnamed returns those of the samples that are in no function.
func (c *Catalog) Unnamed() []profile.Miss { return c.unnamed }

// Notes returns the warnings about the recordings, and about the functions that have been built so far.
func (c *Catalog) Notes() []string { return slices.Concat(c.Profile.Notes, c.Names.Notes()) }

// HasBranches reports whether instructions carry [Stats.Branch].
func (c *Catalog) HasBranches() bool { return c.branched }

// Shifts reports whether an event's samples are blamed on the instruction before.
func (c *Catalog) Shifts(event int) bool { return c.Skid.Shifts(c.Events[event].Trigger) }

// EntryAt returns the entry of the function that holds an address, or nil. One without samples gets a new entry.
func (c *Catalog) EntryAt(img *image.Image, addr disasm.Addr) *Entry {
	if img == nil {
		return nil
	}
	sym, ok := img.Function(addr)
	if !ok {
		return nil
	}
	if e := c.all[entryKey{img, sym.Addr}]; e != nil {
		return e
	}
	return &Entry{Function: c.Names.Function(img, sym), profile: c.Profile}
}

// RankedBy returns the entries that have samples of an event, hottest first. With total set, those taken in what a
// function called count too.
func (c *Catalog) RankedBy(total bool, event int) []*Entry {
	ranked := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e.weight(total).At(event).Samples == 0 })
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return a.weight(total).At(event).Hotter(b.weight(total).At(event)) })
	return ranked
}

// byWeight is the order of entries: hottest first, and otherwise the same in every run.
func (c *Catalog) byWeight(a, b *Entry) int {
	if order := a.weight(c.Children).Hotter(b.weight(c.Children)); order != 0 {
		return order
	}
	if a.Image != b.Image && a.Image.Name != b.Image.Name {
		return cmp.Compare(a.Image.Name, b.Image.Name)
	}
	if a.Symbol.Addr != b.Symbol.Addr {
		return cmp.Compare(a.Symbol.Addr, b.Symbol.Addr)
	}
	return cmp.Or(cmp.Compare(a.Symbol.Name, b.Symbol.Name), cmp.Compare(a.first, b.first))
}
