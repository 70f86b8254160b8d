// Package locate answers which file holds a build of a binary, and where its debug files are. It looks at the
// recorded path, under a symfs directory, in containers, in perf's build-id cache and debug directories, and asks
// debuginfod. A file of another build is never the answer.
//
// It knows nothing of recordings, and opens only regular files.
package locate

import (
	"cmp"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hotasm/hotasm/internal/image/elf"
)

// Options says where to look.
type Options struct {
	// Symfs is a directory that stands for the recording machine's root. With ",flat" after it, as perf spells
	// that, its files are known by their base names.
	Symfs string
	// DebugDirs are searched before /usr/lib/debug, and in the same way.
	DebugDirs []string
	// BuildIDDir is perf's build-id cache. It defaults to [DefaultCache].
	BuildIDDir string
	// TrustFiles accepts a file that nothing proves to be the recorded one. It does not override build ids.
	TrustFiles bool
	// Foreign says that the recording and its binaries came from someone else, who chose the paths in them. Then a
	// file is used only if it is in one of the directories above or in Offered, or has a build id that they give.
	Foreign bool
	// Offered lists more paths that the user has named.
	Offered []string
	// Progress, if set, is told how a download is going, from any goroutine. total is -1 while it is unknown. The
	// last call for a download has done == total.
	Progress func(what string, done, total int64)
	// Observe, if set, is told of each file that is put to use, from any goroutine.
	Observe func(Use)
}

// Use is a file that was found, and where to put a copy so that it is found elsewhere: in the build-id cache if
// it has an ID, and otherwise at Path under the symfs directory.
type Use struct {
	Path    string
	ID      elf.BuildID
	Leaf    Leaf
	Content io.WriterTo
	ModTime time.Time
}

// Finder looks for files. It is safe for concurrent use.
type Finder struct {
	opts    Options
	symfs   string
	flat    bool
	cache   Cache
	servers *debuginfod // nil unless the environment names some
}

// New returns a finder. It uses debuginfod if DEBUGINFOD_URLS is set.
func New(opts Options) *Finder {
	f := &Finder{opts: opts, cache: cmp.Or(Cache(opts.BuildIDDir), DefaultCache()), servers: newDebuginfod(opts.Progress)}
	f.symfs, f.flat = SplitSymfs(opts.Symfs)
	return f
}

// SplitSymfs parts [Options.Symfs] into its directory and its layout.
func SplitSymfs(symfs string) (dir string, flat bool) {
	dir, flat = strings.CutSuffix(symfs, ",flat")
	return strings.TrimSuffix(dir, ",hierarchy"), flat
}

// Undeleted returns a recorded path without the mark that the kernel adds once its file has been unlinked.
func Undeleted(path string) string { return strings.TrimSuffix(path, " (deleted)") }

// Cache returns the build-id cache that is searched.
func (f *Finder) Cache() Cache { return f.cache }

// Trusts reports whether the user vouches for files that nothing proves to be the recorded ones.
func (f *Finder) Trusts() bool { return f.opts.TrustFiles }

// InSymfs returns where a path of the recording machine is under the symfs directory, or "" if there is none.
func (f *Finder) InSymfs(path string) string {
	if f.flat {
		path = filepath.Base(path)
	}
	return under(f.symfs, path)
}

// copies returns where a file that only its path identifies may have been put. An archive takes the place of the
// symfs directory, and the user's own is then among the debug directories.
func (f *Finder) copies(path string) []string {
	paths := []string{f.InSymfs(path)}
	if f.opts.Foreign {
		paths = append(paths, f.inUserDirs(path)...)
	}
	return paths
}

// inUserDirs returns a path under each of [Options.DebugDirs], whole and by its base name.
func (f *Finder) inUserDirs(path string) (paths []string) {
	for _, dir := range f.opts.DebugDirs {
		paths = append(paths, under(dir, path), under(dir, filepath.Base(path)))
	}
	return paths
}

// Copy returns what to read in place of a recorded file that has no build id, such as a jitdump, or "" if the
// recorded path stands. The copy may not exist.
func (f *Finder) Copy(path string) string {
	return cmp.Or(keptCopy("", f.copies(path)), f.InSymfs(path))
}

// offLimits reports whether a path is one that a foreign recording must not be able to reach.
func (f *Finder) offLimits(path string) bool {
	if !f.opts.Foreign {
		return false
	}
	open := slices.Concat([]string{f.symfs, string(f.cache), systemDebugDir}, f.opts.DebugDirs, f.opts.Offered)
	if f.servers != nil {
		open = append(open, f.servers.cache)
	}
	return !slices.ContainsFunc(open, func(dir string) bool {
		rest, err := filepath.Rel(dir, path)
		return dir != "" && err == nil && filepath.IsLocal(rest)
	})
}

// Observed reports whether anything is told of the files that are used.
func (f *Finder) Observed() bool { return f.opts.Observe != nil }

// Note reports a file that the caller found by its own means to [Options.Observe].
func (f *Finder) Note(use Use) {
	if f.Observed() {
		f.opts.Observe(use)
	}
}

func (f *Finder) noteELF(file *elf.File, path string, id elf.BuildID, leaf Leaf) {
	f.Note(Use{Path: path, ID: id, Leaf: leaf, Content: file, ModTime: file.Info.ModTime()})
}

// under places a path in a directory, which its dots cannot lead out of. It returns "" for no directory.
func under(dir, path string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Clean("/"+path))
}

// systemDebugDir is where distributions install debug files.
const systemDebugDir = "/usr/lib/debug"

// debugDirs lists the directories that are laid out like /usr/lib/debug, on this machine and under other roots.
func (f *Finder) debugDirs(roots []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, dir := range f.opts.DebugDirs {
			if !yield(dir) {
				return
			}
		}
		if f.symfs != "" && !yield(under(f.symfs, systemDebugDir)) || !yield(systemDebugDir) {
			return
		}
		for _, root := range roots {
			if !yield(under(root, systemDebugDir)) {
				return
			}
		}
	}
}

// InDebugDirs returns where paths such as boot/vmlinux would be in each directory that is laid out like
// /usr/lib/debug.
func (f *Finder) InDebugDirs(paths ...string) (all []string) {
	for dir := range f.debugDirs(nil) {
		for _, path := range paths {
			all = append(all, under(dir, path))
		}
	}
	return all
}

// byBuildID returns a build's path in a directory that has a .build-id tree.
func byBuildID(dir string, id elf.BuildID, suffix string) string {
	if dir == "" || len(id) < 4 {
		return ""
	}
	return filepath.Join(dir, ".build-id", string(id[:2]), string(id[2:])+suffix)
}
