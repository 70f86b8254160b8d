package explain

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
)

// Loop is one pass through a hot loop, without the loops inside it.
type Loop struct {
	*listing.Function
	// Pass holds its instructions from the header on, without padding.
	Pass    []int
	Percent float64
}

// HottestLoop returns the loop of the catalog's functions that has the most samples of its own, or nil.
func HottestLoop(c *listing.Catalog) *Loop {
	event := chooseEvent(c.Events)
	var best *Loop
	var most profile.Cost
	for _, e := range c.RankedBy(false, event) {
		if e.Costs.At(event).Hotter(most) >= 0 {
			break
		}
		f, err := c.Bare().Build(e)
		if err != nil {
			continue
		}
		g := f.Graph()
		own := make([]profile.Costs, len(g.Loops))
		for i := range f.Insts {
			if loop := g.LoopOf(i); loop >= 0 {
				own[loop].Add(f.Stats(i).Costs)
			}
		}
		for loop, costs := range own {
			if costs.At(event).Hotter(most) < 0 {
				most = costs.At(event)
				best = &Loop{f, pass(f, loop), c.Share(costs, event)}
			}
		}
	}
	return best
}

// pass returns the instructions of a loop. In a long one it leaves out the blocks that have no samples.
func pass(f *listing.Function, loop int) []int {
	const long = 100
	g := f.Graph()
	header := g.Loops[loop].Header
	var all, sampled []int
	for _, block := range slices.Concat(g.Blocks[header:], g.Blocks[:header]) {
		if g.LoopOf(block.First) != loop {
			continue
		}
		from := len(all)
		for i := block.First; i < block.End; i++ {
			if e, _ := f.Effects(i); e.Class != disasm.Nop {
				all = append(all, i)
			}
		}
		if f.Sum(listing.Region{First: block.First, End: block.End}).Samples() > 0 {
			sampled = append(sampled, all[from:]...)
		}
	}
	if len(all) > long {
		return sampled
	}
	return all
}
