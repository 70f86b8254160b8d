package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// TypeProfile is samples summed by the data that their instructions touched.
type TypeProfile struct {
	Types []*TypeUse // hottest first
	// Typed is the samples in Types. Untyped gives the reasons for all the rest, commonest first.
	Typed   profile.Costs
	Untyped []Untyped
}

// Untyped is samples that have no type, for one reason.
type Untyped struct {
	Reason string
	Costs  profile.Costs
}

// TypeUse is the samples that touched one type. Its Field is the type as a whole.
type TypeUse struct {
	Name  string
	Image *image.Image
	Type  *debuginfo.Type
	Field

	tag      string // the type's own name, where Name is a typedef
	byOffset map[uint64]*Traffic
}

// Traffic is the samples of some accesses. An update in place counts among both reads and writes.
type Traffic struct {
	Costs, Reads, Writes profile.Costs

	weights profile.Costs // the samples that have a weight, with the sum of those for their period
	sites   []AccessSite  // with repeats
}

// AccessSite is an instruction that made some accesses.
type AccessSite struct {
	*Entry
	Addr  disasm.Addr
	Costs profile.Costs
}

func byPlace(a, b AccessSite) int {
	return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.Addr, b.Addr))
}

// Sites returns the instructions that made the accesses, hottest first.
func (t *Traffic) Sites() (sites []AccessSite) {
	for _, site := range slices.SortedFunc(slices.Values(t.sites), byPlace) {
		if len(sites) == 0 || byPlace(site, sites[len(sites)-1]) != 0 {
			sites = append(sites, AccessSite{Entry: site.Entry, Addr: site.Addr})
		}
		sites[len(sites)-1].Costs.Add(site.Costs)
	}
	slices.SortStableFunc(sites, func(a, b AccessSite) int { return a.Costs.Hotter(b.Costs) })
	return sites
}

// Latency returns the mean weight, usually in cycles, of those samples of some events that have one.
func (t *Traffic) Latency(events ...int) (float64, bool) {
	var sum profile.Cost
	for _, event := range events {
		sum.Add(t.weights.At(event))
	}
	return float64(sum.Period) / float64(sum.Samples), sum.Period > 0
}

func (t *Traffic) add(other *Traffic) {
	t.Costs.Add(other.Costs)
	t.Reads.Add(other.Reads)
	t.Writes.Add(other.Writes)
	t.weights.Add(other.weights)
	t.sites = append(t.sites, other.sites...)
}

// typeSummer adds up the accesses of functions, which come from several goroutines.
type typeSummer struct {
	mu     sync.Mutex
	uses   map[*debuginfo.Type]*TypeUse
	missed [datatype.MissCount]profile.Costs
}

// DataTypes sums the samples of the entries by type and member, blaming them as [Options.Skid] says.
func (c *Catalog) DataTypes() *TypeProfile {
	s := &typeSummer{uses: map[*debuginfo.Type]*TypeUse{}}
	parallel.Each(len(c.Entries), func(i int) {
		f := spareFunctions.Get().(*Function)
		defer spareFunctions.Put(f)
		e := c.Entries[i]
		if len(e.counts) == 0 || f.decode(c, e) != nil {
			return
		}
		for i, count := range f.Counts() {
			cause := c.Skid.Cause(&f.Body, i, c.Events[count.Event].Trigger, count.Exact)
			access, img := f.Touched(cause, c.Labels[count.Labels].Variable)
			s.add(img, &access, count, f, cause)
		}
		if c.Types {
			e.accesses.Store(f.Analyzed)
		}
	})

	sums := &TypeProfile{Types: slices.Collect(maps.Values(s.uses))}
	parallel.Each(len(sums.Types), func(i int) { sums.Types[i].layOut() })
	for _, use := range sums.Types {
		sums.Typed.Add(use.Costs)
	}
	slices.SortFunc(sums.Types, func(a, b *TypeUse) int {
		order := cmp.Or(a.Costs.Hotter(b.Costs), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Image.Name, b.Image.Name), cmp.Compare(a.Size, b.Size))
		if order != 0 {
			return order
		}
		// Each compile unit can have its own type of a name.
		return byPlace(slices.MinFunc(a.sites, byPlace), slices.MinFunc(b.sites, byPlace))
	})
	noCode := Untyped{Reason: "no code"}
	for _, miss := range c.Misses() {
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

func (s *typeSummer) add(img *image.Image, access *datatype.Access, count *profile.Count, f *Function, i int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if access.Type == nil {
		count.AddTo(&s.missed[access.Miss])
		return
	}
	use := s.uses[access.Type]
	if use == nil {
		use = &TypeUse{Name: access.Name(), Image: img, Type: access.Type, tag: access.Type.Name(), byOffset: map[uint64]*Traffic{}}
		s.uses[access.Type] = use
	}
	// Of several typedefs the same one must win whichever function comes first.
	use.Name = min(use.Name, access.Name())

	t := use.byOffset[access.Offset]
	if t == nil {
		t = new(Traffic)
		use.byOffset[access.Offset] = t
	}
	count.AddTo(&t.Costs)
	if last := len(t.sites) - 1; last < 0 || t.sites[last].Entry != f.Entry || t.sites[last].Addr != f.Insts[i].Addr {
		t.sites = append(t.sites, AccessSite{Entry: f.Entry, Addr: f.Insts[i].Addr})
	}
	count.AddTo(&t.sites[len(t.sites)-1].Costs)
	if access.Mode&disasm.Read != 0 {
		count.AddTo(&t.Reads)
	}
	if access.Mode&disasm.Write != 0 {
		count.AddTo(&t.Writes)
	}
	if count.Weight > 0 {
		t.weights.AddAt(int(count.Event), weightOf(count))
	}
}

func weightOf(count *profile.Count) profile.Cost {
	return profile.Cost{Samples: count.Samples, Period: count.Weight}
}

// Latencies returns, by event, the mean weight of those samples of instruction i that have one.
func (f *Function) Latencies(i int) (means []float64) {
	for _, sum := range f.Stats(i).weights {
		means = append(means, float64(sum.Period)/float64(max(sum.Samples, 1)))
	}
	return means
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
