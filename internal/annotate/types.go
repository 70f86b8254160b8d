package annotate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Access returns what instruction i does to data.
func (f *Function) Access(i int) *datatype.Access {
	if f.accesses == nil {
		f.accesses = datatype.Analyze(f.Image, &f.Listing, f.Graph())
	}
	return &f.accesses[i]
}

// sampledAccess returns the access that the samples blamed on instruction i count for.
func (f *Function) sampledAccess(i int) *datatype.Access {
	return f.Access(datatype.Fused(&f.Listing, f.Graph(), i))
}

// TypeProfile is samples summed by the data that their instructions touched.
type TypeProfile struct {
	Types []*TypeUse // hottest first
	// Typed is the samples in Types. Untyped gives the reasons for all the rest, commonest first.
	Typed   Costs
	Untyped []Untyped
}

// Untyped is samples that have no type, for one reason.
type Untyped struct {
	Reason string
	Costs  Costs
}

// TypeUse is the samples that touched one type. Its Field is the type as a whole.
type TypeUse struct {
	Name  string
	Image *image.Image
	Field

	tag      string // the type's own name, where Name is a typedef
	byOffset map[uint64]*Traffic
}

// Traffic is the samples of some accesses. An update in place counts among both reads and writes.
type Traffic struct {
	Costs, Reads, Writes Costs

	weighed, weight uint64
}

// Latency returns the mean weight, usually in cycles, of those samples that have one.
func (t *Traffic) Latency() (float64, bool) {
	return float64(t.weight) / float64(t.weighed), t.weight > 0
}

func (t *Traffic) add(other *Traffic) {
	t.Costs.Add(other.Costs)
	t.Reads.Add(other.Reads)
	t.Writes.Add(other.Writes)
	t.weighed += other.weighed
	t.weight += other.weight
}

// Percent returns a cost as a percentage of the type's, or of the event's total.
func (t *TypeUse) Percent(p *Profile, m Measure, c Costs, event int) float64 {
	return p.percent(m, c, t.Costs, event)
}

// typeSummer adds up the accesses of functions, which come from several goroutines.
type typeSummer struct {
	mu     sync.Mutex
	uses   map[*debuginfo.Type]*TypeUse
	missed [datatype.MissCount]Costs
}

// DataTypes sums the samples of the entries by type and member, blaming them as [Options.Skid] says.
func (p *Profile) DataTypes() *TypeProfile {
	s := &typeSummer{uses: map[*debuginfo.Type]*TypeUse{}}
	parallel.Each(len(p.Entries), func(i int) {
		f := spareFunctions.Get().(*Function)
		defer spareFunctions.Put(f)
		if err := f.decode(p.Entries[i]); err != nil {
			p.withhold(p.Entries[i], err)
			return
		}
		f.placeSamples()
		s.addFunction(f)
	})

	sums := new(TypeProfile)
	for t, use := range s.uses {
		use.layOut(datatype.Layout(t))
		sums.Types = append(sums.Types, use)
		sums.Typed.Add(use.Costs)
	}
	slices.SortFunc(sums.Types, func(a, b *TypeUse) int {
		return cmp.Or(hotter(a.Costs, b.Costs), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Image.Name, b.Image.Name))
	})
	noCode := Untyped{Reason: "no code"}
	for _, miss := range p.Misses() {
		noCode.Costs.Add(miss.Costs)
	}
	sums.Untyped = []Untyped{noCode}
	for miss, costs := range s.missed {
		sums.Untyped = append(sums.Untyped, Untyped{datatype.Miss(miss).String(), costs})
	}
	sums.Untyped = slices.DeleteFunc(sums.Untyped, func(u Untyped) bool { return u.Costs.Samples() == 0 })
	slices.SortStableFunc(sums.Untyped, func(a, b Untyped) int { return cmp.Compare(b.Costs.Samples(), a.Costs.Samples()) })
	return sums
}

func (s *typeSummer) addFunction(f *Function) {
	for key, count := range f.data {
		var costs Costs
		costs.add(key.event, count.Cost)
		i, _ := f.Index(key.at)
		access, img := *f.sampledAccess(f.Cause(i, key.event, key.exact)), f.Image
		if key.global.Image != nil {
			if global := datatype.Global(key.global.Image, key.global.Addr); global.Type != nil {
				global.Mode = access.Mode
				access, img = global, key.global.Image
			}
		}
		s.add(img, &access, Traffic{Costs: costs, weighed: count.Samples, weight: count.weight})
	}
	for i := range f.Insts {
		costs := slices.Clone(f.Blamed(i))
		for event := range costs {
			if f.profile.Events[event].memory {
				costs[event] = Cost{} // counted above
			}
		}
		if costs.Samples() > 0 {
			s.add(f.Image, f.sampledAccess(i), Traffic{Costs: costs})
		}
	}
}

func (s *typeSummer) add(img *image.Image, access *datatype.Access, t Traffic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if access.Type == nil {
		s.missed[access.Miss].Add(t.Costs)
		return
	}
	if access.Mode&disasm.Read != 0 {
		t.Reads = t.Costs
	}
	if access.Mode&disasm.Write != 0 {
		t.Writes = t.Costs
	}
	use := s.uses[access.Type]
	if use == nil {
		use = &TypeUse{Name: access.Name(), Image: img, tag: access.Type.Name(), byOffset: map[uint64]*Traffic{}}
		s.uses[access.Type] = use
	}
	// Of several typedefs the same one must win whichever function comes first.
	use.Name = min(use.Name, access.Name())
	slot(use.byOffset, access.Offset).add(&t)
}

// Keep narrows the types to those with a name, which may leave out "struct", "union" or "class".
func (t *TypeProfile) Keep(name string) error {
	const suggestions = 5
	var hottest []string
	t.Types = slices.DeleteFunc(t.Types, func(use *TypeUse) bool {
		if len(hottest) < suggestions {
			hottest = append(hottest, use.Name)
		}
		return !slices.ContainsFunc([]string{"", "struct ", "union ", "class "}, func(keyword string) bool {
			return use.Name == keyword+name || use.tag == keyword+name
		})
	})
	if len(t.Types) == 0 && len(hottest) > 0 {
		return fmt.Errorf("no type with samples is named %s; the hottest are %s", name, strings.Join(hottest, ", "))
	}
	return nil
}
