// Package source finds the text of the lines that debug information names, withholds text that is not what was
// compiled, and tells the user's own source from that of toolchains and dependencies.
package source

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

// File is a source file and as much of its text as can be trusted.
type File struct {
	Path string // as the compiler saw it
	// Local is where the text was read, or "" if there is none or it came with the debug information.
	Local string
	// Warning says why the text is withheld, or why it may be wrong. A file that is merely absent has none.
	Warning string
	// Remedy says what would supply an absent file, if that is worth saying. Many files share one.
	Remedy string
	// Modified is when Local was last written, unless a checksum or a version proves its text.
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

func expandTabs(line string) string {
	const stop = 8
	if !strings.Contains(line, "\t") {
		return line
	}
	var b strings.Builder
	b.Grow(len(line) + stop*strings.Count(line, "\t"))
	for {
		before, after, found := strings.Cut(line, "\t")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteString("        "[utf8.RuneCountInString(before)%stop:])
		line = after
	}
}
