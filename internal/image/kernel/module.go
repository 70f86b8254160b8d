package kernel

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
)

// module is a recorded module and what has been found of it.
type module struct {
	Module
	kernel *Kernel
	name   string
	names  func() image.Symbols // from kallsyms, at the recorded addresses; nil if there are none
	image  func() *image.Image
}

func (k *Kernel) newModule(recorded Module) *module {
	m := &module{Module: recorded, kernel: k, name: moduleName(recorded.Path)}
	m.names = sync.OnceValue(m.findNames)
	m.image = sync.OnceValue(m.open)
	return m
}

func (m *module) holds(addr disasm.Addr) bool { return uint64(addr-m.Start) < m.Size }

// symbol names an address of the running kernel, without opening the module's file if kallsyms can.
func (m *module) symbol(addr disasm.Addr) (image.Symbol, bool) {
	if names := m.names(); names != nil {
		return names.Symbol(addr)
	}
	return loadedNames(m.image(), m.Start)(addr)
}

// groupIn returns the module's symbols in a snapshot, if that has the module where the recording does.
func (m *module) groupIn(s *snapshot) *group {
	if s.differs() != nil {
		return nil
	}
	symbols, err := s.kallsyms()
	if err != nil {
		return nil
	}
	// Modules start on a page, so with no list of them the first function tells whether this one has moved.
	g := symbols.groups[m.name]
	if _, listed := s.start(m); g == nil || !m.holds(g.low) || !listed && g.low-m.Start >= pageSize {
		return nil
	}
	return g
}

func (m *module) findNames() image.Symbols {
	if m.kernel.opts.NoModules {
		return nil
	}
	// The cache goes last: it is written once for each kernel, and a module can be rebuilt on its own.
	for _, fromCache := range [...]bool{false, true} {
		for _, s := range m.kernel.snapshots() {
			if (s.origin == cached) != fromCache {
				continue
			}
			if g := m.groupIn(s); g != nil {
				return shifted{symbols: g, end: m.Start + disasm.Addr(m.Size)}
			}
		}
	}
	return nil
}

// open puts the module together. With code from its file, its addresses count from the start of its text, as
// objdump's do. Otherwise they are those of the recorded boot.
func (m *module) open() *image.Image {
	k := m.kernel
	img := k.blank(ModuleName(m.Path), m.Start)
	if k.opts.NoModules {
		img.Text = image.NoText{Reason: errors.New("modules are turned off; pass -m")}
		return img
	}
	memory, noMemory := k.memory(func(s *snapshot, c *kcore) error {
		g := m.groupIn(s)
		if g == nil {
			return fmt.Errorf("%s does not have it", c.path)
		}
		return cmp.Or(c.has(g.low), c.has(g.high))
	})

	file, noFile := m.openFile(memory != nil)
	noNames := errNoKallsyms
	if m.names() != nil {
		img.Symbols, noNames = m.names(), nil
	}
	if file != nil {
		file.Name, file.Kernel = img.Name, true
		img = file
	}
	switch {
	case memory != nil:
		memory.supply(img, 0)
		explainLines(img, noFile)
		img.Unproven = false
	case file == nil:
		img.Text = image.NoText{Reason: k.explain("module "+m.name, noFile, noMemory, noNames, "pass --debug-dir DIR")}
	}
	return img
}

// apart is where a module's other sections go when its code is put at the recorded addresses. Nothing in a
// kernel is there, so what the code refers to is not mistaken for them.
const apart = 1 << 30

// openFile returns the image of the module's file, at the recorded addresses if asLoaded is set.
func (m *module) openFile(asLoaded bool) (*image.Image, error) {
	k := m.kernel
	var origin disasm.Addr
	rest := disasm.Addr(m.Size+pageSize) &^ (pageSize - 1)
	if asLoaded {
		origin, rest = m.Start, apart
	}
	plain, paths := m.paths()
	var placed *elf.File
	found, err := k.find(locate.Want{Path: plain, BuildID: m.BuildID}, paths, func(file *elf.File) (err error) {
		if m.BuildID == "" {
			if err := m.checkRelease(file); err != nil {
				return err
			}
		}
		placed, err = m.place(k.finder.Adopt(file, plain), origin, rest)
		if errors.Is(err, errAnotherBuild) && m.BuildID != "" && !asLoaded {
			placed, err = file, nil // then it is kallsyms that is stale
		}
		return err
	})
	if found == nil {
		return nil, cmp.Or[error](err, absent(m.Path+" was not found"))
	}
	found.File = placed
	img := found.Image("")
	img.Layout = image.Shifted(origin)
	return img, nil
}

// paths returns the module's path without any suffix for compression, and where its file may be. Copies with
// DWARF come first, and those are not compressed either.
func (m *module) paths() (plain string, paths []string) {
	k := m.kernel
	plain = m.name + ".ko"
	if filepath.IsAbs(m.Path) {
		plain = filepath.Clean(m.Path)
		if i := strings.LastIndex(plain, ".ko."); i >= 0 {
			plain = plain[:i] + ".ko"
		}
		inLib := strings.TrimPrefix(plain, "/usr")
		if k.opts.Vmlinux != "" {
			// That is at the top of a build tree, or in the boot directory of an unpacked debug package.
			_, inTree, _ := strings.Cut(plain, "/kernel/")
			if dir := filepath.Dir(k.opts.Vmlinux); inTree != "" {
				paths = []string{filepath.Join(dir, inTree), filepath.Join(dir, "..", inLib)}
			}
		}
		paths = slices.Concat(paths, k.finder.InDebugDirs(plain, inLib), k.installed(plain, plain+".xz", plain+".zst", plain+".gz"))
	}
	return plain, append(paths, k.finder.InDebugDirs(filepath.Base(plain))...)
}

// checkRelease rejects a module that was built for another kernel.
func (m *module) checkRelease(file *elf.File) error {
	info, _ := file.Section(".modinfo")
	for field := range bytes.SplitSeq(info, []byte{0}) {
		if magic, ok := strings.CutPrefix(string(field), "vermagic="); ok {
			if release, _, _ := strings.Cut(magic, " "); release != cmp.Or(m.kernel.rec.Release, release) {
				return fmt.Errorf("%s is for Linux %s, not %s", file.Path, release, m.kernel.rec.Release)
			}
		}
	}
	return nil
}
