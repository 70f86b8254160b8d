package diff

import (
	"math"

	"github.com/hotasm/hotasm/internal/profile"
)

// Change is the cost of one thing in both recordings. Costs are compared by period, not by samples or shares, so
// the recordings may differ in rate, and a function does not seem to grow because another shrank.
type Change struct {
	Old, New profile.Cost
	// Noise is the largest difference that sampling alone would explain.
	Noise float64
}

// Delta returns how much the cost grew, in the event's unit.
func (c Change) Delta() float64 { return float64(c.New.Period) - float64(c.Old.Period) }

// Percent returns Delta as a percentage of the old cost, if there was one.
func (c Change) Percent() (float64, bool) {
	return 100 * c.Delta() / float64(c.Old.Period), c.Old.Period > 0
}

// Significant reports whether the difference is more than noise.
func (c Change) Significant() bool { return math.Abs(c.Delta()) > c.Noise }

// Sampled reports whether either recording has samples here.
func (c Change) Sampled() bool { return c.Old.Samples > 0 || c.New.Samples > 0 }

// deviations is the width of the noise. A profile has hundreds of functions, so at the customary two, several
// would seem to change in every comparison.
const deviations = 3

// change weighs two costs. Were the true cost C in both runs, a recording whose samples each stand for a period w
// would take a Poisson number of them with mean C/w, and so measure C with a variance of C·w.
func (d *Diff) change(before, after profile.Cost) Change {
	c := Change{Old: before, New: after}
	oldWeight, newWeight := weight(before, d.Total.Old), weight(after, d.Total.New)
	pooled := float64(before.Samples+after.Samples) / (1/oldWeight + 1/newWeight)
	c.Noise = deviations * math.Sqrt(pooled*(oldWeight+newWeight))
	return c
}

// weight returns the mean period of a cost's samples, or if it has none, of its recording's.
func weight(c, total profile.Cost) float64 {
	if c.Samples == 0 {
		c = total
	}
	return float64(max(c.Period, 1)) / float64(max(c.Samples, 1))
}

func (d *Diff) sum(a, b Change) Change { return d.change(plus(a.Old, b.Old), plus(a.New, b.New)) }

func plus(a, b profile.Cost) profile.Cost {
	return profile.Cost{Samples: a.Samples + b.Samples, Period: a.Period + b.Period}
}
