package load

import (
	"path/filepath"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
)

// given returns the image of a binary that the user named for an object, or nil. A build id decides if the recording
// has one. Otherwise the file's name does, and the first file is taken for the program.
func (l *Loader) given(object *input.Object) (*image.Image, error) {
	for i, path := range l.opts.Binaries {
		binary, err := l.finder.Open(path)
		if err != nil {
			return nil, err
		}
		id := buildID(object)
		namesake := filepath.Base(path) == filepath.Base(object.Path)
		if id != "" && binary.BuildID.Matches(id) || id == "" && (namesake || i == 0 && object.Main) {
			l.finder.Note(locate.Use{Path: object.Path, ID: id, Leaf: locate.ELF, Content: binary.File, ModTime: binary.Info.ModTime()})
			binary.Unproven = id == "" && !l.opts.TrustFiles
			binary.Guessed = binary.Unproven
			return binary.Image(object.Path), nil
		}
	}
	return nil, nil
}
