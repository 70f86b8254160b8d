package diff

import (
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// ledger says which rows one side's samples count for.
type ledger struct {
	// hosts has the row of each function's own code.
	hosts map[functionKey]*Function
	// spots has, for each row, the places that its cost is at.
	spots map[*Function][]*spot
	// direct has the cost of the samples whose innermost code of the user's is a row's, with [Options.Children].
	direct map[*Function]float64
}

type functionKey struct {
	image *image.Image
	start disasm.Addr
}

func keyOf(f *resolve.Function) functionKey { return functionKey{f.Image, f.Symbol.Addr} }

// host makes a row that of some functions' own code.
func (l *ledger) host(row *Function, parts []*listing.Entry) {
	if l.hosts == nil {
		l.hosts = map[functionKey]*Function{}
	}
	for _, e := range parts {
		l.hosts[keyOf(e.Function)] = row
	}
}

// A spot is the cost of one row at one location. Without [Options.Children] it takes in the locations after that, as
// far as they have the same function and row.
type spot struct {
	row *Function
	*resolve.Location
	// own is that of the instruction itself, and under that of what it called.
	own, under Amount
}

// wholes are the rows that stand for a binary, and not a function.
type wholes struct {
	kernel *Function
	// unnamed take a binary's samples that are in no function, and blind take all. Both go by its file name.
	unnamed, blind map[string]*Function
}

// rowOf returns the whole that takes a location's samples, or nil.
func (w *wholes) rowOf(l *resolve.Location) *Function {
	name := l.Binary.Path
	if l.Binary.Image != nil {
		name = l.Binary.Image.Name
	}
	switch {
	case w.kernel != nil && l.Binary.Kind.InKernel():
		return w.kernel
	case l.Function == nil:
		return w.unnamed[filepath.Base(name)]
	}
	return w.blind[filepath.Base(name)]
}

// charge gives each sample to its rows, and returns the total. Where a function is on a stack more than once, the
// innermost place has the sample, so that its lines add up to it.
func (d *Diff) charge(s *Side) (total Amount) {
	p := s.blamed
	s.spots = map[*Function][]*spot{}
	s.direct = map[*Function]float64{}
	spots := make([][]*spot, len(p.Locations()))
	var last *resolve.Location
	var rows []*Function
	var here []*spot
	for id := range p.Reached() {
		l := &p.Locations()[id]
		within := last != nil && l.Function == last.Function && l.Binary == last.Binary
		lastRows := rows
		if !within || d.adoptions.images[l.Image] {
			rows = d.rowsAt(s, l)
		}
		if !within || d.Children || !slices.Equal(rows, lastRows) {
			here = s.addSpots(l, rows)
		}
		spots[id] = here
		last = l
	}
	for i := range p.Counts {
		count := &p.Counts[i]
		s.addCount(&total, count)
		for _, at := range spots[count.Location] {
			s.addCount(&at.own, count)
		}
	}
	if d.Children {
		s.chargeCalls(spots)
		s.chargeDirect(spots)
	}
	for row, spots := range s.spots { // an outer call of a function that recurses has no cost
		s.spots[row] = slices.DeleteFunc(spots, func(at *spot) bool { return at.own.Samples+at.under.Samples == 0 })
	}
	return total
}

// chargeCalls gives each sample to the calls that it was taken under.
func (s *Side) chargeCalls(spots [][]*spot) {
	numbers := map[*Function]int32{}
	rows := make([][]int32, len(spots))
	for id, here := range spots {
		for _, at := range here {
			if _, known := numbers[at.row]; !known {
				numbers[at.row] = int32(len(numbers))
			}
			rows[id] = append(rows[id], numbers[at.row])
		}
	}
	profile.Inclusive(s.blamed, len(numbers), rows, rows, func(count *profile.Count, row int32, call profile.LocationID) {
		if call == profile.NoCall {
			return
		}
		// The stray addresses of broken chains are in no function, and no callers.
		if at := spots[call][slices.Index(rows[call], row)]; at.row.Reason == "" {
			s.addCount(&at.under, count)
		}
	})
}

// chargeDirect gives each sample to the innermost row of its stack that is the user's own code, or else to its own.
func (s *Side) chargeDirect(spots [][]*spot) {
	own := s.ownRows(spots)
	for _, count := range s.blamed.Counts {
		direct := own[count.Location]
		for call := range s.blamed.Calls(count.Callers) {
			if direct != nil {
				break
			}
			direct = own[call]
		}
		if direct == nil && spots[count.Location] != nil {
			direct = spots[count.Location][0].row
		}
		s.direct[direct] += s.mean(s.periodOf(count.Cost)).Period
	}
}

func (l *ledger) addSpots(location *resolve.Location, rows []*Function) (spots []*spot) {
	for _, row := range rows {
		at := &spot{row: row, Location: location}
		spots = append(spots, at)
		l.spots[row] = append(l.spots[row], at)
	}
	return spots
}

// rowsAt returns the rows that a location counts for, the innermost first.
func (d *Diff) rowsAt(s *Side, l *resolve.Location) []*Function {
	if row := d.wholes.rowOf(l); row != nil {
		return []*Function{row}
	}
	if l.Function == nil {
		return nil
	}
	return d.rowsIn(s, l.Function, l.Addr)
}

// ownRows returns, by location, the innermost row there if that is the user's own code.
func (s *Side) ownRows(spots [][]*spot) []*Function {
	own := make([]*Function, len(spots))
	if s.Catalog.Source == nil {
		return own
	}
	for id, here := range spots {
		if here != nil && here[0].row.Reason == "" && s.isOwn(here[0].Location) {
			own[id] = here[0].row
		}
	}
	return own
}

// isOwn reports whether any frame of a location is the user's own code.
func (s *Side) isOwn(l *resolve.Location) bool {
	if !s.Catalog.Source.MayOwn(l.Image) {
		return false
	}
	lines, _ := resolve.Lines(l.Image, l.Addr) // damage is reported when a function is listed
	return slices.ContainsFunc(lines, func(line resolve.Line) bool { return s.Catalog.Source.Own(l.Image, line.File) })
}

// costOf returns all that a row was charged.
func (s *Side) costOf(row *Function) (sum Amount) {
	for _, at := range s.spots[row] {
		sum.add(at.own)
		sum.add(at.under)
	}
	return sum
}
