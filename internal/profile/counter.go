package profile

import (
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/resolve"
)

// counter is one worker's sums, by site. What was not asked for costs nothing.
type counter struct {
	*reader
	walker *resolve.Walker   // nil unless stacks are read
	caller *resolve.Selector // nil unless there is one

	objects  []*input.Object // those that were reached, by their index
	counts   intern.Table[countKey, Sum]
	waiting  batch
	calls    intern.Table[callKey, input.Role]
	labels   []Labels
	labelIDs map[Labels]LabelsID
	branchCounter
	snapshotter

	// The labels and the calls, outermost first, of the last sample. The next mostly shares them.
	lastLabels LabelsID
	lastCalls  []numberedCall
}

// The keys hold the worker's own numbers, and the recording's of objects and events. With no pointers, they are no
// work for the garbage collector.
type countKey struct {
	callKey
	labels LabelsID
	event  EventID
	exact  bool
}

type callKey struct {
	offset  image.Offset
	object  uint32
	callers StackID
}

func (k callKey) hash(rest uint64) uint64 {
	return intern.Hash(uint64(k.offset)^rest<<32, intern.Pair(k.object, k.callers))
}

// batch is samples that wait to be counted together, since that spares waiting for memory on behalf of each.
type batch struct {
	size   int
	hashes [intern.Batch]uint64
	counts [intern.Batch]intern.Entry[countKey, Sum]
}

type numberedCall struct {
	input.Site
	stack StackID
}

func (r *reader) newCounter() *counter {
	c := &counter{reader: r, caller: r.selection.NewSelector(), labels: []Labels{{}}, labelIDs: map[Labels]LabelsID{{}: 0}}
	if r.Stacks || r.Caller != "" {
		c.walker = r.resolver.NewWalker()
	}
	return c
}

func (c *counter) add(s *input.Sample) {
	var stack StackID
	if c.walker != nil {
		callers, known := c.walker.Callers(s)
		switch {
		case c.caller != nil && !c.caller.Keeps(s, callers):
			return
		case !c.Stacks:
		case known == nil:
			stack = c.stack(callers)
		case *known == 0:
			stack = c.stack(callers)
			*known = int32(stack)
		default:
			stack = StackID(*known)
		}
	}
	key := countKey{callKey: c.key(s.Site, stack), event: EventID(s.Event), exact: s.ExactIP}
	sum := Sum{Cost: Cost{s.Count, s.Period}}
	if c.Labels != 0 {
		key.labels = c.label(s)
		if c.Labels&ByVariable != 0 && c.events[s.Event].RecordsMemory() {
			sum.Weight = s.Weight
		}
	}
	hash := key.hash(uint64(key.labels)<<8 + uint64(s.Event))
	if c.counts.FitsCache() {
		c.counts.At(hash, key).add(sum)
	} else {
		c.postpone(hash, key, sum)
	}
	if c.Snapshots {
		c.snapshotter.add(s, &c.events[s.Event])
	}
	if c.Branches && c.events[s.Event].Branches != input.NoBranches {
		c.branchCounter.add(s, c.events[s.Event].Branches)
	}
}

func (c *counter) postpone(hash uint64, key countKey, sum Sum) {
	b := &c.waiting
	b.hashes[b.size] = hash
	b.counts[b.size].Key = key
	b.counts[b.size].Value = sum
	b.size++
	if b.size == intern.Batch {
		c.flush()
	}
}

// flush counts the samples that wait.
func (c *counter) flush() {
	hashes := c.waiting.hashes[:c.waiting.size]
	c.counts.Prefetch(hashes)
	for i, hash := range hashes {
		count := &c.waiting.counts[i]
		c.counts.At(hash, count.Key).add(count.Value)
	}
	c.waiting.size = 0
}

// key takes note of the site's object.
func (c *counter) key(site input.Site, callers StackID) callKey {
	index := site.Object.Index
	if int(index) >= len(c.objects) || c.objects[index] == nil {
		c.objects = withObject(c.objects, site.Object)
	}
	return callKey{site.Offset, index, callers}
}

func withObject(objects []*input.Object, object *input.Object) []*input.Object {
	if missing := int(object.Index) + 1 - len(objects); missing > 0 {
		objects = append(objects, make([]*input.Object, missing)...)
	}
	objects[object.Index] = object
	return objects
}

