package load

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
)

// given returns the image of a binary that the user named for an object, or nil.
func (l *Loader) given(object *input.Object) (*image.Image, error) {
	named, err := l.named()
	if err != nil {
		return nil, err
	}
	i := l.meantFor(object, named)
	if i < 0 {
		return nil, nil
	}
	binary := *named[i] // it may stand for several objects, each with its own mappings
	if err := binary.StandFor(l.want(object)); err != nil {
		return nil, err
	}
	return binary.Image(object.Path), nil
}

func (l *Loader) openNamed() (named []*locate.Binary, err error) {
	for _, path := range l.opts.Binaries {
		binary, err := l.finder.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--binary: %w", err)
		}
		named = append(named, binary)
	}
	return named, nil
}

// meantFor returns which of the named binaries stands for an object, or -1. A program that has neither a build id nor
// a namesake takes the first that is nothing else's.
func (l *Loader) meantFor(object *input.Object, named []*locate.Binary) int {
	i := slices.IndexFunc(named, func(b *locate.Binary) bool { return matches(b, object) })
	if i >= 0 || !object.Main || object.BuildID != "" {
		return i
	}
	files := l.objects(input.File)
	return slices.IndexFunc(named, func(b *locate.Binary) bool {
		return !slices.ContainsFunc(files, func(other *input.Object) bool { return matches(b, other) })
	})
}

// matches goes by the build id if the recording has one, and otherwise by the name.
func matches(b *locate.Binary, object *input.Object) bool {
	if object.BuildID != "" {
		return b.Is(buildID(object))
	}
	return isNamesake(b, object)
}

func isNamesake(b *locate.Binary, object *input.Object) bool {
	return filepath.Base(b.Path) == filepath.Base(locate.Undeleted(object.Path))
}

// CheckNamed returns an error if one of [Options.Binaries] cannot be opened.
func (l *Loader) CheckNamed() error {
	_, err := l.named()
	return err
}

// Unused is for when the recording has been read. For each of [Options.Binaries] it returns nil if that stands for one
// of the recording's files, and otherwise the cause and the remedy. rejected says why one that was meant for a file could
// not serve, or returns nil.
func (l *Loader) Unused(rejected func(*input.Object) error) []error {
	named, _ := l.named() // CheckNamed tells of that
	if len(named) == 0 {
		return nil
	}
	files := l.objects(input.File)
	meant := make([]int, len(files))
	for at, object := range files {
		meant[at] = l.meantFor(object, named)
	}
	reasons := make([]error, len(named))
	for i, b := range named {
		if at := slices.Index(meant, i); at >= 0 {
			reasons[i] = rejected(files[at])
		} else {
			reasons[i] = l.whyUnused(b, named, files)
		}
	}
	return reasons
}

func (l *Loader) whyUnused(b *locate.Binary, named []*locate.Binary, files []*input.Object) error {
	has := "it has no build id"
	if b.BuildID != "" {
		has = "its build id is " + string(b.BuildID)
	}
	// What it was most likely meant for.
	for _, likely := range []func(*input.Object) bool{
		func(o *input.Object) bool { return matches(b, o) },
		func(o *input.Object) bool { return isNamesake(b, o) },
		func(o *input.Object) bool { return o.Main },
	} {
		at := slices.IndexFunc(files, likely)
		if at < 0 {
			continue
		}
		object := files[at]
		if other := l.meantFor(object, named); other >= 0 {
			return fmt.Errorf("--binary %s stands for %s; leave out one of the two", named[other].Path, object.Path)
		}
		if object.BuildID != "" {
			return fmt.Errorf("%s, and %s has %s for %s; name the build that ran, or profile this one", has, l.recorded.Path, buildID(object), object.Path)
		}
	}
	return fmt.Errorf("%s, and nothing in %s matches it by build id or by name; name a build that ran, under the name that "+
		"`hotasm report -s dso` gives it", has, l.recorded.Path)
}
