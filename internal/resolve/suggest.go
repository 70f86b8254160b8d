package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// NotFound returns the error for a pattern that names none of some functions. It suggests those whose names are
// closest, and among equals the first.
func (p Pattern) NotFound(functions []*Function) *NotFoundError {
	const (
		suggestions = 5
		candidates  = 50_000 // more than a compiler's profile has, and demangled within a second
	)
	type guess struct {
		name     string
		distance int
	}
	var guesses []guess
	want := strings.ToLower(p.name)
	for _, f := range functions[:min(len(functions), candidates)] {
		have, tolerance := strings.ToLower(f.Name()), 1+len(want)/4
		if strings.Contains(have, want) {
			guesses = append(guesses, guess{f.Name(), 1})
			continue
		}
		path := plain(have)
		for _, spelling := range []string{have, path, path[strings.LastIndexAny(path, ":.")+1:]} {
			if max(len(spelling)-len(want), len(want)-len(spelling)) > tolerance {
				continue
			}
			if distance := levenshtein.ComputeDistance(spelling, want); distance <= tolerance {
				guesses = append(guesses, guess{f.Name(), distance})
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
	return &NotFoundError{Name: p.name, Closest: names}
}

// NotFoundError says that no function has a name.
type NotFoundError struct {
	Name    string
	Closest []string
	// Unsampled is set if the functions were all those of a file, not those of a recording.
	Unsampled bool
}

func (e *NotFoundError) Error() string {
	kind, remedy := "function with samples", "`hotasm report` lists those that have some"
	if e.Unsampled {
		kind, remedy = "function", "leave the name out to list them all"
	}
	if len(e.Closest) > 0 {
		remedy = "the closest are " + strings.Join(e.Closest, ", ")
	}
	return fmt.Sprintf("no %s is named %s; %s", kind, e.Name, remedy)
}

// Check returns a [NotFoundError] if none of some functions has any of the names.
func (ps Patterns) Check(functions []*Function) error {
	for _, p := range ps {
		if p.finds(functions) {
			return nil
		}
	}
	if len(ps) == 0 || len(functions) == 0 {
		return nil
	}
	return ps[0].NotFound(functions)
}
