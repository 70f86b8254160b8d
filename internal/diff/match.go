package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/resolve"
)

// family is the symbols that one function became in one build.
type family struct {
	identity
	name  string
	named bool // it is not stripped code
	// parts have samples, and spare have none.
	parts, spare []*listing.Entry
}

// identity tells the functions of one recording apart.
type identity struct {
	image, stem string
	// origin is set where functions share a stem: the file that defines this one, or else its place among them.
	origin string
	place  int
}

// matchFunctions pairs the functions of the two recordings, by the most that they can be seen to have in common.
func (d *Diff) matchFunctions() []*Function {
	wanted := wantedOf(slices.Concat(d.Old.Catalog.Entries, d.New.Catalog.Entries))
	sides := d.sides()
	var censuses [2]census
	parallel.Each(2, func(i int) { censuses[i] = sides[i].takeCensus(wanted, sides[1-i]) })
	shared := map[string]bool{}
	for _, c := range censuses {
		c.addShared(shared)
	}
	var families [2][]*family
	parallel.Each(2, func(i int) { families[i] = sides[i].families(censuses[i], shared) })

	var functions []*Function
	for _, pair := range pairUp(families[0], families[1], likenesses(censuses)...) {
		one := cmp.Or(pair.after, pair.before)
		before := cmp.Or(pair.before, new(family))
		after := cmp.Or(pair.after, new(family))
		if len(before.parts)+len(after.parts) == 0 {
			continue
		}
		f := &Function{Name: one.name, Image: one.image, File: one.origin, OldParts: before.facing(after), NewParts: after.facing(before)}
		d.Old.host(f, f.OldParts)
		d.New.host(f, f.NewParts)
		functions = append(functions, f)
	}
	return functions
}

// likenesses returns what families are paired by, from the surest on. A binary or a symbol can have been renamed
// only if the other side lacks the name.
func likenesses(c [2]census) []func(*family) identity {
	exactly := func(f *family) identity { return f.identity }
	anyDirectory := func(f *family) identity {
		id := f.identity
		id.image = filepath.Base(id.image)
		if !c[0].files[id.image] || !c[1].files[id.image] {
			id.image = ""
		}
		return id
	}
	sourceMoved := func(f *family) identity {
		id := anyDirectory(f)
		id.origin = filepath.Base(id.origin)
		return id
	}
	otherParameters := func(f *family) identity {
		id := sourceMoved(f)
		if f.named && (!c[0].stems[id.stem] || !c[1].stems[id.stem]) {
			id.stem = f.name
		}
		return id
	}
	sourceRenamed := func(f *family) identity {
		id := anyDirectory(f)
		return identity{image: id.image, stem: id.stem}
	}
	return []func(*family) identity{exactly, anyDirectory, sourceMoved, otherParameters, sourceRenamed}
}

// families sorts the side's sampled symbols into functions, and then the rest of its census.
func (s *Side) families(c census, shared map[string]bool) []*family {
	var families []*family
	known := map[identity]*family{}
	familyOf := func(e *listing.Entry) *family {
		id := identity{image: e.Image.Name, stem: stemOf(e.Symbol)}
		if shared[id.stem] {
			if file := e.Image.DefinedIn(e.Symbol); file != nil {
				id.origin = file.Path
			} else {
				id.place = placeAmong(c.byStem[e.Image][id.stem], e.Symbol)
			}
		}
		if known[id] == nil {
			known[id] = &family{identity: id, name: s.nameOf(e.Function), named: e.Symbol.Name != ""}
			families = append(families, known[id])
		}
		return known[id]
	}
	sampled := map[*listing.Entry]bool{}
	for _, e := range s.Catalog.Entries {
		if s.ran(e) {
			sampled[e] = true
			f := familyOf(e)
			f.parts = append(f.parts, e)
		}
	}
	for _, img := range c.images {
		for _, stem := range slices.Sorted(maps.Keys(c.byStem[img])) {
			for _, sym := range c.byStem[img][stem] {
				if e := s.Catalog.EntryAt(img, sym.Addr); e != nil && !sampled[e] {
					f := familyOf(e)
					f.spare = append(f.spare, e)
				}
			}
		}
	}
	return families
}

// ran reports whether a function has samples of the event, or if totals were asked for, any under it.
func (s *Side) ran(e *listing.Entry) bool {
	return e.Costs.At(s.event).Samples+e.Total.At(s.event).Samples > 0
}

// nameOf returns the name of the function that a symbol is a part or a clone of.
func (s *Side) nameOf(e *resolve.Function) string {
	if e.Symbol.Name == "" {
		return e.Name()
	}
	base, _ := cutClone(e.Symbol.Name)
	return s.Catalog.Names.Display(e.Image, base)
}

// facing returns the parts to set against the other build's: those with samples, and those whose counterparts have
// some, which would otherwise seem to be gone. A generic function can have hundreds more.
func (f *family) facing(other *family) []*listing.Entry {
	parts := slices.Clone(f.parts)
	spare := slices.Clone(f.spare)
	take := func(fits func(*listing.Entry) bool) bool {
		at := slices.IndexFunc(spare, fits)
		if at >= 0 {
			parts = append(parts, spare[at])
			spare = slices.Delete(spare, at, at+1)
		}
		return at >= 0
	}
	lacking := map[bool]int{} // by whether the parts are cold
	for _, e := range other.parts {
		lacking[isCold(e.Symbol.Name)]++
	}
	for _, e := range f.parts {
		lacking[isCold(e.Symbol.Name)]--
	}
	for _, theirs := range other.parts {
		if take(func(e *listing.Entry) bool { return e.Symbol.Name == theirs.Symbol.Name }) {
			lacking[isCold(theirs.Symbol.Name)]--
		}
	}
	for _, cold := range []bool{false, true} {
		for range lacking[cold] {
			take(func(e *listing.Entry) bool { return isCold(e.Symbol.Name) == cold })
		}
	}
	if len(parts) == 0 {
		take(func(*listing.Entry) bool { return true })
	}
	return parts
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

// tellApart gives functions their titles, and keeps a function's file only if another of that name is listed.
func tellApart(functions []*Function) {
	type label struct{ title, image, file string }
	labelOf := func(f *Function) label { return label{f.Title, filepath.Base(f.Image), filepath.Base(f.File)} }
	names := make(map[string]int, len(functions))
	for _, f := range functions {
		names[f.Name]++
	}
	var namesakes []*Function
	for _, f := range functions {
		f.Title = f.Name
		if names[f.Name] > 1 {
			namesakes = append(namesakes, f)
		} else {
			f.File = ""
		}
	}
	retitles := []func(*Function, image.Symbol) string{
		func(f *Function, sym image.Symbol) string {
			if base, _ := cutClone(sym.Name); base != f.Name && base != "" {
				return image.DemangleFull(base)
			}
			return f.Name
		},
		func(f *Function, sym image.Symbol) string { return fmt.Sprintf("%s at %x", f.Name, sym.Addr) },
	}
	for _, retitle := range retitles {
		sharers := map[label]int{}
		for _, f := range namesakes {
			sharers[labelOf(f)]++
		}
		for _, f := range namesakes {
			if parts := slices.Concat(f.NewParts, f.OldParts); sharers[labelOf(f)] > 1 && len(parts) > 0 {
				f.Title = retitle(f, parts[0].Symbol)
			}
		}
	}
}
