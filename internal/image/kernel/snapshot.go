package kernel

import (
	"bytes"
	"cmp"
	stdelf "debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/mapped"
)

// origin says where a snapshot came from, and so how far it is trusted.
type origin uint8

const (
	named    origin = iota // by the user
	attached               // to the recording
	cached                 // in perf's build-id cache, from any boot of the same build
	live
	excerpted // in the recording
)

// snapshot is one boot of a kernel as /proc showed it. Any of its files may be missing.
type snapshot struct {
	origin   origin
	path     string // of its kallsyms
	kallsyms func() (*kallsyms, error)
	modules  func() (map[string]disasm.Addr, error)
	kcore    func() (*kcore, error)
	// reference returns where it has the recording's reference symbol.
	reference func() (disasm.Addr, error)
	// differs returns the evidence that it is not the recorded boot, or nil.
	differs func() error
}

const (
	// maxText is fifty times the kallsyms of a kernel with every module loaded.
	maxText = 1 << 30
	// headSize is enough of kallsyms to reach the reference symbol, which only per-CPU variables precede. Reading
	// all of the live one takes the kernel 30 ms.
	headSize = 32 << 10
)

// listSnapshots returns the snapshots that may be of use, the best first.
func (k *Kernel) listSnapshots() (all []*snapshot) {
	addDir := func(o origin, dir string) {
		all = append(all, k.newSnapshot(o, filepath.Join(dir, "kallsyms"), filepath.Join(dir, "modules"), filepath.Join(dir, "kcore")))
	}
	if k.opts.Kallsyms != "" {
		all = append(all, k.newSnapshot(named, k.opts.Kallsyms, "", ""))
	}
	if k.rec.KcoreDir != "" {
		addDir(attached, k.rec.KcoreDir)
	}
	if path := k.finder.Cache().Path(k.rec.BuildID, locate.Kallsyms); path != "" {
		all = append(all, k.newSnapshot(cached, path, "", ""))
		// perf buildid-cache --kcore makes a directory for each time that it is run.
		copies := filepath.Join(string(k.finder.Cache()), "[kernel.kcore]", string(k.rec.BuildID))
		entries, _ := fs.ReadDir(os.DirFS(copies), ".")
		for _, e := range slices.Backward(entries) {
			addDir(cached, filepath.Join(copies, e.Name()))
		}
	}
	if root := cmp.Or(k.opts.Root, "/"); k.runsUnder(root) {
		addDir(live, filepath.Join(root, "proc"))
	}
	if k.rec.Excerpt != "" {
		s := k.newSnapshot(excerpted, "the recording's kallsyms", "", "")
		s.kallsyms = sync.OnceValues(func() (*kallsyms, error) { return parseKallsyms(k.rec.Excerpt) })
		s.reference = func() (disasm.Addr, error) { return k.rec.Address, nil }
		all = append(all, s)
	}
	return all
}

// runsUnder reports whether the running kernel is the recorded build.
func (k *Kernel) runsUnder(root string) bool {
	if k.rec.BuildID != "" {
		return LiveBuildID(root, "").Matches(k.rec.BuildID)
	}
	read := func(path string) string {
		text, _ := readText(filepath.Join(root, path), headSize)
		return text
	}
	return k.rec.Release != "" && read("proc/sys/kernel/osrelease") == k.rec.Release+"\n" &&
		read("proc/sys/kernel/hostname") == k.rec.Hostname+"\n"
}

func (k *Kernel) newSnapshot(o origin, kallsymsPath, modulesPath, kcorePath string) *snapshot {
	s := &snapshot{origin: o, path: kallsymsPath}
	// A file that the user or the recording offered is missed even if another does its job.
	blame := func(err error) error {
		if err != nil && o <= attached {
			k.opts.warn(err)
		}
		return err
	}
	s.kallsyms = sync.OnceValues(func() (*kallsyms, error) {
		symbols, err := parseFile(kallsymsPath, parseKallsyms)
		return symbols, blame(err)
	})
	s.modules = sync.OnceValues(func() (map[string]disasm.Addr, error) { return parseFile(modulesPath, parseModules) })
	s.kcore = sync.OnceValues(func() (*kcore, error) {
		if kcorePath == "" {
			return nil, fs.ErrNotExist
		}
		memory, err := openKcore(kcorePath)
		return memory, blame(err)
	})
	s.reference = sync.OnceValues(func() (disasm.Addr, error) {
		if addr := lookupEarly(kallsymsPath, k.reference()); addr != 0 {
			return addr, nil
		}
		symbols, err := s.kallsyms()
		if err != nil {
			return 0, err
		}
		if addr := lookup(symbols.text, k.reference()); addr != 0 {
			return addr, nil
		}
		return 0, blame(fmt.Errorf("%s lacks %s, which the recording places the kernel by", kallsymsPath, k.reference()))
	})
	s.differs = sync.OnceValue(func() error { return k.compare(s) })
	return s
}

// lookupEarly is [lookup] in the start of a file.
func lookupEarly(path, name string) disasm.Addr {
	head, _ := readText(path, headSize)
	return lookup(head[:strings.LastIndexByte(head, '\n')+1], name)
}

func (k *Kernel) reference() string { return cmp.Or(k.rec.Reference, "_text") }

// compare looks for signs of another boot. A build id shows none, but KASLR moves the kernel, and modules seldom
// land in the same places twice.
func (k *Kernel) compare(s *snapshot) error {
	addr, err := s.reference()
	switch {
	case err != nil:
		return err
	case k.rec.Address == 0 && s.origin > attached:
		return errUnplaced
	case k.rec.Address != 0 && addr != k.rec.Address:
		return fmt.Errorf("%s is from another boot: it has %s at %#x, not %#x", s.path, k.reference(), addr, k.rec.Address)
	}
	for _, m := range k.modules {
		if start, listed := s.start(m); listed && !k.startsAt(m, start) {
			return fmt.Errorf("%s is from another boot: it has module %s at %#x, not %#x", s.path, m.name, start, m.Start)
		}
	}
	return nil
}

// start returns where the snapshot's list of modules has one.
func (s *snapshot) start(m *module) (start disasm.Addr, listed bool) {
	starts, _ := s.modules()
	return starts[m.name], starts[m.name] != 0
}

func (k *Kernel) startsAt(m *module, start disasm.Addr) bool {
	if machine := k.rec.Arch.Machine; machine == stdelf.EM_S390 || machine == stdelf.EM_LOONGARCH {
		// Here a module begins with tables of the loader's, and perf records the start of the text after them.
		return uint64(m.Start-start) < m.Size
	}
	return start == m.Start
}

// memory returns the first kcore of the recorded boot to satisfy a test. Without one, the error is why a kcore
// that exists would not do, or nil.
func (k *Kernel) memory(test func(*snapshot, *kcore) error) (*kcore, error) {
	var reason error
	for _, s := range k.snapshots() {
		memory, err := s.kcore()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = s.differs()
		}
		if err == nil {
			err = test(s, memory)
		}
		if err == nil {
			return memory, nil
		}
		reason = cmp.Or(reason, err)
	}
	return nil, reason
}

func parseFile[T any](path string, parse func(string) (T, error)) (parsed T, err error) {
	text, err := readText(path, maxText)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(text); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}

// readText reads the start of a regular file, which may be in /proc and so have no size.
func readText(path string, limit int64) (string, error) {
	f, info, err := mapped.OpenRegular(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(f, limit))
	text := unsafe.String(unsafe.SliceData(buffer.Bytes()), buffer.Len()) // nothing else has the buffer
	return strings.TrimPrefix(text, "\ufeff"), err
}
