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
	// Origin is the innermost place in the user's own code, or else the first of the evidence. Its address may
	// be any in an instruction, or zero for the function as a whole.
	Origin Point
	Line   Line
	// Evidence is the instructions that show it, the most telling first.
	Evidence     []Point
	Text, Advice string
	// Samples holds indexes in [Profile.Samples].
	Samples       []int
	Count, Weight uint64
}

// rules each find one kind of cause, and report every case to the search. They are in the order in which they take
// samples: those that explain a stall before those that explain a loop's steady pace.
var rules = [...]struct {
	kind Kind
	find func(*search)
}{
	{"allocation", findAllocation},
	{"allocation", findCollection},
	{"page-fault", findPageFault},
	{"system-call", findSystemCall},
	{"false-sharing", findFalseSharing},
	{"atomic", findAtomic},
	{"pointer-chase", findPointerChase},
	{"stride", findStride},
	{"cache-miss", findCacheMiss},
	{"unoptimised", findUnoptimised},
	{"division", findDivision},
	{"call-overhead", findCallOverhead},
	{"mispredict", findMispredict},
	{"dependency-chain", findDependencyChain},
	{"bounds-check", findBoundsCheck},
	{"spill", findSpill},
	{"scalar", findScalar},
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
		s.kind = r.kind
		r.find(s)
	}
	var found []Finding
	for _, g := range s.groups {
		if s.isFinding(g) {
			if g.words != nil {
				g.Text, g.Advice = g.words()
			}
			found = append(found, g.Finding)
		}
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(b.Weight, a.Weight) })
	return found
}
