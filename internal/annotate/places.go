package annotate

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// Place is an address in an image. Where the code was not found, Image is nil and Addr is an offset in Object.
type Place struct {
	Object string
	Image  *image.Image
	Addr   disasm.Addr
}

// open returns an object's image, which is that of an earlier recording if it is the same build.
func (g *gatherer) open(object *input.Object) (*image.Image, error) {
	o := g.opened.get(object, func() opened {
		build := string(object.BuildID)
		if g.rec.Contested(object) {
			build += " contested" // its image is on trial, which one from another recording is not
		}
		if img := g.build(build, nil); img != nil {
			return opened{image: img}
		}
		img, err := g.images.Image(object)
		if err != nil {
			return opened{err: err}
		}
		if build == "" && object.Kind == input.File {
			build = img.File // it has passed as this recording's file
		}
		return opened{image: g.build(build, img)}
	})
	return o.image, o.err
}

// build returns the image that is known by a key. If there is none yet, that becomes img.
func (p *Profile) build(key string, img *image.Image) *image.Image {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.builds[key]; known != nil {
		return known
	}
	if key != "" && img != nil {
		p.builds[key] = img
	}
	return img
}

func (g *gatherer) place(site input.Site) Place {
	if img, err := g.open(site.Object); err == nil {
		if addr, ok := img.Address(site.Offset); ok {
			return Place{img.Name, img, addr}
		}
	}
	return Place{Object: site.Object.Path, Addr: disasm.Addr(site.Offset)}
}

// function returns the function that holds a place.
func (p Place) function() (image.Symbol, bool) {
	if p.Image == nil {
		return image.Symbol{}, false
	}
	return p.Image.Function(p.Addr)
}

// entryAt returns the entry of the function that holds a site, adding it if need be, or nil.
func (g *gatherer) entryAt(site input.Site) (*Entry, Place) {
	place := g.place(site)
	sym, ok := place.function()
	if !ok || !g.wants(site.Object) {
		return nil, place
	}
	key := entryKey{place.Image, sym.Addr}
	if g.entries[key] == nil {
		g.entries[key] = &Entry{Image: place.Image, Symbol: sym, profile: g.Profile}
	}
	return g.entries[key], place
}

// within returns a test of whether a site lies in a function or in an inlined copy of it.
func (g *gatherer) within(want pattern) func(input.Site) bool {
	return func(site input.Site) bool {
		place := g.place(site)
		sym, ok := place.function()
		if !ok || want.matches(sym.Name) {
			return ok
		}
		spans, _ := place.Image.Spans(place.Addr, place.Addr+1)
		return len(spans) > 0 && newCopies(want).hold(spans[0].Scope)
	}
}

func (g *gatherer) addBranches(counts *branchCounter) {
	for sites, count := range counts.edges {
		if e, from := g.entryAt(sites[0]); e != nil {
			slot(e.branchCounts().edges, edge{from.Addr, g.place(sites[1])}).add(*count)
		}
	}
	for sites, count := range counts.runs {
		if e, last := g.entryAt(sites[1]); e != nil {
			slot(e.branchCounts().runs, run{g.place(sites[0]).Addr, last.Addr}).add(*count)
		}
	}
}
