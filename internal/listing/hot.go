package listing

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// These keep a whole profile to a few screens.
const (
	// HotRows bounds the rows of all the hot functions together.
	HotRows = 264
	// HotTitleRows is what a view may add to each function.
	HotTitleRows = 4
	// HotFindingRows is what a view may wrap a finding to.
	HotFindingRows = 2

	hotFunctions = 10  // at most, in a profile
	hotCover     = 90  // percent of a profile, or of a function, after which nothing more is needed
	hotFloor     = 1   // percent of a profile under which a function is not hot
	hotSpotFloor = 2   // percent of a function under which a part of it is not hot
	hotFlat      = 75  // percent of a function that its regions must hold, or else its source is ranked
	hotLeastRows = 16  // enough for any one instruction and its cause
	hotMostRows  = 140 // in one function
	hotContext   = 2   // instructions on each side
)

// hotPlan is what is shown of one function.
type hotPlan struct {
	regions []Region
	ranked  int // how many rows the ranking of its source has
}

// HotParts returns a catalog of the few functions that make up most of the cost that can be shown, each narrowed to
// its hot parts, with an [Overview] of the rest.
func (c *Catalog) HotParts() *Catalog {
	hot := *c
	hot.Entries, hot.Hot, hot.hotPlans = nil, true, map[*Entry]hotPlan{}
	hot.Overview = c.overview()
	candidates := c.hotEntries()
	heat := c.heatOf(candidates)
	rows := HotRows
	for _, e := range candidates {
		room := rows - HotTitleRows
		if room < hotLeastRows {
			break
		}
		f, err := c.Build(e)
		if err != nil {
			continue
		}
		own := c.heat(e.weight(c.Children))
		share := int(float64(room) * own / max(heat, own, 1e-9))
		hot.hotPlans[e] = f.planHot(min(max(share, hotLeastRows+fewestRanked), hotMostRows, room))
		hot.Entries = append(hot.Entries, e)
		heat -= own
		rows = room - f.countHotRows() - hot.hotPlans[e].ranked
	}
	return &hot
}

func (c *Catalog) hotEntries() []*Entry {
	probe(c.Entries)
	entries := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e.Lack() != nil })
	slices.SortStableFunc(entries, c.byHeat)
	all, covered := c.heatOf(c.Entries), 0.0
	for _, miss := range c.Unnamed() {
		all += c.heat(miss.Costs)
	}
	for i, e := range entries {
		heat := c.heat(e.weight(c.Children))
		if i == hotFunctions || i > 0 && (100*heat < hotFloor*all || 100*covered >= hotCover*all) {
			return entries[:i]
		}
		covered += heat
	}
	return entries
}

// heat weighs a cost so that every event counts alike, whatever its unit.
func (c *Catalog) heat(costs profile.Costs) (heat float64) {
	for event := range costs {
		heat += c.Share(costs, event)
	}
	return heat
}

func (c *Catalog) heatOf(entries []*Entry) (heat float64) {
	for _, e := range entries {
		heat += c.heat(e.weight(c.Children))
	}
	return heat
}

func (c *Catalog) byHeat(a, b *Entry) int {
	return cmp.Compare(c.heat(b.weight(c.Children)), c.heat(a.weight(c.Children)))
}

// planHot narrows the function to a number of rows. If its cost is spread too thinly for that, as an interpreter's is,
// most of the rows go to a ranking of its source.
func (f *Function) planHot(rows int) hotPlan {
	n := newNarrower(f)
	n.narrow(rows)
	if 100*n.heatIn(f.Regions) >= hotFlat*n.total || rows < hotLeastRows+fewestRanked {
		return hotPlan{regions: f.Regions}
	}
	ranked := min(len(f.rankSource()), max(2*rows/3, fewestRanked), rows-hotLeastRows)
	if ranked < fewestRanked {
		return hotPlan{regions: f.Regions}
	}
	n.narrow(rows - ranked)
	return hotPlan{f.Regions, ranked}
}

