package annotate

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/perfdata"
)

// Stack is a call chain with the samples that were taken at its end.
type Stack struct {
	// Places holds the sampled instruction, then an address within each call that led to it. Each place has one
	// pointer throughout a profile.
	Places []*StackPlace
	Costs  Costs
}

// StackPlace is a place with what another tool needs to find it: the recorded build id, if any, and its offset.
type StackPlace struct {
	Place
	BuildID perfdata.BuildID
	Offset  image.Offset
}

// stackIndex lets the equal stacks of several recordings be one.
type stackIndex struct {
	numbers map[StackPlace]uint32
	places  []*StackPlace
	stacks  map[string]int // from the numbers of its places to an index in Profile.Stacks
}

func (x *stackIndex) number(place StackPlace) uint32 {
	n, ok := x.numbers[place]
	if !ok {
		n = uint32(len(x.places))
		x.numbers[place], x.places = n, append(x.places, &place)
	}
	return n
}

// callSite is a frame of some stack.
type callSite struct {
	number uint32 // of its place
	entry  *Entry // nil if it is in no known function, or calls are not wanted
	under  Costs
	last   *profile.StackCount // the latest stack counted in under
}

func (g *gatherer) addStacks(counts *profile.Stacks) {
	if g.index.numbers == nil {
		g.index = stackIndex{numbers: map[StackPlace]uint32{}, stacks: map[string]int{}}
	}
	sites := map[input.Site]*callSite{}
	counted := map[*Entry]*profile.StackCount{} // the latest stack counted in each total
	var key []byte
	for _, stack := range counts.All {
		var costs Costs
		costs.add(g.events[stack.Event], stack.Tally)
		key = key[:0]
		// With recursion a stack passes a call or a function many times, and counts for it once.
		for depth, at := range stack.Sites {
			site := sites[at]
			if site == nil {
				site = &callSite{number: g.index.number(StackPlace{g.place(at), at.Object.BuildID, at.Offset})}
				if sites[at] = site; g.Calls {
					site.entry, _ = g.entryAt(at)
				}
			}
			key = binary.LittleEndian.AppendUint32(key, site.number)
			if site.entry != nil && counted[site.entry] != stack {
				counted[site.entry] = stack
				site.entry.Total.Add(costs)
			}
			if depth > 0 && site.last != stack {
				site.last = stack
				site.under.Add(costs)
			}
		}
		if g.Query.Stacks {
			g.stack(key).Costs.Add(costs)
		}
	}

	for _, site := range sites {
		if site.entry != nil && site.under != nil {
			site.entry.calls = append(site.entry.calls, hit{addr: g.index.places[site.number].Addr, costs: site.under})
		}
	}
	for e := range counted {
		e.calls = mergeHits(e.calls, nil)
	}
}

// stack finds or adds the stack whose places have the numbers in key.
func (p *Profile) stack(key []byte) *Stack {
	at, ok := p.index.stacks[string(key)]
	if !ok {
		places := make([]*StackPlace, len(key)/4)
		for i := range places {
			places[i] = p.index.places[binary.LittleEndian.Uint32(key[4*i:])]
		}
		at, p.index.stacks[string(key)] = len(p.Stacks), len(p.Stacks)
		p.Stacks = append(p.Stacks, Stack{Places: places})
	}
	return &p.Stacks[at]
}

// Caller is a call through which samples reached a function.
type Caller struct {
	Place
	Entry *Entry // the function that makes the call, or nil if that is unknown
	Costs Costs
}

// Callers returns the calls that lead straight to a function in [Profile.Stacks], hottest first.
func (p *Profile) Callers(e *Entry) []Caller {
	byPlace := map[*StackPlace]*Costs{}
	for _, stack := range p.Stacks {
		var seen []*StackPlace
		for i, place := range stack.Places[:len(stack.Places)-1] {
			caller := stack.Places[i+1]
			if place.Image == e.Image && uint64(place.Addr-e.Symbol.Addr) < e.Symbol.Size && !slices.Contains(seen, caller) {
				seen = append(seen, caller)
				slot(byPlace, caller).Add(stack.Costs)
			}
		}
	}
	var callers []Caller
	for place, costs := range byPlace {
		callers = append(callers, Caller{place.Place, p.entryOf(place.Place), *costs})
	}
	slices.SortFunc(callers, func(a, b Caller) int {
		return cmp.Or(hotter(a.Costs, b.Costs), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Addr, b.Addr))
	})
	return callers
}

// entryOf returns the entry of the function that holds a place, or nil. One without samples gets a new entry.
func (p *Profile) entryOf(place Place) *Entry {
	sym, ok := place.function()
	if !ok {
		return nil
	}
	if e := p.entries[entryKey{place.Image, sym.Addr}]; e != nil {
		return e
	}
	return &Entry{Image: place.Image, Symbol: sym, profile: p}
}
