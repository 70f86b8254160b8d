package annotate

import (
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// This file answers the questions of someone who moves around a profile.

// RankedBy returns the entries that have samples of an event, hottest first. With total set, those taken in what
// a function called count too.
func (p *Profile) RankedBy(event int, total bool) []*Entry {
	cost := func(e *Entry) Cost {
		if total {
			return e.Total.At(event)
		}
		return e.Costs.At(event)
	}
	ranked := slices.DeleteFunc(slices.Clone(p.Entries), func(e *Entry) bool { return cost(e).Samples == 0 })
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return hotterCost(cost(a), cost(b)) })
	return ranked
}

// HasChains reports whether any of [Profile.Stacks] has a caller.
func (p *Profile) HasChains() bool {
	return slices.ContainsFunc(p.Stacks, func(s Stack) bool { return len(s.Places) > 1 })
}

// FindMisses completes [Profile.Misses] without building any function.
func (p *Profile) FindMisses() {
	for _, e := range p.Entries {
		if e.Costs.Samples() == 0 {
			continue
		}
		if _, err := e.code(); err != nil {
			p.withhold(e, err)
		}
	}
}

// Whole returns the entry of the function that holds the inlined copies which e stands for.
func (e *Entry) Whole() *Entry { return e.profile.entryOf(Place{Image: e.Image, Addr: e.Symbol.Addr}) }

// Hottest returns the instructions that have samples of an event, hottest first. With calls set, the samples
// taken under a call count for it.
func (f *Function) Hottest(event int, calls bool) []int {
	cost := func(i int) Cost {
		own := f.Stats(i).Costs.At(event)
		if calls {
			own.Add(f.Stats(i).Under.At(event))
		}
		return own
	}
	var hot []int
	for i := range f.Insts {
		if cost(i).Samples > 0 {
			hot = append(hot, i)
		}
	}
	slices.SortStableFunc(hot, func(a, b int) int { return hotterCost(cost(a), cost(b)) })
	return hot
}

// HottestOf returns the hottest instruction that comes from a line or from what was inlined into it, or the
// first if all are cold.
func (f *Function) HottestOf(line *Frame, event int) int {
	best := -1
	for i := range f.Insts {
		if f.Frame(i).Within(line) && (best < 0 || hotterCost(f.Stats(i).Costs.At(event), f.Stats(best).Costs.At(event)) < 0) {
			best = i
		}
	}
	return max(best, 0)
}

// Destination returns the function that instruction i calls or jumps to, and where it lands, or nil. A call
// through a stub or a slot leads to the function of that name in another image, if just one has samples.
func (f *Function) Destination(i int) (*Entry, disasm.Addr) {
	in := &f.Insts[i]
	if in.Ref == disasm.NoRef || in.Flow == disasm.Next {
		return nil, 0
	}
	callee := f.Callee(i)
	if sym, ok := f.Image.Symbol(in.Target); ok && sym.Name != "" {
		if name, stub := strings.CutSuffix(sym.Name, "@plt"); stub || callee == nil {
			var found []*Entry
			for _, e := range f.profile.entries {
				if e.Symbol.Name == name && e.Image != f.Image {
					found = append(found, e)
				}
			}
			if len(found) == 1 {
				return found[0], found[0].Symbol.Addr
			}
		}
	}
	return callee, in.Target
}
