package annotate

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/symbolize"
	"github.com/hotasm/hotasm/perfdata"
)

// Query says what to take from a recording.
type Query struct {
	input.Pass
	// DSOs keeps only the objects with these paths or file names, unless it is empty.
	DSOs []string
	// Caller keeps only the samples taken in or under this function.
	Caller string
	// Calls works out the cost under each call, and Stacks fills in [Profile.Stacks].
	Calls, Stacks bool
	// Chains does both if the recording has call chains, but leaves functions ranked by their own cost.
	Chains bool
	// Data keeps the data addresses and latencies of perf mem, for [Profile.DataTypes].
	Data bool
	// More says that another recording will be added, and puts off filling in [Profile.Entries] until then.
	More bool
}

// gatherer adds one recording to a profile.
type gatherer struct {
	*Profile
	Query
	rec    *perf.Recording
	images symbolize.Images
	events []int // the profile's event for each of the recording's, or -1
	opened memo[*input.Object, opened]
}

type opened struct {
	image *image.Image
	err   error
}

// Add reads a recording into the profile. Events are matched by name and images by build id, so what is kept does
// not grow with the number of recordings of the same programs.
func (p *Profile) Add(rec *perf.Recording, images symbolize.Images, q Query) error {
	if (q.Calls || q.Caller != "") && !rec.Has(input.ChainFields) {
		return fmt.Errorf("%s has no call chains; record with -g", rec.Path)
	}
	withBranches := slices.ContainsFunc(rec.Events, func(e input.Event) bool { return e.Branches != input.NoBranches })
	p.HasCalls, p.HasBranches = p.HasCalls || q.Calls, p.HasBranches || withBranches
	if q.Chains && rec.Has(input.ChainFields) {
		q.Calls, q.Stacks = true, true
	}
	g := &gatherer{Profile: p, Query: q, rec: rec, images: images}

	withMemory := q.Data && slices.ContainsFunc(rec.Events, RecordsMemory)

	var fields perfdata.Fields
	if withMemory {
		fields |= memoryFields
	}
	if withBranches {
		fields |= perfdata.FieldBranchStack
	}
	if q.Calls || q.Stacks || q.Caller != "" {
		fields |= input.ChainFields
	}
	counts, err := profile.Count(rec, q.Pass, fields, func() *counter {
		c := &counter{sites: profile.NewSites()}
		if q.Calls || q.Stacks {
			c.stacks = new(profile.Stacks)
		}
		if withBranches {
			c.branches = &branchCounter{rec.Events, map[[2]input.Site]*edgeCount{}, map[[2]input.Site]*runCount{}}
		}
		if withMemory {
			c.memory = &memoryCounter{g, rec.Events, map[dataKey[input.Site]]*dataCount{}}
		}
		if q.Caller != "" {
			c.caller = &callerFilter{g.within(newPattern(q.Caller)), map[input.Site]bool{}}
		}
		return c
	})
	if err != nil {
		return err
	}
	for _, note := range rec.Notes() {
		p.note(rec.Path + ": " + note)
	}
	g.addEvents(rec)
	g.addSites(counts.sites)
	if counts.stacks != nil {
		g.addStacks(counts.stacks)
	}
	if counts.branches != nil {
		g.addBranches(counts.branches)
	}
	if counts.memory != nil {
		g.addMemory(counts.memory)
	}
	if q.More {
		return nil
	}
	p.Entries = p.Entries[:0]
	for _, e := range p.entries {
		p.Entries = append(p.Entries, e)
	}
	slices.SortFunc(p.Entries, byWeight)
	return nil
}

func (g *gatherer) addEvents(rec *perf.Recording) {
	asked, _ := rec.Select(g.Filter.Events) // counting has checked the names
	for i, e := range rec.Events {
		at := -1
		if asked[i] && (!e.Dummy || len(g.Filter.Events) > 0) {
			at = g.eventFor(e)
		}
		g.events = append(g.events, at)
	}
}

// eventFor finds or adds the profile's event. One recording can have two events of the same name.
func (g *gatherer) eventFor(e input.Event) int {
	for at, known := range g.Events {
		if known.Name == e.Name && !slices.Contains(g.events, at) {
			return at
		}
	}
	event := Event{Name: e.Name, Timer: e.Trigger == input.Timer, memory: g.Data && RecordsMemory(e)}
	if e.Group.Name != "" {
		event.Group = fmt.Sprint(e.Group.Name, e.Group.Leader)
	}
	g.Events = append(g.Events, event)
	return len(g.Events) - 1
}
