package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

// Static is a place that a variable has for the whole run.
type Static struct {
	Addr      disasm.Addr // with PerThread, the offset in the thread's block
	PerThread bool
}

func (s Static) compare(other Static) int {
	if s.PerThread == other.PerThread {
		return cmp.Compare(s.Addr, other.Addr)
	} else if s.PerThread {
		return 1
	}
	return -1
}

// Global is a variable that is not in a frame.
type Global struct {
	Static
	Name string
	Type *Type
}

type global struct {
	Static
	entry
	resolved lazy[*Global]
}

func (g *global) resolve() *Global {
	return g.resolved.must(func() *Global {
		return &Global{g.Static, string(g.inheritedText(dwarf.AttrName)), g.typeOf(0).Definition()}
	})
}

type globals []*global

func (list *globals) add(e entry) {
	p := e.unit.wholePiece(e.attr(dwarf.AttrLocation))
	if p.storage == perThread || p.storage == static && !e.unit.object.data.discarded(uint64(p.offset), e.unit.addrSize) {
		*list = append(*list, &global{Static: Static{disasm.Addr(p.offset), p.storage == perThread}, entry: e})
	}
}

func (list globals) sort() {
	slices.SortStableFunc(list, func(a, b *global) int { return a.compare(b.Static) })
}

func (list globals) holding(place Static) *Global {
	i := sort.Search(len(list), func(i int) bool { return list[i].compare(place) > 0 }) - 1
	// A variable with no size shares the address of the next.
	const mostSharing = 8
	for j := i; j >= max(0, i-mostSharing) && list[j].Static == list[i].Static && list[j].PerThread == place.PerThread; j-- {
		if g := list[j].resolve(); g != nil && uint64(place.Addr-g.Addr) < g.Type.Size {
			return g
		}
	}
	return nil
}

// GlobalNear returns the variable that holds a place if the unit of the code at pc defines it, or else nil.
func (d *Data) GlobalNear(place Static, pc disasm.Addr) (g *Global) {
	_ = mapped.Guard(func() error {
		if u := d.unitAt(pc); u != nil {
			g = u.ownContents().globals.holding(place)
		}
		return nil
	})
	return g
}

// Global returns the variable that holds a place, or nil. The first call reads every unit.
func (d *Data) Global(place Static) *Global { return d.wholeCatalog().globals.holding(place) }

// GlobalNamed returns the variable with a symbol's name, or nil if there is not just one. The first call reads
// every unit.
func (d *Data) GlobalNamed(symbol string) *Global {
	named := d.named.must(func() map[string]*global {
		all := d.wholeCatalog().globals
		named := make(map[string]*global, len(all))
		for _, g := range all {
			name := g.inheritedText(dwarf.AttrLinkageName)
			if name == nil {
				name = g.inheritedText(dwarf.AttrName)
			}
			if old, ok := named[string(name)]; ok && (old == nil || old.Static != g.Static) {
				g = nil
			}
			named[string(name)] = g
		}
		return named
	})
	if g := named[symbol]; g != nil {
		return g.resolve()
	}
	return nil
}
