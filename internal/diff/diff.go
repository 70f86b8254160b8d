// Package diff compares two profiles: which functions cost more or less, and within one, which source lines and
// instructions. It does not know how the profiles were made or how the result is drawn.
package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// Side is one of the two recordings.
type Side struct {
	Name    string
	Catalog *listing.Catalog
	// Vouched is set if the user has said where this build's source is, so that the age of the files is no matter.
	Vouched bool
	// Mapped are the files that were mapped, of which the catalog knows only those with samples.
	Mapped []Mapping

	event  int
	builds map[string]build // by the name of the image
}

// Event returns the side's name for the event that is compared.
func (s *Side) Event() string { return s.Catalog.Events[s.event].Name }

// cost picks the compared event's cost. Where no periods were recorded, each sample counts as one.
func (s *Side) cost(costs profile.Costs) profile.Cost {
	c := costs.At(s.event)
	if s.Catalog.Events[s.event].Total.Period == 0 {
		c.Period = c.Samples
	}
	return c
}

// Diff is the comparison of two recordings by one event.
type Diff struct {
	Old, New Side
	// Timer is set if periods are nanoseconds.
	Timer bool
	Total Change
	// Functions are in order of how much they changed, either way. Unless some were selected, they add up to Total.
	Functions []*Function

	selected bool // only some functions are compared
	notes    []string
}

// Function is a function in both builds, or the samples of a binary whose functions are unknown.
type Function struct {
	Name, Image string
	// File tells apart functions that share a name, where debug information gives it.
	File string
	// Reason is why these samples are in no function, or "" if they are in one.
	Reason string
	Change
	// OldParts and NewParts are its symbols that either side sampled, which include the compiler's clones and cold parts.
	OldParts, NewParts []*listing.Entry
	// Sections is nil until [Diff.Align] has been asked for it.
	Sections []*Section
}

// Compare matches the functions of two profiles, which both have samples. A symbol keeps only the function of that name, or if there is
// none, its inlined copies.
func Compare(before, after Side, symbol string) (*Diff, error) {
	d := &Diff{Old: before, New: after, selected: symbol != ""}
	for _, note := range slices.Concat(before.Catalog.Profile.Notes, after.Catalog.Profile.Notes) {
		d.note(note)
	}
	if err := d.chooseEvent(); err != nil {
		return nil, err
	}
	d.Old.noteBuilds()
	d.New.noteBuilds()
	d.Total = d.change(d.Old.total(), d.New.total())
	d.Functions = d.matchFunctions()
	blind := d.addMisses()
	if symbol != "" {
		if err := d.selectFunction(symbol, blind); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(d.Functions, func(a, b *Function) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Delta()), math.Abs(a.Delta())), cmp.Compare(b.New.Period, a.New.Period),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Image, b.Image))
	})
	return d, nil
}

func (s *Side) total() profile.Cost {
	costs := make(profile.Costs, s.event+1)
	costs[s.event] = s.Catalog.Events[s.event].Total
	return s.cost(costs)
}

// weigh sets a function's change from its parts.
func (d *Diff) weigh(f *Function) {
	var before, after profile.Costs
	for _, e := range f.OldParts {
		before.Add(e.Costs)
	}
	for _, e := range f.NewParts {
		after.Add(e.Costs)
	}
	f.Change = d.change(d.Old.cost(before), d.New.cost(after))
}

// Sum returns the change of several functions together.
func (d *Diff) Sum(functions []*Function) (sum Change) {
	for _, f := range functions {
		sum = d.sum(sum, f.Change)
	}
	return sum
}

// Changed returns the first few functions whose change is more than noise.
func (d *Diff) Changed(most int) (changed []*Function) {
	for _, f := range d.Functions {
		if len(changed) < most && f.Reason == "" && f.Significant() {
			changed = append(changed, f)
		}
	}
	return changed
}

// Align fills in the sections of functions.
func (d *Diff) Align(functions []*Function) {
	notes := make([][]string, len(functions))
	parallel.Each(len(functions), func(i int) { notes[i] = d.align(functions[i]) })
	for _, note := range slices.Concat(notes...) {
		d.note(note)
	}
}

func (d *Diff) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}

// Notes returns the warnings so far.
func (d *Diff) Notes() []string { return d.notes }
