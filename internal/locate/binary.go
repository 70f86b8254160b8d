package locate

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
)

// Want is what a recording says of a binary. Only Path is required.
type Want struct {
	Path    string
	BuildID elf.BuildID
	Inode   uint64
	// Recorded is a time by which the recording was over.
	Recorded time.Time
	// PIDs are processes that mapped it. Those that still run may have it in a mount namespace of their own.
	PIDs []int
	// Mappings are some of the ways in which they mapped it.
	Mappings []Mapping
	// Also lists more local paths where it may be, such as the usual places of a vmlinux. They need a build id.
	Also []string
}

// Binary is a file that was found. It implements [elf.Companions].
type Binary struct {
	*elf.File
	// Unproven is set if neither a build id nor the user vouches for the file.
	Unproven bool
	// Guessed is set if only its name and its layout speak for it.
	Guessed bool

	shift    image.Offset // from a recorded offset to one in this file
	digest   elf.BuildID  // what the recording knows it by, if it has no build id
	finder   *Finder
	recorded string          // its path on the recording machine
	roots    func() []string // of the processes that mapped it and still run
}

// Image returns the binary's image, which finds its debug files when it needs them.
func (b *Binary) Image(name string) *image.Image {
	img := elf.NewImage(name, b.File, b)
	img.Unproven = b.Unproven
	img.Guessed = b.Guessed
	img.Foreign = b.finder.opts.Foreign
	if b.shift != 0 {
		img.Layout = shifted{b.File, b.shift}
	}
	return img
}

// Serves reports whether the binary's image is also that of the same build where it had other mappings.
func (b *Binary) Serves(mappings []Mapping) bool {
	shift, err := fit(b.File, mappings, true)
	return err == nil && shift == b.shift
}

// Open opens a binary that the user named.
func (f *Finder) Open(path string) (*Binary, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	return f.Adopt(file, realPath(path)), nil
}

// StandFor holds a binary that the user named to what a recording says of the one that ran, and puts it to use.
func (b *Binary) StandFor(want Want) (err error) {
	switch {
	case want.BuildID != "":
		b.digest = want.BuildID
		err = b.place(b.File, want.Mappings)
	case !b.finder.opts.TrustFiles:
		b.Unproven = true
		b.Guessed = true
		err = want.judgeLayout(b.File)
	}
	if err == nil {
		b.finder.noteELF(b.File, want.Path, want.BuildID, ELF)
	}
	return err
}

// place works out where a file of the recorded build has the code that was mapped.
func (b *Binary) place(file *elf.File, mappings []Mapping) (err error) {
	b.shift, err = fit(file, mappings, true)
	return cmp.Or(runnable(file), err)
}

// Adopt gives a binary that is already open the means to find its debug files. The path is where it is installed.
func (f *Finder) Adopt(file *elf.File, path string) *Binary {
	return &Binary{File: file, finder: f, recorded: path, roots: func() []string { return nil }}
}

// realPath resolves links, since the files that go with a library are beside it and not beside its other names.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	abs, _ := filepath.Abs(cmp.Or(resolved, path))
	return cmp.Or(abs, path)
}

// Find returns the recorded build of a binary, or an error that gives the cause and the remedy.
func (f *Finder) Find(want Want) (*Binary, error) {
	want.Path = Undeleted(want.Path)
	if f.opts.Foreign {
		want.PIDs = nil // they are another machine's
	}
	b := &Binary{finder: f, recorded: want.Path, roots: sync.OnceValue(func() []string { return liveRoots(want.PIDs) })}
	var err error
	if want.BuildID != "" {
		b.File, err = b.findBuild(&want)
		b.digest = want.BuildID
	}
	if want.BuildID == "" || err != nil && want.BuildID.IsDigest() && f.opts.TrustFiles {
		b.File, err = b.findUnidentified(&want)
		b.Unproven = !f.opts.TrustFiles
		b.digest = ""
		b.Guessed = !f.opts.Foreign && (f.symfs != "" || want.Inode == 0) // what is in an archive passed where it was packed
	}
	if err != nil {
		return nil, err
	}
	f.noteELF(b.File, want.Path, want.BuildID, leafOf(want.Path))
	return b, nil
}

// First returns the first of some local paths to hold a file with code that accept does not object to. If there is
// none, the error is the first objection, or nil. The file counts as the one that want describes.
func (f *Finder) First(want Want, paths []string, accept func(*elf.File) error) (*Binary, error) {
	s := f.search(want.BuildID, func(file *elf.File) error {
		switch {
		case want.BuildID != "" && !file.BuildID.Matches(want.BuildID):
			return fmt.Errorf("%w, and %s was recorded", anotherBuild(file), want.BuildID)
		case file.IsDebugFile():
			return errUseless
		}
		return accept(file)
	})
	s.try(paths...)
	if s.found == nil {
		return nil, s.reason
	}
	f.noteELF(s.found, want.Path, want.BuildID, ELF)
	b := f.Adopt(s.found, want.Path)
	b.Unproven = want.BuildID == "" && !f.opts.TrustFiles
	return b, nil
}

