package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// callIndex finds the profile's calls by either end.
type callIndex struct {
	from map[*resolve.Function][]profile.Call
	to   map[*resolve.Function][]profile.Call
	// named holds the entries by the names of their symbols, without versions.
	named map[string][]*Entry
	// wrapped has the answers of [Catalog.wrapped], which decodes the callee.
	wrapped parallel.Memo[entryKey, []*Entry]
}

func (c *Catalog) indexCalls() *callIndex {
	x := &callIndex{from: map[*resolve.Function][]profile.Call{}, to: map[*resolve.Function][]profile.Call{}, named: map[string][]*Entry{}}
	locations := c.Locations()
	for _, call := range c.SumCalls() {
		from, to := locations[call.At].Function, locations[call.Callee].Function
		x.from[from] = append(x.from[from], call)
		x.to[to] = append(x.to[to], call)
	}
	for _, e := range c.all {
		for _, name := range append(e.Image.Aliases(e.Symbol), e.Symbol.Name) {
			if name, _, _ := strings.Cut(name, "@"); !isStub(e.Symbol.Name) && !slices.Contains(x.named[name], e) {
				x.named[name] = append(x.named[name], e)
			}
		}
	}
	return x
}

// IndexCalls does now what the first question about callers or destinations would have every worker wait for.
func (c *Catalog) IndexCalls() { c.calls() }

// Caller is a call through which samples reached a function.
type Caller struct {
	*resolve.Location
	Entry *Entry // the function that makes the call, or nil if that is unknown
	Costs profile.Costs
}

// Callers returns the calls that lead straight to a function, hottest first.
func (c *Catalog) Callers(e *Entry) (callers []Caller) {
	for _, call := range c.calls().to[e.Function] {
		l := &c.Locations()[call.At]
		callers = append(callers, Caller{l, c.EntryAt(l.Image, l.Addr), call.Costs})
	}
	return callers
}

// Target names the target of instruction i, which must have one.
func (f *Function) Target(i int) resolve.Target { return f.Entry.Target(f.Insts[i].Target) }

// Destination is a function that a call or a jump leads to.
type Destination struct {
	// Entry is nil for code in no known function, which Binary then holds.
	Entry  *Entry
	Binary *resolve.Binary
	Addr   disasm.Addr // where it lands
	// Costs is the samples that were taken in or under the function during this call, if stacks show any.
	Costs profile.Costs
}

// Destinations returns where instruction i leads, outside its function's own jumps, hottest first. A direct call has
// one, beyond any stub or wrapper. An indirect one has those that stacks or branch records show.
func (f *Function) Destinations(i int) []Destination {
	in := &f.Insts[i]
	if in.Flow != disasm.Call && in.Flow != disasm.Jump || in.Flow == disasm.Jump && in.Ref == disasm.Branch && f.Holds(in.Target) {
		return nil
	}
	seen := f.seenUnder(in)
	if in.Ref == disasm.NoRef {
		return seen
	}
	direct, forwards := f.catalog.beyond(f.Image, in.Target)
	if forwards && len(seen) > 0 || direct.Entry == nil {
		return seen // which also knows the function that an ifunc chose
	}
	// What the callee reached by tail calls still ran under it.
	for _, d := range seen {
		direct.Costs.Add(d.Costs)
	}
	return []Destination{direct}
}

// seenUnder returns the functions that ran straight under an instruction, leaving out stubs and wrappers.
func (f *Function) seenUnder(in *disasm.Inst) (seen []Destination) {
	c, locations := f.catalog, f.catalog.Locations()
	add := func(callee *resolve.Location, costs profile.Costs) {
		d := Destination{Binary: callee.Binary, Addr: callee.Addr}
		if callee.Function != nil {
			d, _ = c.beyond(callee.Image, callee.Function.Symbol.Addr)
		}
		if d.Entry != nil && (d.Entry.Function == f.Function && in.Flow == disasm.Jump || isStub(d.Entry.Symbol.Name)) {
			return
		}
		at := slices.IndexFunc(seen, func(other Destination) bool { return other.Entry == d.Entry && other.Binary == d.Binary })
		if at < 0 {
			at = len(seen)
			seen = append(seen, d)
		}
		seen[at].Costs.Add(costs)
	}
	holds := func(id profile.LocationID) bool { return locations[id].Addr-in.Addr < in.End()-in.Addr }
	for _, call := range c.calls().from[f.Function] {
		if holds(call.At) {
			add(&locations[call.Callee], call.Costs)
		}
	}
	var taken []profile.Branch
	for _, branch := range f.branches {
		if holds(branch.From) {
			taken = append(taken, branch)
		}
	}
	slices.SortFunc(taken, func(a, b profile.Branch) int { return cmp.Or(cmp.Compare(b.Taken, a.Taken), cmp.Compare(a.To, b.To)) })
	for _, branch := range taken {
		add(&locations[branch.To], nil)
	}
	slices.SortStableFunc(seen, func(a, b Destination) int { return a.Costs.Hotter(b.Costs) })
	return seen
}

func isStub(symbol string) bool { return strings.HasSuffix(symbol, "@plt") }

// beyond returns where a call to an address ends up, as far as names tell, and whether the address only forwards: it
// is a stub, or a slot of a table.
func (c *Catalog) beyond(img *image.Image, addr disasm.Addr) (d Destination, forwards bool) {
	d = Destination{Entry: c.EntryAt(img, addr), Addr: addr}
	sym, _ := img.Symbol(addr)
	forwards = d.Entry == nil || isStub(sym.Name)

	var actual []*Entry
	if name, _, _ := strings.Cut(sym.Name, "@"); forwards && name != "" {
		actual = c.calls().named[name]
	} else if d.Entry != nil && addr == sym.Addr {
		actual = c.calls().wrapped.Get(entryKey{img, addr}, func() []*Entry { return c.wrapped(d.Entry) })
	}
	if len(actual) == 1 {
		d = Destination{Entry: actual[0], Addr: actual[0].Symbol.Addr}
	}
	return d, forwards
}

// wrapped returns the function that a wrapper between Go's two calling conventions passes on to. The two have one
// name, but for the suffix of the one that takes its arguments on the stack.
func (c *Catalog) wrapped(e *Entry) []*Entry {
	const suffix, longest = ".abi0", 256 // bytes in a wrapper
	twin, stacked := strings.CutSuffix(e.Symbol.Name, suffix)
	if !stacked {
		twin += suffix
	}
	if e.Symbol.Size > longest || !strings.Contains(e.Symbol.Name, ".") {
		return nil
	}
	var body resolve.Body
	if body.Decode(e.Function, nil) != nil {
		return nil
	}
	for _, in := range body.Insts {
		if in.Ref != disasm.Branch || e.Holds(in.Target) {
			continue
		}
		// Without a symbol table, both go by the plain name.
		if callee := c.EntryAt(e.Image, in.Target); callee != nil && (callee.Symbol.Name == twin || callee.Symbol.Name == e.Symbol.Name) {
			return []*Entry{callee}
		}
	}
	return nil
}
