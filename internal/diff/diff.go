// Package diff compares two profiles: which functions cost more or less, and within one, which source lines and
// instructions. It pairs instructions by their text, and takes no meaning from that. It does not know how the profiles
// were made or how the result is drawn.
package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// Options say what is compared.
type Options struct {
	// Symbol, if set, keeps only the function of that name, with its inlined copies.
	Symbol string
	// Children gives each function the cost of what it called too. The catalogs must then have totals.
	Children bool
	// Filtered says that the profiles hold only some of their runs' samples, so that the runs' times are not theirs.
	Filtered bool
}

// Diff is the comparison of two sides by one event.
type Diff struct {
	Options
	Old, New Side
	// Timer is set if periods are nanoseconds.
	Timer bool
	Total Change
	// Functions are in order of how much they changed, either way. Without a symbol or children, they add up to Total.
	Functions []*Function

	noise     noise
	wholes    wholes
	adoptions adoptions
	findings  func() []Finding
	aligned   []*Function
	notes     []string
}

// Function is a function in both builds, or the cost of a binary whose functions are unknown.
type Function struct {
	Name, Image string
	// Title is Name, with its parameters or its address if only those tell it from another.
	Title string
	// File tells apart functions that share a name, where debug information gives it.
	File string
	// Reason is why this cost is in no function, or "" if it is in one.
	Reason string
	Change
	// OldParts and NewParts are its symbols that either side sampled, which include the compiler's clones and cold
	// parts, and then the functions that hold those of its inlined copies that count for it.
	OldParts, NewParts []*listing.Entry
	// OldInlined and NewInlined are set if there are such copies.
	OldInlined, NewInlined bool
	// Sections is nil until [Diff.Align] has been asked for it.
	Sections []*Section

	insts  [2][]*Inst // in address order
	direct float64    // the size of the change, less what belongs to other functions of the user's
}

func (f *Function) parts() [2][]*listing.Entry { return [2][]*listing.Entry{f.OldParts, f.NewParts} }

// Compare matches the functions of two sides, which both have samples.
func Compare(before, after Side, opts Options) (*Diff, error) {
	d := &Diff{Options: opts, Old: before, New: after}
	for _, note := range slices.Concat(before.Catalog.Profile.Notes, after.Catalog.Profile.Notes) {
		d.note(note)
	}
	if err := d.chooseEvent(); err != nil {
		return nil, err
	}
	sides := d.sides()
	var notFound [2]error
	parallel.Each(2, func(i int) { notFound[i] = sides[i].prepare(d.Symbol) })
	d.wholes.kernel = d.settleKernel()
	parallel.Each(2, func(i int) { d.blame(sides[i], sides[1-i]) })
	d.noise = newNoise([2]int{d.Old.Runs(), d.New.Runs()}, [2]Amount{d.Old.sampled(), d.New.sampled()})
	d.Functions = d.matchFunctions()
	d.addMisses()
	d.adoptions = adoptions{moved: map[sourceKey]*Function{}, images: map[*image.Image]bool{}}
	d.findMoves()
	if d.Symbol != "" {
		selected, err := d.selectFunctions(cmp.Or(notFound[1], notFound[0]))
		if err != nil {
			return nil, err
		}
		d.Functions = selected
	}
	d.weigh()
	if len(d.Functions) == 0 && d.Symbol != "" {
		return nil, d.notSampled()
	}
	d.noteMisses()
	d.findings = sync.OnceValue(d.findChanged)
	return d, nil
}

func (d *Diff) sides() [2]*Side { return [2]*Side{&d.Old, &d.New} }

// prepare keeps the compared event's samples, and finds what a symbol names, if there is one. The error is why that is nothing.
func (s *Side) prepare(symbol string) error {
	s.noteBuilds()
	s.compared = s.Catalog.Filter(func(count *profile.Count) bool { return int(count.Event) == s.event })
	if symbol == "" {
		return nil
	}
	named, err := s.Catalog.Named(symbol)
	s.named = named.Entries
	return err
}

// sampled returns the cost of all the samples that are compared.
func (s *Side) sampled() Amount {
	var costs profile.Costs
	costs.AddAt(s.event, s.compared.Events[s.event].Total)
	return s.cost(costs)
}

