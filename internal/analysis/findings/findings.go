// Package findings says why hot code is slow, from its instructions as data and the samples on them. It knows no
// format of recording, reads no file and draws nothing.
//
// A finding needs samples on its evidence, and a sample counts for one finding. What no rule is sure enough of is
// left unexplained.
package findings

import (
	"cmp"
	"slices"
)

// Kind names a cause, such as "stride".
type Kind string

// Confidence says whether a finding is proved or inferred.
type Confidence string

// The degrees of confidence.
const (
	Certain Confidence = "certain"
	Likely  Confidence = "likely"
)

// Finding is one cause, at one line.
type Finding struct {
	Kind       Kind
	Confidence Confidence
	// Origin is the innermost place in the user's own code, or else the first of the evidence.
	Origin Place
	Line   Line
	// Evidence is the instructions that show it, the most telling first.
	Evidence     []Place
	Text, Advice string
	// Samples holds indexes in [Profile.Samples].
	Samples       []int
	Count, Weight uint64
}

// rule finds one kind of cause, and reports each case to the search.
type rule interface {
	kind() Kind
	find(*search)
}

// rules are in the order in which they take samples: those that explain a stall before those that explain a
// loop's steady pace.
var rules = [...]rule{
	allocation{}, pageFault{}, systemCall{},
	falseSharing{}, atomic{}, pointerChase{}, stride{}, cacheMiss{},
	unoptimised{}, division{}, callOverhead{}, mispredict{}, dependencyChain{}, boundsCheck{}, spill{}, scalar{},
}

// What has fewer samples, or less of the whole, is noise.
const (
	minSamples = 5
	minShare   = 0.01
)

// Explain returns the findings, the largest first.
func Explain(p *Profile) []Finding {
	s := newSearch(p)
	for _, r := range rules {
		s.kind = r.kind()
		r.find(s)
	}
	var found []Finding
	for _, g := range s.groups {
		if g.Count >= minSamples && float64(g.Weight) >= minShare*float64(s.weight) {
			if g.words != nil {
				g.Text, g.Advice = g.words()
			}
			found = append(found, g.Finding)
		}
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(b.Weight, a.Weight) })
	return found
}
