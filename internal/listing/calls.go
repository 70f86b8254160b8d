package listing

import (
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Caller is a call through which samples reached a function.
type Caller struct {
	*resolve.Location
	Entry *Entry // the function that makes the call, or nil if that is unknown
	Costs profile.Costs
}

// Callers returns the calls that lead straight to a function, hottest first.
func (c *Catalog) Callers(e *Entry) []Caller {
	locations := c.Locations()
	costs := make([]profile.Costs, len(locations))
	latest := make([]*profile.Count, len(locations))
	for i := range c.Counts {
		count := &c.Counts[i]
		callee := count.Location
		for call := range c.Calls(count.Callers) {
			if locations[callee].Function == e.Function && latest[call] != count {
				latest[call] = count
				count.AddTo(&costs[call])
			}
			callee = call
		}
	}
	var callers []Caller
	for id, cost := range costs {
		if l := &locations[id]; cost != nil {
			callers = append(callers, Caller{l, c.EntryAt(l.Image, l.Addr), cost})
		}
	}
	slices.SortStableFunc(callers, func(a, b Caller) int { return a.Costs.Hotter(b.Costs) })
	return callers
}

// Target names the target of instruction i, which must have one.
func (f *Function) Target(i int) resolve.Target { return f.Entry.Target(f.Insts[i].Target) }

// Destination returns the function that instruction i calls or jumps to, and where it lands, or nil. A call
// through a stub or a slot leads to the function of that name in another image, if just one has samples.
func (f *Function) Destination(i int) (*Entry, disasm.Addr) {
	in := &f.Insts[i]
	if in.Ref == disasm.NoRef || in.Flow == disasm.Next {
		return nil, 0
	}
	callee := f.catalog.EntryAt(f.Image, in.Target)
	if sym, ok := f.Image.Symbol(in.Target); ok && sym.Name != "" {
		if name, stub := strings.CutSuffix(sym.Name, "@plt"); stub || callee == nil {
			var found []*Entry
			for _, e := range f.catalog.all {
				if e.Symbol.Name == name && e.Image != f.Image {
					found = append(found, e)
				}
			}
			if len(found) == 1 {
				return found[0], found[0].Symbol.Addr
			}
		}
	}
	return callee, in.Target
}