// narrower chooses a function's regions.
type narrower struct {
	*Function
	upTo    []float64 // the heat of the instructions before each
	total   float64
	hottest []int
	causes  map[int][]int // the marked causes of the samples at an instruction
}

func newNarrower(f *Function) *narrower {
	const enough = 400 // instructions to try
	n := &narrower{Function: f, upTo: make([]float64, len(f.Insts)+1), causes: map[int][]int{}}
	for i := range f.Insts {
		heat := f.catalog.heat(f.Stats(i).Costs) + f.catalog.heat(f.Stats(i).Under)
		n.upTo[i+1] = n.upTo[i] + heat
		if heat > 0 {
			n.hottest = append(n.hottest, i)
		}
	}
	n.total = n.upTo[len(f.Insts)]
	slices.SortStableFunc(n.hottest, func(a, b int) int { return cmp.Compare(n.upTo[b+1]-n.upTo[b], n.upTo[a+1]-n.upTo[a]) })
	n.hottest = n.hottest[:min(len(n.hottest), enough)]
	for at, count := range f.Counts() {
		if cause := f.causeOf(at, count); f.LikelyCause(cause, int(count.Event)) && !slices.Contains(n.causes[at], cause) {
			n.causes[at] = append(n.causes[at], cause)
		}
	}
	return n
}

func (n *narrower) heatIn(regions []Region) (heat float64) {
	for _, r := range regions {
		heat += n.upTo[r.End] - n.upTo[r.First]
	}
	return heat
}

// narrow goes through the instructions from the hottest, and takes each with as much around it as fits in the rows.
func (n *narrower) narrow(rows int) {
	var chosen []Region
	for _, i := range n.hottest {
		covered := n.heatIn(chosen)
		if 100*covered >= hotCover*n.total {
			break
		}
		if slices.ContainsFunc(chosen, func(r Region) bool { return r.First <= i && i < r.End }) {
			continue
		}
		for _, spot := range n.spots(i, rows, chosen == nil) {
			n.Regions = joinRegions(slices.Concat(chosen, spot))
			worthIt := chosen == nil || 100*(n.heatIn(n.Regions)-covered) >= hotSpotFloor*n.total
			if worthIt && n.countHotRows() <= rows {
				chosen = n.Regions
				break
			}
		}
	}
	n.Regions = chosen
}

// spots returns the ways to show an instruction, best first: in its innermost loop, among its neighbours, and as a last
// resort alone. None parts a sample from its marked cause.
func (n *narrower) spots(i, rows int, mustShow bool) (spots [][]Region) {
	add := func(first, end int) {
		spot := []Region{{max(0, first-hotContext), min(len(n.Insts), end+hotContext)}}
		for at := spot[0].First; at < spot[0].End; at++ {
			for _, cause := range n.causes[at] {
				spot = append(spot, Region{cause, cause + 1})
			}
		}
		spots = append(spots, spot)
	}
	g := n.Graph()
	if id := g.LoopOf(i); id >= 0 && g.Loops[id].End-g.Loops[id].First <= rows {
		add(g.Loops[id].First, g.Loops[id].End)
	}
	add(i-1, i+1)
	if mustShow {
		alone := []Region{{i, i + 1}}
		if causes := n.causes[i]; causes != nil {
			alone = append(alone, Region{causes[0], causes[0] + 1})
		}
		spots = append(spots, alone)
	}
	return spots
}

// joinRegions sorts regions and joins those with so little between them that a gap would save no room.
func joinRegions(regions []Region) []Region {
	slices.SortFunc(regions, func(a, b Region) int { return a.First - b.First })
	joined := regions[:1]
	for _, r := range regions[1:] {
		if last := &joined[len(joined)-1]; r.First <= last.End+1 {
			last.End = max(last.End, r.End)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}
