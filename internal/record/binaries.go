package record

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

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
	cache    locate.Cache
	files    map[fileKey]*binaryFile
	pages    map[uint64]struct{} // that were sampled
	lastPage uint64
}

// fileKey tells builds apart: by the build id where the kernel could read one, or else by the state of an inode.
type fileKey struct {
	path           string
	id             perfdata.BuildID
	inode          uint64
	size, modified int64
}

type binaryFile struct {
	path  string
	id    perfdata.BuildID // "" for a file that is not ELF
	pid   int32            // the first to map it
	spans []span
	file  *elf.File // nil until it has been found
	kept  func() error
}

// span is the first and last page of a mapping.
type span struct{ first, last uint64 }

func newBinaries(cache locate.Cache) *binaries {
	return &binaries{cache: cache, files: make(map[fileKey]*binaryFile), pages: make(map[uint64]struct{})}
}

// mapped opens a file as soon as it is seen, since it may be gone by the end, as with go run. If the mapping, which
// was made at a time, has no build id, it gets the file's, or failing that the digest of its content.
func (b *binaries) mapped(m *perfdata.Mmap, at time.Time) {
	isFile := strings.HasPrefix(m.Path, "/") && !strings.HasPrefix(m.Path, "//")
	ourVdso := m.Path == locate.VdsoName && m.Start>>32 != 0 // a 32-bit process has another
	if m.Data || !isFile && !ourVdso {
		return
	}
	key := fileKey{path: m.Path, id: m.BuildID}
	if isFile && m.BuildID == "" {
		key = stateOf(m, at)
	}
	f := b.files[key]
	if f == nil {
		f = b.open(m, key)
		b.files[key] = f
	}
	if isFile {
		m.BuildID = f.id
	}
	f.spans = append(f.spans, span{m.Start >> pageBits, (m.Start + m.Size - 1) >> pageBits})
}

// unknownContent is the digest of a file that was rebuilt before it could be read. No file has it.
const unknownContent = perfdata.BuildID("rebuilt before it could be read.")

// stateOf finds the inode of a mapping that has no build id.
func stateOf(m *perfdata.Mmap, at time.Time) fileKey {
	key := fileKey{path: m.Path, inode: m.Inode.Number}
	for _, path := range placesOf(m) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || !locate.SameInode(info, key.inode) {
			continue
		}
		// A time in the future is that of another machine's clock.
		if info.ModTime().After(at) && info.ModTime().Before(time.Now()) {
			break
		}
		key.size, key.modified = info.Size(), info.ModTime().UnixNano()
		break
	}
	return key
}

// placesOf lists where the file of a mapping may be. The process's own links reach into its container, and to
// files that have been deleted.
func placesOf(m *perfdata.Mmap) []string {
	proc := fmt.Sprintf("/proc/%d/", m.PID)
	return []string{m.Path, proc + "root" + m.Path, proc + "exe", fmt.Sprintf("%smap_files/%x-%x", proc, m.Start, m.Start+m.Size)}
}

func (b *binaries) open(m *perfdata.Mmap, key fileKey) *binaryFile {
	f := &binaryFile{path: m.Path, id: m.BuildID, pid: m.PID}
	f.kept = sync.OnceValue(func() error { return f.keep(b.cache) })
	if len(b.files) >= maxHeld {
		return f
	}
	var others bool
	f.file, others = key.find(m)
	switch {
	case f.id != "":
	case f.file == nil && others:
		f.id = unknownContent
	case f.file == nil: // not ELF, perhaps: a JIT's memory can have a name
	case f.file.BuildID != "":
		raw, _ := hex.DecodeString(string(f.file.BuildID))
		f.id = perfdata.BuildID(raw[:min(len(raw), maxIDSize)])
	default:
		digest, err := f.file.Digest()
		f.id = perfdata.BuildID(digest)
		if err != nil {
			f.id, f.file = unknownContent, nil
		}
		_ = f.kept() // before a build writes over it; the error is told if it is sampled
	}
	return f
}

func (b *binaries) sampled(addr uint64) {
	if page := addr >> pageBits; page != b.lastPage {
		b.pages[page], b.lastPage = struct{}{}, page
	}
}

// find looks for the very file that was mapped, and reports whether another binary has its path.
func (k fileKey) find(m *perfdata.Mmap) (file *elf.File, displaced bool) {
	if k.path == locate.VdsoName {
		file, _ = locate.OwnVdso()
		return file, false
	}
	for _, path := range placesOf(m) {
		file, err := elf.Open(path)
		if err == nil && k.is(file) {
			return file, false
		}
		displaced = displaced || err == nil && path == m.Path
	}
	return nil, displaced
}

func (k fileKey) is(file *elf.File) bool {
	if k.id != "" {
		return file.BuildID.Matches(elf.NewBuildID([]byte(k.id)))
	}
	return k.inode != 0 && locate.SameInode(file.Info, k.inode) && file.Info.Size() == k.size && file.Info.ModTime().UnixNano() == k.modified
}

// keep copies the sampled files to the cache, unless that is "", and returns their build ids.
func (b *binaries) keep(result *Result) []perfdata.FileID {
	pages := slices.Sorted(maps.Keys(b.pages))
	files := slices.DeleteFunc(slices.Collect(maps.Values(b.files)), func(f *binaryFile) bool {
		return !slices.ContainsFunc(f.spans, func(s span) bool {
			i, _ := slices.BinarySearch(pages, s.first)
			return i < len(pages) && pages[i] <= s.last
		})
	})
	slices.SortFunc(files, func(a, b *binaryFile) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.id, b.id)) })

	errs := make([]error, len(files))
	parallel.Each(len(files), func(i int) { errs[i] = files[i].kept() })
	var ids []perfdata.FileID
	for i, f := range files {
		if errs[i] != nil {
			result.warn("%q is not in the build-id cache: %v", f.path, errs[i])
		}
		if f.id != "" && len(f.id) <= maxIDSize {
			ids = append(ids, perfdata.FileID{Mode: perfdata.ModeUser, PID: -1, Path: f.path, ID: f.id})
		}
	}
	return slices.Compact(ids)
}

func (f *binaryFile) keep(cache locate.Cache) error {
	if cache == "" || f.id == "" {
		return nil
	}
	if f.file == nil {
		f.file, _ = fileKey{path: f.path, id: f.id}.find(&perfdata.Mmap{PID: f.pid, Path: f.path})
	}
	if f.file == nil {
		return errors.New("it was deleted or rebuilt before it could be copied")
	}
	use := locate.Use{Path: f.path, ID: elf.NewBuildID([]byte(f.id)), Leaf: locate.Vdso, Content: f.file}
	if f.file.Info != nil {
		use.Leaf, use.ModTime = locate.ELF, f.file.Info.ModTime()
	}
	return cache.Add(use)
}
