package diff

import (
	"math"
	"slices"
)

// Amount is what one thing cost on one side. The zero value is nothing.
type Amount struct {
	Samples uint64  // in all runs together
	Period  float64 // the mean for a run

	// squares is Period with each sample's period squared.
	squares float64
	// runs has the period in each run. It is nil if there is but one, or if that was not worked out.
	runs []float64
}

func (a *Amount) add(other Amount) {
	a.Samples += other.Samples
	a.Period += other.Period
	a.squares += other.squares
	if a.runs == nil {
		a.runs = slices.Clone(other.runs)
		return
	}
	for run, period := range other.runs {
		a.runs[run] += period
	}
}

func plus(a, b Amount) (sum Amount) {
	sum.add(a)
	sum.add(b)
	return sum
}

// Change is the cost of one thing on both sides. Costs are compared by period, not by samples or shares, so
// the recordings may differ in rate, and a function does not seem to grow because another shrank.
type Change struct {
	Old, New Amount
	// Noise is the largest difference that chance would explain.
	Noise float64
}

// Delta returns how much the cost grew, in the event's unit.
func (c Change) Delta() float64 { return c.New.Period - c.Old.Period }

// Percent returns Delta as a percentage of the old cost, if there was one.
func (c Change) Percent() (float64, bool) { return 100 * c.Delta() / c.Old.Period, c.Old.Period > 0 }

// Significant reports whether the difference is more than noise.
func (c Change) Significant() bool { return math.Abs(c.Delta()) > c.Noise }

// Costs reports whether there is any cost on either side.
func (c Change) Costs() bool { return c.larger() > 0 }

func (c Change) larger() float64 { return max(c.Old.Period, c.New.Period) }

// change weighs the two costs of one of the many parts of a profile.
func (d *Diff) change(before, after Amount) Change {
	return Change{before, after, d.noise.between(before, after, d.noise.forPart)}
}

func (d *Diff) sum(a, b Change) Change { return d.change(plus(a.Old, b.Old), plus(a.New, b.New)) }
