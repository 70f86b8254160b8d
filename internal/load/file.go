package load

import (
	"fmt"
	"time"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// build is what lets the copies of a file in many containers share one image.
type build struct {
	path                string
	id                  perfdata.BuildID
	contested, presumed bool
}

type found struct {
	binary *locate.Binary
	image  *image.Image
}

// want gathers what the recording says of a file.
func (l *Loader) want(object *input.Object) locate.Want {
	want := locate.Want{
		Path: locate.Undeleted(object.Path), BuildID: buildID(object), Inode: object.Inode.Number, Recorded: l.recorded.Made, Mappings: object.Mappings,
	}
	if l.rec != nil {
		want.PIDs = l.rec.Mappers(object)
		want.Mappings = l.rec.Mappings(object)
	}
	return want
}

func (l *Loader) file(object *input.Object) (*image.Image, error) {
	key := build{path: object.Path, id: object.BuildID, contested: l.rec != nil && l.rec.Contested(object), presumed: object.Presumed}
	want := l.want(object)
	if known, ok := l.builds.Load(key); ok && known.(found).binary.Serves(want.Mappings) {
		return known.(found).image, nil
	}
	if jit.IsInjected(object.Path) {
		want.Recorded = time.Time{} // perf makes these after the recording
	}
	binary, err := l.finder.Find(want)
	switch {
	case err != nil && object.Main && len(l.opts.Binaries) > 0:
		return nil, fmt.Errorf("%w; no file named with --binary is that build", err)
	case err != nil && object.Main:
		return nil, fmt.Errorf("%w; or name the program with --binary FILE", err)
	case err != nil:
		return nil, err
	}
	img := binary.Image(object.Path)
	if object.Presumed && !l.opts.TrustFiles {
		img.Unproven, img.Guessed = true, true
		img.Doubt = fmt.Errorf("anonymous memory took the place of this library's code, and the samples there do not fall on its "+
			"instructions, so they are in a JIT compiler's; %s", l.runtimeRemedy(object.PID))
	}
	if key.id == "" {
		return img, nil
	}
	// Unless the mapping has the id, perf read it from the path after the run. The file there may have been
	// rebuilt by then, or be the host's where a container had its own.
	replaced := binary.Path == object.Path && !locate.SameInode(binary.Info, object.Inode.Number)
	if (key.contested || replaced) && !l.opts.TrustFiles {
		img.Unproven, img.Guessed = true, true
		img.Doubt = fmt.Errorf("another file ran at this path, in a container or before a rebuild: the samples do not fall on the "+
			"instructions of build %s, which perf found there afterwards; record with --buildid-mmap, or use --trust-files", buildID(object))
	}
	if known, _ := l.builds.LoadOrStore(key, found{binary, img}); known.(found).binary.Serves(want.Mappings) {
		return known.(found).image, nil
	}
	return img, nil
}

// Witnesses is [perf.Recording.Witnesses], for a recording of any format.
func (l *Loader) Witnesses(file *input.Object) (calls, branches []image.Offset) {
	if l.rec == nil {
		return nil, nil
	}
	return l.rec.Witnesses(file)
}
