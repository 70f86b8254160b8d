// Package profile holds the one result that every query reads: events, locations, one shared table of stacks, and
// counts by label. It knows no format and no view.
//
// A [Profile] never changes. [Read] makes one from a recording, and [Merge] and [Profile.Filter] make new ones from
// old. It holds only what was asked for, and finds its functions when they are first needed.
package profile

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Profile is the samples of one or more recordings, summed. Nothing that it holds may be changed.
type Profile struct {
	Events []EventSum
	// Counts are in the order of their locations. Among those of one location, the order means nothing.
	Counts []Count
	// Labels is indexed by [LabelsID].
	Labels []Labels
	// Branches and Runs sum the branch stacks, in no order that means anything.
	Branches []Branch
	Runs     []Run
	// Snapshots holds what some of the samples at each location showed of their threads.
	Snapshots map[LocationID][]findings.Snapshot
	// HasStacks is set if call chains were read. If not, no count has callers.
	HasStacks bool
	Metadata

	stacks    []Stack // by StackID, less one
	sites     []site  // by LocationID
	locations func() []resolve.Location
}

// Metadata is what a profile's recordings say of themselves.
type Metadata struct {
	Made        time.Time     // when the last of them ended; zero if that is unknown
	Duration    time.Duration // of them all together
	Quantum     time.Duration // the longest slice of time that labels stand for
	VectorSize  uint8         // the least of the recordings' [input.Description.VectorSize]
	Lost        uint64        // samples
	Notes       []string      // what is missing or in doubt, a line each
	CommandRuns []CommandRun  // in the order of the recordings
}

// The numbers of a profile's parts, but for those of events and locations, depend on how the work was shared out. No
// output may follow their order.
type (
	// EventID numbers an event.
	EventID int32
	// LocationID numbers a location, in the order of binaries and offsets.
	LocationID int32
	// StackID is zero for no stack. A stack comes after that of its caller.
	StackID int32
	// LabelsID numbers a set of labels.
	LabelsID int32
)

// Count is samples that are alike in all that was asked for.
type Count struct {
	Key
	Sum
}

// Key is what samples have in common.
type Key struct {
	Location LocationID // of the sampled instruction
	Callers  StackID
	Labels   LabelsID
	Event    EventID
	Exact    bool // the hardware vouches that the sampled instruction is the cause
}

// Sum is what samples add up to.
type Sum struct {
	Cost
	Weight uint64 // as a rule the latency of an access, in cycles
}

func (s *Sum) add(other Sum) {
	s.Add(other.Cost)
	s.Weight += other.Weight
}

// AddTo adds the count to the costs of all events.
func (c *Count) AddTo(costs *Costs) { costs.AddAt(int(c.Event), c.Cost) }

// Stack is a call, with the calls that led to it.
type Stack struct {
	Location LocationID // some byte of the call, or the instruction that entered the kernel
	Callers  StackID
}

// Labels is who ran, and when. What was not asked for is zero, and a number that was not recorded is -1.
type Labels struct {
	Comm          string
	PID, TID, CPU int32
	Time          uint64 // the start of a slice, in nanoseconds
	Run           int32  // one more than an index in [Span.CommandRuns]
	Variable      resolve.Variable
	// Latest is the time of the last sample that has the rest, which tells a thread's last name from its others.
	Latest uint64
}

type site struct {
	binary *resolve.Binary
	offset image.Offset
}

// Locations is indexed by [LocationID]. Each function has one pointer throughout.
func (p *Profile) Locations() []resolve.Location { return p.locations() }

// Stacks returns the number of stacks, which are numbered from one.
func (p *Profile) Stacks() int { return len(p.stacks) }

// Stack returns a stack, which must not be number zero.
func (p *Profile) Stack(id StackID) Stack { return p.stacks[id-1] }

// Calls yields the calls of a stack, the innermost first.
func (p *Profile) Calls(id StackID) iter.Seq[LocationID] {
	return func(yield func(LocationID) bool) {
		for id != 0 && yield(p.stacks[id-1].Location) {
			id = p.stacks[id-1].Callers
		}
	}
}

// CompareStacks orders stacks by their locations, the innermost first.
func (p *Profile) CompareStacks(a, b StackID) int {
	for a != b && a != 0 && b != 0 {
		x, y := p.Stack(a), p.Stack(b)
		if x.Location != y.Location {
			return cmp.Compare(x.Location, y.Location)
		}
		a, b = x.Callers, y.Callers
	}
	return cmp.Compare(a, b)
}

