package listing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// The most rows that an overview has.
const (
	OverviewBinaries  = 6
	OverviewFunctions = 18
)

// Overview says where all of a profile's samples went, whether or not their code can be shown.
type Overview struct {
	Binaries, Functions []Share
	// OtherBinaries and OtherFunctions are the rest of the profile.
	OtherBinaries, OtherFunctions profile.Costs
}

// Share is the cost of a binary, of a function, or of a binary's samples that are in no function.
type Share struct {
	Image string // as recorded
	Entry *Entry // nil for no function
	Costs profile.Costs
}

func (c *Catalog) overview() *Overview {
	var whole profile.Costs
	binaries := map[string]*Share{}
	var last *resolve.Binary
	var share *Share
	for i := range c.Counts {
		if binary := c.Locations()[c.Counts[i].Location].Binary; binary != last {
			last = binary
			share = cmp.Or(binaries[binary.Path], &Share{Image: binary.Path})
			binaries[binary.Path] = share
		}
		c.Counts[i].AddTo(&share.Costs)
		c.Counts[i].AddTo(&whole)
	}
	o := new(Overview)
	for _, path := range slices.Sorted(maps.Keys(binaries)) {
		o.Binaries = append(o.Binaries, *binaries[path])
	}
	for _, e := range c.Entries {
		o.Functions = append(o.Functions, Share{e.Image.Name, e, e.Costs})
	}
	for _, miss := range c.Unnamed() {
		o.Functions = append(o.Functions, Share{Image: miss.Image, Costs: miss.Costs})
	}
	o.Binaries, o.OtherBinaries = c.largest(o.Binaries, OverviewBinaries, whole)
	o.Functions, o.OtherFunctions = c.largest(o.Functions, OverviewFunctions, whole)
	return o
}

// largest returns up to n shares that are not cold, hottest first, and what is left of the whole.
func (c *Catalog) largest(shares []Share, n int, whole profile.Costs) (_ []Share, rest profile.Costs) {
	shares = slices.DeleteFunc(shares, func(s Share) bool { return s.Costs.Samples() == 0 })
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(c.heat(b.Costs), c.heat(a.Costs)) })
	rest = whole
	for i, share := range shares {
		if i == n || i >= n/2 && isCold(share.Costs, whole) {
			return shares[:i], rest
		}
		rest = rest.Without(share.Costs)
	}
	return shares, rest
}
