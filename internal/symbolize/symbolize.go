// Package symbolize names the sites of a recording: their function, their source lines and what was inlined
// there. It keeps the reason for each site that it cannot name. It knows nothing of samples, and its callers ask
// once for each distinct site.
package symbolize

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
)

// Images opens the code of a recording's objects. An error is the reason why there is none.
type Images interface {
	Image(*profile.Object) (*image.Image, error)
}

// Resolver names sites. It is safe for concurrent use.
type Resolver struct {
	Images Images
	Naming image.Naming

	rejected sync.Map                      // *profile.Object to the error that shows its image to be another build
	spelled  parallel.Memo[string, string] // a linker's name to the one that is shown

	mu     sync.Mutex
	starts map[*profile.Object]*Starts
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

func (r *Resolver) image(object *profile.Object) (*image.Image, error) {
	if err, ok := r.rejected.Load(object); ok {
		return nil, err.(error)
	}
	return r.Images.Image(object)
}

// Code finds the function that holds a site.
func (r *Resolver) Code(site profile.Site) Location { return r.locate(site, (*image.Image).Function) }

// Data finds the variable or function that holds a site.
func (r *Resolver) Data(site profile.Site) Location { return r.locate(site, (*image.Image).Symbol) }

func (r *Resolver) locate(site profile.Site, find func(*image.Image, disasm.Addr) (image.Symbol, bool)) Location {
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

// Miss is samples that have no function, for one reason. With no samples, only other addresses were there, such as
// those of callers.
type Miss struct {
	Image   string
	Reason  string // the cause and the remedy
	Samples uint64
}

// InNoFunction returns the reason for samples that lie in none of the functions of an image, which may be nil.
func InNoFunction(img *image.Image) string {
	if img != nil {
		if none, ok := img.Text.(image.NoText); ok {
			return none.Reason.Error()
		}
	}
	return "the addresses are in none of its functions; if it was stripped, install its debug symbols"
}

// Missed counts samples in an object that [Resolver.Code] found no function for.
func (r *Resolver) Missed(object *profile.Object, samples uint64) {
	img, err := r.image(object)
	key := Miss{Image: object.Path, Reason: InNoFunction(img)}
	if err != nil {
		key.Reason = err.Error()
	}
	if samples == 0 && (err == nil || object.Kind == profile.Unmapped) {
		return // broken call chains are full of these
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.misses == nil {
		r.misses = map[Miss]uint64{}
	}
	r.misses[key] += samples
}

// Misses returns what has been missed, the largest group first.
func (r *Resolver) Misses() []Miss {
	r.mu.Lock()
	defer r.mu.Unlock()
	var misses []Miss
	for miss, samples := range r.misses {
		miss.Samples = samples
		misses = append(misses, miss)
	}
	slices.SortFunc(misses, func(a, b Miss) int {
		return cmp.Or(cmp.Compare(b.Samples, a.Samples), cmp.Compare(a.Image, b.Image), cmp.Compare(a.Reason, b.Reason))
	})
	return misses
}

// maxNotes keeps damage that shows at every address from filling the terminal.
const maxNotes = 64

// Note keeps a line for the user, once.
func (r *Resolver) Note(note string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at, known := slices.BinarySearch(r.notes, note); !known && len(r.notes) < maxNotes {
		r.notes = slices.Insert(r.notes, at, note)
	}
}

// Notes says what was missing besides names.
func (r *Resolver) Notes() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notes)
}
