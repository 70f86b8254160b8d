package source

import (
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// Gather adds the files that a function's spans name, and that pass a test, to a set by path. A file that one
// function casts doubt on stays doubtful.
func (s *Finder) Gather(files map[string]*File, img *image.Image, spans []debuginfo.Span, wanted func(*image.Image, *debuginfo.File) bool) {
	named := map[*debuginfo.File]struct{}{}
	for _, span := range spans {
		named[span.File] = struct{}{}
		for scope := span.Scope; scope != nil; scope = scope.Caller {
			named[scope.Call.File] = struct{}{}
			named[scope.Decl.File] = struct{}{}
		}
	}
	delete(named, nil)
	for want := range named {
		known := files[want.Path]
		if (known == nil || known.Warning == "") && (wanted == nil || wanted(img, want)) {
			files[want.Path] = s.Open(img, want, spans)
		}
	}
}
