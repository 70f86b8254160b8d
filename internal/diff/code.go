package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/source"
)

// Inst is an instruction of one build.
type Inst struct {
	Function *listing.Function
	Index    int
	Source   *Source // the line that it is shown under
	// LikelyCause is set if it probably caused many of the samples that were recorded just after it.
	LikelyCause bool

	// Cost is what was recorded at it, and with children, under it.
	Cost Amount

	// caused is its part of the cost of its line.
	caused Amount
	// shape is its text without the addresses, which change in every build. Only text tells all instructions apart
	// and yet is the same for a jump of any reach.
	mnemonic, shape string
}

// Addr returns the instruction's address in its build.
func (in *Inst) Addr() disasm.Addr { return in.Function.Insts[in.Index].Addr }

// Source is a source line of one build.
type Source struct {
	Number debuginfo.Line
	// Text is "" unless it is known to be what this build was compiled from.
	Text string

	insts []*Inst
	// What lines are matched by, each sorted, and the line's distance from the start of its function.
	mnemonics, shapes, words []string
	offset                   int
}

// excerpt is the code that one build has from one source function, in all of a function's parts.
type excerpt struct {
	excerptKey
	file    *source.File
	inlined bool
	lines   []*Source
}

type excerptKey struct {
	name, path string
	decl       debuginfo.Line
}

// code is what one build has of a row.
type code struct {
	excerpts []*excerpt
	insts    []*Inst // in the order of the parts, and then of addresses
	known    map[excerptKey]*excerpt
}

// gather builds the parts of a row and sorts their instructions into source lines.
func (d *Diff) gather(s *Side, row *Function, parts []*listing.Entry) (*code, error) {
	if len(parts) == 0 && s.builds[row.Image] == (build{}) {
		if _, err := s.unsampled(filepath.Base(row.Image)); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.Name(), row.Image, err)
		}
	}
	c := &code{known: map[excerptKey]*excerpt{}}
	for _, e := range parts {
		f, err := s.Catalog.Build(e)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.Name(), e.Name(), err)
		}
		places := placesOf(f)
		for _, in := range d.instsOf(s, row, f) {
			home, inlined := d.home(row, f.Frame(in.Index))
			c.add(in, places[home], inlined)
		}
	}
	return c, nil
}

// instsOf returns those of a function's instructions that count for a row.
func (d *Diff) instsOf(s *Side, row *Function, f *listing.Function) []*Inst {
	insts := make([]*Inst, len(f.Insts))
	plain := s.plainListing(f)
	for i := range f.Insts {
		if slices.Contains(d.rowsIn(s, f.Function, f.Insts[i].Addr), row) {
			insts[i] = s.inst(f, plain, i)
		}
	}
	for i, count := range f.Counts() {
		cause := s.Catalog.Skid.Blame(&f.Body, i, s.Catalog.Events[count.Event].Trigger, count.Exact)
		if int(count.Event) == s.event && insts[cause] != nil {
			s.addCount(&insts[cause].caused, count)
		}
	}
	for _, at := range s.spots[row] {
		if i, inside := f.Index(at.Addr); inside && at.Image == f.Image && at.under.Samples > 0 {
			if insts[i] == nil { // debug information can change its mind within a call
				insts[i] = s.inst(f, plain, i)
			}
			insts[i].Cost.add(at.under)
			insts[i].caused.add(at.under)
		}
	}
	return slices.DeleteFunc(insts, func(in *Inst) bool { return in == nil })
}

// home returns the line that code with some innermost frame is shown under, and whether that was inlined into the
// row's function. It is the innermost of the user's own, or failing that, of the function's file. Library code would
// scatter a change over lines that nobody edits. What counts for another row too is under the line that calls it.
func (d *Diff) home(row *Function, frame *listing.SourceFrame) (home *listing.SourceFrame, inlined bool) {
	if frame == nil {
		return nil, false
	}
	base := frame
	for ; base.Caller != nil; base = base.Caller {
		adopter := d.adoptions.adopter(base.Scope)
		if adopter == row {
			break
		}
		if adopter != nil && d.Children {
			frame = base.Caller
		}
	}
	home = frame.OwnLine()
	if home == nil || home.Depth < base.Depth {
		for home = frame; home.File != base.File; {
			home = home.Caller
		}
	}
	return home, home != base
}

