package report

import (
	"cmp"
	"path"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// OwnLine is the innermost line of the user's own code in a sample's inline frames and call chain. Where there is
// none, File is "", and the sampled function and binary stand in.
type OwnLine struct {
	Function, File string
	Line           debuginfo.Line
	DSO            string
}

// ownLines has the own line, or nil, of each location and of each stack.
type ownLines struct{ at, under []*OwnLine }

func (b *builder) findOwnLines() {
	p := b.profile
	b.own = ownLines{at: make([]*OwnLine, len(b.locations)), under: make([]*OwnLine, p.Stacks()+1)}
	reached := profile.ByBinary(p, slices.Collect(p.Reached()), func(id profile.LocationID) profile.LocationID { return id })
	parallel.InParts(reached, func(ids []profile.LocationID) {
		for _, id := range ids {
			b.own.at[id] = b.ownLineAt(&b.locations[id])
		}
	})
	for id := range profile.StackID(p.Stacks()) {
		stack := p.Stack(id + 1)
		b.own.under[id+1] = cmp.Or(b.own.at[stack.Location], b.own.under[stack.Callers])
	}
}

func (b *builder) ownLineAt(l *resolve.Location) *OwnLine {
	for _, line := range l.Lines() {
		if b.Source.Own(l.Image, line.File) {
			return &OwnLine{Function: line.Function, File: path.Clean(line.File.Path), Line: line.Line}
		}
	}
	return nil
}

// ownLine returns the own line of a count at the placer's location.
func (p *placer) ownLine(count *profile.Count) OwnLine {
	if line := cmp.Or(p.own.at[count.Location], p.own.under[count.Callers]); line != nil {
		return *line
	}
	return OwnLine{Function: p.Name(), DSO: p.dso}
}

func (l *OwnLine) compare(other *OwnLine) int {
	return cmp.Or(cmp.Compare(l.File, other.File), cmp.Compare(l.Line, other.Line), cmp.Compare(l.Function, other.Function), cmp.Compare(l.DSO, other.DSO))
}
