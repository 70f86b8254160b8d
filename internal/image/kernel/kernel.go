// Package kernel makes images of a recorded Linux kernel, its modules and the code that it generated.
//
// Three kinds of source can each supply a part. vmlinux and .ko files have symbols, lines and the code as it was
// built. kallsyms has names. kcore has the code as it ran, after the kernel patched it, so its bytes are preferred.
// The last two describe one boot, and are used only where they are shown to agree with the recorded one.
//
// The package knows nothing of perf.data files: its caller says what was recorded.
package kernel

import (
	"cmp"
	stdelf "debug/elf"
	"slices"
	"sort"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
)

// Name is what perf calls the kernel.
const Name = "[kernel.kallsyms]"

// pageSize is the least that any architecture has.
const pageSize = 4096

// Recorded is what a recording says of its kernel. Whatever it leaves out is zero.
type Recorded struct {
	Arch              disasm.Arch
	Hostname, Release string
	BuildID           elf.BuildID
	// Reference names the symbol, _text or _stext, that offsets in the kernel count from, and Address is where it
	// was. Without an Address, offsets are addresses.
	Reference string
	Address   disasm.Addr
	Modules   []Module
	// KcoreDir holds the kcore, kallsyms and modules that were copied with the recording.
	KcoreDir string
	// Excerpt is from [Live.Excerpt]. It names the sampled functions and no others.
	Excerpt string
}

// Module is a loaded module.
type Module struct {
	Path    string // of its file, or its name in brackets
	BuildID elf.BuildID
	Start   disasm.Addr
	Size    uint64
}

// Options is what the user says of the kernel.
type Options struct {
	Vmlinux       string // the file, in place of a search
	IgnoreVmlinux bool   // use no vmlinux, not even that one
	Kallsyms      string // a file to take names from before any other
	NoModules     bool   // leave modules without symbols or code
	// Warn, if set, is told of files that the user named or that came with the recording, and that cannot be used.
	// It is called once for each, from any goroutine.
	Warn func(error)

	// Root is where the running system's proc and sys are. It defaults to the root directory.
	Root string
}

func (o *Options) warn(err error) {
	if o.Warn != nil {
		o.Warn(err)
	}
}

// Kernel is a recorded kernel. It opens nothing until asked, and is safe for concurrent use.
type Kernel struct {
	rec    Recorded
	opts   Options
	finder *locate.Finder

	snapshots func() []*snapshot
	core      func() *image.Image
	modules   []*module // in address order
}

// New returns a recorded kernel.
func New(rec Recorded, opts Options, finder *locate.Finder) *Kernel {
	k := &Kernel{rec: rec, opts: opts, finder: finder}
	k.snapshots = sync.OnceValue(k.listSnapshots)
	k.core = sync.OnceValue(k.openCore)
	for _, m := range rec.Modules {
		k.modules = append(k.modules, k.newModule(m))
	}
	slices.SortStableFunc(k.modules, func(a, b *module) int { return cmp.Compare(a.Start, b.Start) })
	return k
}

// Image returns the kernel proper. It always has one, if only to say why there is no code.
func (k *Kernel) Image() *image.Image { return k.link(k.core(), k.rec.Address) }

// Module returns a module. One that was not among those recorded at the start cannot be called into by name.
func (k *Kernel) Module(m Module) *image.Image {
	if i := slices.IndexFunc(k.modules, func(known *module) bool { return known.Module == m }); i >= 0 {
		return k.link(k.modules[i].image(), m.Start)
	}
	return k.link(k.newModule(m).image(), m.Start)
}

// link lets an image, whose offsets count from an address of the running kernel, name what it calls elsewhere.
func (k *Kernel) link(img *image.Image, start disasm.Addr) *image.Image {
	linked := *img
	origin, _ := img.Address(0)
	linked.Symbols = image.Linked{Symbols: img.Symbols, Outside: shift(k.Symbol, origin-start)}
	return &linked
}

// perCPUEnd is above x86-64's per-CPU variables, which before Linux 6.15 count from zero wherever the kernel is.
const perCPUEnd = 16 << 20

// Symbol names an address of the running kernel or of one of its modules. It is an [image.Namer].
func (k *Kernel) Symbol(addr disasm.Addr) (image.Symbol, bool) {
	at := addr
	if k.rec.Arch.Class == stdelf.ELFCLASS32 {
		at = disasm.Addr(uint32(at))
	}
	// A module's size counts its data, which since Linux 6.4 is elsewhere, so it can reach over the next module.
	var name image.Namer
	if i := sort.Search(len(k.modules), func(i int) bool { return k.modules[i].Start > at }) - 1; i >= 0 && k.modules[i].holds(at) {
		name = k.modules[i].symbol
	} else if at < perCPUEnd && k.rec.Arch == disasm.AMD64 {
		name = k.core().Symbol
	} else {
		name = loadedNames(k.core(), k.rec.Address)
	}
	return shift(name, addr-at)(addr)
}

// loadedNames names addresses of the running kernel from an image whose offsets count from one of them.
func loadedNames(img *image.Image, start disasm.Addr) image.Namer {
	origin, _ := img.Address(0)
	return shift(img.Symbol, start-origin)
}

// blank returns an image that has nothing yet but its addresses.
func (k *Kernel) blank(name string, origin disasm.Addr) *image.Image {
	return &image.Image{Name: name, Arch: k.rec.Arch, Kernel: true, Layout: image.Shifted(origin), Symbols: image.TableOf(), Debug: image.NoDebug{}}
}
