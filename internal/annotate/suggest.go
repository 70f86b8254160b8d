package annotate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// notFound suggests the sampled functions whose names are closest to name, and of those the hottest.
func (p *Profile) notFound(name string) error {
	const suggestions, candidates = 5, 5000
	type guess struct {
		name     string
		distance int
	}
	var guesses []guess
	want := strings.ToLower(name)
	for _, e := range p.Entries[:min(len(p.Entries), candidates)] {
		have, tolerance := strings.ToLower(e.Name()), 1+len(want)/4
		if strings.Contains(have, want) {
			guesses = append(guesses, guess{e.Name(), 1})
			continue
		}
		unqualified, _, _ := strings.Cut(have, "<")
		for _, spelling := range []string{have, unqualified[strings.LastIndexAny(unqualified, ":.")+1:]} {
			if max(len(spelling)-len(want), len(want)-len(spelling)) > tolerance {
				continue
			}
			if distance := levenshtein.ComputeDistance(spelling, want); distance <= tolerance {
				guesses = append(guesses, guess{e.Name(), distance})
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return a.distance - b.distance })
	var names []string
	for _, g := range guesses {
		if len(names) < suggestions && !slices.Contains(names, g.name) {
			names = append(names, g.name)
		}
	}
	return &NotFoundError{Name: name, Closest: names, sampled: len(p.Events) > 0}
}

// NotFoundError says that no function has a name.
type NotFoundError struct {
	Name    string
	Closest []string
	sampled bool
}

func (e *NotFoundError) Error() string {
	kind, remedy := "function", "leave the name out to list them all"
	if e.sampled {
		kind, remedy = "function with samples", "`hotasm report` lists those that have some"
	}
	if len(e.Closest) > 0 {
		remedy = "the closest are " + strings.Join(e.Closest, ", ")
	}
	return fmt.Sprintf("no %s is named %s; %s", kind, e.Name, remedy)
}
