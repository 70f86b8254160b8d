package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/perfdata"
)

// Request says what a profile must hold. The less it asks for, the less time and memory that takes.
type Request struct {
	input.Pass
	// Caller keeps only the samples that were taken in or under this function. Skid says which are in its inlined copies.
	Caller string
	Skid   resolve.Skid
	// Stacks and Branches keep call chains and the sums of branch stacks, where they were recorded.
	Stacks, Branches bool
	// Snapshots keeps some of the sampled registers and data addresses.
	Snapshots bool
	Labels    LabelSet
	Quantum   time.Duration // the length of a slice of time
	// Slices, if there is no Quantum, chooses one that cuts each recording into about this many.
	Slices int
	// Opens says whether an object's image is needed. If it is nil, all are.
	Opens func(*input.Object) bool
}

// LabelSet says which [Labels] tell counts apart.
type LabelSet uint8

// The labels.
const (
	ByComm   LabelSet = 1 << iota
	ByThread          // and by process
	ByCPU
	ByTime
	ByRun
	ByVariable // for the events of perf mem, which then keep their weights too
)

// reader is what the workers on one recording share.
type reader struct {
	Request
	resolver    *resolve.Resolver
	selection   *resolve.Selection // by Caller
	events      []input.Event
	commandRuns []perfdata.Run // those that were known before the first sample
	counters    []*counter
}

// Read sums the samples of a recording, and vets each binary that they reach before any is named. If no sample is
// under the caller, it returns the empty profile as well as a [resolve.NotFoundError].
func Read(rec input.Recording, resolver *resolve.Resolver, request Request) (*Profile, error) {
	d := rec.Describe()
	if request.Caller != "" && !d.HasChains() {
		return nil, input.NoChains(d.Path)
	}
	selection := resolver.SelectUnder(request.Caller, d.Events, request.Skid)
	p, err := read(rec, resolver, request, selection)
	if err == nil && rec.Rereadable() && selection.Widen() {
		resolver.Rewind()
		p, err = read(rec, resolver, request, selection)
	}
	if err != nil {
		return nil, err
	}
	return p, selection.Check()
}

func read(rec input.Recording, resolver *resolve.Resolver, request Request, selection *resolve.Selection) (*Profile, error) {
	d := rec.Describe()
	r := &reader{Request: request.fit(d), resolver: resolver, selection: selection, events: d.Events, commandRuns: rec.Runs()}
	err := rec.Scan(r.Pass, func() func(*input.Sample) {
		c := r.newCounter()
		r.counters = append(r.counters, c)
		return c.add
	})
	if err != nil {
		return nil, err
	}

	for _, c := range r.counters {
		c.flush()
		c.walker = nil // what it has learnt can be as large as the sums
	}
	resolver.EndWalks()
	if r.Labels&ByRun != 0 && len(rec.Runs()) > max(1, len(r.commandRuns)) {
		resolver.Rewind()
		return read(rec, resolver, request, selection) // in the form of a pipe, the runs come after their samples
	}

	b := Builder{HasStacks: r.Stacks, Metadata: Metadata{Made: d.Made, Duration: d.Duration, Quantum: r.Quantum, VectorSize: d.VectorSize, Lost: rec.Lost()}}
	binaries := r.addBinaries(&b)
	events := r.addEvents(&b, d)
	r.makeRoom(&b)
	for _, c := range r.counters {
		c.pour(&b, binaries, events)
		*c = counter{} // so that its memory can serve the builder
	}
	b.CommandRuns = commandRuns(rec.Runs(), d.Events)
	b.Notes = resolver.Notes(rec)
	return b.Profile(), nil
}