// place is a line of a function's source.
type place struct {
	*listing.Excerpt
	line *listing.SourceLine
}

func placesOf(f *listing.Function) map[*listing.SourceFrame]place {
	places := map[*listing.SourceFrame]place{nil: {new(listing.Excerpt), new(listing.SourceLine)}}
	for _, x := range f.Excerpts(0) {
		for _, line := range x.Lines {
			for _, frame := range line.Frames {
				places[frame] = place{x, line}
			}
		}
	}
	return places
}

func (c *code) add(in *Inst, at place, inlined bool) {
	key := excerptKey{name: at.Name, decl: at.Decl}
	if at.File != nil {
		key.path = at.File.Path
	}
	if c.known[key] == nil {
		c.known[key] = &excerpt{excerptKey: key, file: at.File, inlined: inlined}
		c.excerpts = append(c.excerpts, c.known[key])
	}
	c.known[key].add(at.line, in)
	c.insts = append(c.insts, in)
}

func (x *excerpt) add(line *listing.SourceLine, in *Inst) {
	at, found := slices.BinarySearchFunc(x.lines, line.Number, func(s *Source, n debuginfo.Line) int { return cmp.Compare(s.Number, n) })
	if !found {
		x.lines = slices.Insert(x.lines, at, &Source{Number: line.Number, Text: line.Text, offset: int(line.Number) - int(x.decl)})
	}
	in.Source = x.lines[at]
	x.lines[at].insts = append(x.lines[at].insts, in)
}

// plainListing returns a function as the built-in backend spells it by default, so that what is paired does not depend
// on how it is shown.
func (s *Side) plainListing(f *listing.Function) *disasm.Listing {
	chain := disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}}
	if shown := s.Catalog.Chain; shown.Syntax == chain.Syntax && slices.Index(shown.Backends, chain.Backends[0]) == 0 {
		return &f.Listing
	}
	plain := disasm.Decode(f.Listing.Code)
	if plain.Provisional() { // only an external backend can even cut it into instructions
		return &f.Listing
	}
	_ = chain.Fill(plain) // this backend never fails
	return plain
}

func (s *Side) inst(f *listing.Function, plain *disasm.Listing, i int) *Inst {
	mnemonic, operands := f.Text(i)
	if plain.Backend(i) != disasm.Raw {
		mnemonic, operands = plain.Text(i)
	}
	in := &Inst{Function: f, Index: i, LikelyCause: f.LikelyCause(i, s.event), Cost: s.cost(f.Stats(i).Costs), mnemonic: string(mnemonic)}
	in.shape = in.mnemonic + " " + string(operands)
	if ref := f.Insts[i].Ref; ref == disasm.Operand {
		e, _ := f.Effects(i)
		in.shape = withoutNumbers(in.shape) + stem(f.Target(i).Name) + " " + strconv.FormatInt(e.Immediate, 10)
	} else if ref == disasm.Branch && !f.Holds(f.Insts[i].Target) {
		in.shape += stem(f.Target(i).Name)
	}
	return in
}

// withoutNumbers drops the displacement, and any constant, from an instruction that reaches a symbol from where it stands.
func withoutNumbers(text string) string {
	return strings.Join(slices.DeleteFunc(words(text), func(word string) bool { return word[0] >= '0' && word[0] <= '9' }), " ")
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// describe works out what a line is matched by.
func (s *Source) describe() {
	for _, in := range s.insts {
		s.mnemonics = append(s.mnemonics, in.mnemonic)
		s.shapes = append(s.shapes, in.shape)
	}
	s.words = words(s.Text)
	slices.Sort(s.mnemonics)
	slices.Sort(s.shapes)
	slices.Sort(s.words)
}
