// Package text writes listings as lines of text: perf's --stdio layout for scripts, and a compact one with jump
// arrows for people. It formats the model and computes nothing.
package text

import (
	"io"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Style is the user's choice of what a listing shows.
type Style struct {
	Compact   bool // the --stdio2 layout
	Value     spell.Value
	Measure   annotate.Measure
	Grouping  profile.Grouping
	SkipEmpty bool // no column for an event that has no samples
	Color     bool

	Source     bool // interleave source
	LineSums   bool // sum by source line
	FullPaths  bool
	RawBytes   bool
	ShowOrigin bool // name each instruction's backend

	// The rest apply to the compact layout, and follow perf's annotate.* settings.
	Arrows      bool
	Offsets     bool // labels count from the start of the function
	LineNumbers bool
	JumpCounts  bool
	// OffsetLevel is which instructions have labels: 1 jump targets, 2 calls too, 3 all.
	OffsetLevel int
}

// Write writes the profile's functions and returns how many it wrote.
func Write(w io.Writer, p *annotate.Profile, style Style) (int, error) {
	written := 0
	for _, events := range style.EventSets(p) {
		l := listing{newColumns(style, p, events)}
		format := l.appendPlain
		if style.Compact {
			format = l.appendCompact
		}
		n, err := p.Render(w, p.Ranked(events), format)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// AppendCompact appends one function in the compact layout, with a column for each of the events.
func AppendCompact(dst []byte, p *annotate.Profile, f *annotate.Function, events []int, style Style) []byte {
	style.Compact = true
	l := listing{newColumns(style, p, events)}
	return l.appendCompact(dst, f)
}

// EventSets returns the events of each listing. A profile with no events still has one listing.
func (s Style) EventSets(p *annotate.Profile) [][]int {
	sets := [][]int{nil}
	for event, e := range p.Events {
		last := &sets[len(sets)-1]
		switch {
		case s.SkipEmpty && e.Total.Samples == 0:
		case len(*last) == 0, s.Grouping == profile.Together,
			s.Grouping == profile.AsRecorded && e.Group != "" && e.Group == p.Events[(*last)[0]].Group:
			*last = append(*last, event)
		default:
			sets = append(sets, []int{event})
		}
	}
	return sets
}

// listing formats functions for one set of events.
type listing struct{ columns }
