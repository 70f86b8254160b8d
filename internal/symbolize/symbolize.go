// Package symbolize names the sites of a recording: their function, their source lines and what was inlined
// there. It keeps the reason for each site that it cannot name. It knows nothing of samples, and its callers ask
// once for each distinct site.
package symbolize

import (
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Images opens the code of a recording's objects. An error is the reason why there is none.
type Images interface {
	Image(*input.Object) (*image.Image, error)
}

// Resolver names sites. It is safe for concurrent use.
type Resolver struct {
	Images Images
	Naming image.Naming

	rejected sync.Map                      // *input.Object to the error that shows its image to be another build
	spelled  parallel.Memo[string, string] // a linker's name to the one that is shown

	mu     sync.Mutex
	starts map[*input.Object]*Starts
	misses map[Miss]uint64 // the keys have no samples
	notes  []string
}

// Location is what is known of a site.
type Location struct {
	// Image is nil if the code was not found, or has nothing at the site.
	Image *image.Image
	Addr  disasm.Addr
	// Symbol has no size if the site is in none, and no name in stripped code.
	Symbol image.Symbol
	Name   string // of Symbol, as it is shown; "" if there is none
}

// Within returns the distance from the start of the symbol.
func (l *Location) Within() uint64 { return uint64(l.Addr - l.Symbol.Addr) }

func (r *Resolver) image(object *input.Object) (*image.Image, error) {
	if err, ok := r.rejected.Load(object); ok {
		return nil, err.(error)
	}
	return r.Images.Image(object)
}

// Code finds the function that holds a site.
func (r *Resolver) Code(site input.Site) Location { return r.locate(site, (*image.Image).Function) }

// Data finds the variable or function that holds a site.
func (r *Resolver) Data(site input.Site) Location { return r.locate(site, (*image.Image).Symbol) }

func (r *Resolver) locate(site input.Site, find func(*image.Image, disasm.Addr) (image.Symbol, bool)) Location {
	img, err := r.image(site.Object)
	if err != nil {
		return Location{}
	}
	addr, ok := img.Address(site.Offset)
	if !ok {
		return Location{}
	}
	l := Location{Image: img, Addr: addr}
	if l.Symbol, ok = find(img, addr); ok {
		l.Name = r.Spell(img, l.Symbol)
	}
	return l
}

// Spell is [image.Naming.Of], with each name demangled once.
func (r *Resolver) Spell(img *image.Image, sym image.Symbol) string {
	if img.Kernel || !image.Mangled(sym.Name) {
		return r.Naming.Of(img, sym)
	}
	return r.spelled.Get(sym.Name, func() string { return r.Naming.Of(img, sym) })
}
