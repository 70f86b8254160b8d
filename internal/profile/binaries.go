package profile

import (
	"slices"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/resolve"
)

type binaryID int32

// binaryTable numbers binaries, taking those of several recordings for one if they have the same path and build.
type binaryTable struct {
	merging bool // the binaries are those of several recordings
	ids     map[binaryKey]binaryID
	first   []*resolve.Binary // the one that came first, which stands for the rest meanwhile
	joined  []*resolve.Binary // all of them as one, which does so in the end
}

type binaryKey struct {
	path  string
	build resolve.Build
}

func (t *binaryTable) id(b *resolve.Binary) binaryID {
	key := binaryKey{b.Path, b.Build()}
	if t.merging {
		key.build = b.SharedBuild()
	}
	id, known := t.ids[key]
	if known {
		t.joined[id] = t.joined[id].Join(b)
		return id
	}
	if t.ids == nil {
		t.ids = map[binaryKey]binaryID{}
	}
	id = binaryID(len(t.first))
	t.ids[key] = id
	t.first = append(t.first, b)
	t.joined = append(t.joined, b)
	return id
}

// settle returns the binaries by number. The copies of a build at several paths share one image, so that each of
// its functions is listed once.
func (t *binaryTable) settle() []*resolve.Binary {
	binaries := slices.Clone(t.joined)
	images := map[resolve.Build]*image.Image{}
	for _, id := range order(binaries, (*resolve.Binary).Compare) {
		build := binaries[id].Build()
		if img, known := images[build]; known {
			binaries[id] = new(*binaries[id])
			binaries[id].Image = img
		} else {
			images[build] = binaries[id].Image
		}
	}
	return binaries
}