// fit drops from a request what a recording lacks, and asks for the fields that the rest takes.
func (r Request) fit(d *input.Description) Request {
	r.Stacks = r.Stacks && d.HasChains()
	if r.Stacks || r.Caller != "" {
		r.Fields |= input.ChainFields
	}
	if r.Quantum == 0 && r.Slices > 0 {
		const guess = 20 * time.Second // for a recording that does not say how long it is
		r.Quantum = time.Millisecond
		// By doubling, the slices of a shorter recording fit into those of a longer.
		for r.Quantum <= cmp.Or(d.Duration, guess)/time.Duration(2*r.Slices) {
			r.Quantum *= 2
		}
	}
	if r.Quantum <= 0 || !d.Has(perfdata.FieldTime) {
		r.Labels &^= ByTime
	}
	r.Branches = r.Branches && slices.ContainsFunc(d.Events, func(e input.Event) bool { return e.Branches != input.NoBranches })
	if r.Branches {
		r.Fields |= perfdata.FieldBranchStack
	}
	r.Snapshots = r.Snapshots && snapshotFields(d) != 0
	if r.Snapshots {
		r.Fields |= snapshotFields(d)
	}
	if !slices.ContainsFunc(d.Events, func(e input.Event) bool { return e.RecordsMemory() }) {
		r.Labels &^= ByVariable
	}
	if r.Labels&ByVariable != 0 {
		r.Fields |= input.MemoryFields
	}
	return r
}

// makeRoom spares the builder growing, which copies.
func (r *reader) makeRoom(b *Builder) {
	counts, calls := 0, 0
	for _, c := range r.counters {
		counts += len(c.counts.Entries)
		calls += len(c.calls.Entries)
	}
	b.counts = make([]Count, 0, counts)
	b.stacks.Reserve(calls)
}

// addEvents adds the events that were asked for, and returns the builder's number for each of the recording's.
func (r *reader) addEvents(b *Builder, d *input.Description) []EventID {
	wanted, _ := d.Select(r.Filter.Events) // the scan has checked the names
	for i, e := range d.Events {
		wanted[i] = wanted[i] && (!e.Dummy || len(r.Filter.Events) > 0)
	}
	for _, c := range r.counters {
		for i := range c.counts.Entries {
			wanted[c.counts.Entries[i].Key.event] = true
		}
	}
	var events []input.Event
	ids := make([]EventID, len(d.Events))
	for i, e := range d.Events {
		if wanted[i] {
			ids[i] = EventID(len(events))
			events = append(events, e)
		}
	}
	b.Events(events...) // an empty builder numbers them in order
	return ids
}

// addBinaries opens and vets the objects that were reached, and returns the builder's number for each, by its index.
func (r *reader) addBinaries(b *Builder) []binaryID {
	var objects []*input.Object
	for _, c := range r.counters {
		for _, object := range c.reached() {
			objects = withObject(objects, object)
		}
	}
	binaries := make([]*resolve.Binary, len(objects))
	parallel.Each(len(objects), func(i int) {
		switch object := objects[i]; {
		case object == nil:
		case r.Opens == nil || r.Opens(object):
			binaries[i] = r.resolver.Binary(object)
		default:
			binaries[i] = r.resolver.Unopened(object)
		}
	})
	r.vet(binaries)

	ids := make([]binaryID, len(binaries))
	for i, binary := range binaries {
		if binary != nil {
			ids[i] = b.binaries.id(binary)
		}
	}
	return ids
}

// vet replaces each unproven binary with the verdict on it.
func (r *reader) vet(binaries []*resolve.Binary) {
	unproven := func(b *resolve.Binary) bool { return b != nil && b.Unproven() }
	if !slices.ContainsFunc(binaries, unproven) {
		return
	}
	evidence := make([]resolve.Evidence, len(binaries))
	for _, c := range r.counters {
		c.eachSite(func(site input.Site, proof resolve.Proof) {
			if i := site.Object.Index; unproven(binaries[i]) {
				evidence[i].Add(site.Offset, proof)
			}
		})
	}
	parallel.Each(len(binaries), func(i int) {
		if unproven(binaries[i]) {
			binaries[i] = r.resolver.Vet(binaries[i].Object, evidence[i])
		}
	})
}
