package symbolize

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// Starts tests a file that only its name vouches for, by whether the samples fall where its instructions start. In
// the true file next to none miss: only where a jump skips a prefix, or data lies among the code.
type Starts struct {
	addresses, astray int
	stray             bool // some address was in no function
}

// Add takes in distinct places that execution was at.
func (s *Starts) Add(img *image.Image, offsets []image.Offset) {
	slices.Sort(offsets)
	var listing disasm.Listing
	var decoded image.Symbol
	var err error
	for _, offset := range slices.Compact(offsets) {
		addr, mapped := img.Address(offset)
		sym, named := img.Function(addr)
		if !mapped || !named {
			s.stray = true
			continue
		}
		if sym != decoded {
			var code disasm.Code
			code, err = img.Code(sym.Addr, sym.End())
			listing.Reset(code)
			decoded = sym
		}
		if err == nil {
			s.addresses++
			if !listing.Begins(addr) {
				s.astray++
			}
		}
	}
}

// Err returns the reason to reject the image, or nil.
func (s *Starts) Err(img *image.Image) error {
	const tolerance = 50 // one address in so many
	if s.astray*tolerance <= s.addresses && (s.addresses > 0 || !s.stray) {
		return nil
	}
	if img.Doubt != nil {
		return img.Doubt
	}
	return fmt.Errorf("the recording has no build id for %s, and its samples do not fall on that file's instructions, so it is "+
		"another build; supply the recorded one with --symfs, or use --trust-files", img.File)
}

// Unproven reports whether an object's image is in use though nothing proves that it is the code that ran.
func (r *Resolver) Unproven(object *input.Object) bool {
	img, err := r.image(object)
	return err == nil && img.Unproven
}

// Vet holds an unproven object's image to more of the places that execution was at. If that shows it to be another
// build, it returns false, and the object has no image from then on. Calls for one object must not overlap.
func (r *Resolver) Vet(object *input.Object, offsets []image.Offset) bool {
	img, err := r.image(object)
	if err != nil {
		return false
	}
	r.mu.Lock()
	if r.starts == nil {
		r.starts = map[*input.Object]*Starts{}
	}
	if r.starts[object] == nil {
		r.starts[object] = new(Starts)
	}
	starts := r.starts[object]
	r.mu.Unlock()

	starts.Add(img, offsets)
	if err = starts.Err(img); err != nil {
		r.rejected.Store(object, err)
	}
	return err == nil
}
