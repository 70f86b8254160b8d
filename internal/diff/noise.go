package diff

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// How often chance alone may pass for a change. A profile has hundreds of parts, so at the customary one in twenty,
// several would seem to change in every comparison.
const (
	deviations = 3
	partLevel  = 0.0027 // what lies beyond that many deviations
	totalLevel = 0.01
)

// noise says how far two sides' costs differ by chance.
type noise struct {
	runs    [2]int
	weights [2]float64 // the mean period of a sample
	// forPart and forTotal are Student's t at the two levels, or zero with one run a side.
	forPart, forTotal float64
}

func newNoise(runs [2]int, totals [2]Amount) noise {
	n := noise{runs: runs}
	for side, total := range totals {
		n.weights[side] = total.weight(1)
	}
	// With as many runs on each side this is Student's test, which then bears unequal spreads well.
	freedom := 2 * (min(runs[0], runs[1]) - 1)
	if freedom == 0 {
		freedom = max(runs[0], runs[1]) - 1
	}
	if freedom > 0 {
		n.forPart = studentT(partLevel, freedom)
		n.forTotal = studentT(totalLevel, freedom)
	}
	return n
}

// studentT returns the value that Student's t exceeds, either way, with some probability.
func studentT(level float64, freedom int) float64 {
	x := mathext.InvRegIncBeta(float64(freedom)/2, 0.5, level)
	return math.Sqrt(float64(freedom) * (1 - x) / x)
}

// between returns the largest difference of two amounts that chance would explain, given one of the values of t.
func (n *noise) between(before, after Amount, t float64) float64 {
	if before.runs == nil && after.runs == nil && (t == 0 || min(n.runs[0], n.runs[1]) > 1) {
		return n.ofSampling(before, after)
	}
	variances := [2]float64{before.variance(n.weights[0]), after.variance(n.weights[1])}
	if min(n.runs[0], n.runs[1]) > 1 {
		return t * math.Sqrt(variances[0]/float64(n.runs[0])+variances[1]/float64(n.runs[1]))
	}
	// A lone run is taken to vary as the other side's do, and they may not show how far it was sampled amiss.
	spread := max(variances[0], variances[1]) * (1/float64(n.runs[0]) + 1/float64(n.runs[1]))
	return max(t*math.Sqrt(spread), n.ofSampling(before, after))
}

// ofSampling is the noise of sampling alone. Were the true cost C on both sides, one whose samples each add w to the
// mean would take a Poisson number of them with mean C/w, and so measure C with a variance of C·w.
func (n *noise) ofSampling(before, after Amount) float64 {
	oldWeight := before.weight(n.weights[0]) / float64(n.runs[0])
	newWeight := after.weight(n.weights[1]) / float64(n.runs[1])
	pooled := (before.Period/oldWeight + after.Period/newWeight) / (1/oldWeight + 1/newWeight)
	return deviations * math.Sqrt(pooled*(oldWeight+newWeight))
}

// weight returns the period of a typical sample, or if there is none, the usual one.
func (a Amount) weight(usual float64) float64 {
	if a.Period == 0 {
		return usual
	}
	return a.squares / a.Period
}

// variance returns that of the runs, which includes the noise of sampling. Runs that happen to have the same number
// of samples do not measure a cost to less than one.
func (a Amount) variance(usualWeight float64) float64 {
	var squares float64
	for _, period := range a.runs {
		squares += (period - a.Period) * (period - a.Period)
	}
	weight := a.weight(usualWeight)
	return max(squares/float64(max(len(a.runs)-1, 1)), weight*weight)
}
