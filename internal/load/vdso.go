package load

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
)

// vdso opens the library that the kernel maps into every process. It has no file, but perf keeps a copy, and this
// process has it too if the kernel is the same.
func (l *Loader) vdso(object *input.Object) (*image.Image, error) {
	id := buildID(object)
	if own, err := locate.OwnVdso(); err == nil && (own.BuildID.Matches(id) || id == "" && l.mayBeOwnVdso(object, own)) {
		l.finder.Note(locate.Use{Path: object.Path, ID: id, Leaf: locate.Vdso, Content: own})
		binary := l.finder.Adopt(own, object.Path)
		binary.Unproven = id == "" && !l.opts.TrustFiles
		return binary.Image(object.Path), nil
	}
	binary, err := l.finder.Find(locate.Want{Path: object.Path, BuildID: id})
	switch {
	case err == nil:
		return binary.Image(object.Path), nil
	case id == "" && object.Path != locate.VdsoName:
		return nil, fmt.Errorf("the recording has no build id for %s, the kernel's library for 32-bit programs, and no file holds its code", object.Path)
	case id == "":
		return nil, fmt.Errorf("the recording has no build id for %s, and another kernel made it; run hotasm pack on the recording machine", object.Path)
	}
	return nil, fmt.Errorf("build id %s not found: this kernel has another %s; run hotasm pack on the recording machine, or copy its ~/.debug", id, object.Path)
}

// mayBeOwnVdso goes by the kernel's release, for want of a build id.
func (l *Loader) mayBeOwnVdso(object *input.Object, own *elf.File) bool {
	var system unix.Utsname
	return l.rec != nil && object.Path == locate.VdsoName && own.Arch == l.rec.Arch &&
		unix.Uname(&system) == nil && unix.ByteSliceToString(system.Release[:]) == l.rec.Header.OSRelease
}
