package diff

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
)

// census lists the symbols of one side's images that may be a function that either side sampled.
type census struct {
	images []*image.Image
	byStem map[*image.Image]map[string][]image.Symbol
	stems  map[string]bool
	files  map[string]bool // the names of the images, without directories
}

// wanted is what the sampled functions of both sides are known by.
type wanted struct {
	stems    map[string]bool
	stripped []*listing.Entry
}

func wantedOf(entries []*listing.Entry) wanted {
	w := wanted{stems: map[string]bool{}}
	for _, e := range entries {
		if e.Symbol.Name == "" {
			w.stripped = append(w.stripped, e)
		} else {
			w.stems[stem(e.Symbol.Name)] = true
		}
	}
	return w
}

// takeCensus searches the images that the side sampled, and those that only the other side did.
func (s *Side) takeCensus(w wanted, other *Side) census {
	c := census{images: s.images(), byStem: map[*image.Image]map[string][]image.Symbol{}, stems: map[string]bool{}, files: map[string]bool{}}
	for _, img := range c.images {
		c.files[filepath.Base(img.Name)] = true
	}
	for _, theirs := range other.images() {
		file := filepath.Base(theirs.Name)
		if c.files[file] {
			continue
		}
		if img, _ := s.unsampled(file); img != nil {
			c.images = append(c.images, img)
			c.files[file] = true
		}
	}
	for _, img := range c.images {
		c.byStem[img] = w.in(img)
		for stem := range c.byStem[img] {
			c.stems[stem] = true
		}
	}
	return c
}

// Mapping is a file that a recording mapped, with the means to open it.
type Mapping struct {
	Object   *input.Object
	Resolver *resolve.Resolver
}

// unsampled opens a binary that has no samples, by its file name. If none was mapped, both results are nil.
func (s *Side) unsampled(file string) (*image.Image, error) {
	at := slices.IndexFunc(s.Mapped, func(m Mapping) bool { return filepath.Base(m.Object.Path) == file })
	if at < 0 {
		return nil, nil
	}
	b := s.Mapped[at].Resolver.Binary(s.Mapped[at].Object)
	if b.Unproven() {
		return nil, errors.New("neither a build id nor a sample tells which build of it ran; link it with --build-id")
	}
	return b.Image, b.Err
}

// images returns the images of the side's functions.
func (s *Side) images() (images []*image.Image) {
	seen := map[*image.Image]bool{}
	for _, e := range s.Catalog.Entries {
		if !seen[e.Image] {
			seen[e.Image] = true
			images = append(images, e.Image)
		}
	}
	return images
}

// in finds the wanted functions in an image.
func (w wanted) in(img *image.Image) map[string][]image.Symbol {
	byStem := map[string][]image.Symbol{}
	for sym := range img.EachNamed {
		if s := stem(sym.Name); w.stems[s] {
			byStem[s] = append(byStem[s], sym)
		}
	}
	for _, e := range w.stripped {
		if filepath.Base(e.Image.Name) != filepath.Base(img.Name) {
			continue
		}
		if sym, _ := img.Function(e.Symbol.Addr); sym == e.Symbol {
			byStem[stemOf(sym)] = []image.Symbol{sym}
		}
	}
	return byStem
}

// stemOf is [stem] for any symbol. Stripped code is known only by where it is, which says nothing once that has changed.
func stemOf(sym image.Symbol) string {
	if sym.Name == "" {
		return fmt.Sprintf("%#x %d", sym.Addr, sym.Size)
	}
	return stem(sym.Name)
}

// bodies counts the symbols that are not cold parts.
func bodies(symbols []image.Symbol) (n int) {
	for _, sym := range symbols {
		if !isCold(sym.Name) {
			n++
		}
	}
	return n
}

// addShared marks the stems that may be those of several functions in one image.
func (c census) addShared(shared map[string]bool) {
	for _, byStem := range c.byStem {
		for s, symbols := range byStem {
			if len(symbols) > 1 && bodies(symbols) > 1 {
				shared[s] = true
			}
		}
	}
}
