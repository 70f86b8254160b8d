package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Finder reads each source file once. It is safe for concurrent use, and its zero value is ready.
type Finder struct {
	// Prefix takes the place of the first Strip directories of every path, as in objdump.
	Prefix string
	Strip  int
	// Moves are more places to look.
	Moves []Move
	// OwnDirs hold the user's own source. If there are none, [Finder.Own] guesses.
	OwnDirs []string

	files     parallel.Memo[fileKey, *search]
	own       parallel.Memo[fileKey, bool]
	goBuilds  parallel.Memo[*image.Image, *goBuild]
	rustRoots parallel.Memo[string, string] // by commit
}

type fileKey struct {
	image *image.Image
	path  string
	sum   [16]byte
}

// search is the copies that a file may have, best first. Each is read when those before it have not served.
type search struct {
	copies []func() *candidate
	absent *File
}

// candidate is one copy, and what to give in its place for code that it does not fit.
type candidate struct{ file, misfit *File }

// Open returns the source file that an image's debug information describes. Where no checksum proves its text, that
// must fit the spans, which are those of the code that it is to be shown with.
func (s *Finder) Open(img *image.Image, want *debuginfo.File, spans []debuginfo.Span) *File {
	if want.Excerpts != nil {
		return &File{Path: want.Path, excerpts: want.Excerpts}
	}
	found := s.files.Get(fileKey{img, want.Path, want.MD5}, func() *search { return s.search(img, want) })
	var doubtful, misfit, withheld *File
	for _, next := range found.copies {
		switch c := next(); {
		case c == nil:
		case !c.file.HasText():
			withheld = cmp.Or(withheld, c.file)
		case c.misfit != nil && !c.file.fits(want, spans):
			misfit = cmp.Or(misfit, c.misfit)
		case c.file.Warning != "":
			doubtful = cmp.Or(doubtful, c.file)
		default:
			return c.file
		}
	}
	return cmp.Or(doubtful, misfit, withheld, found.absent)
}

func (s *Finder) search(img *image.Image, want *debuginfo.File) *search {
	found := &search{absent: &File{Path: want.Path}}
	places, remedy := s.places(img, want)
	for _, at := range places {
		found.copies = append(found.copies, sync.OnceValue(func() *candidate { return consider(at, want, img) }))
	}
	found.copies = append(found.copies, sync.OnceValue(func() *candidate {
		return consider(place{img.Source(want, true), released}, want, img)
	}))
	if remedy == "" && s.Own(img, want) {
		remedy = ownRemedy(img, s.treeOf(img, want.Path))
	}
	found.absent.Remedy = remedy
	return found
}

// treeOf guesses at the top of the tree that holds a file, so that one remedy serves all of that.
func (s *Finder) treeOf(img *image.Image, path string) string {
	const depth = 3 // as in /home/me/project
	dir := filepath.Dir(path)
	if build := s.goBuildOf(img, path); build != nil {
		if _, ok := build.inMain(trimmed(path)); ok {
			return build.Main.Path
		}
	}
	if filepath.IsAbs(dir) {
		parts := strings.Split(dir[1:], "/")
		return "/" + filepath.Join(parts[:min(depth, len(parts))]...)
	}
	top, _, _ := strings.Cut(dir, "/")
	return top
}

func ownRemedy(img *image.Image, dir string) string {
	if img.Foreign {
		return fmt.Sprintf("the archive lacks the source in %s; have it packed with --with-source, or to use this machine's, "+
			"pass --source-map %[1]s=%[1]s", dir)
	}
	return fmt.Sprintf("the source in %s is not on this machine; if it has moved to DIR, pass --source-map %[1]s=DIR", dir)
}

// consider reads a copy. It returns nil if there is nothing to say of it.
func consider(at place, want *debuginfo.File, img *image.Image) *candidate {
	unasked := img.Foreign && at.origin == compiled
	if at.path == "" || unasked && !want.HasMD5 {
		return nil
	}
	file := read(at, want, img)
	switch {
	case !file.HasText() && (unasked || file.Warning == ""):
		return nil
	case want.HasMD5, at.origin == released:
		return &candidate{file: file}
	case at.origin == pointed:
		warned := *file
		warned.Warning = at.path + " does not fit the lines in the binary, so it seems to be another version"
		return &candidate{file, &warned}
	}
	return &candidate{file, &File{Path: want.Path, Warning: fmt.Sprintf("source withheld: %s does not fit the lines in the binary, "+
		"so it has been edited or is another file; pass --source-map %s=DIR with the version that was compiled", at.path, filepath.Dir(want.Path))}}
}
