package script

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
)

// A filler works out spots.
type filler struct {
	sources parallel.Memo[sourceKey, *source.File]
	*Options
	resolver *resolve.Resolver
	view     View
	// doubted holds the spots that rest on an unproven image, which later samples may show to be another build.
	doubted map[*input.Object][]*Spot
}

// fill works out the spots that are new in a batch.
func (f *filler) fill(b *batch) {
	if b.forgets {
		f.doubted = map[*input.Object][]*Spot{}
	}
	lists := byObject(b.fresh)
	binaries := make([]*resolve.Binary, len(lists))
	parallel.Each(len(lists), func(i int) {
		slices.SortFunc(lists[i], func(a, b *Spot) int { return cmp.Compare(a.site.Offset, b.site.Offset) })
		binaries[i] = f.vet(lists[i])
	})
	for i, list := range lists {
		object := list[0].site.Object
		if binaries[i].Unproven() {
			f.doubted[object] = append(f.doubted[object], list...)
		} else if earlier := f.doubted[object]; earlier != nil && binaries[i].Err != nil {
			f.resolver.Names.Note(object.Path + " turned out to be another build after its first samples were listed; their names are wrong")
			lists[i] = slices.Concat(list, earlier)
			delete(f.doubted, object)
		}
	}
	parallel.InParts(lists, f.fillSpots)
}

// byObject sorts spots into one list for each object, the longest first.
func byObject(spots []*Spot) [][]*Spot {
	lists := map[*input.Object][]*Spot{}
	for _, s := range spots {
		lists[s.site.Object] = append(lists[s.site.Object], s)
	}
	return slices.SortedFunc(maps.Values(lists), func(a, b []*Spot) int { return cmp.Compare(len(b), len(a)) })
}

// vet holds an unproven image to new spots in it, before any of them is listed.
func (f *filler) vet(spots []*Spot) *resolve.Binary {
	object := spots[0].site.Object
	if !slices.ContainsFunc(spots, f.locates) {
		return f.resolver.Unopened(object)
	}
	var evidence resolve.Evidence
	if f.resolver.Binary(object).Unproven() {
		for _, s := range spots {
			evidence.Add(s.instruction().Offset, proofs[s.Use])
		}
	}
	return f.resolver.Vet(object, evidence)
}

// proofs says what each use shows to be at a spot's instruction.
var proofs = [...]resolve.Proof{Sampled: resolve.Executed, Return: resolve.Called, BranchEnd: resolve.Executed, Straight: resolve.Executed}

func (f *filler) locates(s *Spot) bool {
	return s.wantsName() || (s.Use == Frame || s.Use == Return) && len(f.StopAt) > 0
}

// fillSpots works on spots of one object. It is quickest if they come in order.
func (f *filler) fillSpots(spots []*Spot) {
	code := codeReaders.Get().(*codeReader)
	defer codeReaders.Put(code)
	var locator resolve.Locator
	for i, s := range spots {
		*s = Spot{key: s.key}
		f.locate(s, &locator)
		switch s.Use {
		case Sampled:
			f.addSource(s)
			if s.Fields.Has(AnyInsn) {
				code.add(f, spots[i:], s.Fields.Has(Disasm))
			}
		case Straight:
			if s.Fields.Has(SrcLine) {
				s.Frames = s.Lines()
			}
			code.add(f, spots[i:], s.Fields.Has(BrStackDisasm))
		default:
			s.stops = f.StopAt.Hold(&s.Location)
		}
	}
	code.finish(f)
	for _, s := range spots {
		s.Words = f.view.Describe(s)
		if s.Use == Sampled {
			s.Code = nil
		}
	}
	code.lent = code.lent[:0]
}

func (f *filler) locate(s *Spot, locator *resolve.Locator) {
	site := s.instruction()
	switch {
	case !f.locates(s):
		s.Location = f.resolver.Unopened(site.Object).Place(site.Offset)
	case s.Use == Accessed:
		s.Location = locator.Data(f.resolver.Binary(site.Object), site.Offset)
	default:
		s.Location = locator.Code(f.resolver.Binary(site.Object), site.Offset)
	}
	if (s.Use == Frame || s.Use == Return) && (s.Fields.Has(SrcLine) || f.Inline && s.Fields.Has(Sym)) {
		s.Frames = s.Lines()
		if !f.Inline {
			s.Frames = s.Frames[:min(1, len(s.Frames))]
		}
	}
	s.Addr += disasm.Addr(s.site.Offset - site.Offset)
	s.Offset = s.site.Offset
}

func (f *filler) addSource(s *Spot) {
	if s.Fields.Has(SrcLine | SrcCode) {
		s.Frames = s.Lines()
	}
	if s.Fields.Has(SrcCode) && len(s.Frames) > 0 && s.Frames[0].File != nil {
		file := f.sourceOf(s)
		s.Source = file.Verbatim(s.Frames[0].Line)
		if note := cmp.Or(file.Warning, file.Remedy); note != "" {
			f.resolver.Names.Note(note)
		}
	}
}

// sourceKey is a source file as it is shown with one function, to whose code it must fit.
type sourceKey struct {
	image    *image.Image
	function disasm.Addr
	path     string
}

func (f *filler) sourceOf(s *Spot) *source.File {
	want := s.Frames[0].File
	if s.Function == nil || want.Excerpts != nil {
		return f.Source.Open(s.Image, want, nil)
	}
	return f.sources.Get(sourceKey{s.Image, s.Function.Symbol.Addr, want.Path}, func() *source.File {
		return f.Source.Open(s.Image, want, s.Function.Spans())
	})
}
