package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/source"
)

// Inst is an instruction of one build.
type Inst struct {
	Function *listing.Function
	Index    int
	// LikelyCause is set if it probably caused many of the samples that were recorded just after it.
	LikelyCause bool

	cost profile.Cost
	// shape is its text without the addresses, which change in every build.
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

// gather builds the parts of a function and sorts their instructions into source lines.
func (s *Side) gather(whole *Function, parts []*listing.Entry) ([]*excerpt, error) {
	if len(parts) == 0 && s.builds[whole.Image] == (build{}) {
		if _, err := s.unsampled(filepath.Base(whole.Image)); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.Name, whole.Image, err)
		}
	}
	var excerpts []*excerpt
	known := map[excerptKey]*excerpt{}
	for _, e := range parts {
		f, err := s.Catalog.Build(e)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.Name, e.Name(), err)
		}
		for _, x := range append(f.Excerpts(0), withoutSource(f)...) {
			key := excerptKey{name: x.Name, decl: x.Decl}
			if x.File != nil {
				key.path = x.File.Path
			}
			if known[key] == nil {
				known[key] = &excerpt{excerptKey: key, file: x.File, inlined: x.Inlined}
				excerpts = append(excerpts, known[key])
			}
			for _, line := range x.Lines {
				known[key].add(line, s.insts(f, line.Insts))
			}
		}
	}
	return excerpts, nil
}

// withoutSource returns an excerpt of the instructions that belong to no line, if there are any.
func withoutSource(f *listing.Function) []*listing.Excerpt {
	line := new(listing.SourceLine)
	for row := range f.Rows() {
		if row.Kind == listing.InstRow && f.Frame(row.First) == nil {
			line.Insts = append(line.Insts, row.First)
		}
	}
	if line.Insts == nil {
		return nil
	}
	return []*listing.Excerpt{{Lines: []*listing.SourceLine{line}}}
}

func (x *excerpt) add(line *listing.SourceLine, insts []*Inst) {
	at, found := slices.BinarySearchFunc(x.lines, line.Number, func(s *Source, n debuginfo.Line) int { return cmp.Compare(s.Number, n) })
	if !found {
		x.lines = slices.Insert(x.lines, at, &Source{Number: line.Number, Text: line.Text, offset: int(line.Number) - int(x.decl)})
	}
	x.lines[at].insts = append(x.lines[at].insts, insts...)
}

func (s *Side) insts(f *listing.Function, indexes []int) []*Inst {
	insts := make([]*Inst, len(indexes))
	for at, i := range indexes {
		mnemonic, operands := f.Text(i)
		in := &Inst{Function: f, Index: i, LikelyCause: f.LikelyCause(i, s.event), cost: s.cost(f.Stats(i).Costs), mnemonic: string(mnemonic)}
		in.shape = in.mnemonic + " " + string(operands)
		if ref := f.Insts[i].Ref; ref == disasm.Operand {
			in.shape = withoutNumbers(in.shape) + stem(f.Target(i).Name)
		} else if ref == disasm.Branch && !f.Target(i).Local {
			in.shape += stem(f.Target(i).Name)
		}
		insts[at] = in
	}
	return insts
}

// withoutNumbers drops the displacement from an instruction that reaches a symbol from where it stands.
func withoutNumbers(text string) string {
	return strings.Join(slices.DeleteFunc(words(text), func(word string) bool { return word[0] >= '0' && word[0] <= '9' }), " ")
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// describe works out what a line is matched by.
func (s *Source) describe() {
	for _, in := range s.insts {
		s.mnemonics, s.shapes = append(s.mnemonics, in.mnemonic), append(s.shapes, in.shape)
	}
	s.words = words(s.Text)
	slices.Sort(s.mnemonics)
	slices.Sort(s.shapes)
	slices.Sort(s.words)
}
