package record

import (
	"strings"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/source"
)

// keepSources copies the user's own source of the sampled functions to the cache. It leaves out a file that may
// have been edited since the build, because a reader trusts a copy whatever its age.
func (f *binaryFile) keepSources(cache locate.Cache) error {
	if f.path == locate.VdsoName || strings.HasPrefix(f.path, "/usr/bin/") || strings.HasPrefix(f.path, "/usr/lib") {
		return nil // reading the lines of all that a system runs would take long, and find nothing
	}
	img := f.img
	functions := map[image.Symbol]struct{}{}
	for offset := range f.offsets {
		addr, _ := img.Address(offset)
		if function, ok := img.Function(addr); ok {
			functions[function] = struct{}{}
		}
	}
	var finder source.Finder
	files := map[string]*source.File{}
	for function := range functions {
		spans, _ := img.Spans(function.Addr, function.End()) // a reader will tell of damage
		finder.Gather(files, img, spans, finder.Own)
	}
	for _, file := range files {
		if file.Local == "" || file.Warning != "" {
			continue
		}
		if err := cache.AddSource(f.buildID(), file.Path, file.Local); err != nil {
			return err
		}
	}
	return nil
}
