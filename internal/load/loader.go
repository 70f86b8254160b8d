// Package load turns the objects of a recording into images. It is the one place that knows both what a recording
// says of each kind of code, and which package reads that kind.
package load

import (
	"errors"
	"fmt"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Options says where to look for code. The fields that [locate.Options] has too are described there.
type Options struct {
	// Binaries are files that the user named, which come before any search.
	Binaries   []string
	Symfs      string
	DebugDirs  []string
	BuildIDDir string
	TrustFiles bool
	Foreign    bool
	Progress   func(what string, done, total int64)
	Observe    func(locate.Use)
	Kernel     kernel.Options
}

// Search returns the options that concern finding files.
func (o *Options) Search() locate.Options {
	return locate.Options{
		Symfs: o.Symfs, DebugDirs: o.DebugDirs, BuildIDDir: o.BuildIDDir, TrustFiles: o.TrustFiles,
		Foreign: o.Foreign, Offered: []string{o.Kernel.Vmlinux}, Progress: o.Progress, Observe: o.Observe,
	}
}

// Loader opens the images of one recording. It is safe for concurrent use.
type Loader struct {
	recorded *input.Description
	rec      *perf.Recording // nil for a format that knows only files
	objects  func(input.Kind) []*input.Object
	opts     Options
	finder   *locate.Finder
	images   parallel.Memo[*input.Object, loaded]
	builds   sync.Map // of build to found
	noted    sync.Map // the set of *mapped.File that the finder has been told of

	named    func() ([]*locate.Binary, error) // of opts.Binaries
	kernel   func() *kernel.Kernel
	programs programs
}

type loaded struct {
	image *image.Image
	err   error
}

// New returns a loader, which opens nothing until it is asked.
func New(rec input.Recording, opts Options) *Loader {
	l := &Loader{recorded: rec.Describe(), objects: rec.Objects, opts: opts, finder: locate.New(opts.Search())}
	l.rec, _ = rec.(*perf.Recording)
	l.named = sync.OnceValues(l.openNamed)
	l.kernel = sync.OnceValue(l.openKernel)
	return l
}

// Image returns the image of an object, which is opened once. The error is for the user: it gives the reason that
// samples there cannot be shown, and the remedy.
func (l *Loader) Image(object *input.Object) (*image.Image, error) {
	e := l.images.Get(object, func() loaded {
		img, err := l.open(object)
		return loaded{img, err}
	})
	return e.image, e.err
}

func (l *Loader) open(object *input.Object) (*image.Image, error) {
	switch object.Kind {
	case input.File:
		if img, err := l.given(object); img != nil || err != nil {
			return img, err
		}
		return l.file(object)
	case input.Vdso:
		return l.vdso(object)
	case input.Kernel:
		return l.kernel().Image(), nil
	case input.Module:
		return l.kernel().Module(module(object)), nil
	case input.Generated:
		return l.generated(object), nil
	case input.Anonymous:
		return l.anonymous(object)
	case input.JIT:
		return l.compiled(object)
	case input.Guest:
		return nil, errors.New("the samples are in a virtual machine or its hypervisor, whose code the recording does not describe; record inside the guest")
	case input.Unmapped:
		if object.MadeUp {
			return nil, errors.New("the profile has names and no addresses, so no code goes with it; use hotasm report")
		}
		if l.rec == nil {
			return nil, errors.New("the profile has no mapping for these addresses; make it with a profiler that records its binaries")
		}
		return nil, errors.New("no recorded mapping holds these addresses; if records were lost, record again with a larger buffer (-m)")
	}
	return nil, fmt.Errorf("%s is a kind of code that cannot be read", object.Path)
}

func buildID(object *input.Object) elf.BuildID { return elf.NewBuildID([]byte(object.BuildID)) }

// OpenFile returns the image of an ELF file that the user named, with its debug files.
func OpenFile(path string, opts Options) (*image.Image, error) {
	binary, err := locate.New(opts.Search()).Open(path)
	if err != nil {
		return nil, err
	}
	return binary.Image(path), nil
}