// Functions returns the functions of the locations, in their order.
func (p *Profile) Functions() (functions []*resolve.Function) {
	for _, l := range p.Locations() {
		if l.Function != nil {
			functions = append(functions, l.Function)
		}
	}
	return slices.Compact(functions)
}

// Around returns the counts of a sampled location, and of its neighbours in the same function and binary.
func (p *Profile) Around(id LocationID) []Count {
	locations := p.Locations()
	beside := func(count *Count) bool {
		l := &locations[count.Location]
		return l.Function == locations[id].Function && l.Binary == locations[id].Binary
	}
	first, _ := slices.BinarySearchFunc(p.Counts, id, func(c Count, id LocationID) int { return cmp.Compare(c.Location, id) })
	end := first
	for first > 0 && beside(&p.Counts[first-1]) {
		first--
	}
	for end < len(p.Counts) && beside(&p.Counts[end]) {
		end++
	}
	return p.Counts[first:end:end]
}

// AppendExecuted appends the addresses at which some counts show an instruction to start.
func (p *Profile) AppendExecuted(addrs []disasm.Addr, counts []Count) []disasm.Addr {
	locations := p.Locations()
	for i := range counts {
		addr := locations[counts[i].Location].Addr
		repeated := len(addrs) > 0 && addrs[len(addrs)-1] == addr
		if !repeated && p.Events[counts[i].Event].Trigger != input.Runtime {
			addrs = append(addrs, addr)
		}
	}
	return addrs
}

// Samples returns the number of samples of all events.
func (p *Profile) Samples() (sum uint64) {
	for _, e := range p.Events {
		sum += e.Total.Samples
	}
	return sum
}

// Share returns a cost as a percentage of all of an event's samples.
func (p *Profile) Share(c Costs, event int) float64 {
	return Measure{}.Of(c.At(event), p.Events[event].Total)
}

// Percent returns a part as a percentage of the whole that holds it, or if the measure is global, of its event.
func (p *Profile) Percent(m Measure, part, whole Costs, event int) float64 {
	if m.Global {
		return m.Of(part.At(event), p.Events[event].Total)
	}
	return m.Of(part.At(event), whole.At(event))
}

// Filter returns a profile of the counts that keep accepts. It has the same locations, stacks and labels, and no
// branches or snapshots, since those are not kept by sample.
func (p *Profile) Filter(keep func(*Count) bool) *Profile {
	part := *p
	part.Branches, part.Runs, part.Snapshots = nil, nil, nil
	shared := 0 // up to the first count that goes, there is nothing to copy
	for shared < len(p.Counts) && keep(&p.Counts[shared]) {
		shared++
	}
	part.Counts = slices.Clip(p.Counts[:shared])
	for i := shared + 1; i < len(p.Counts); i++ {
		if keep(&p.Counts[i]) {
			part.Counts = append(part.Counts, p.Counts[i])
		}
	}
	part.Events = slices.Clone(p.Events)
	part.total()
	return &part
}

// WithoutStacks returns the profile with the same counts, of which none has callers.
func (p *Profile) WithoutStacks() *Profile {
	if !p.HasStacks {
		return p
	}
	flat := *p
	flat.HasStacks = false
	flat.stacks = nil
	flat.Counts = slices.Clone(p.Counts)
	for i := range flat.Counts {
		flat.Counts[i].Callers = 0
	}
	return &flat
}

// total sets the events' totals from the counts.
func (p *Profile) total() {
	for i := range p.Events {
		p.Events[i] = EventSum{Event: p.Events[i].Event}
	}
	for i := range p.Counts {
		p.Events[p.Counts[i].Event].Add(&p.Counts[i])
	}
}

// locate finds the function of each site.
func locate(sites []site) []resolve.Location {
	locations := make([]resolve.Location, len(sites))
	for i, s := range sites {
		locations[i].Binary, locations[i].Offset = s.binary, s.offset
	}
	resolve.Locate(locations)
	return locations
}

// ByBinary cuts items that are in the order of their locations into a list for each binary, the longest first.
func ByBinary[T any](p *Profile, items []T, location func(T) LocationID) [][]T {
	return parallel.Runs(items, func(item *T) *resolve.Binary { return p.sites[location(*item)].binary })
}
