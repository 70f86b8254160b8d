package load

import (
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// given returns the image of a binary that the user named for an object, or nil. A build id decides if the recording
// has one. Otherwise the file's name does, and failing that the first file is taken for the program.
func (l *Loader) given(object *input.Object) (*image.Image, error) {
	want := l.want(object)
	namesake := slices.IndexFunc(l.opts.Binaries, func(path string) bool { return filepath.Base(path) == filepath.Base(want.Path) })
	for i, path := range l.opts.Binaries {
		binary, err := l.finder.Open(path)
		if err != nil {
			return nil, err
		}
		meant := binary.Is(want.BuildID) || want.BuildID == "" && (i == namesake || i == 0 && namesake < 0 && object.Main)
		if !meant {
			continue
		}
		if err := binary.StandFor(want); err != nil {
			return nil, err
		}
		return binary.Image(object.Path), nil
	}
	return nil, nil
}
