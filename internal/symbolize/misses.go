package symbolize

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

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
func (r *Resolver) Missed(object *input.Object, samples uint64) {
	img, err := r.image(object)
	key := Miss{Image: object.Path, Reason: InNoFunction(img)}
	if err != nil {
		key.Reason = err.Error()
	}
	if samples == 0 && (err == nil || object.Kind == input.Unmapped) {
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
