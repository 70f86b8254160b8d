// Package resolve is the only code that turns a place in a recording into an image, a function, inline frames and
// the instruction to blame. It reads call chains, vets builds, words why a place has no function, and matches the
// names that users type. It knows nothing of commands, and sums nothing.
package resolve

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/unwind"
)

// Images opens the code of a recording's objects. An error is the reason why there is none.
type Images interface {
	Image(*input.Object) (*image.Image, error)
}

// Resolver resolves the places of one recording, against that recording's own images. It is safe for concurrent use.
type Resolver struct {
	Names *Names

	images  Images
	decoded unwind.Functions
	trials  parallel.Memo[*input.Object, *trial]
	notes   notes

	mu   sync.Mutex
	ends []*ends // one for each walker, which it outlives
}

// New returns a resolver, which opens nothing until it is asked.
func New(images Images, names *Names) *Resolver { return &Resolver{images: images, Names: names} }

// Binary opens an object. Until [Resolver.Vet] has seen the samples, an unproven image may yet be taken away.
func (r *Resolver) Binary(object *input.Object) *Binary { return r.trial(object).binary.Load() }

// Unopened returns an object's binary without its image, for a query that needs no more than its name.
func (r *Resolver) Unopened(object *input.Object) *Binary {
	return &Binary{Object: object, names: r.Names}
}

// Notes says, a line each, what is missing from the recording's samples so far, and what to doubt in the answers.
func (r *Resolver) Notes(rec input.Recording) (lines []string) {
	for _, note := range slices.Concat(rec.Notes(), r.chainNotes(), r.notes.all()) {
		lines = append(lines, rec.Describe().Path+": "+note)
	}
	return lines
}

func (r *Resolver) trial(object *input.Object) *trial {
	return r.trials.Get(object, func() *trial {
		b := r.Unopened(object)
		if object.Kind == input.Cut {
			b.Image = cutImage(object)
		} else {
			b.Image, b.Err = r.images.Image(object)
		}
		t := new(trial)
		if err := cmp.Or(b.Err, t.testNames(b)); err != nil {
			b = b.withoutCode(err)
		}
		t.binary.Store(b)
		return t
	})
}

// Binary is an object with its code, or with the reason why there is none. It never changes.
type Binary struct {
	*input.Object
	Image *image.Image // nil if there is an Err, or if it was not looked for
	Err   error        // the cause and the remedy

	names *Names
}

// noCode returns the reason why none of the binary's code can be shown, or nil.
func (b *Binary) noCode() error {
	if b.Image != nil {
		if none, ok := b.Image.Text.(image.NoText); ok {
			return none.Reason
		}
	}
	return b.Err
}

// WhyUnnamed gives the cause and the remedy for places in the binary that have no function.
func (b *Binary) WhyUnnamed() string {
	if err := b.noCode(); err != nil {
		return err.Error()
	}
	return "the addresses are in none of its functions; if it was stripped, install its debug symbols"
}

// ShortName returns what perf's tables call an object.
func ShortName(object *input.Object) string {
	name := filepath.Base(object.Path)
	switch {
	case object.Kind == input.Module:
		return kernel.ModuleName(object.Path)
	case object.Kind == input.Anonymous && strings.HasSuffix(name, ".map"):
		return "[JIT] tid " + strconv.Itoa(int(object.PID))
	}
	return name
}

// DSOs selects objects by their paths, file names or short names. An empty list selects all.
type DSOs []string

// Include reports whether an object is selected.
func (names DSOs) Include(object *input.Object) bool {
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		return name == object.Path || name == filepath.Base(object.Path) || name == ShortName(object)
	})
}
