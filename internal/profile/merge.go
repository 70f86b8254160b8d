package profile

import (
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
)

// Merge adds profiles together, with the same result in whatever order they come. Events are matched by name and
// binaries by build, so what is kept does not grow with the number of recordings of the same programs.
func Merge(profiles iter.Seq[*Profile]) *Profile {
	b := Builder{binaries: binaryTable{merging: true}}
	for p := range profiles {
		b.merge(p)
	}
	slices.Sort(b.Notes)
	b.Notes = slices.Compact(b.Notes)
	return b.Profile()
}

func (b *Builder) merge(p *Profile) {
	if p.Made.After(b.Made) {
		b.Made = p.Made
	}
	b.HasStacks = b.HasStacks || p.HasStacks
	b.Duration += p.Duration
	b.Quantum = max(b.Quantum, p.Quantum)
	if len(b.events) == 0 || p.VectorSize < b.VectorSize {
		b.VectorSize = p.VectorSize
	}
	b.Lost += p.Lost
	b.Notes = append(b.Notes, p.Notes...)

	described := make([]input.Event, len(p.Events))
	for i, e := range p.Events {
		described[i] = e.Event
	}
	events := b.Events(described...)

	locations := make([]LocationID, len(p.sites))
	var binary binaryID
	for i, s := range p.sites {
		if i == 0 || s.binary != p.sites[i-1].binary {
			binary = b.binaries.id(s.binary)
		}
		locations[i] = b.location(binary, s.offset)
	}
	stacks := make([]StackID, 1+len(p.stacks))
	for i, stack := range p.stacks {
		stacks[1+i] = b.Stack(Stack{locations[stack.Location], stacks[stack.Callers]})
	}
	labels := make([]LabelsID, len(p.Labels))
	for i, set := range p.Labels {
		if set.Run != 0 {
			set.Run += int32(len(b.CommandRuns))
		}
		labels[i] = b.Labels(set)
	}
	b.CommandRuns = append(b.CommandRuns, p.CommandRuns...)

	for _, c := range p.Counts {
		b.Add(Count{Key{locations[c.Location], stacks[c.Callers], labels[c.Labels], events[c.Event], c.Exact}, c.Sum})
	}
	if len(b.counts) > 2*b.summed {
		b.counts = sumCounts(b.counts, len(b.sites.Entries))
		b.summed = len(b.counts)
	}
	for id, snapshots := range p.Snapshots {
		b.AddSnapshots(locations[id], snapshots...)
	}
	for _, branch := range p.Branches {
		b.AddBranch(Branch{locations[branch.From], locations[branch.To], branch.Outcomes})
	}
	for _, run := range p.Runs {
		b.AddRun(Run{locations[run.First], locations[run.Last], run.Timing})
	}
}
