package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
)

// A Selection chooses a recording's samples by the names of functions, as they stream past its selectors. One with no
// names keeps them all.
type Selection struct {
	resolver  *Resolver
	patterns  Patterns
	events    []input.Event
	skid      Skid
	selectors []*Selector
}

// Select returns a selection of the resolver's recording. A sample is in an inlined copy if its cause is.
func (r *Resolver) Select(patterns Patterns, events []input.Event, skid Skid) *Selection {
	return &Selection{resolver: r, patterns: patterns, events: events, skid: skid}
}

// SelectUnder is [Resolver.Select] for a caller, which takes in its inlined copies whether or not it has a symbol.
func (r *Resolver) SelectUnder(caller string, events []input.Event, skid Skid) *Selection {
	if caller == "" {
		return r.Select(nil, events, skid)
	}
	return r.Select(Patterns{NewPattern(caller)}.WithCopies(), events, skid)
}

// A Selector applies a [Selection]. Each goroutine needs its own.
type Selector struct {
	*Selection
	locator  Locator
	verdicts intern.Table[verdictKey, bool]
	bodies   map[*Function]*Body         // nil for a function that is held whole or not at all
	holders  map[*Binary]bool            // those with a place that is held, as they were then
	evidence map[*input.Object]*Evidence // in unproven binaries, which the samples that are kept may never reach
}

type verdictKey struct {
	input.Site
	late bool // the cause is an earlier instruction
}

// NewSelector returns one more selector, or nil if there are no names.
func (s *Selection) NewSelector() *Selector {
	if len(s.patterns) == 0 {
		return nil
	}
	x := &Selector{Selection: s, bodies: map[*Function]*Body{}, holders: map[*Binary]bool{}, evidence: map[*input.Object]*Evidence{}}
	s.selectors = append(s.selectors, x)
	return x
}

// Keeps reports whether a sample, or one of some of its callers, is in one of the functions.
func (x *Selector) Keeps(s *input.Sample, callers []input.PC) bool {
	late := !s.ExactIP && x.skid.Shifts(x.events[s.Event].Trigger)
	return x.holds(verdictKey{s.Site, late}, Executed) || slices.ContainsFunc(callers, func(pc input.PC) bool {
		return x.holds(verdictKey{Site: pc.Instruction()}, ProofOf(pc.Role))
	})
}

func (x *Selector) holds(key verdictKey, proof Proof) bool {
	held, added := x.verdicts.Add(key.Hash(0), key)
	if !added {
		return *held
	}
	l := x.locator.Code(x.resolver.Binary(key.Object), key.Offset)
	if key.late && l.Function != nil {
		x.moveToCause(&l)
	}
	*held = x.patterns.Hold(&l)
	if *held {
		x.holders[l.Binary] = true
	}
	if l.Binary.Unproven() {
		x.evidence[key.Object] = cmp.Or(x.evidence[key.Object], new(Evidence))
		x.evidence[key.Object].Add(key.Offset, proof)
	}
	return *held
}

// moveToCause decodes only the functions in which it matters.
func (x *Selector) moveToCause(l *Location) {
	body, known := x.bodies[l.Function]
	if !known {
		if x.patterns.HoldPartOf(l.Function) {
			body = new(Body)
			_ = body.Decode(l.Function, nil) // with no code, a sample stays where it was recorded
		}
		x.bodies[l.Function] = body
	}
	if body == nil {
		return
	}
	if i, ok := body.Index(l.Addr); ok {
		l.Addr = body.Insts[SkidOne.Blame(body, i, input.Timer, false)].Addr
	}
}

// Vet returns an error if the selectors have gone by the names of a wrong build. They must be at rest.
func (s *Selection) Vet() error {
	var wrong []*Binary
	for _, x := range s.selectors {
		for object, evidence := range x.evidence {
			s.resolver.Vet(object, *evidence)
		}
		clear(x.evidence)
	}
	for _, x := range s.selectors {
		for holder := range x.holders {
			if now := s.resolver.Binary(holder.Object); now != holder {
				wrong = append(wrong, now)
			}
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	b := slices.MinFunc(wrong, (*Binary).Compare)
	return fmt.Errorf("the samples of %s cannot be told: %s: %w", s.patterns, b.Path, b.noCode())
}

// Widen is for when the selectors have seen every sample. If they kept none, but would with the names taken more
// widely, it starts afresh with those and returns true.
func (s *Selection) Widen() bool {
	if s.kept() {
		return false
	}
	wider := s.patterns.Fit(s.seen())
	if slices.Equal(wider, s.patterns) {
		return false
	}
	s.patterns, s.selectors = wider, nil
	return true
}

// Check is [Selection.Vet], but also returns a [NotFoundError] if the selectors met no function of the names.
func (s *Selection) Check() error {
	if err := s.Vet(); err != nil || s.kept() {
		return err
	}
	s.noteUnsearched()
	return s.patterns.Check(s.seen())
}

// noteUnsearched tells of the binary that most likely hides the names: of those with no image, the one with most places.
func (s *Selection) noteUnsearched() {
	places := map[*Binary]int{}
	met := map[input.Site]bool{}
	for _, x := range s.selectors {
		for _, e := range x.verdicts.Entries {
			site := e.Key.Site
			if b := s.resolver.Binary(site.Object); b.Err != nil && b.Kind != input.Unmapped && !met[site] {
				met[site] = true
				places[b]++
			}
		}
	}
	if len(places) == 0 {
		return
	}
	b := slices.MinFunc(slices.Collect(maps.Keys(places)), func(a, b *Binary) int { return cmp.Or(places[b]-places[a], a.Compare(b)) })
	s.resolver.Names.Note(fmt.Sprintf("%s could not be searched for %s: %v", b.Path, s.patterns, b.Err))
}

func (s *Selection) kept() bool {
	return slices.ContainsFunc(s.selectors, func(x *Selector) bool { return len(x.holders) > 0 })
}

// seen returns the functions that the selectors have met, each once, by name.
func (s *Selection) seen() []*Function {
	functions := map[functionKey]*Function{}
	for _, x := range s.selectors {
		maps.Copy(functions, x.locator.functions)
	}
	return slices.SortedFunc(maps.Values(functions), func(a, b *Function) int { return cmp.Compare(a.Name(), b.Name()) })
}
