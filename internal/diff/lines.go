package diff

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/parallel"
)

// Section is the lines of a function, or of one that was inlined into it. A function's sections add up to it.
type Section struct {
	Name, File string // "" for code with no debug information
	Inlined    bool
	Change
	Lines []*Line
}

// Line is a source line in both builds, with its instructions. Its cost is what they caused, wherever that was recorded.
type Line struct {
	OldSource, NewSource *Source // nil in a build that has no code from it
	Match                Match
	Change
	Rows []Row
	// Minor is set if the line has little of the function's cost and was not edited.
	Minor bool
}

// Match says why two lines are taken for one.
type Match uint8

// The kinds of match.
const (
	Unmatched Match = iota // only one build has code from the line
	Same                   // both texts are known, and equal but for spacing
	Edited                 // both texts are known, and alike
	ByCode                 // a text is unknown, and the lines are alike in their instructions and places
)

func (m Match) String() string { return [...]string{"unmatched", "same", "edited", "code"}[m] }

// Row is an instruction of one build, or of both if they differ only in addresses.
type Row struct {
	OldInst, NewInst *Inst
	// Minor is set in a long line for the rows that are far from its cost.
	Minor bool
}

const (
	minorShare = 50 // a line with less than one in so many of the function's cost is minor
	shortLine  = 8  // rows, up to which a line has no minor ones
	rowContext = 2
)

// align fills in a function's sections, and returns warnings.
func (d *Diff) align(f *Function) (notes []string) {
	var codes [2]*code
	var errs [2]error
	parallel.Each(2, func(i int) { codes[i], errs[i] = d.gather(d.sides()[i], f, f.parts()[i]) })
	before, after := codes[0], codes[1]
	if err := cmp.Or(errs[:]...); err != nil {
		return []string{err.Error()} // with one build's code missing, all of the other's would seem new
	}
	pairs := pairUp(before.excerpts, after.excerpts,
		func(x *excerpt) excerptKey { return excerptKey{x.name, filepath.Base(x.path), x.decl} },
		func(x *excerpt) excerptKey { return excerptKey{name: x.name, path: filepath.Base(x.path)} },
		func(x *excerpt) excerptKey { return excerptKey{name: x.name} })
	oldBuild, newBuild := d.Old.buildOf(f), d.New.buildOf(f)
	for _, p := range pairs {
		notes = append(notes, d.Old.settleText(p.before, p.after, oldBuild, newBuild), d.New.settleText(p.after, p.before, newBuild, oldBuild))
		f.Sections = append(f.Sections, d.section(f, p))
	}
	f.insts = [2][]*Inst{before.insts, after.insts}
	slices.SortStableFunc(f.Sections, func(a, b *Section) int {
		rank := func(s *Section) float64 {
			if !s.Inlined && s.File != "" {
				return math.Inf(1)
			}
			return s.larger()
		}
		return cmp.Compare(rank(b), rank(a))
	})
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// Code pairs the instructions of an aligned function in address order, whatever their lines.
func (f *Function) Code() []Row {
	rows := rowsOf(f.insts[0], f.insts[1])
	markMinor(rows, f)
	return rows
}

func (d *Diff) section(f *Function, p pair[excerpt]) *Section {
	one := cmp.Or(p.after, p.before)
	section := &Section{Name: one.name, File: one.path, Inlined: one.inlined}
	var before, after []*Source
	if p.before != nil {
		before = p.before.lines
	}
	if p.after != nil {
		after = p.after.lines
	}
	sources := slices.Concat(before, after)
	parallel.Each(len(sources), func(i int) { sources[i].describe() })
	pairs := alignSequences(before, after, scoreLines)
	section.Lines = make([]*Line, len(pairs))
	parallel.Each(len(pairs), func(i int) { section.Lines[i] = d.line(f, pairs[i]) })
	for _, line := range section.Lines {
		section.Change = d.sum(section.Change, line.Change)
	}
	return section
}

// scoreLines says how likely two lines are to be one. Text decides where both are known.
func scoreLines(a, b *Source) int32 {
	const certain, alike = 1000, 40
	switch {
	case (a.Number == 0) != (b.Number == 0):
		return 0
	case a.Text == "" || b.Text == "":
		// Even unlike lines are paired if nothing better lies between their neighbours: that is an edit.
		return 1 + scoreCode(a, b)
	case sameText(a.Text, b.Text):
		return certain + scoreCode(a, b)
	}
	if text := likeness(a.words, b.words); text >= alike {
		return text + scoreCode(a, b)
	}
	return 0
}

// scoreCode says how alike two lines are in their instructions and places.
func scoreCode(a, b *Source) int32 {
	const samePlace = 30
	score := likeness(a.mnemonics, b.mnemonics) + likeness(a.shapes, b.shapes)
	if a.offset == b.offset {
		score += samePlace
	}
	return score
}

func sameText(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, " "), strings.TrimLeft(b, " ")
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

func (d *Diff) line(f *Function, p pair[Source]) *Line {
	line := &Line{OldSource: p.before, NewSource: p.after}
	switch {
	case p.before == nil || p.after == nil:
	case p.before.Text == "" || p.after.Text == "":
		line.Match = ByCode
	case sameText(p.before.Text, p.after.Text):
		line.Match = Same
	default:
		line.Match = Edited
	}
	var none Source
	line.Rows = rowsOf(cmp.Or(p.before, &none).insts, cmp.Or(p.after, &none).insts)
	var before, after Amount
	for _, row := range line.Rows {
		before.add(cmp.Or(row.OldInst, &noInst).caused)
		after.add(cmp.Or(row.NewInst, &noInst).caused)
	}
	line.Change = d.change(before, after)
	line.Minor = line.Match != Edited && line.larger() <= f.larger()/minorShare
	if len(line.Rows) > shortLine {
		markMinor(line.Rows, f)
	}
	return line
}

var noInst Inst

func rowsOf(before, after []*Inst) (rows []Row) {
	for _, insts := range alignSequences(before, after, scoreInsts) {
		rows = append(rows, Row{OldInst: insts.before, NewInst: insts.after})
	}
	return rows
}

// markMinor marks the rows that are far from any of a function's cost.
func markMinor(rows []Row, f *Function) {
	costly := func(r Row) bool {
		before, after := cmp.Or(r.OldInst, &noInst), cmp.Or(r.NewInst, &noInst)
		return max(before.Cost.Period, before.caused.Period, after.Cost.Period, after.caused.Period) > f.larger()/(2*minorShare)
	}
	for i := range rows {
		near := rows[max(0, i-rowContext):min(len(rows), i+rowContext+1)]
		rows[i].Minor = !slices.ContainsFunc(near, costly)
	}
}

// Costs returns what was recorded at the instruction in each build, and with children, under it.
func (r Row) Costs() Change {
	return Change{Old: cmp.Or(r.OldInst, &noInst).Cost, New: cmp.Or(r.NewInst, &noInst).Cost}
}

// LikelyCause reports whether the instruction is the likely cause of the samples after it, in either build.
func (r Row) LikelyCause() bool {
	return r.OldInst != nil && r.OldInst.LikelyCause || r.NewInst != nil && r.NewInst.LikelyCause
}

func scoreInsts(a, b *Inst) int32 {
	if a.shape == b.shape {
		return 1
	}
	return 0
}

// Minor returns how many of a function's lines are minor, and their change together.
func (d *Diff) Minor(f *Function) (lines int, sum Change) {
	for _, section := range f.Sections {
		for _, line := range section.Lines {
			if line.Minor {
				lines++
				sum = d.sum(sum, line.Change)
			}
		}
	}
	return lines, sum
}
