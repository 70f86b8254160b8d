package profile

import (
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/resolve"
)

// counter is one worker's sums, by site. What was not asked for costs nothing.
type counter struct {
	*reader
	walker *resolve.Walker       // nil unless stacks are read
	caller *resolve.CallerFilter // nil unless there is one

	counts   intern.Table[countKey, Sum]
	calls    intern.Table[callKey, struct{}]
	labels   []Labels
	labelIDs map[Labels]LabelsID
	branchCounter
	snapshotter

	// The labels and the calls, outermost first, of the last sample. The next mostly shares them.
	lastLabels LabelsID
	lastCalls  []numberedCall
}

// The keys hold the worker's own numbers, and the recording's of events.
type countKey struct {
	input.Site
	callers StackID
	labels  LabelsID
	event   EventID
	exact   bool
}

type callKey struct {
	input.Site
	callers StackID
	role    input.Role
}

type numberedCall struct {
	input.Site
	stack StackID
}

func (r *reader) newCounter() *counter {
	c := &counter{reader: r, labels: []Labels{{}}, labelIDs: map[Labels]LabelsID{{}: 0}}
	if r.Stacks || r.Caller != "" {
		c.walker = r.resolver.NewWalker()
	}
	if r.Caller != "" {
		c.caller = r.resolver.NewCallerFilter(resolve.NewPattern(r.Caller))
	}
	return c
}

func (c *counter) add(s *input.Sample) {
	key := countKey{Site: s.Site, event: EventID(s.Event), exact: s.ExactIP}
	if c.walker != nil {
		stack := c.walker.Stack(s)
		if c.caller != nil && !c.caller.Keeps(s, stack) {
			return
		}
		if c.Stacks {
			key.callers = c.stack(stack.Callers)
		}
	}
	sum := Sum{Cost: Cost{s.Count, s.Period}}
	if c.Labels != 0 {
		key.labels = c.label(s)
	}
	if c.Labels&ByVariable != 0 && c.events[s.Event].RecordsMemory() {
		sum.Weight = s.Weight
	}
	c.counts.At(s.Site.Hash(intern.Pair(key.labels, key.callers)+uint64(s.Event)<<24), key).add(sum)
	if c.Snapshots {
		c.snapshotter.add(s, &c.events[s.Event])
	}
	if c.Branches && c.events[s.Event].Branches != input.NoBranches {
		c.branchCounter.add(s, c.events[s.Event].Branches)
	}
}

// stack numbers a chain of calls. It looks up only those in which it differs from the last.
func (c *counter) stack(callers []input.PC) (id StackID) {
	for depth := range callers {
		pc := &callers[len(callers)-1-depth]
		site := pc.Instruction()
		if depth >= len(c.lastCalls) || c.lastCalls[depth].Site != site {
			id = 1 + StackID(c.calls.Number(site.Hash(uint64(id)), callKey{site, id, pc.Role}))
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

// eachSite visits every site that the counter holds, with what the recording proves to be there.
func (c *counter) eachSite(visit func(input.Site, resolve.Proof)) {
	for i := range c.counts.Entries {
		key := &c.counts.Entries[i].Key
		if c.events[key.event].Trigger == input.Runtime {
			visit(key.Site, resolve.NoProof)
		} else {
			visit(key.Site, resolve.Executed)
		}
	}
	for i := range c.calls.Entries {
		key := &c.calls.Entries[i].Key
		visit(key.Site, resolve.ProofOf(key.role))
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
		stacks[1+i] = b.Stack(Stack{location(e.Key.Site), stacks[e.Key.callers]})
	}
	labels := make([]LabelsID, len(c.labels))
	for i := range labels {
		labels[i] = b.Labels(c.labels[i])
	}
	for i := range c.counts.Entries {
		key := &c.counts.Entries[i].Key
		b.Add(Count{Key{location(key.Site), stacks[key.callers], labels[key.labels], events[key.event], key.exact}, c.counts.Entries[i].Value})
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