// weigh works out the changes, and ranks the functions that have any cost.
func (d *Diff) weigh() {
	sides := d.sides()
	var totals [2]Amount
	parallel.Each(2, func(i int) { totals[i] = d.charge(sides[i]) })
	for _, f := range d.Functions {
		f.Change = d.change(d.Old.costOf(f), d.New.costOf(f))
		f.OldParts, f.OldInlined = d.Old.withHosts(f, f.OldParts)
		f.NewParts, f.NewInlined = d.New.withHosts(f, f.NewParts)
		f.direct = math.Abs(d.New.direct[f] - d.Old.direct[f])
	}
	if kernel := d.wholes.kernel; kernel != nil {
		before, after := d.Old.systemTime(), d.New.systemTime()
		totals[0].add(before)
		totals[1].add(after)
		kernel.Change = d.change(plus(d.Old.costOf(kernel), before), plus(d.New.costOf(kernel), after))
		if d.Symbol == "" {
			d.Functions = append(d.Functions, kernel)
		}
	}
	d.Total = Change{totals[0], totals[1], d.noise.between(totals[0], totals[1], d.noise.forTotal)}

	d.Functions = slices.DeleteFunc(d.Functions, func(f *Function) bool { return !f.Costs() })
	tellApart(d.Functions)
	slices.SortStableFunc(d.Functions, func(a, b *Function) int {
		return cmp.Or(
			cmp.Compare(math.Abs(b.Delta()), math.Abs(a.Delta())),
			cmp.Compare(b.direct, a.direct),
			cmp.Compare(b.New.Period, a.New.Period),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Image, b.Image),
		)
	})
}

// Repeated reports whether noise is taken from the spread between runs, and not from sampling alone.
func (d *Diff) Repeated() bool { return d.Old.Runs() > 1 || d.New.Runs() > 1 }

// Exceeds reports whether the total grew beyond noise, and by more than a percentage.
func (d *Diff) Exceeds(limit float64) bool {
	percent, _ := d.Total.Percent()
	return d.Total.Significant() && percent > limit
}

// Sum returns the change of several functions together.
func (d *Diff) Sum(functions []*Function) (sum Change) {
	for _, f := range functions {
		sum = d.sum(sum, f.Change)
	}
	return sum
}

// Changed returns the first few functions that have code and whose change is more than noise. With children, all the
// callers of a function change with it, so those come first in which the change leaves the user's own code.
func (d *Diff) Changed(most int) []*Function {
	changed := slices.DeleteFunc(slices.Clone(d.Functions), func(f *Function) bool { return f.Reason != "" || !f.Significant() })
	slices.SortStableFunc(changed, func(a, b *Function) int { return cmp.Compare(b.direct, a.direct) })
	var chosen []*Function
	for _, f := range changed {
		if len(chosen) < most && d.hasCode(f) {
			chosen = append(chosen, f)
		}
	}
	return chosen
}

// hasCode reports whether both builds of a function can be shown, and if not, warns once for its binary.
func (d *Diff) hasCode(f *Function) bool {
	for i, parts := range f.parts() {
		for _, e := range parts {
			if err := e.Lack(); err != nil {
				d.note(fmt.Sprintf("%s: %s: %v", d.sides()[i].Name(), e.Image.Name, err))
				return false
			}
		}
	}
	return true
}

// Align fills in the sections of functions, which [Diff.Aligned] then returns.
func (d *Diff) Align(functions []*Function) {
	notes := make([][]string, len(functions))
	parallel.Each(len(functions), func(i int) { notes[i] = d.align(functions[i]) })
	for _, note := range slices.Concat(notes...) {
		d.note(note)
	}
	d.aligned = slices.DeleteFunc(slices.Clone(functions), func(f *Function) bool { return f.Sections == nil })
}

// Aligned returns the functions that have sections, in the order in which they were asked for.
func (d *Diff) Aligned() []*Function { return d.aligned }

func (d *Diff) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}

// Notes returns the warnings so far.
func (d *Diff) Notes() []string { return d.notes }
