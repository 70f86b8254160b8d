package diff

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// When one build inlines a function that the other calls, its cost moves to its callers though nothing has changed.
// Such a function's row adopts its inlined copies. It does so on both sides, so both draw the same line between rows.

// adoptions says which inlined copies count for a row of their own, and not for the function that holds them.
type adoptions struct {
	moved map[sourceKey]*Function
	// selected adopts the copies that the pattern names.
	selected *Function
	pattern  resolve.Pattern
	// images are those in which to look for copies.
	images map[*image.Image]bool
}

// sourceKey is what a function's own code and its inlined copies have in common, in any build.
type sourceKey struct{ name, file string }

func sourceKeyOf(scope *debuginfo.Scope) sourceKey {
	qualified := scope.Linkage != "" || strings.Contains(scope.Name, ".") // as Go's names are
	if qualified || scope.Decl.File == nil {
		return sourceKey{name: stem(cmp.Or(scope.Linkage, scope.Name))}
	}
	return sourceKey{scope.Name, filepath.Base(scope.Decl.File.Path)}
}

// adopter returns the row that an inlined copy counts for, or nil.
func (a *adoptions) adopter(scope *debuginfo.Scope) *Function {
	if a.selected != nil && a.pattern.NamesScope(scope) {
		return a.selected
	}
	return a.moved[sourceKeyOf(scope)]
}

// rowsIn returns the rows that an address of a function counts for, the innermost first. Without
// [Options.Children] that is the only one.
func (d *Diff) rowsIn(s *Side, f *resolve.Function, addr disasm.Addr) (rows []*Function) {
	add := func(row *Function) {
		if row != nil && !slices.Contains(rows, row) && (d.Children || rows == nil) {
			rows = append(rows, row)
		}
	}
	if d.adoptions.images[f.Image] {
		for scope := f.Image.ScopeAt(addr); scope != nil && scope.Caller != nil; scope = scope.Caller {
			add(d.adoptions.adopter(scope))
		}
	}
	add(s.hosts[keyOf(f)])
	return rows
}

// placement is what a source function cost on one side in its own code, and in copies.
type placement struct {
	called, inlined profile.Costs
	rows            []*Function // of its own code
}

// findMoves finds the functions whose cost went from their own code to inlined copies, or back.
func (d *Diff) findMoves() {
	sides := d.sides()
	var placements [2]map[sourceKey]*placement
	parallel.Each(2, func(i int) { placements[i] = d.placements(sides[i]) })
	for key, before := range placements[0] {
		after := placements[1][key]
		if after == nil {
			continue
		}
		rows := slices.Concat(before.rows, after.rows)
		unique := len(rows) > 0 && !slices.ContainsFunc(rows, func(row *Function) bool { return row != rows[0] })
		if unique && d.hasMoved(before, after) {
			d.adoptions.moved[key] = rows[0]
		}
	}
	for _, s := range sides {
		for img := range s.rebuilt {
			d.adoptions.images[img] = len(d.adoptions.moved) > 0
		}
	}
}

// hasMoved reports whether one kind of cost rose as the other fell: from nothing and to nothing, or beyond noise.
func (d *Diff) hasMoved(before, after *placement) bool {
	called := d.change(d.Old.cost(before.called), d.New.cost(after.called))
	inlined := d.change(d.Old.cost(before.inlined), d.New.cost(after.inlined))
	plain := func(c Change) bool { return c.Significant() || min(c.Old.Period, c.New.Period) == 0 }
	return called.Delta()*inlined.Delta() < 0 && plain(called) && plain(inlined)
}

