package listing

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// These keep a whole profile to a few screens.
const (
	hotFunctions = 10  // at most, in a profile
	hotCover     = 90  // percent of a profile, or of a function, after which nothing more is needed
	hotFloor     = 1   // percent of a profile under which a function is not hot
	hotSpotFloor = 2   // percent of a function under which a part of it is not hot
	hotBudget    = 150 // instructions, shared among the functions by their cost
	hotLoop      = 120 // instructions in the longest loop that is shown whole
	hotContext   = 2   // instructions on each side
)

// HotParts returns a catalog of the few functions that make up most of the cost that can be shown, each narrowed to
// its hot parts.
func (c *Catalog) HotParts() *Catalog {
	probe(c.Entries)
	entries := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e.Lack() != nil })
	var all float64
	for _, e := range entries {
		all += c.heat(e.weight(c.Children))
	}
	hot := *c
	hot.Entries, hot.Hot = nil, true
	for i, e := range entries {
		heat := c.heat(e.weight(c.Children))
		if i == hotFunctions || i > 0 && (100*heat < hotFloor*all || 100*hot.hotTotal >= hotCover*all) {
			break
		}
		hot.Entries = append(hot.Entries, e)
		hot.hotTotal += heat
	}
	return &hot
}

// heat weighs a cost so that every event counts alike, whatever its unit.
func (c *Catalog) heat(costs profile.Costs) (heat float64) {
	for event := range costs {
		heat += c.Share(costs, event)
	}
	return heat
}

// narrowToHot cuts the regions down to the hottest loops and spots, as far as the function's budget allows.
func (f *Function) narrowToHot() {
	c := f.catalog
	// upTo[i] is the heat of the instructions before i.
	upTo := make([]float64, len(f.Insts)+1)
	for i := range f.Insts {
		upTo[i+1] = upTo[i] + c.heat(f.Stats(i).Costs) + c.heat(f.Stats(i).Under)
	}
	heat := func(r Region) float64 { return upTo[r.End] - upTo[r.First] }
	total := upTo[len(f.Insts)]

	spots := f.spots(func(i int) bool { return upTo[i+1] > upTo[i] })
	slices.SortStableFunc(spots, func(a, b Region) int { return cmp.Compare(heat(b), heat(a)) })
	budget := int(hotBudget * c.heat(f.weight(c.Children)) / max(c.hotTotal, c.heat(f.weight(c.Children)), 1e-9))
	var chosen []Region
	for _, spot := range spots {
		size, covered := 0, 0.0
		for _, r := range chosen {
			size, covered = size+r.End-r.First, covered+heat(r)
		}
		if len(chosen) > 0 && (size >= max(budget, 20) || 100*covered >= hotCover*total || 100*heat(spot) < hotSpotFloor*total) {
			break
		}
		chosen = joinRegions(append(chosen, Region{max(0, spot.First-hotContext), min(len(f.Insts), spot.End+hotContext)}))
	}
	f.Regions = chosen
}

// spots returns the parts of the function that are shown whole or not at all: around each sampled instruction its
// innermost loop, or where that is too long or absent, its neighbours in the block.
func (f *Function) spots(sampled func(i int) bool) []Region {
	const neighbours = 12
	g := f.Graph()
	var spots []Region
	for i := range f.Insts {
		if !sampled(i) {
			continue
		}
		block := g.Blocks[g.BlockOf(i)]
		first := i - (i-block.First)%neighbours
		spot := Region{first, min(block.End, first+neighbours)}
		if id := g.LoopOf(i); id >= 0 && g.Loops[id].End-g.Loops[id].First <= hotLoop {
			spot = Region{g.Loops[id].First, g.Loops[id].End}
		}
		if len(spots) == 0 || spots[len(spots)-1] != spot {
			spots = append(spots, spot)
		}
	}
	return spots
}

// joinRegions sorts regions and joins those with so little between them that a gap would save no room.
func joinRegions(regions []Region) []Region {
	slices.SortFunc(regions, func(a, b Region) int { return a.First - b.First })
	joined := regions[:1]
	for _, r := range regions[1:] {
		if last := &joined[len(joined)-1]; r.First <= last.End+hotContext {
			last.End = max(last.End, r.End)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}
