package record

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

const (
	pageBits = 12
	// maxHeld bounds the files that stay mapped during a recording, far below the kernel's limit on mappings.
	maxHeld = 8192
	// maxIDSize is the room that perf.data has for a build id.
	maxIDSize = 20
)

// binaries works out which files were sampled. It tells processes apart only by their addresses, so at worst it
// keeps a file that it need not have.
type binaries struct {
	files    map[fileKey]*binaryFile
	pages    map[uint64]struct{} // that were sampled
	lastPage uint64
}

// fileKey is what a mapping says of its file: a build id where the kernel could read one, or else an inode.
type fileKey struct {
	path  string
	id    perfdata.BuildID
	inode uint64
}

type binaryFile struct {
	fileKey
	pid   int32 // the first to map it
	spans []span
	file  *elf.File // nil until it has been found
}

// span is the first and last page of a mapping.
type span struct{ first, last uint64 }

func newBinaries() *binaries {
	return &binaries{files: make(map[fileKey]*binaryFile), pages: make(map[uint64]struct{})}
}

// mapped opens a file as soon as it is seen, since it may be gone by the end, as with go run.
func (b *binaries) mapped(m *perfdata.Mmap) {
	isFile := strings.HasPrefix(m.Path, "/") && !strings.HasPrefix(m.Path, "//")
	ourVdso := m.Path == locate.VdsoName && m.Start>>32 != 0 // a 32-bit process has another
	if !isFile && !ourVdso {
		return
	}
	key := fileKey{m.Path, m.BuildID, m.Inode.Number}
	f := b.files[key]
	if f == nil {
		f = &binaryFile{fileKey: key, pid: m.PID}
		if b.files[key] = f; len(b.files) <= maxHeld {
			f.find(m)
		}
	}
	f.spans = append(f.spans, span{m.Start >> pageBits, (m.Start + m.Size - 1) >> pageBits})
}

func (b *binaries) sampled(addr uint64) {
	if page := addr >> pageBits; page != b.lastPage {
		b.pages[page], b.lastPage = struct{}{}, page
	}
}

// find looks for the very file that was mapped. The process's own links reach into its container, and to files
// that have been deleted.
func (f *binaryFile) find(m *perfdata.Mmap) {
	if f.path == locate.VdsoName {
		f.file, _ = locate.OwnVdso()
		return
	}
	proc := fmt.Sprintf("/proc/%d/", f.pid)
	paths := []string{f.path, proc + "root" + f.path, proc + "exe"}
	if m != nil {
		paths = append(paths, fmt.Sprintf("%smap_files/%x-%x", proc, m.Start, m.Start+m.Size))
	}
	for _, path := range paths {
		if file, err := elf.Open(path); err == nil && f.is(file) {
			f.file = file
			return
		}
	}
}

func (f *binaryFile) is(file *elf.File) bool {
	if f.id != "" {
		return file.BuildID.Matches(elf.NewBuildID([]byte(f.id)))
	}
	return f.inode != 0 && locate.SameInode(file.Info, f.inode)
}

// keep copies the sampled files to the cache, unless that is "", and returns their build ids.
func (b *binaries) keep(cache locate.Cache, result *Result) []perfdata.FileID {
	pages := slices.Sorted(maps.Keys(b.pages))
	files := slices.DeleteFunc(slices.Collect(maps.Values(b.files)), func(f *binaryFile) bool {
		return !slices.ContainsFunc(f.spans, func(s span) bool {
			i, _ := slices.BinarySearch(pages, s.first)
			return i < len(pages) && pages[i] <= s.last
		})
	})
	slices.SortFunc(files, func(a, b *binaryFile) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.id, b.id)) })

	errs := make([]error, len(files))
	parallel.Each(len(files), func(i int) { errs[i] = files[i].keep(cache) })
	var ids []perfdata.FileID
	for i, f := range files {
		if errs[i] != nil {
			result.warn("%q is not in the build-id cache: %v", f.path, errs[i])
		}
		if f.id != "" {
			ids = append(ids, perfdata.FileID{Mode: perfdata.ModeUser, PID: -1, Path: f.path, ID: f.id})
		}
	}
	return slices.Compact(ids)
}

// keep also settles the file's build id.
func (f *binaryFile) keep(cache locate.Cache) error {
	if f.file == nil {
		f.find(nil)
	}
	if f.file != nil && f.id == "" {
		raw, _ := hex.DecodeString(string(f.file.BuildID))
		f.id = perfdata.BuildID(raw[:min(len(raw), maxIDSize)])
	}
	switch {
	case cache == "" || f.file == nil && f.id == "": // not ELF, perhaps: a JIT's memory can have a name
		return nil
	case f.file == nil:
		return errors.New("it was deleted or rebuilt before it could be copied")
	case f.id == "":
		return errors.New("it has no build id; link it with -Wl,--build-id")
	}
	use := locate.Use{Path: f.path, ID: elf.NewBuildID([]byte(f.id)), Leaf: locate.Vdso, Content: f.file}
	if f.file.Info != nil {
		use.Leaf, use.ModTime = locate.ELF, f.file.Info.ModTime()
	}
	return cache.Add(use)
}
