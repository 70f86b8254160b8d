// Package text writes listings as lines of text: perf's --stdio layout for scripts, and a compact one with jump
// arrows for people. It formats the model and computes nothing.
package text

import (
	"io"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Style is the user's choice of what a listing shows.
type Style struct {
	Compact bool // the --stdio2 layout
	// Brief is for [WriteHot], in which every row is short.
	Brief     bool
	Value     spell.Value
	Measure   profile.Measure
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
func Write(w io.Writer, p *listing.Catalog, style Style) (int, error) {
	written := 0
	for part := range p.Apart(style.EventSets(p)) {
		l := newLayout(style, part, slices.Collect(parallel.UpTo(len(part.Events))))
		format := l.appendPlain
		if style.Compact {
			format = l.appendCompact
		}
		n, err := part.Render(w, part.Entries, format)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// AppendCompact appends one function in the compact layout, with a column for each of the events.
func AppendCompact(dst []byte, p *listing.Catalog, f *listing.Function, events []int, style Style) []byte {
	style.Compact = true
	l := newLayout(style, p, events)
	return l.appendCompact(dst, f)
}

// EventSets returns the events of each listing. A profile with no events still has one listing.
func (s Style) EventSets(p *listing.Catalog) [][]int {
	if sets := s.Grouping.Sets(p.Events, s.SkipEmpty); len(sets) > 0 {
		return sets
	}
	return [][]int{nil}
}

// layout formats functions for one set of events.
type layout struct {
	columns
	asm     spell.Asm
	remarks []listing.RemarkKind
}

func newLayout(style Style, c *listing.Catalog, events []int) *layout {
	asm := spell.Asm{Pad: true, Labels: style.Compact, Offsets: style.Offsets, Constants: style.forPeople()}
	return &layout{newColumns(style, c, events), asm, style.remarkKinds(c)}
}

// forPeople is false for perf's layout, which scripts read.
func (s *Style) forPeople() bool { return s.Compact || s.Brief }

// of returns the layout for one function, with short names for its targets.
func (l *layout) of(f *listing.Function) *layout {
	own := *l
	own.asm.Short = new(spell.TargetNames(f))
	if l.Brief {
		own.asm.Short = new(own.asm.Short.Within(hotNameWidth))
	}
	return &own
}
