package findings

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hotasm/hotasm/internal/parallel"
)

// search is the state of one call of Explain.
type search struct {
	*Profile
	weight   uint64    // of all samples
	regions  []*region // the hot ones, hottest first
	hot      []*body   // the functions that have any samples worth a look, hottest first
	bodies   map[*Function]*body
	ordinary map[string]uint64 // by image: the weight of its functions that have no role
	taken    []bool            // by sample
	origins  map[*Stack]*Stack

	kind   Kind // that is being looked for
	groups []*group
	byKey  map[groupKey]*group
}

// group sums the claims of one kind at one line. It speaks in the words of the largest.
type group struct {
	Finding
	largest uint64
	words   func() (text, advice string)
}

type groupKey struct {
	kind  Kind
	line  Line
	place Point  // where there is no line
	scope string // in place of both
}

// claim is a rule's account of some samples.
type claim struct {
	samples      []int
	evidence     []Point // if nil, the place that is charged
	confidence   Confidence
	text, advice string
	// words takes their place where they need types, which are costly to read and mostly not needed in the end.
	words func() (text, advice string)
	// at is the place to charge. If it is not the user's own, each sample's callers are tried.
	at Point
	// label, if set, stands for the line.
	label string
	// scope, if set, makes one finding of all the claims that have it.
	scope string
}

// What is below these shares of the whole is not worth reading code and debug information for. Several claims at
// one line can add up to a finding.
const (
	minRegionShare = 0.005
	minClaimShare  = 0.002
)

func newSearch(p *Profile) *search {
	s := &search{
		Profile: p, bodies: map[*Function]*body{}, ordinary: map[string]uint64{}, taken: make([]bool, len(p.Samples)),
		origins: map[*Stack]*Stack{}, byKey: map[groupKey]*group{},
	}
	var sampled []*body
	for n := range p.Samples {
		sample := &p.Samples[n]
		b := s.bodies[sample.Function]
		if b == nil {
			b = &body{Function: sample.Function, search: s}
			s.bodies[sample.Function] = b
			sampled = append(sampled, b)
		}
		b.samples = append(b.samples, n)
		b.weight += sample.Weight
		s.weight += sample.Weight
	}
	slices.SortStableFunc(sampled, func(a, b *body) int { return cmp.Compare(b.weight, a.weight) })
	for _, b := range sampled {
		if roleOf(b.Function) == ordinary {
			s.ordinary[b.Image] += b.weight
		}
	}
	s.hot = slices.DeleteFunc(sampled, func(b *body) bool { return float64(b.weight) < minRegionShare*float64(s.weight) })
	regions := make([][]*region, len(s.hot))
	parallel.Each(len(s.hot), func(n int) {
		if s.hot[n].load() {
			regions[n] = s.hot[n].hotRegions()
		}
	})
	s.hot = slices.DeleteFunc(s.hot, func(b *body) bool { return b.Code == nil })
	s.regions = slices.Concat(regions...)
	slices.SortStableFunc(s.regions, func(a, b *region) int { return cmp.Compare(b.count, a.count) })
	return s
}

// body returns a function with its code, or nil.
func (s *search) body(f *Function) *body {
	if f == nil {
		return nil
	}
	b := s.bodies[f]
	if b == nil {
		b = &body{Function: f, search: s}
		s.bodies[f] = b
	}
	if !b.load() {
		return nil
	}
	return b
}

// instruction returns the function and the instruction at a place.
func (s *search) instruction(p Point) (*body, int, bool) {
	b := s.body(p.Function)
	if b == nil {
		return nil, 0, false
	}
	i, ok := b.Index(p.Addr)
	return b, i, ok
}

// ownFrame returns the innermost frame of a stack that is the user's own, or nil.
func (s *search) ownFrame(stack *Stack) *Stack {
	var passed []*Stack
	var own *Stack
	for ; stack != nil; stack = stack.Caller {
		if known, ok := s.origins[stack]; ok {
			own = known
			break
		}
		passed = append(passed, stack)
		if s.Own(stack.Point) {
			own = stack
			break
		}
	}
	for _, frame := range passed {
		s.origins[frame] = own
	}
	return own
}

