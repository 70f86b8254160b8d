package script

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/symbolize"
)

// A resolver fills in spots.
type resolver struct {
	*Options
	names *symbolize.Resolver
	view  View
	// doubted holds the spots that rest on an unproven image, which later samples may show to be another build.
	doubted   map[*input.Object][]*Spot
	functions sync.Map // of functionKey to image.Text
}

func (r *resolver) resolve(b *batch) {
	if r.doubted == nil || b.forgets {
		r.doubted = map[*input.Object][]*Spot{}
		r.functions.Clear()
	}
	lists := symbolize.ByObject(b.fresh, func(s *Spot) input.Site { return s.Site })
	verdicts := make([]verdict, len(lists))
	parallel.Each(len(lists), func(i int) { verdicts[i] = r.vet(lists[i]) })
	for i, list := range lists {
		switch object := list[0].Object; verdicts[i] {
		case doubtful:
			r.doubted[object] = append(r.doubted[object], list...)
		case disproved:
			if earlier := r.doubted[object]; earlier != nil {
				r.names.Note(object.Path + " turned out to be another build after its first samples were listed; their names are wrong")
				lists[i] = slices.Concat(list, earlier)
				delete(r.doubted, object)
			}
		}
	}
	symbolize.InParts(lists, r.fill)
}

type verdict uint8

const (
	settled verdict = iota
	doubtful
	disproved
)

// vet holds an unproven image to new spots in it, before any of them is listed.
func (r *resolver) vet(spots []*Spot) verdict {
	object := spots[0].Object
	if !slices.ContainsFunc(spots, r.locates) || !r.names.Unproven(object) {
		return settled
	}
	var offsets []image.Offset
	for _, s := range spots {
		// A broken call chain can hold any number, so only what the processor reported counts.
		if s.Use == Sampled || s.Use == BranchEnd || s.Use == Straight {
			offsets = append(offsets, s.Offset)
		}
	}
	if r.names.Vet(object, offsets) {
		return doubtful
	}
	return disproved
}

func (r *resolver) locates(s *Spot) bool {
	return s.wantsName() || s.Use == Sampled && len(r.Symbols) > 0 || (s.Use == Frame || s.Use == Return) && len(r.StopAt) > 0
}

// fill works out spots of one object.
func (r *resolver) fill(spots []*Spot) {
	code := codeReaders.Get().(*codeReader)
	defer codeReaders.Put(code)
	for _, s := range spots {
		*s = Spot{key: s.key}
		if r.locates(s) {
			r.locate(s)
		}
		switch s.Use {
		case Sampled:
			s.hidden = !symbolize.Among(s.Object, r.DSOs) || len(r.Symbols) > 0 && !s.isAmong(r.Symbols)
			if !s.hidden {
				r.addSource(s)
				if s.Fields.Has(AnyInsn) {
					code.add(r, s, s.Fields.Has(Disasm))
				}
			}
		case Straight:
			if s.Fields.Has(SrcLine) {
				s.Frames = r.names.Frames(s.Location)
			}
			code.add(r, s, s.Fields.Has(BrStackDisasm))
		default:
			s.stops = s.isAmong(r.StopAt)
		}
	}
	code.finish(r)
	for _, s := range spots {
		s.Words = r.view.Describe(s)
	}
}

func (r *resolver) locate(s *Spot) {
	if s.Use == Accessed {
		s.Location = r.names.Data(s.Site)
		return
	}
	site := s.Site
	if s.Use == Return {
		site = input.PC{Site: site, Role: input.Return}.Instruction()
	}
	if s.Location = r.names.Code(site); s.Image == nil {
		if s.Use != Sampled { // those are counted as they are listed
			r.names.Missed(s.Object, 0)
		}
		return
	}
	if (s.Use == Frame || s.Use == Return) && (s.Fields.Has(SrcLine) || r.Inline && s.Fields.Has(Sym)) {
		if s.Frames = r.names.Frames(s.Location); !r.Inline {
			s.Frames = s.Frames[:min(1, len(s.Frames))]
		}
	}
	if s.Use == Return {
		s.Addr++
	}
}

func (r *resolver) addSource(s *Spot) {
	if s.Fields.Has(SrcLine | SrcCode) {
		s.Frames = r.names.Frames(s.Location)
	}
	if s.Fields.Has(SrcCode) && len(s.Frames) > 0 && s.Frames[0].File != nil {
		file := r.Source.Open(s.Image, s.Frames[0].File)
		if s.Source = file.Verbatim(s.Frames[0].Line); file.Warning != "" {
			r.names.Note(file.Warning)
		}
	}
}

func (s *Spot) isAmong(names []string) bool {
	return s.Name != "" && (slices.Contains(names, s.Name) || slices.Contains(names, s.Symbol.Name))
}
