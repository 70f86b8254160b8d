// Package explain is the query that says why a profile's hot code is slow. It puts a profile in the terms of package
// findings, and the answers in those of listings. It does not know how they are drawn.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
)

// Explanation accounts for the samples of one event: each is in one finding, or is unexplained.
type Explanation struct {
	*listing.Catalog
	Event int
	// Findings are the causes, the largest first.
	Findings []*listing.Finding
	// Unexplained is by function, the largest first.
	Unexplained []Remainder
}

// Remainder is the samples of a function that no finding took. Those in no function go by their binary.
type Remainder struct {
	Function, Image string
	Costs           profile.Costs
}

// Request returns what a profile should hold to be explained as well as it can be.
func Request() profile.Request { return profile.Request{Stacks: true, Branches: true, Snapshots: true} }

// Explain explains the catalog's functions, with the time that they spend in allocators and the kernel. The result's
// catalog has the findings.
func Explain(c *listing.Catalog) *Explanation {
	x := &Explanation{Catalog: c, Event: chooseEvent(c.Events)}
	if len(c.Events) == 0 {
		return x
	}
	t := newTranslation(c, x.Event)
	explained := make([]bool, len(t.counts))
	for _, f := range findings.Explain(&t.Profile) {
		if !t.isChosen(&f) {
			continue
		}
		for _, n := range f.Samples {
			explained[n] = true
		}
		x.Findings = append(x.Findings, t.finding(&f))
	}
	x.Catalog = c.WithFindings(func() []*listing.Finding { return x.Findings })
	x.Unexplained = t.remainders(explained)
	return x
}

// chooseEvent returns the first event that stands for time and has samples, or else the first that has any.
func chooseEvent(events []profile.EventSum) int {
	isTime := func(e profile.EventSum) bool {
		return e.Total.Samples > 0 && (e.Timer() || e.Trigger == input.Hardware && strings.Contains(e.Name, "cycles"))
	}
	if event := slices.IndexFunc(events, isTime); event >= 0 {
		return event
	}
	return max(0, slices.IndexFunc(events, func(e profile.EventSum) bool { return e.Total.Samples > 0 }))
}

// isChosen reports whether a finding is about one of the catalog's functions.
func (t *translation) isChosen(f *findings.Finding) bool {
	return t.whole || t.of[f.Origin.Function].chosen ||
		slices.ContainsFunc(f.Samples, func(n int) bool { return t.chosen[t.counts[n].Location] })
}

func (t *translation) finding(f *findings.Finding) *listing.Finding {
	out := &listing.Finding{Cause: f.Kind, Confidence: f.Confidence, Line: f.Line, Text: f.Text, Advice: f.Advice}
	for _, n := range f.Samples {
		t.counts[n].AddTo(&out.Costs)
	}
	out.Percent = t.catalog.Share(out.Costs, t.event)
	out.Function = cmp.Or(out.Function, f.Origin.Function.Name)
	out.Binary = f.Origin.Function.Image
	origin := t.of[f.Origin.Function]
	if origin.entry != nil {
		out.Origin = listing.Address{Image: origin.entry.Image, Addr: origin.entry.Symbol.Addr}
		if at, ok := t.instruction(f.Origin); ok {
			out.Origin = at.Address()
		}
		if f.Line.File != "" {
			line := t.frame(f.Origin)
			out.Source = t.catalog.Source.Open(origin.entry.Image, line.File, origin.spans).Line(line.Line)
		}
	}
	for _, place := range f.Evidence {
		if evidence, ok := t.instruction(place); ok {
			out.Evidence = append(out.Evidence, evidence)
		}
	}
	return out
}

// instruction returns the one that holds a place.
func (t *translation) instruction(p findings.Point) (listing.Evidence, bool) {
	built := t.of[p.Function].build(t.catalog)
	if built == nil {
		return listing.Evidence{}, false
	}
	i, ok := built.Index(p.Addr)
	return listing.Evidence{Function: built, Index: i}, ok
}

func (t *translation) remainders(explained []bool) []Remainder {
	var rest []Remainder
	at := map[*findings.Function]int{}
	for n, count := range t.counts {
		if explained[n] || !t.whole && !t.chosen[count.Location] {
			continue
		}
		f := t.Samples[n].Function
		if _, known := at[f]; !known {
			at[f] = len(rest)
			rest = append(rest, Remainder{Function: f.Name, Image: f.Image})
		}
		count.AddTo(&rest[at[f]].Costs)
	}
	slices.SortStableFunc(rest, func(a, b Remainder) int { return a.Costs.Hotter(b.Costs) })
	return rest
}

// HasRegisters reports whether the samples show where memory was touched, without which there is less to say.
func (x *Explanation) HasRegisters() bool { return len(x.Snapshots) > 0 }
