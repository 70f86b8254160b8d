package annotate

import (
	"maps"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Select narrows the entries, once all recordings are added: to a function and its inlined copies unless name is
// empty, to those with at least limit percent of some event, and to the hottest if [Options.Hot] is set.
func (p *Profile) Select(name string, limit float64) error {
	if name != "" {
		var err error
		if p.Entries, err = p.named(name, true); err != nil {
			return err
		}
		clear(p.misses)
	}
	if limit > 0 {
		p.Entries = slices.DeleteFunc(p.Entries, func(e *Entry) bool {
			for event := range p.Events {
				if p.Share(e.weight(), event) >= limit {
					return false
				}
			}
			return true
		})
	}
	if p.Hot {
		p.keepHot()
	}
	return nil
}

// named returns the entries with a name. Inlined copies come too if always is set or no symbol has the name.
func (p *Profile) named(name string, always bool) ([]*Entry, error) {
	want := newPattern(name)
	found := make([]*Entry, len(p.Entries))
	homes := map[*image.Image]bool{}
	for i, e := range p.Entries {
		if want.matches(e.Symbol.Name) || e.Symbol.Name == "" && e.Name() == name {
			found[i], homes[e.Image] = e, true
		}
	}
	if len(homes) == 0 {
		for i, e := range p.Entries {
			if slices.ContainsFunc(e.Image.Aliases(e.Symbol), want.matches) {
				found[i], homes[e.Image] = e, true
			}
		}
	}
	// A function that has a symbol is inlined in its own image, which spares reading the DWARF of the others.
	outOfLine := make([]bool, len(found))
	parallel.Each(len(found), func(i int) {
		if e := p.Entries[i]; found[i] == nil && (len(homes) == 0 || always && homes[e.Image]) {
			found[i], outOfLine[i] = e.copiesOf(want)
		}
	})
	// The name that selects inlined copies can be less than the symbol's, and must not miss those that were not inlined.
	for i, e := range p.Entries {
		if outOfLine[i] && len(homes) == 0 {
			found[i] = e
		}
	}
	if found = slices.DeleteFunc(found, func(e *Entry) bool { return e == nil }); len(found) == 0 {
		return nil, p.notFound(name)
	}
	slices.SortFunc(found, byWeight)
	return found, nil
}

// copies tells whether a scope is, or lies in, an inlined copy of the function.
type copies struct {
	pattern
	known map[*debuginfo.Scope]bool
}

func newCopies(want pattern) copies { return copies{want, map[*debuginfo.Scope]bool{}} }

func (c copies) hold(scope *debuginfo.Scope) bool {
	if scope == nil || scope.Caller == nil {
		return false
	}
	is, ok := c.known[scope]
	if !ok {
		is = c.matchesScope(scope) || c.hold(scope.Caller)
		c.known[scope] = is
	}
	return is
}

// copiesOf returns an entry for the inlined copies of a function within e, or nil if there are none. It also
// reports whether e is that function itself, by its name in the source.
func (e *Entry) copiesOf(want pattern) (part *Entry, itself bool) {
	in := newCopies(want)
	spans := e.profile.spans(e.Image, e.Symbol.Addr, e.Symbol.End())
	if len(spans) > 0 && spans[0].Scope != nil {
		outer := spans[0].Scope
		for outer.Caller != nil {
			outer = outer.Caller
		}
		itself = want.names(outer.Name)
	}
	if spans = slices.DeleteFunc(slices.Clone(spans), func(s debuginfo.Span) bool { return !in.hold(s.Scope) }); len(spans) == 0 {
		return nil, itself
	}
	holds := func(addr disasm.Addr) bool {
		at := sort.Search(len(spans), func(i int) bool { return spans[i].End > addr })
		return at < len(spans) && spans[at].Start <= addr
	}
	inside := func(hits []hit, total *Costs) (kept []hit) {
		for _, h := range hits {
			if holds(h.addr) {
				kept = append(kept, h)
				total.Add(h.costs)
			}
		}
		return kept
	}
	part = &Entry{Image: e.Image, Symbol: e.Symbol, Inlined: want.name, profile: e.profile, branches: e.branches, copies: spans}
	part.hits = inside(e.hits, &part.Costs)
	part.data = maps.Clone(e.data)
	maps.DeleteFunc(part.data, func(key dataKey[disasm.Addr], _ *dataCount) bool { return !holds(key.at) })
	part.Total = slices.Clone(part.Costs)
	part.calls = inside(e.calls, &part.Total)
	return part, itself
}

// narrowToCopies makes the regions the instructions of the inlined function that the entry stands for.
func (f *Function) narrowToCopies() {
	f.Regions = f.Regions[:0]
	f.eachSpan(f.copies, func(i int, _ *debuginfo.Span) {
		if last := len(f.Regions) - 1; last >= 0 && f.Regions[last].End == i {
			f.Regions[last].End++
		} else {
			f.Regions = append(f.Regions, Region{i, i + 1})
		}
	})
}