// stack numbers a chain of calls. It looks up only those in which it differs from the last.
func (c *counter) stack(callers []input.PC) (id StackID) {
	for depth := range callers {
		pc := &callers[len(callers)-1-depth]
		site := pc.Instruction()
		if depth >= len(c.lastCalls) || c.lastCalls[depth].Site != site {
			key := c.key(site, id)
			id = 1 + StackID(c.calls.Number(key.hash(0), key))
			c.calls.Entries[id-1].Value = pc.Role
			c.lastCalls = append(c.lastCalls[:depth], numberedCall{site, id})
		}
		id = c.lastCalls[depth].stack
	}
	return id
}

func (c *counter) label(s *input.Sample) LabelsID {
	var labels Labels
	if c.Labels&ByComm != 0 {
		labels.Comm = s.Comm()
	}
	if c.Labels&ByThread != 0 {
		labels.PID, labels.TID = s.PID, s.TID
	}
	if c.Labels&ByCPU != 0 {
		labels.CPU = s.CPU
	}
	if c.Labels&ByTime != 0 {
		labels.Time = s.Time - s.Time%uint64(c.Quantum)
	}
	if c.Labels&ByRun != 0 {
		labels.Run = runAt(c.commandRuns, s.Time)
	}
	if c.Labels&ByVariable != 0 && c.events[s.Event].RecordsMemory() {
		labels.Variable = c.resolver.Variable(s)
	}

	last := c.labels[c.lastLabels]
	last.Latest = 0
	if labels != last {
		id, known := c.labelIDs[labels]
		if !known {
			id = LabelsID(len(c.labels))
			c.labelIDs[labels] = id
			c.labels = append(c.labels, labels)
		}
		c.lastLabels = id
	}
	latest := &c.labels[c.lastLabels].Latest
	*latest = max(*latest, s.Time)
	return c.lastLabels
}

// reached returns the objects that hold the counter's sites, some more than once.
func (c *counter) reached() []*input.Object {
	objects := slices.DeleteFunc(slices.Clone(c.objects), func(object *input.Object) bool { return object == nil })
	for _, e := range c.branches.Entries {
		objects = append(objects, e.Key[0].Object, e.Key[1].Object)
	}
	return objects
}

// eachSite visits every site that the counter holds, with what the recording proves to be there.
func (c *counter) eachSite(visit func(input.Site, resolve.Proof)) {
	site := func(key callKey) input.Site { return input.Site{Object: c.objects[key.object], Offset: key.offset} }
	for i := range c.counts.Entries {
		key := &c.counts.Entries[i].Key
		if c.events[key.event].Trigger == input.Runtime {
			visit(site(key.callKey), resolve.NoProof)
		} else {
			visit(site(key.callKey), resolve.Executed)
		}
	}
	for _, e := range c.calls.Entries {
		visit(site(e.Key), resolve.ProofOf(e.Value))
	}
	for i := range c.branches.Entries {
		ends := &c.branches.Entries[i].Key
		visit(ends[0], resolve.Branched)
		visit(ends[1], resolve.Executed)
	}
}

// pour adds the sums to a builder, given its numbers for the recording's objects and events.
func (c *counter) pour(b *Builder, binaries []binaryID, events []EventID) {
	location := func(site input.Site) LocationID { return b.location(binaries[site.Object.Index], site.Offset) }
	stacks := make([]StackID, 1+len(c.calls.Entries))
	for i, e := range c.calls.Entries {
		stacks[1+i] = b.Stack(Stack{b.location(binaries[e.Key.object], e.Key.offset), stacks[e.Key.callers]})
	}
	labels := make([]LabelsID, len(c.labels))
	for i := range labels {
		labels[i] = b.Labels(c.labels[i])
	}
	for part := range slices.Chunk(c.counts.Entries, intern.Batch) {
		hashes := c.waiting.hashes[:len(part)]
		for i := range part {
			hashes[i] = siteKey{part[i].Key.offset, binaries[part[i].Key.object]}.hash()
		}
		b.sites.Prefetch(hashes)
		for i := range part {
			key := &part[i].Key
			b.Add(Count{Key{b.location(binaries[key.object], key.offset), stacks[key.callers], labels[key.labels], events[key.event], key.exact}, part[i].Value})
		}
	}
	for site, s := range c.snapshots {
		b.AddSnapshots(location(site), s.kept...)
	}
	for _, e := range c.branches.Entries {
		b.AddBranch(Branch{location(e.Key[0]), location(e.Key[1]), e.Value})
	}
	for _, e := range c.runs.Entries {
		b.AddRun(Run{location(e.Key[0]), location(e.Key[1]), e.Value})
	}
}
