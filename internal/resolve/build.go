package resolve

import (
	"cmp"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
)

// Build is equal for binaries that have the same code at hand, whichever paths they come from.
type Build struct {
	kind   input.Kind
	listed bool
	id     string
	lack   string        // why there is no code
	only   *input.Object // for code with neither a build id nor a file
	digest uint64        // in place of that, between recordings
}

// Build returns what tells the binary's code from all other.
func (b *Binary) Build() Build {
	build := Build{kind: b.Kind, listed: b.isListed()}
	if err := b.noCode(); err != nil {
		build.lack = err.Error()
	}
	switch {
	case b.Image == nil, build.listed:
		build.id = b.Path
	case b.BuildID != "":
		build.id = string(b.BuildID)
	case b.Kind == input.File:
		build.id = b.Image.File // it has passed as this recording's file
	default:
		build.only = b.Object
	}
	return build
}

// SharedBuild is [Binary.Build] between recordings. Code with neither a build id nor a file, as that of a module or a JIT
// can be, is the same if it has the same functions with the same bytes at the same addresses. That takes reading it.
func (b *Binary) SharedBuild() Build {
	build := b.Build()
	if build.only == nil {
		return build
	}
	digest := intern.Hash(b.Start, b.RefAddr)
	for _, f := range b.Image.Functions() {
		code, _ := b.Image.Code(f.Addr, f.End()) // the lack of it is compared too
		digest = intern.Hash(digest, intern.Hash(uint64(f.Addr), f.Size))
		digest = intern.Text(f.Name, digest)
		digest = intern.Text(string(code.Bytes), digest)
	}
	build.only, build.digest = nil, digest
	return build
}

// Compare orders binaries by what they are, and never by when they were opened.
func (b *Binary) Compare(other *Binary) int {
	return cmp.Or(
		cmp.Compare(b.Path, other.Path),
		cmp.Compare(b.BuildID, other.BuildID),
		cmp.Compare(b.Start, other.Start),
		cmp.Compare(b.Born, other.Born),
		cmp.Compare(b.file(), other.file()),
		cmp.Compare(b.WhyUnnamed(), other.WhyUnnamed()),
		cmp.Compare(b.PID, other.PID),
	)
}

func (b *Binary) file() string {
	if b.Image == nil {
		return ""
	}
	return b.Image.File
}