// blame moves samples to their causes where a row may come to adopt inlined copies. Elsewhere a sample and its cause
// are in one row, and decoding every function to tell them apart would take most of a comparison's time.
func (d *Diff) blame(s, other *Side) {
	s.rebuilt = s.rebuiltImages(other)
	images := maps.Clone(s.rebuilt)
	for _, e := range s.named {
		if e.Inlined != "" {
			images[e.Image] = true
		}
	}
	mayHoldCopies := func(f *resolve.Function) bool { return images[f.Image] && isDescribed(f) }
	s.blamed = s.compared
	if !d.Children {
		s.blamed = s.blamed.WithoutStacks()
	}
	if slices.ContainsFunc(s.Catalog.Entries, func(e *listing.Entry) bool { return mayHoldCopies(e.Function) }) {
		s.blamed = s.blamed.BlamedIn(s.Catalog.Skid, mayHoldCopies)
	}
}

// isDescribed reports whether debug information has any of a function. It may leave out the nops at the start.
func isDescribed(f *resolve.Function) bool {
	spans, _ := f.Image.Scopes(f.Symbol.Addr, f.Symbol.End()) // damage is reported when a function is listed
	return len(spans) > 0
}

// rebuiltImages returns the side's images that the other does not have in the same build.
func (s *Side) rebuiltImages(other *Side) map[*image.Image]bool {
	theirs := map[resolve.Build]bool{}
	for _, b := range binariesOf(other.compared) {
		theirs[b.Build()] = true
	}
	rebuilt := map[*image.Image]bool{}
	for _, b := range binariesOf(s.compared) {
		if b.Image != nil && !theirs[b.Build()] {
			rebuilt[b.Image] = true
		}
	}
	return rebuilt
}

func binariesOf(p *profile.Profile) (binaries []*resolve.Binary) {
	for _, l := range p.Locations() {
		if len(binaries) == 0 || binaries[len(binaries)-1] != l.Binary {
			binaries = append(binaries, l.Binary)
		}
	}
	return binaries
}

// placements sums the samples in the rebuilt images by the source functions that they are in, or with [Options.Children], under.
func (d *Diff) placements(s *Side) map[sourceKey]*placement {
	p := s.blamed
	placements := map[sourceKey]*placement{}
	if len(s.rebuilt) == 0 {
		return placements
	}
	var sums []*profile.Costs
	numbers := map[*profile.Costs]int32{}
	things := make([][]int32, len(p.Locations()))
	for id := range p.Reached() {
		l := &p.Locations()[id]
		if l.Function == nil || !s.rebuilt[l.Image] || s.hosts[keyOf(l.Function)] == nil {
			continue
		}
		for scope := l.Image.ScopeAt(l.Addr); scope != nil; scope = scope.Caller {
			key := sourceKeyOf(scope)
			if placements[key] == nil {
				placements[key] = new(placement)
			}
			at := placements[key]
			sum := &at.inlined
			if scope.Caller == nil {
				sum = &at.called
				at.rows = slices.Compact(append(at.rows, s.hosts[keyOf(l.Function)]))
			}
			if _, known := numbers[sum]; !known {
				numbers[sum] = int32(len(sums))
				sums = append(sums, sum)
			}
			things[id] = append(things[id], numbers[sum])
		}
	}
	profile.Inclusive(p, len(sums), things, things, func(count *profile.Count, thing int32, _ profile.LocationID) {
		count.AddTo(sums[thing])
	})
	return placements
}

// withHosts returns a row's parts on one side, and the functions that hold the copies with cost that it has adopted.
// Those are then the code to show, in place of a body that never ran.
func (s *Side) withHosts(row *Function, parts []*listing.Entry) (all []*listing.Entry, inlined bool) {
	var hosts []*listing.Entry
	var last *resolve.Function
	for _, at := range s.spots[row] {
		if at.Function != last && row.Reason == "" && s.hosts[keyOf(at.Function)] != row {
			hosts = append(hosts, s.Catalog.EntryAt(at.Image, at.Addr))
		}
		last = at.Function
	}
	if hosts == nil {
		return parts, false
	}
	return append(slices.DeleteFunc(parts, func(e *listing.Entry) bool { return !s.ran(e) }), hosts...), true
}