func (b *Binary) findBuild(want *Want) (*elf.File, error) {
	f, id := b.finder, want.BuildID
	s := f.search(id, func(file *elf.File) error {
		if !file.Is(id) {
			return anotherBuild(file)
		}
		return b.place(file, want.Mappings)
	})
	s.try(f.InSymfs(want.Path), onHost(want.Path))
	s.guess(want.Also...)
	s.guess(f.cache.Path(id, leafOf(want.Path)), f.cache.link(id))
	b.tryProcesses(&s, want)
	for dir := range f.debugDirs(nil) {
		// The second is usually a file with no code, but it is all that a kernel's debug package has.
		s.guess(byBuildID(dir, id, ""), byBuildID(dir, id, ".debug"))
	}
	s.guess(f.inUserDirs(want.Path)...)
	s.ask(f.servers, id, executable)
	if filepath.Ext(want.Path) == ".ko" {
		s.ask(f.servers, id, debugInfo) // servers count no relocatable object as an executable
	}
	if s.found != nil {
		return s.found, nil
	}
	remedy := "put that build under --symfs DIR or add it with perf buildid-cache -a FILE"
	if f.servers == nil {
		remedy += ", or set DEBUGINFOD_URLS"
	}
	return nil, fmt.Errorf("build id %s not found: %w; %s", id, cmp.Or(s.reason, f.missing(want.Path)), remedy)
}

// findUnidentified goes by the evidence that there is without a build id. A copy under --symfs has a new inode
// and time, so there the name is all.
func (b *Binary) findUnidentified(want *Want) (*elf.File, error) {
	f := b.finder
	s := f.search("", want.judgeLayout)
	if f.opts.Foreign || f.symfs != "" {
		s.try(f.copies(want.Path)...)
	} else {
		s.accept = func(file *elf.File) error { return cmp.Or(want.judge(file), want.judgeLayout(file)) }
		s.try(onHost(want.Path))
		if want.Inode != 0 { // nothing else tells the process from a later one with its pid
			b.tryProcesses(&s, want)
		}
	}
	if s.found == nil && f.opts.TrustFiles {
		s = search{accept: runnable}
		s.try(f.InSymfs(want.Path), onHost(want.Path))
	}
	if s.found != nil {
		return s.found, nil
	}
	if s.reason == nil {
		return nil, fmt.Errorf("%w, and the recording has no build id to find it by; put a copy under --symfs DIR", f.missing(want.Path))
	}
	return nil, s.reason
}

const noBuildID = "the recording has no build id to go by; if it is the same build, pass --trust-files"

func (w *Want) judgeLayout(file *elf.File) error {
	if err := runnable(file); err != nil {
		return err
	}
	if _, err := fit(file, w.Mappings, false); err != nil {
		return fmt.Errorf("%w, and %s", err, noBuildID)
	}
	return nil
}

// judge tests a file against the recorded inode and time. Devices are no evidence: on btrfs and overlayfs the
// kernel records one and reports another.
func (w *Want) judge(file *elf.File) error {
	if !SameInode(file.Info, w.Inode) {
		return fmt.Errorf("%s is not the file that was recorded (inode %d, not %d), and %s", file.Path, inodeOf(file.Info), w.Inode, noBuildID)
	}
	if !w.Recorded.IsZero() && file.Info.ModTime().After(w.Recorded) {
		return fmt.Errorf("%s was changed after the recording, and %s", file.Path, noBuildID)
	}
	return nil
}

// SameInode reports whether a file has a recorded inode number. Any file has the number 0.
func SameInode(info fs.FileInfo, recorded uint64) bool {
	// overlayfs keeps the layer in the top bits of the inode numbers that it reports.
	const inodeBits = 1<<48 - 1
	return recorded == 0 || (inodeOf(info)^recorded)&inodeBits == 0
}

func inodeOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// onHost returns a recorded path, unless it is a name such as [vdso], which is not for the current directory.
func onHost(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}

func runnable(file *elf.File) error {
	if file.IsDebugFile() {
		return fmt.Errorf("%s is a separate debug file, which holds no code", file.Path)
	}
	return nil
}

func anotherBuild(file *elf.File) error {
	if file.BuildID == "" {
		return fmt.Errorf("%s is another build, with no build id", file.Path)
	}
	return fmt.Errorf("%s is another build, %s", file.Path, file.BuildID)
}
