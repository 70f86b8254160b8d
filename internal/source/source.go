// Package source finds the text of the lines that debug information names, and withholds text that is not what
// was compiled.
package source

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// File is a source file and as much of its text as can be trusted.
type File struct {
	Path string // as the compiler saw it
	// Local is where the text was read, or "" if there is none or it came with the debug information.
	Local string
	// Warning says why the text is withheld, or why it may be wrong. A file that is merely absent has none.
	Warning string
	// Modified is when Local was last written, unless a checksum proves its text.
	Modified time.Time

	lines    []string
	excerpts map[debuginfo.Line]string
}

// Line returns the text of a line with its tabs expanded, or "" if there is none.
func (f *File) Line(n debuginfo.Line) string { return expandTabs(f.Verbatim(n)) }

// Verbatim is [File.Line] with the tabs left in.
func (f *File) Verbatim(n debuginfo.Line) string {
	if n > 0 && int(n) <= len(f.lines) {
		return f.lines[n-1]
	}
	return f.excerpts[n]
}

// HasText reports whether any line has text.
func (f *File) HasText() bool { return len(f.lines)+len(f.excerpts) > 0 }

// Finder reads each source file once. It is safe for concurrent use.
type Finder struct {
	// Prefix takes the place of the first Strip directories of every path, as in objdump.
	Prefix string
	Strip  int

	files parallel.Memo[fileKey, *File]
}

type fileKey struct {
	image *image.Image
	path  string
	sum   [16]byte
}

// Open returns the source file that an image's debug information describes.
func (s *Finder) Open(img *image.Image, want *debuginfo.File) *File {
	if want.Excerpts != nil {
		return &File{Path: want.Path, excerpts: want.Excerpts}
	}
	return s.files.Get(fileKey{img, want.Path, want.MD5}, func() *File { return s.find(img, want) })
}

// find prefers a copy that was kept with the binary to what this machine has at the same path, which may be another
// version. Such a copy is the right one whatever its age.
func (s *Finder) find(img *image.Image, want *debuginfo.File) *File {
	copied := func(download bool) *File {
		if path := img.Source(want, download); path != "" {
			if file := read(path, want, time.Time{}); file.HasText() {
				return file
			}
		}
		return nil
	}
	local, kept := read(s.relocate(want.Path), want, img.Built), copied(false)
	switch trusted := local.HasText() && local.Warning == ""; {
	case trusted && (kept == nil || s.Prefix != ""):
		return local
	case kept != nil:
		return kept
	}
	return cmp.Or(copied(true), local)
}

func (s *Finder) relocate(path string) string {
	if s.Prefix == "" && s.Strip == 0 {
		return path
	}
	parts := strings.Split(strings.TrimPrefix(path, "/"), "/")
	return filepath.Join(cmp.Or(s.Prefix, "."), filepath.Join(parts[min(s.Strip, len(parts)-1):]...))
}

func expandTabs(line string) string {
	const stop = 8
	if !strings.Contains(line, "\t") {
		return line
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(line, "\t")
		if b.WriteString(before); !found {
			return b.String()
		}
		b.WriteString("        "[b.Len()%stop:])
		line = after
	}
}
