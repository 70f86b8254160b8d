package profile

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
)

// A Builder makes a profile, summing what is equal. The numbers that it gives out are its own, and are not those of
// the profile. The zero value is empty.
type Builder struct {
	Metadata
	HasStacks bool

	events    []rankedEvent
	eventIDs  map[eventKey]EventID
	binaries  binaryTable
	sites     intern.Table[siteKey, struct{}]
	stacks    intern.Table[Stack, struct{}]
	labels    []Labels
	labelIDs  map[Labels]LabelsID
	counts    []Count
	summed    int // how many counts there were when equal ones were last summed
	snapshots snapshotsBy[LocationID]
	branches  intern.Table[[2]LocationID, Outcomes]
	runs      intern.Table[[2]LocationID, Timing]
}

// eventKey matches the events of several recordings. One recording can have two of the same name.
type eventKey struct {
	name string
	nth  int
}

// rankedEvent is an event with the earliest place that it has in any recording.
type rankedEvent struct {
	input.Event
	rank int
}

type siteKey struct {
	offset image.Offset
	binary binaryID
}

func (k siteKey) hash() uint64 { return intern.Hash(uint64(k.offset), uint64(k.binary)) }

// Events adds the events of one recording, and returns their numbers.
func (b *Builder) Events(events ...input.Event) []EventID {
	if b.eventIDs == nil {
		b.eventIDs = map[eventKey]EventID{}
	}
	ids := make([]EventID, len(events))
	namesakes := map[string]int{}
	for rank, e := range events {
		key := eventKey{e.Name, namesakes[e.Name]}
		namesakes[e.Name]++
		id, known := b.eventIDs[key]
		if !known {
			id = EventID(len(b.events))
			b.eventIDs[key] = id
			b.events = append(b.events, rankedEvent{e, rank})
		}
		b.events[id].join(e, rank)
		ids[rank] = id
	}
	return ids
}

// join takes in another recording's account of the event, in a way that does not depend on which came first.
func (e *rankedEvent) join(other input.Event, rank int) {
	e.rank = min(e.rank, rank)
	e.Fields |= other.Fields
	e.Chains = e.Chains || other.Chains
	e.Branches = max(e.Branches, other.Branches)
	e.Trigger = max(e.Trigger, other.Trigger)
	if e.Group != other.Group {
		e.Group = input.Group{}
	}
}

// Location returns the number of a place in a binary.
func (b *Builder) Location(binary *resolve.Binary, offset image.Offset) LocationID {
	return b.location(b.binaries.id(binary), offset)
}

func (b *Builder) location(binary binaryID, offset image.Offset) LocationID {
	key := siteKey{offset, binary}
	return LocationID(b.sites.Number(key.hash(), key))
}

// Stack returns the number of a stack.
func (b *Builder) Stack(stack Stack) StackID {
	return 1 + StackID(b.stacks.Number(intern.Hash(uint64(stack.Location), uint64(stack.Callers)), stack))
}

// Labels returns the number of a set of labels. Each count needs one, if only the empty set.
func (b *Builder) Labels(labels Labels) LabelsID {
	latest := labels.Latest
	labels.Latest = 0
	if v := &labels.Variable; v.Binary != nil {
		v.Binary = b.binaries.first[b.binaries.id(v.Binary)]
	}
	id, known := b.labelIDs[labels]
	if !known {
		if b.labelIDs == nil {
			b.labelIDs = map[Labels]LabelsID{}
		}
		id = LabelsID(len(b.labels))
		b.labelIDs[labels] = id
		b.labels = append(b.labels, labels)
	}
	b.labels[id].Latest = max(b.labels[id].Latest, latest)
	return id
}

// Add adds samples.
func (b *Builder) Add(c Count) { b.counts = append(b.counts, c) }

// AddBranch adds entries of branch stacks.
func (b *Builder) AddBranch(branch Branch) {
	b.branches.At(intern.Hash(uint64(branch.From), uint64(branch.To)), [2]LocationID{branch.From, branch.To}).Add(branch.Outcomes)
}

// AddRun adds code that ran between two recorded branches.
func (b *Builder) AddRun(run Run) {
	b.runs.At(intern.Hash(uint64(run.First), uint64(run.Last)), [2]LocationID{run.First, run.Last}).Add(run.Timing)
}

// Profile returns what has been added, in an order that does not depend on the order of adding. It uses the builder up.
func (b *Builder) Profile() *Profile {
	p := &Profile{Metadata: b.Metadata, HasStacks: b.HasStacks, Labels: slices.Clone(b.labels)}
	binaries := b.binaries.settle()
	events := b.sortEvents(p)
	locations := b.sortSites(p, binaries)
	for i := range b.counts {
		count := &b.counts[i]
		count.Location, count.Event = locations[count.Location], events[count.Event]
	}
	p.Counts = sumCounts(b.counts, len(locations))
	b.settleSnapshots(p, locations)

	p.stacks = make([]Stack, len(b.stacks.Entries))
	for i, e := range b.stacks.Entries {
		p.stacks[i] = Stack{locations[e.Key.Location], e.Key.Callers}
	}
	for i := range p.Labels {
		if v := &p.Labels[i].Variable; v.Binary != nil {
			v.Binary = binaries[b.binaries.id(v.Binary)]
		}
	}
	for _, e := range b.branches.Entries {
		p.Branches = append(p.Branches, Branch{locations[e.Key[0]], locations[e.Key[1]], e.Value})
	}
	for _, e := range b.runs.Entries {
		p.Runs = append(p.Runs, Run{locations[e.Key[0]], locations[e.Key[1]], e.Value})
	}
	sites := p.sites
	p.locations = sync.OnceValue(func() []resolve.Location { return locate(sites) })
	p.total()
	return p
}

// sortEvents gives the profile its events, and returns the number there of each of the builder's.
func (b *Builder) sortEvents(p *Profile) []EventID {
	ids := make([]EventID, len(b.events))
	for _, old := range order(b.events, func(a, b rankedEvent) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.Name, b.Name)) }) {
		ids[old] = EventID(len(p.Events))
		p.Events = append(p.Events, EventSum{Event: b.events[old].Event})
	}
	return ids
}

// sortSites gives the profile its sites, and returns the number there of each of the builder's.
func (b *Builder) sortSites(p *Profile, binaries []*resolve.Binary) []LocationID {
	sizes := make([]int, len(binaries))
	for _, e := range b.sites.Entries {
		sizes[e.Key.binary]++
	}
	lists := make([][]numbered, len(binaries))
	room := make([]numbered, len(b.sites.Entries))
	for binary, size := range sizes {
		lists[binary], room = room[:0:size], room[size:]
	}
	for old, e := range b.sites.Entries {
		lists[e.Key.binary] = append(lists[e.Key.binary], numbered{e.Key.offset, int32(old)})
	}
	parallel.Each(len(lists), func(i int) { lists[i] = sortByOffset(lists[i]) })

	ids := make([]LocationID, len(b.sites.Entries))
	p.sites = make([]site, 0, len(ids))
	for _, binary := range order(binaries, (*resolve.Binary).Compare) {
		for _, s := range lists[binary] {
			ids[s.old] = LocationID(len(p.sites))
			p.sites = append(p.sites, site{binaries[binary], s.offset})
		}
	}
	return ids
}
