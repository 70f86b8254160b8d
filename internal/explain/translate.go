package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// translation is one event of a catalog in the terms of package findings.
type translation struct {
	findings.Profile
	catalog   *listing.Catalog
	event     int
	locations []resolve.Location
	counts    []*profile.Count // by sample
	// chosen marks the locations that were sampled in the catalog's functions, unless it has the whole profile.
	chosen []bool
	whole  bool

	functions map[functionKey]*function
	of        map[*findings.Function]*function
	stacks    []findings.Stack // by StackID
	branches  map[*resolve.Function][]profile.Branch
	places    []findings.Point // by LocationID, once they have been asked for

	misses     []missed // by event
	missTotals [data + 1]uint64
}

// functionKey has an image and a symbol, or for code in no function only the name of a binary.
type functionKey struct {
	image  *image.Image
	symbol image.Symbol
	binary string
}

func newTranslation(c *listing.Catalog, event int) *translation {
	t := &translation{
		catalog: c, event: event, locations: c.Locations(), whole: c.IsWhole(),
		functions: map[functionKey]*function{}, of: map[*findings.Function]*function{},
		stacks: make([]findings.Stack, 1+c.Stacks()), branches: map[*resolve.Function][]profile.Branch{},
	}
	e := &c.Events[event]
	t.Faults = e.Trigger == input.Software && strings.Contains(e.Name, "faults")
	t.Interval, t.VectorSize = t.interval(), c.VectorSize
	t.Line, t.Own = t.lineAt, t.isOwn
	t.places = make([]findings.Point, len(t.locations))
	for n := range c.Events {
		what := missesOf(&c.Events[n])
		t.misses = append(t.misses, what)
		t.missTotals[what] += c.Events[n].Total.Samples
	}
	for _, branch := range c.Branches {
		from := t.locations[branch.From].Function
		t.branches[from] = append(t.branches[from], branch)
	}
	if !t.whole {
		t.choose()
	}
	t.addSamples()
	return t
}

func (t *translation) choose() {
	t.chosen = make([]bool, len(t.locations))
	for _, count := range t.catalog.Chosen().Counts {
		t.chosen[count.Location] = true
	}
	for _, e := range t.catalog.Entries {
		f := t.function(e.Image, e.Symbol)
		f.chosen, f.holdsCopies = e.Inlined == "", e.Inlined != ""
	}
}

func (t *translation) addSamples() {
	c := t.catalog
	t.counts = make([]*profile.Count, 0, len(c.Counts))
	for n := range c.Counts {
		count := &c.Counts[n]
		if int(count.Event) == t.event && (t.whole || t.isNearChosen(count)) {
			t.counts = append(t.counts, count)
		}
	}
	slices.SortStableFunc(t.counts, func(a, b *profile.Count) int {
		if a.Location != b.Location {
			return cmp.Compare(a.Location, b.Location)
		}
		return cmp.Or(c.CompareStacks(a.Callers, b.Callers), a.Hotter(b.Cost))
	})
	e := &c.Events[t.event]
	// A counter that is not precise skids further, but the instruction before is still the best guess.
	late := c.Shifts(t.event) || c.Skid == resolve.SkidAuto && e.Trigger == input.Hardware
	t.Samples = make([]findings.Sample, len(t.counts))
	for n, count := range t.counts {
		t.Samples[n] = findings.Sample{
			Stack: findings.Stack{Point: t.place(count.Location), Caller: t.stack(count.Callers)},
			Count: count.Samples, Weight: cmp.Or(count.Period, count.Samples), Late: late && !count.Exact,
		}
	}
}

// isNearChosen reports whether a count is in a chosen function or under one. Rules compare an instruction with its
// neighbours, so they need all of a function even for one inlined copy in it.
func (t *translation) isNearChosen(count *profile.Count) bool {
	if f := t.of[t.place(count.Location).Function]; f.chosen || f.holdsCopies {
		return true
	}
	for call := range t.catalog.Calls(count.Callers) {
		if t.of[t.place(call).Function].chosen {
			return true
		}
	}
	return false
}

func (t *translation) place(id profile.LocationID) findings.Point {
	if t.places[id].Function == nil {
		t.places[id] = t.locate(&t.locations[id])
	}
	return t.places[id]
}

func (t *translation) locate(l *resolve.Location) findings.Point {
	if l.Function != nil {
		return findings.Point{Function: &t.function(l.Image, l.Function.Symbol).Function, Addr: l.Addr}
	}
	key := functionKey{binary: l.Binary.Path}
	if t.functions[key] == nil {
		kernel := l.Binary.Kind == input.Kernel || l.Binary.Kind == input.Module
		t.add(key, &function{Function: findings.Function{Image: l.Binary.Path, Kernel: kernel}})
	}
	return findings.Point{Function: &t.functions[key].Function}
}

func (t *translation) stack(id profile.StackID) *findings.Stack {
	var innermost *findings.Stack
	for link := &innermost; id != 0; {
		frame, call := &t.stacks[id], t.catalog.Stack(id)
		*link = frame
		if frame.Function != nil {
			break
		}
		frame.Point = t.place(call.Location)
		link, id = &frame.Caller, call.Callers
	}
	return innermost
}

// interval returns the usual time between a thread's samples.
func (t *translation) interval() time.Duration {
	if e := &t.catalog.Events[t.event]; e.Timer() && e.Total.Samples > 0 {
		return time.Duration(e.Total.Period / e.Total.Samples)
	}
	times := map[int32][]uint64{}
	for _, snapshots := range t.catalog.Snapshots {
		for _, s := range snapshots {
			times[s.TID] = append(times[s.TID], s.Time)
		}
	}
	var gaps []uint64
	for _, thread := range times {
		slices.Sort(thread)
		for n := 1; n < len(thread); n++ {
			gaps = append(gaps, thread[n]-thread[n-1])
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return time.Duration(gaps[len(gaps)/4]) // thinning has widened some
}
