package load

import (
	"path/filepath"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// given returns the image of a binary that the user named for an object, or nil. A build id decides if the recording
// has one. Otherwise the file's name does, and the first file is taken for the program.
func (l *Loader) given(object *input.Object) (*image.Image, error) {
	for i, path := range l.opts.Binaries {
		binary, err := l.finder.Open(path)
		if err != nil {
			return nil, err
		}
		want := l.want(object)
		namesake := filepath.Base(path) == filepath.Base(want.Path)
		meant := binary.Is(want.BuildID) || want.BuildID == "" && (namesake || i == 0 && object.Main)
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
