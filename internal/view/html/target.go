package html

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// target is an instruction that the page points at, and may not hold.
type target struct {
	ID     int    `json:"id"` // of its function, or -1
	Offset uint64 `json:"offset"`
	Name   string `json:"name"`
	// Why says why the function has no id. One that has may yet find no room.
	Why   string `json:"why,omitempty"`
	Where string `json:"where,omitempty"` // its source line
	Cost  cost   `json:"cost,omitempty"`
	// Share is its percentage of the samples under an indirect call.
	Share float64 `json:"share,omitempty"`
}

type start struct {
	image *image.Image
	addr  disasm.Addr
}

func startOf(f *resolve.Function) start { return start{f.Image, f.Symbol.Addr} }

func (w *writer) target(f *resolve.Function, addr disasm.Addr) target {
	t := target{ID: -1, Offset: uint64(addr - f.Symbol.Addr), Name: w.names.Function(f)}
	if id, ok := w.ids[startOf(f)]; ok {
		t.ID = id
		return t
	}
	switch e := w.catalog.EntryAt(f.Image, f.Symbol.Addr); {
	case e == nil || e.Costs.Samples()+e.Total.Samples() == 0:
		t.Why = "it has no samples, or none that the filters keep"
	case e.Lack() != nil:
		t.Why = e.Lack().Error()
	case w.Cover >= 100:
		t.Why = "the filters leave it out"
	default:
		t.Why = "it is too cold (--html-cover 100 keeps it)"
	}
	return t
}

// unnamed stands for code that is in no known function.
func unnamed(name string) target {
	return target{ID: -1, Name: name, Why: "no function is known there, and the summary says why"}
}

func unnamedIn(b *resolve.Binary) target { return unnamed("code in " + resolve.ShortName(b.Object)) }

// destinations returns where instruction i leads, hottest first. self is the start of its function.
func (w *writer) destinations(f *listing.Function, i int, self target) (targets []target) {
	const most = 20
	if _, local := f.Graph().Target(i); local && f.Insts[i].Flow == disasm.Jump {
		self.Offset = uint64(f.Insts[i].Target - f.Symbol.Addr)
		return []target{self}
	}
	all := f.Destinations(i)
	var sum profile.Cost
	event := w.leadingEvent()
	for _, d := range all {
		sum.Add(d.Costs.At(event))
	}
	hottest, _ := first(all, most)
	for _, d := range hottest {
		var t target
		if d.Entry != nil {
			t = w.target(d.Entry.Function, d.Addr)
		} else {
			t = unnamedIn(d.Binary)
		}
		t.Cost = w.under(f, d.Costs)
		t.Share = rounded(w.Measure.Of(d.Costs.At(event), sum))
		targets = append(targets, t)
	}
	return targets
}

// leadingEvent returns the event that the page opens with.
func (w *writer) leadingEvent() int {
	for event, e := range w.catalog.Events {
		if e.Total.Samples > 0 {
			return event
		}
	}
	return 0
}

// callers returns the hottest calls of a function, and how many more there are.
func (w *writer) callers(f *listing.Function) (targets []target, more int) {
	const most = 50
	callers, more := first(w.catalog.Callers(f.Entry), most)
	for _, caller := range callers {
		t := unnamedIn(caller.Binary)
		if caller.Entry != nil {
			t = w.target(caller.Entry.Function, caller.Addr)
		}
		if w.catalog.Source != nil {
			t.Where = w.ownPosition(caller.Location)
		}
		t.Cost = w.under(f, caller.Costs)
		targets = append(targets, t)
	}
	return targets, more
}
