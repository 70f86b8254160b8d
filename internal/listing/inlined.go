package listing

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// InlinedFunction is a function whose copies in others have samples.
type InlinedFunction struct {
	Name  string
	Image *image.Image
	Decl  debuginfo.Pos
	Own   bool
	// Costs includes what was inlined into the copies, as a function's does, and Self does not.
	Costs, Self profile.Costs
	// Hosts are the functions that hold the copies, with the most cost in them first.
	Hosts []Host
}

// Host is a function that another was inlined into, with the cost of those copies.
type Host struct {
	*Entry
	Costs profile.Costs
}

// inlinedKey joins the copies of a function that different compile units describe.
type inlinedKey struct {
	image *image.Image
	name  string
	line  debuginfo.Line
}

func (e *Entry) inlinedKey(scope *debuginfo.Scope) inlinedKey {
	return inlinedKey{e.Image, e.NameOf(resolve.InlineFrame{Scope: scope}), scope.Decl.Line}
}

// InlinedFunctions returns the functions that were inlined into the entries and caused samples, hottest first. linesOf
// gives the frames at the cause of a count, innermost first, as a call tree's builder has them.
func (c *Catalog) InlinedFunctions(linesOf func(*profile.Count) []resolve.Line) []*InlinedFunction {
	found := make([][]*InlinedFunction, len(c.Entries))
	parallel.Each(len(found), func(i int) { found[i] = c.inlinedIn(c.Entries[i], linesOf) })

	var all []*InlinedFunction
	known := map[inlinedKey]*InlinedFunction{}
	for _, part := range slices.Concat(found...) {
		key := inlinedKey{part.Image, part.Name, part.Decl.Line}
		if sum := known[key]; sum != nil {
			sum.Costs.Add(part.Costs)
			sum.Self.Add(part.Self)
			sum.Hosts = append(sum.Hosts, part.Hosts...)
		} else {
			known[key] = part
			all = append(all, part)
		}
	}
	for _, f := range all {
		slices.SortStableFunc(f.Hosts, func(a, b Host) int { return a.Costs.Hotter(b.Costs) })
	}
	slices.SortStableFunc(all, func(a, b *InlinedFunction) int { return cmp.Or(a.Costs.Hotter(b.Costs), cmp.Compare(a.Name, b.Name)) })
	return all
}

func (c *Catalog) inlinedIn(e *Entry, linesOf func(*profile.Count) []resolve.Line) (functions []*InlinedFunction) {
	if c.Source != nil && len(e.counts) > 0 && linesOf(&e.counts[0]) == nil {
		e.Spans() // which tells the user if the binary has no lines
	}
	known := map[inlinedKey]*InlinedFunction{}
	var sums sumSet
	for n := range e.counts {
		count := &e.counts[n]
		for depth, line := range linesOf(count) {
			if !line.Inlined() {
				break
			}
			decl := line.Scope.Decl
			key := inlinedKey{e.Image, line.Function, decl.Line}
			f := known[key]
			if f == nil {
				f = &InlinedFunction{Name: key.name, Image: e.Image, Decl: decl, Own: c.Source != nil && c.Source.Own(e.Image, decl.File)}
				known[key] = f
				functions = append(functions, f)
			}
			sums.include(&f.Costs)
			if depth == 0 {
				sums.include(&f.Self)
			}
		}
		for _, sum := range sums {
			count.AddTo(sum)
		}
		sums = sums[:0]
	}
	for _, f := range functions {
		f.Hosts = []Host{{e, slices.Clone(f.Costs)}}
	}
	return functions
}

// Copies returns an entry that stands for the copies of an inlined function in one of its hosts.
func (c *Catalog) Copies(f *InlinedFunction, host Host) *Entry {
	key := inlinedKey{f.Image, f.Name, f.Decl.Line}
	return c.copiesIn(host.Entry, f.Name, host.Spans(), func(scope *debuginfo.Scope) bool { return host.inlinedKey(scope) == key })
}

// causes returns the address to blame for each of an entry's counts.
func (c *Catalog) causes(e *Entry) []disasm.Addr {
	f := spareFunctions.Get().(*Function)
	defer spareFunctions.Put(f)
	return c.AppendCauses(nil, e.counts, c.Skid, &f.Body)
}

// spanAt returns the span that holds an address, or nil.
func spanAt(spans []debuginfo.Span, addr disasm.Addr) *debuginfo.Span {
	at := sort.Search(len(spans), func(i int) bool { return spans[i].End > addr })
	if at == len(spans) || spans[at].Start > addr {
		return nil
	}
	return &spans[at]
}

// copiesIn returns an entry for the inlined copies that match among e's spans, or nil if there are none.
func (c *Catalog) copiesIn(e *Entry, name string, spans []debuginfo.Span, matches func(*debuginfo.Scope) bool) *Entry {
	known := map[*debuginfo.Scope]bool{}
	var inCopy func(*debuginfo.Scope) bool
	inCopy = func(scope *debuginfo.Scope) bool {
		if scope == nil || scope.Caller == nil {
			return false
		}
		if _, ok := known[scope]; !ok {
			known[scope] = matches(scope) || inCopy(scope.Caller)
		}
		return known[scope]
	}
	spans = slices.DeleteFunc(slices.Clone(spans), func(s debuginfo.Span) bool { return !inCopy(s.Scope) })
	if len(spans) == 0 {
		return nil
	}

	part := &Entry{Function: e.Function, Inlined: name, profile: e.profile, first: e.first, nested: e.nested, branches: e.branches, runs: e.runs, copies: spans}
	var caused []profile.Count
	for n, cause := range c.causes(e) {
		if spanAt(spans, cause) != nil {
			caused = append(caused, e.counts[n])
		}
	}
	part.add(caused)
	part.Total = slices.Clone(part.Costs)
	for _, call := range e.calls {
		if spanAt(spans, call.addr) != nil {
			part.calls = append(part.calls, call)
			part.Total.Add(call.under)
		}
	}
	return part
}

// narrowToCopies makes the regions the instructions of the inlined function that the entry stands for, and those on
// which its samples landed.
func (f *Function) narrowToCopies() {
	f.Regions = f.Regions[:0]
	for i := range f.Insts {
		if spanAt(f.copies, f.Insts[i].Addr) == nil && f.Stats(i).Costs == nil {
			continue
		}
		if last := len(f.Regions) - 1; last >= 0 && f.Regions[last].End == i {
			f.Regions[last].End++
		} else {
			f.Regions = append(f.Regions, Region{i, i + 1})
		}
	}
}
