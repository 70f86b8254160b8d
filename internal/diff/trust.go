package diff

import (
	"fmt"
	"slices"
	"time"
)

// The usual comparison is of a file that was edited and rebuilt in place, so both builds name one path and only
// the later was compiled from what is there now. Text that may be another build's is withheld, not just flagged,
// since beside the later build's text it would show an edited line as unchanged.

// build is what is known of when a binary was made.
type build struct {
	time time.Time
	// copied is set if it was not found where it ran. The time may then be that of the copy, as in perf's cache.
	copied bool
}

// pendingEdit is how long an edit is taken to wait for a rebuild at most. It spares the system's headers.
const pendingEdit = 24 * time.Hour

// settleText clears the text of an excerpt unless it can be trusted, and then returns why. other is the same
// excerpt in the other build, or nil.
func (s *Side) settleText(x, other *excerpt, own, others build) (note string) {
	switch {
	case x == nil || x.file == nil:
		return ""
	case !x.file.HasText() && x.file.Warning != "":
		return s.Name() + ": " + x.file.Warning
	case s.Vouched || x.file.Modified.IsZero():
		return ""
	}
	var otherPath string
	if other != nil && other.file != nil {
		otherPath = other.file.Local
	}
	stale := x.file.Warning != ""
	// There is no more doubt if each build has a file of its own, as in two directories or two archives.
	if others.time.After(own.time) && (otherPath == "" || otherPath == x.file.Local) {
		// The margin that excuses a file for being a little newer than its binary does not hold if there has been
		// time for another build. And one text cannot start a function on two lines.
		stale = stale || x.file.Modified.After(own.time) || own.copied && x.file.Modified.Add(pendingEdit).After(own.time) ||
			otherPath != "" && other.decl != x.decl
	}
	if !stale {
		return ""
	}
	for _, line := range x.lines {
		line.Text = ""
	}
	return fmt.Sprintf("%s: %s may have changed since this build, so its lines are shown without text", s.Name(), x.file.Local)
}

// noteBuilds remembers each binary's build, before any functions are selected.
func (s *Side) noteBuilds() {
	s.builds = map[string]build{}
	for _, e := range s.Catalog.Entries {
		s.builds[e.Image.Name] = build{e.Image.Built, e.Image.File != e.Image.Name}
	}
}

// buildOf returns this side's build of a function's binary, even if the function has no samples in it.
func (s *Side) buildOf(f *Function) build {
	parts := slices.Concat(f.OldParts, f.NewParts)
	for _, part := range parts {
		if b, ok := s.builds[part.Image.Name]; ok {
			return b
		}
	}
	return build{}
}
