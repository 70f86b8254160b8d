package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"math"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Static is a place that a variable has for the whole run.
type Static struct {
	Addr      disasm.Addr // with PerThread, the offset in the thread's block
	PerThread bool
}

func (s Static) compare(other Static) int {
	if s.PerThread == other.PerThread {
		return cmp.Compare(s.Addr, other.Addr)
	}
	if s.PerThread {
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
	resolved parallel.Once[*Global]
}

func (g *global) resolve() *Global {
	return tryOnce(&g.resolved, func() *Global {
		return &Global{g.Static, string(g.inheritedText(dwarf.AttrName)), g.typeOf(0).Definition()}
	})
}

type globals []*global

func (e entry) symbolName() []byte {
	if name := e.inheritedText(dwarf.AttrLinkageName); name != nil {
		return name
	}
	return e.inheritedText(dwarf.AttrName)
}

// add takes a variable's entry, which is outside all functions if outer is set.
func (list *globals) add(e entry, outer bool) {
	p := e.unit.wholePiece(e.attr(dwarf.AttrLocation))
	block := &e.unit.object.data.ThreadBlock
	misplaced := p.storage == perThread && uint64(p.offset) >= block.Size // in split units gcc gives an address
	unplaced := outer && p.storage == nowhere
	if block.Offset != nil && (misplaced || unplaced && e.attr(dwarf.AttrDeclaration).n == 0) {
		if offset, ok := block.Offset(string(e.symbolName())); ok {
			p = piece{storage: perThread, offset: int64(offset)}
		}
	}
	if p.storage == perThread || p.storage == static && !e.unit.object.data.discarded(uint64(p.offset), e.unit.addrSize) {
		*list = append(*list, &global{Static: Static{disasm.Addr(p.offset), p.storage == perThread}, entry: e})
	}
}

func (list globals) sort() {
	slices.SortStableFunc(list, func(a, b *global) int { return a.compare(b.Static) })
}

// unitGlobals is the variables that a unit defines, in its functions too, and the units of the supplementary file
// that it imports. dwz moves thread-local variables there, among those of other binaries.
type unitGlobals struct {
	globals
	imports []*unit
}

func (u *unit) ownGlobals() unitGlobals {
	return tryOnce(&u.globals, func() (found unitGlobals) {
		function := math.MaxInt // the depth of the one that the walk is in
		for c := u.root.walk(); c.next(); {
			if c.depth <= function {
				function = math.MaxInt
			}
			switch {
			case c.tag == dwarf.TagVariable:
				found.add(c.entry, c.depth <= function)
			case c.tag == dwarf.TagSubprogram:
				function = min(function, c.depth)
			case c.tag == dwarf.TagImportedUnit:
				if e, err := u.follow(c.attr(dwarf.AttrImport)); err == nil && e.unit.object != u.object.data.main {
					found.imports = append(found.imports, e.unit)
				}
			case c.hasSibling && c.tag != dwarf.TagNamespace && c.tag != dwarf.TagModule && !isBlock(c.tag):
				c.leap()
			}
		}
		found.sort()
		return found
	})
}

func (d *Data) allGlobals() globals {
	return tryOnce(&d.globals, func() (all globals) {
		units := gatherUnits(d.main, func(u *unit) []unitGlobals { return []unitGlobals{u.ownGlobals()} })
		seen := make(map[*unit]bool)
		for i := 0; i < len(units); i++ {
			all = append(all, units[i].globals...)
			for _, u := range units[i].imports {
				if !seen[u] {
					seen[u], units = true, append(units, u.ownGlobals())
				}
			}
		}
		all.sort()
		return all
	})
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
	mapped.Try(func() {
		if u := d.unitAt(pc); u != nil {
			g = u.ownGlobals().holding(place)
		}
	})
	return g
}

// Global returns the variable that holds a place, or nil. The first call reads every unit.
func (d *Data) Global(place Static) *Global { return d.allGlobals().holding(place) }

// GlobalNamed returns the variable with a symbol's name, or nil if there is not just one. The first call reads
// every unit.
func (d *Data) GlobalNamed(symbol string) *Global {
	named := tryOnce(&d.named, func() map[string]*global {
		all := d.allGlobals()
		named := make(map[string]*global, len(all))
		for _, g := range all {
			name := g.symbolName()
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
