package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
)

// family is the sampled symbols that one function became in one build.
type family struct {
	identity
	name  string
	parts []*listing.Entry
}

// identity tells the functions of one recording apart.
type identity struct {
	image, stem string
	// origin is set where functions share a stem: the file that defines this one, or else its place among them.
	origin string
	place  int
}

// census lists the symbols of one recording's images that have the stem of a sampled function.
type census struct {
	symbols map[*image.Image]map[string][]image.Symbol
	stems   map[string]bool
	images  map[string]bool // by file name
}

func takeCensus(p *listing.Catalog, wanted map[string]bool) census {
	c := census{map[*image.Image]map[string][]image.Symbol{}, map[string]bool{}, map[string]bool{}}
	for _, e := range p.Entries {
		if c.symbols[e.Image] != nil {
			continue
		}
		byStem := map[string][]image.Symbol{}
		for _, sym := range e.Image.NamedFunctions() {
			if s := stem(sym.Name); wanted[s] {
				byStem[s], c.stems[s] = append(byStem[s], sym), true
			}
		}
		c.symbols[e.Image], c.images[filepath.Base(e.Image.Name)] = byStem, true
	}
	return c
}

// matchFunctions pairs the functions of the two recordings, by the most that they can be seen to have in common.
func (d *Diff) matchFunctions() []*Function {
	wanted := map[string]bool{}
	for _, e := range slices.Concat(d.Old.Catalog.Entries, d.New.Catalog.Entries) {
		wanted[stem(e.Symbol.Name)] = e.Symbol.Name != ""
	}
	sides := [2]*Side{&d.Old, &d.New}
	var censuses [2]census
	parallel.Each(2, func(i int) { censuses[i] = takeCensus(sides[i].Catalog, wanted) })
	shared := map[string]bool{}
	for _, c := range censuses {
		for _, byStem := range c.symbols {
			for s, symbols := range byStem {
				shared[s] = shared[s] || len(symbols) > 1
			}
		}
	}
	var families [2][]*family
	parallel.Each(2, func(i int) { families[i] = sides[i].families(censuses[i], shared) })

	// A binary or a symbol can have been renamed only if the other recording lacks the name.
	loosely := func(f *family) identity {
		id := f.identity
		if id.image = filepath.Base(id.image); !censuses[0].images[id.image] || !censuses[1].images[id.image] {
			id.image = ""
		}
		return id
	}
	moved := func(f *family) identity {
		id := loosely(f)
		id.origin = filepath.Base(id.origin)
		return id
	}
	resigned := func(f *family) identity {
		id := moved(f)
		if f.parts[0].Symbol.Name != "" && (!censuses[0].stems[id.stem] || !censuses[1].stems[id.stem]) {
			id.stem = f.name
		}
		return id
	}
	var functions []*Function
	for _, pair := range pairUp(families[0], families[1], func(f *family) identity { return f.identity }, loosely, moved, resigned) {
		one := cmp.Or(pair.after, pair.before)
		f := &Function{Name: one.name, Image: one.image, File: one.origin}
		if pair.before != nil {
			f.OldParts = pair.before.parts
		}
		if pair.after != nil {
			f.NewParts = pair.after.parts
		}
		d.weigh(f)
		functions = append(functions, f)
	}
	dropNeedlessFiles(functions)
	return functions
}

func (s *Side) families(c census, shared map[string]bool) []*family {
	var families []*family
	known := map[identity]*family{}
	for _, e := range s.Catalog.Entries {
		if s.cost(e.Costs).Samples == 0 {
			continue
		}
		id, name := identity{image: e.Image.Name, stem: stem(e.Symbol.Name)}, e.Name()
		if e.Symbol.Name == "" {
			// Stripped code is known only by where it is, which says nothing once that has changed.
			id.stem = fmt.Sprint(name, " ", e.Symbol.Size)
		} else {
			base, _ := cutClone(e.Symbol.Name)
			name = s.Catalog.Names.Spell(e.Image, base)
		}
		if shared[id.stem] {
			if id.origin = definedIn(e); id.origin == "" {
				id.place = placeAmong(c.symbols[e.Image][id.stem], e.Symbol)
			}
		}
		if known[id] == nil {
			known[id] = &family{identity: id, name: name}
			families = append(families, known[id])
		}
		known[id].parts = append(known[id].parts, e)
	}
	return families
}

// definedIn returns the source file of a function, or "".
func definedIn(e *listing.Entry) string {
	spans, _ := e.Image.Spans(e.Symbol.Addr, e.Symbol.End()) // without them there is still its place
	for _, span := range spans {
		for scope := span.Scope; scope != nil; scope = scope.Caller {
			if scope.Caller == nil && scope.Decl.File != nil {
				return scope.Decl.File.Path
			}
		}
	}
	return ""
}

// placeAmong counts the functions of the same name that come before one. Linkers keep the order of their inputs.
func placeAmong(namesakes []image.Symbol, sym image.Symbol) (place int) {
	want, single := role(sym.Name)
	for _, other := range namesakes {
		if have, _ := role(other.Name); single && have == want && other.Addr < sym.Addr {
			place++
		}
	}
	return place
}

// dropNeedlessFiles keeps a function's file only if another of that name is listed.
func dropNeedlessFiles(functions []*Function) {
	counts := map[string]int{}
	for _, f := range functions {
		counts[f.Name]++
	}
	for _, f := range functions {
		if counts[f.Name] == 1 {
			f.File = ""
		}
	}
}