// matters reports whether some samples are a share of the whole.
func (s *search) matters(samples []int, share float64) bool {
	return len(samples) > 0 && float64(s.weightOf(samples)) >= share*float64(s.weight)
}

func (s *search) weightOf(samples []int) (weight uint64) {
	for _, n := range samples {
		weight += s.Samples[n].Weight
	}
	return weight
}

func (s *search) isFinding(g *group) bool {
	return g.Count >= minSamples && float64(g.Weight) >= minShare*float64(s.weight)
}

// split sorts samples by a key, in the order in which the keys first come.
func split[K comparable](s *search, samples []int, keyOf func(*Sample) K) iter.Seq2[K, []int] {
	return func(yield func(K, []int) bool) {
		var keys []K
		byKey := map[K][]int{}
		for _, n := range samples {
			key := keyOf(&s.Samples[n])
			if byKey[key] == nil {
				keys = append(keys, key)
			}
			byKey[key] = append(byKey[key], n)
		}
		for _, key := range keys {
			if !yield(key, byKey[key]) {
				return
			}
		}
	}
}

// heaviest returns the key that has the most of some samples.
func heaviest[K comparable](s *search, samples []int, keyOf func(*Sample) K) (best K) {
	var most uint64
	for key, some := range split(s, samples, keyOf) {
		if weight := s.weightOf(some); weight >= most {
			best, most = key, weight
		}
	}
	return best
}

// report takes what is left of a claim's samples, if that matters.
func (s *search) report(c claim) {
	c.samples = slices.DeleteFunc(slices.Clone(c.samples), func(n int) bool { return s.taken[n] })
	if s.matters(c.samples, minClaimShare) {
		s.charge(c)
	}
}

// charge takes a claim's samples, and adds each to the finding at its line of the user's own code.
func (s *search) charge(c claim) {
	if s.Own(c.at) {
		s.add(c, c.at, c.samples)
		return
	}
	reached := c.at.Function
	for own, samples := range split(s, c.samples, func(sample *Sample) Point { return placeOf(s.ownFrame(sample.Caller)) }) {
		under := c
		origin, confidence := s.callerOf(reached, own, samples, reached.goesBy)
		if confidence == Likely {
			under.confidence = Likely
		}
		if origin.Function != nil || s.matters(samples, minClaimShare) { // a library's lines are not read for fewer
			s.add(under, cmp.Or(origin, c.at), samples)
		}
	}
}

// add gives the finding at an origin those of some samples that no other has taken.
func (s *search) add(c claim, origin Point, samples []int) {
	line := Line{Function: c.label}
	if c.label == "" {
		line = s.Line(origin)
	}
	if c.label == "" && c.evidence == nil {
		c.evidence = []Point{origin}
	}
	key := groupKey{kind: s.kind}
	switch {
	case c.scope != "":
		key.scope = c.scope
	case line.Number != 0:
		key.line = Line{File: line.File, Number: line.Number} // whichever instance of a template it is in
	default:
		key.place = origin
	}
	g := s.byKey[key]
	if g == nil {
		g = &group{Finding: Finding{Kind: s.kind}}
		s.byKey[key] = g
		s.groups = append(s.groups, g)
	}
	var weight uint64
	for _, n := range samples {
		if !s.taken[n] {
			s.taken[n] = true
			weight += s.Samples[n].Weight
			g.Count += s.Samples[n].Count
			g.Samples = append(g.Samples, n)
		}
	}
	g.Weight += weight
	if weight > g.largest || g.Confidence == "" {
		g.largest = weight
		g.Origin, g.Line = origin, line
		g.Confidence, g.Evidence = c.confidence, c.evidence
		g.Text, g.Advice, g.words = c.text, c.advice, c.words
	}
}
