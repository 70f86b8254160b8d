package findings

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/parallel"
)

// search is the state of one call of Explain.
type search struct {
	*Profile
	weight  uint64    // of all samples
	regions []*region // the hot ones, hottest first
	hot     []*body   // the functions that have any samples worth a look, hottest first
	bodies  map[*Function]*body
	taken   []bool // by sample
	origins map[*Stack]*Stack
	callers map[[2]Place]charge // by the function that was reached, and the user's frame above it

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
	place Place  // where there is no line
	scope string // in place of both
}

// claim is a rule's account of some samples.
type claim struct {
	samples      []int
	evidence     []Place
	confidence   Confidence
	text, advice string
	// words takes their place where they need types, which are costly to read and mostly not needed in the end.
	words func() (text, advice string)
	// at is the place to charge. If it is not the user's own, each sample's callers are tried.
	at Place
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
		Profile: p, bodies: map[*Function]*body{}, taken: make([]bool, len(p.Samples)),
		origins: map[*Stack]*Stack{}, callers: map[[2]Place]charge{}, byKey: map[groupKey]*group{},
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
func (s *search) instruction(p Place) (*body, int, bool) {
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
		if s.Own(stack.Place) {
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
	var weight uint64
	for _, n := range samples {
		weight += s.Samples[n].Weight
	}
	return len(samples) > 0 && float64(weight) >= share*float64(s.weight)
}

// report takes those samples of a claim that no rule has taken yet.
func (s *search) report(c claim) {
	c.samples = slices.DeleteFunc(slices.Clone(c.samples), func(n int) bool { return s.taken[n] })
	if !s.matters(c.samples, minClaimShare) {
		return
	}
	own := s.Own(c.at)
	var origins []Place
	byOrigin := map[Place][]int{}
	for _, n := range c.samples {
		if s.taken[n] {
			continue
		}
		s.taken[n] = true
		origin := c.at
		if !own {
			if frame := s.ownFrame(s.Samples[n].Caller); frame != nil {
				origin = frame.Place
			}
		}
		if byOrigin[origin] == nil {
			origins = append(origins, origin)
		}
		byOrigin[origin] = append(byOrigin[origin], n)
	}
	for _, origin := range origins {
		if s.matters(byOrigin[origin], minClaimShare) {
			s.add(c, origin, byOrigin[origin])
		}
	}
}

func (s *search) add(c claim, origin Place, samples []int) {
	line := s.Line(origin)
	key := groupKey{kind: s.kind}
	switch {
	case c.scope != "":
		key.scope = c.scope
	case line.Number != 0:
		key.line = line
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
		weight += s.Samples[n].Weight
		g.Count += s.Samples[n].Count
	}
	g.Weight += weight
	g.Samples = append(g.Samples, samples...)
	if weight > g.largest || g.Confidence == "" {
		g.largest = weight
		g.Origin, g.Line = origin, line
		g.Confidence, g.Evidence = c.confidence, c.evidence
		g.Text, g.Advice, g.words = c.text, c.advice, c.words
	}
}
