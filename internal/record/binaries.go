package record

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/perfdata"
)

const (
	// maxHeld bounds the files that stay mapped during a recording, far below the kernel's limit on mappings.
	maxHeld = 8192
	// maxIDSize is the room that perf.data has for a build id.
	maxIDSize = 20
)

// binaries holds on to the files that are mapped, and copies those that are sampled to the cache.
type binaries struct {
	cache   locate.Cache // or ""
	files   map[fileKey]*binaryFile
	hit     []*binaryFile
	hitting sync.Mutex
	copying sync.WaitGroup
	turn    sync.Mutex // one copy at a time leaves the other processors to the command
}

// fileKey tells builds apart: by the build id where the kernel could read one, or else by the state of an inode.
type fileKey struct {
	path           string
	id             perfdata.BuildID
	inode          uint64
	size, modified int64
}

type binaryFile struct {
	path string
	id   perfdata.BuildID // "" for a file that is not ELF
	pid  int32            // the first to map it
	file *elf.File        // nil if it was not found

	// The rest is set once it is sampled.
	img     *image.Image              // nil if it was not found
	offsets map[image.Offset]struct{} // that were sampled
	copied  bool
	err     error // of the copy
}

func newBinaries(cache locate.Cache) *binaries {
	return &binaries{cache: cache, files: make(map[fileKey]*binaryFile)}
}

// mapped opens a file as soon as it is seen, since it may be gone by the end, as with go run. If the mapping, which
// was made at a time, has no build id, it gets the file's, or failing that the digest of its content. It
// returns nil for what is not a binary.
func (b *binaries) mapped(m *perfdata.Mmap, at time.Time) *binaryFile {
	isFile := strings.HasPrefix(m.Path, "/") && !strings.HasPrefix(m.Path, "//")
	ourVdso := m.Path == locate.VdsoName && m.Start>>32 != 0 // a 32-bit process has another
	if m.Data || !isFile && !ourVdso {
		return nil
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
	if f.id == "" {
		return nil
	}
	return f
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
		f.id = recordedID(f.file.BuildID)
	default:
		digest, err := f.file.Digest()
		f.id = perfdata.BuildID(digest)
		if err != nil {
			f.id, f.file = unknownContent, nil
		}
	}
	return f
}

// recordedID returns a build id as a recording holds it.
func recordedID(id elf.BuildID) perfdata.BuildID {
	raw, _ := hex.DecodeString(string(id))
	return perfdata.BuildID(raw[:min(len(raw), maxIDSize)])
}

func vdsoID() perfdata.FileID {
	id := perfdata.FileID{Mode: perfdata.ModeUser, PID: -1, Path: locate.VdsoName}
	if file, err := locate.OwnVdso(); err == nil {
		id.ID = recordedID(file.BuildID)
	}
	return id
}

func (f *binaryFile) buildID() elf.BuildID { return elf.NewBuildID([]byte(f.id)) }

func (f *binaryFile) isKnownByContent() bool { return len(f.id) > maxIDSize }

// sampled notes a site in a file, and returns the file's image or nil. Unwinders may call it at the same time.
func (b *binaries) sampled(at site) *image.Image {
	b.hitting.Lock()
	defer b.hitting.Unlock()
	f := at.file
	if f.offsets == nil {
		f.offsets = map[image.Offset]struct{}{}
		b.hit = append(b.hit, f)
		b.keep(f)
		if f.file != nil {
			f.img = elf.NewImage(f.path, f.file, nil) // with no debug file, which could mean a download
		}
	}
	f.offsets[at.offset] = struct{}{}
	return f.img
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

// keep starts to copy a file to the cache, before a build can write over it.
func (b *binaries) keep(f *binaryFile) {
	if f.copied {
		return
	}
	f.copied = true
	if f.file == nil && !f.isKnownByContent() { // there were too many to hold
		f.file, _ = fileKey{path: f.path, id: f.id}.find(&perfdata.Mmap{PID: f.pid, Path: f.path})
	}
	if b.cache == "" {
		return
	}
	if f.file == nil {
		f.err = errors.New("it was deleted or rebuilt before it could be copied")
		return
	}
	use := locate.Use{Path: f.path, ID: f.buildID(), Leaf: locate.Vdso, Content: f.file}
	if f.file.Info != nil {
		use.Leaf, use.ModTime = locate.ELF, f.file.Info.ModTime()
	}
	b.copying.Go(func() {
		b.turn.Lock()
		defer b.turn.Unlock()
		f.err = b.cache.Add(use)
	})
}

// finish completes the cache, and returns the build ids of the sampled files.
func (b *binaries) finish(result *Result) []perfdata.FileID {
	b.copying.Wait()
	files := b.hit
	slices.SortFunc(files, func(a, b *binaryFile) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.id, b.id)) })
	sourceErrs := make([]error, len(files))
	parallel.Each(len(files), func(i int) {
		if b.cache != "" && files[i].err == nil {
			sourceErrs[i] = files[i].keepSources(b.cache)
		}
	})
	var ids []perfdata.FileID
	for i, f := range files {
		if f.err != nil {
			result.warn("%q is not in the build-id cache: %v", f.path, f.err)
		}
		if sourceErrs[i] != nil {
			result.warn("the source of %q is not in the build-id cache: %v", f.path, sourceErrs[i])
		}
		if !f.isKnownByContent() {
			ids = append(ids, perfdata.FileID{Mode: perfdata.ModeUser, PID: -1, Path: f.path, ID: f.id})
		}
	}
	return slices.Compact(ids)
}
