package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// place is where a copy of a source file may be.
type place struct {
	path   string
	origin origin
}

// origin says what speaks for a place.
type origin uint8

const (
	compiled origin = iota // the binary leads to it, and nothing says which version is there now
	pointed                // the user named it
	kept                   // it was kept with the binary, so its age says nothing
	released               // it is known by a version or a commit, whose text does not change
)

// places lists where a file may be, best first, and what would supply it if it belongs to a toolchain or a package.
// A copy that was kept with the binary comes before what this machine has at the same path, which may be another version.
func (s *Finder) places(img *image.Image, want *debuginfo.File) (places []place, remedy string) {
	path := filepath.Clean(want.Path)
	for _, move := range s.Moves {
		if rest, ok := within(move.Old, path); ok {
			places = append(places, place{filepath.Join(move.New, rest), pointed})
		}
	}
	relocated := s.Prefix != "" || s.Strip != 0
	if relocated {
		// Dots must not lead out of the directory.
		parts := strings.Split(filepath.Clean("/" + path)[1:], "/")
		rest := filepath.Join(parts[min(s.Strip, len(parts)-1):]...)
		places = append(places, place{filepath.Join(cmp.Or(s.Prefix, "."), rest), pointed})
	}
	places = append(places, place{img.Source(want, false), kept})

	home := s.homeOf(img, path)
	if !relocated && !home.exclusive {
		places = append(places, place{want.Path, compiled})
	}
	for _, at := range home.places {
		if !img.Foreign || home.public {
			places = append(places, at)
		}
	}
	if img.Foreign && !home.public {
		return places, ""
	}
	return places, home.remedy
}

// home is where a language's tools keep a file on this machine.
type home struct {
	places []place
	remedy string
	// exclusive is set if what the compiler's path holds now is known to be no better.
	exclusive bool
	// public is set for a toolchain's own source, which is nobody's secret.
	public bool
}

func (s *Finder) homeOf(img *image.Image, path string) home {
	if filepath.Ext(path) == ".rs" {
		return s.rustHome(path)
	}
	if build := s.goBuildOf(img, path); build != nil {
		return build.home(trimmed(path))
	}
	return home{}
}

// Move says that the source which was under Old may be under New.
type Move struct{ Old, New string }

// ParseMove reads OLD=NEW.
func ParseMove(text string) (Move, error) {
	from, to, ok := strings.Cut(text, "=")
	if !ok || to == "" {
		return Move{}, fmt.Errorf("%q is not OLD=NEW; give the directory that the compiler saw, and where it is now", text)
	}
	return Move{filepath.Clean(from), to}, nil
}

// within returns the rest of a path that is under a directory, or is that itself.
func within(dir, path string) (rest string, ok bool) {
	rest, err := filepath.Rel(dir, path)
	return rest, err == nil && filepath.IsLocal(rest)
}

func inHome(name string) string { return filepath.Join(cmp.Or(os.Getenv("HOME"), "/"), name) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// glob matches a pattern under a directory, whose own name is taken literally.
func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}
