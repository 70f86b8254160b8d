package profile

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
)

// AppendCauses appends the address to blame for each of some counts of one function. It decodes the function into body.
// Without code, a count stays where it was recorded.
func (p *Profile) AppendCauses(causes []disasm.Addr, counts []Count, skid resolve.Skid, body *resolve.Body) []disasm.Addr {
	locations := p.Locations()
	moves := slices.ContainsFunc(counts, func(c Count) bool { return !c.Exact && skid.Shifts(p.Events[c.Event].Trigger) })
	if moves {
		function := locations[counts[0].Location].Function
		moves = function != nil && body.Decode(function, p.AppendExecuted(nil, counts)) == nil
	}
	for _, count := range counts {
		addr := locations[count.Location].Addr
		if i, inside := body.Index(addr); moves && inside {
			addr = body.Insts[skid.Blame(body, i, p.Events[count.Event].Trigger, count.Exact)].Addr
		}
		causes = append(causes, addr)
	}
	return causes
}

// Blamed returns the profile with each sample at its cause, for figures about source. It has the same functions and
// stacks, other numbers for its locations, and no branches or snapshots.
func (p *Profile) Blamed(skid resolve.Skid) *Profile { return p.BlamedIn(skid, everywhere) }

func everywhere(*resolve.Function) bool { return true }

// BlamedIn is like [Profile.Blamed], but moves only the samples of some functions, and decodes no others.
func (p *Profile) BlamedIn(skid resolve.Skid, wanted func(*resolve.Function) bool) *Profile {
	if !slices.ContainsFunc(p.Events, func(e EventSum) bool { return skid.Shifts(e.Trigger) }) {
		return p
	}
	old := p.Locations()
	causes := p.causesIn(skid, wanted)

	// A cause is in its sample's function, so sorting the places of each function keeps the order of locations.
	type place struct {
		like LocationID // one of the old ones in the same function
		addr disasm.Addr
		id   *LocationID
	}
	offset := func(at place) image.Offset { return old[at.like].Offset + image.Offset(at.addr-old[at.like].Addr) }
	blamed := *p
	blamed.Counts, blamed.stacks = slices.Clone(p.Counts), slices.Clone(p.stacks)
	blamed.Branches, blamed.Runs, blamed.Snapshots = nil, nil, nil
	renumbered := make([]LocationID, len(old))
	locations := make([]resolve.Location, 0, len(old)+len(old)/2)
	blamed.sites = make([]site, 0, cap(locations))
	var places []place
	next := 0 // in the counts
	for id := range LocationID(len(old)) {
		places = append(places, place{id, old[id].Addr, &renumbered[id]})
		for ; next < len(p.Counts) && p.Counts[next].Location == id; next++ {
			places = append(places, place{id, causes[next], &blamed.Counts[next].Location})
		}
		if int(id)+1 < len(old) && old[id+1].Binary == old[id].Binary && old[id+1].Function == old[id].Function {
			continue
		}
		slices.SortFunc(places, func(a, b place) int { return cmp.Compare(offset(a), offset(b)) })
		for i, at := range places {
			if i == 0 || offset(at) != offset(places[i-1]) {
				l := old[at.like]
				l.Offset, l.Addr = offset(at), at.addr
				locations = append(locations, l)
				blamed.sites = append(blamed.sites, site{l.Binary, l.Offset})
			}
			*at.id = LocationID(len(locations) - 1)
		}
		places = places[:0]
	}
	for i := range blamed.stacks {
		blamed.stacks[i].Location = renumbered[blamed.stacks[i].Location]
	}
	slices.SortFunc(blamed.Counts, func(a, b Count) int { return cmp.Compare(a.Location, b.Location) })
	blamed.locations = func() []resolve.Location { return locations }
	return &blamed
}

// Causes returns the address to blame for each count.
func (p *Profile) Causes(skid resolve.Skid) []disasm.Addr { return p.causesIn(skid, everywhere) }

var spareBodies = sync.Pool{New: func() any { return new(resolve.Body) }}

func (p *Profile) causesIn(skid resolve.Skid, wanted func(*resolve.Function) bool) []disasm.Addr {
	type stretch struct{ first, end int }
	var functions []stretch
	for first := 0; first < len(p.Counts); {
		end := first + len(p.Around(p.Counts[first].Location))
		functions = append(functions, stretch{first, end})
		first = end
	}
	causes := make([]disasm.Addr, len(p.Counts))
	parallel.InParts([][]stretch{functions}, func(part []stretch) {
		body := spareBodies.Get().(*resolve.Body)
		defer spareBodies.Put(body)
		for _, s := range part {
			here := skid
			if f := p.Locations()[p.Counts[s.first].Location].Function; f == nil || !wanted(f) {
				here = resolve.SkidNone
			}
			p.AppendCauses(causes[s.first:s.first], p.Counts[s.first:s.end], here, body)
		}
	})
	return causes
}
