package annotate

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/symbolize"
)

func (g *gatherer) addSites(sites *profile.Sites) {
	counts := sites.Take()
	for i := range counts {
		count := &counts[i]
		count.Event = g.events[count.Event]
		g.Events[count.Event].Total.Add(count.Tally)
	}
	objects := symbolize.ByObject(counts, func(count profile.SiteCount) input.Site { return count.Site })
	parallel.Each(len(objects), func(i int) {
		if g.wants(objects[i][0].Object) {
			g.addObject(objects[i])
		}
	})
}

func (g *gatherer) wants(object *input.Object) bool {
	return symbolize.Among(object, g.DSOs)
}

// addObject places the samples of one object in its functions.
func (g *gatherer) addObject(counts []profile.SiteCount) {
	object := counts[0].Object
	img, err := g.open(object)
	var found []*Entry
	var stray Costs
	if err == nil {
		found, stray = g.sortIntoFunctions(img, counts)
		if img.Unproven {
			err = checkStarts(img, counts)
		}
	}
	if err != nil {
		var all Costs
		for _, count := range counts {
			all.add(count.Event, count.Tally)
		}
		g.opened.set(object, opened{err: err})
		g.miss(object.Path, err.Error(), all)
		return
	}
	if stray != nil {
		g.miss(img.Name, symbolize.InNoFunction(img), stray)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, e := range found {
		if known := g.entries[entryKey{img, e.Symbol.Addr}]; known != nil {
			known.Costs.Add(e.Costs)
			known.hits = mergeHits(known.hits, e.hits)
		} else {
			g.entries[entryKey{img, e.Symbol.Addr}] = e
		}
	}
}

// sortIntoFunctions returns new entries for the counts, and the cost that lies in no function.
func (g *gatherer) sortIntoFunctions(img *image.Image, counts []profile.SiteCount) (found []*Entry, stray Costs) {
	slices.SortFunc(counts, func(a, b profile.SiteCount) int { return cmp.Compare(a.Offset, b.Offset) })
	places := 0
	for i := range counts {
		if i == 0 || counts[i].Offset != counts[i-1].Offset {
			places++
		}
	}
	// The hits and their costs share two allocations.
	hits, costs := make([]hit, 0, places), make(Costs, places*len(g.Events))
	var e *Entry
	for _, count := range counts {
		addr, mapped := img.Address(count.Offset)
		sym, named := img.Function(addr)
		if !mapped || !named {
			stray.add(count.Event, count.Tally)
			continue
		}
		if e == nil || e.Symbol.Addr != sym.Addr {
			e = &Entry{Image: img, Symbol: sym, profile: g.Profile}
			found, hits = append(found, e), hits[len(hits):]
		}
		if len(hits) == 0 || hits[len(hits)-1].addr != addr {
			hits = append(hits, hit{addr: addr, costs: costs[:len(g.Events):len(g.Events)]})
			e.hits, costs = slices.Clip(hits), costs[len(g.Events):]
		}
		h := &hits[len(hits)-1]
		h.costs.add(count.Event, count.Tally)
		e.Costs.add(count.Event, count.Tally)
		if count.Exact > 0 {
			h.exact.add(count.Event, count.ExactTally())
		}
	}
	return found, stray
}

// mergeHits returns the hits of both lists, in order and with one for each address.
func mergeHits(a, b []hit) []hit {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b hit) int { return cmp.Compare(a.addr, b.addr) })
	merged := all[:0]
	for _, h := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].addr == h.addr {
			merged[last].costs.Add(h.costs)
			merged[last].exact.Add(h.exact)
		} else {
			merged = append(merged, h)
		}
	}
	return merged
}

// checkStarts rejects a file that only its name vouches for, if the samples show it to be another build.
func checkStarts(img *image.Image, counts []profile.SiteCount) error {
	offsets := make([]image.Offset, len(counts))
	for i, count := range counts {
		offsets[i] = count.Offset
	}
	var starts symbolize.Starts
	starts.Add(img, offsets)
	return starts.Err(img)
}
