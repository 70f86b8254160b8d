package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
)

// openCore puts the kernel proper together. Its addresses are those of vmlinux if there is one, and otherwise
// those of the recorded boot.
func (k *Kernel) openCore() *image.Image {
	img, noFile := k.openVmlinux()
	hasFile := img != nil
	if !hasFile {
		img = k.blank(Name, k.rec.Address)
	}
	origin, _ := img.Address(0)
	slide := k.rec.Address - origin

	var noNames error
	if !hasFile || k.opts.Kallsyms != "" {
		var symbols *kallsyms
		var moved disasm.Addr
		symbols, moved, noNames = k.names()
		if symbols != nil {
			img.Symbols = shifted{symbols: symbols.core, by: moved - slide}
		}
	}
	if k.finder.Observed() && k.rec.KcoreDir == "" {
		k.noteKallsyms()
	}

	memory, noMemory := k.memory(func(s *snapshot, c *kcore) error {
		addr, _ := s.reference()
		return c.has(addr)
	})
	switch {
	case memory != nil:
		memory.supply(img, slide)
		if k.opts.Vmlinux == "" { // about that one the user has been warned
			explainLines(img, noFile)
		}
	case !hasFile:
		img.Text = image.NoText{Reason: k.explain("the kernel", noFile, noMemory, noNames, "pass -k VMLINUX")}
	}
	return img
}

// noteKallsyms reports the kallsyms to keep with the recording. Even beside a vmlinux it is of use, for modules and
// BPF helpers, and those need the recorded boot's.
func (k *Kernel) noteKallsyms() {
	symbols, _, _ := k.names()
	for _, s := range k.snapshots() {
		if s.differs() == nil {
			symbols, _ = s.kallsyms()
			break
		}
	}
	if symbols != nil {
		k.finder.Note(locate.Use{Path: Name, ID: k.rec.BuildID, Leaf: locate.Kallsyms, Content: strings.NewReader(symbols.text)})
	}
}

// names returns the best kallsyms for the kernel proper, and the distance from its addresses to the recorded
// ones. KASLR moves the kernel as a whole, so a saved list from another boot of the build will do.
func (k *Kernel) names() (symbols *kallsyms, moved disasm.Addr, reason error) {
	for _, s := range k.snapshots() {
		addr, err := s.reference()
		if err == nil && (s.origin == live || k.rec.Address == 0) {
			err = s.differs()
		}
		if err == nil {
			symbols, err = s.kallsyms()
		}
		if err == nil {
			return symbols, cmp.Or(k.rec.Address, addr) - addr, nil
		}
		if s.origin != cached || !errors.Is(err, fs.ErrNotExist) {
			reason = cmp.Or(reason, err)
		}
	}
	return nil, 0, cmp.Or(reason, errNoKallsyms)
}

var (
	errNoKallsyms = errors.New("there is no kallsyms of the recorded boot")
	errUnplaced   = errors.New("the recording does not say where the kernel was (record as root, or with the sysctl kernel.kptr_restrict at 0)")
)

func (k *Kernel) openVmlinux() (*image.Image, error) {
	if k.opts.IgnoreVmlinux {
		return nil, absent("--ignore-vmlinux was given")
	}
	want := locate.Want{Path: Name, BuildID: k.rec.BuildID}
	var origin disasm.Addr
	accept := func(file *elf.File) (err error) {
		origin, err = k.place(file)
		return err
	}
	var found *locate.Binary
	var err error
	if path := k.opts.Vmlinux; path != "" {
		if found, err = k.finder.First(want, []string{path, k.finder.InSymfs(path)}, accept); found == nil {
			err = cmp.Or(err, fmt.Errorf("%s does not exist, or is a debug file that holds no code", path))
			k.opts.warn(err)
			return nil, err
		}
		found.Unproven = false
	} else {
		// The build tree that the user may be standing in is only a guess, which takes a build id to confirm.
		want.Also = append(k.installed("/boot/vmlinux"), "vmlinux")
		if found, err = k.find(want, k.vmlinuxPaths(), accept); found == nil {
			return nil, cmp.Or[error](err, absent("its vmlinux was not found"))
		}
	}
	img := k.finder.Adopt(found.File, found.Path).Image(Name)
	img.Kernel = true
	img.Unproven = found.Unproven
	img.Layout = image.Shifted(origin)
	if k.rec.Address != 0 {
		return img, nil
	}
	// Offsets are addresses, and only the user can say how far KASLR moved those.
	if symbols, _, _ := k.names(); symbols != nil {
		img.Layout = image.Shifted(origin - lookup(symbols.text, k.reference()))
	} else if k.opts.Vmlinux != "" {
		img.Layout, img.Unproven = image.Shifted(0), !k.finder.Trusts()
	} else {
		return nil, errUnplaced
	}
	return img, nil
}

// find tries the paths where a file belongs, and then wherever its build id leads. With no build id and
// no file, it returns no error either.
func (k *Kernel) find(want locate.Want, paths []string, accept func(*elf.File) error) (*locate.Binary, error) {
	found, reason := k.finder.First(want, paths, accept)
	if found != nil || want.BuildID == "" {
		return found, reason
	}
	found, err := k.finder.Find(want)
	if err != nil {
		return nil, cmp.Or[error](reason, absent("no file with its build id "+want.BuildID+" was found"))
	}
	if err := accept(found.File); err != nil {
		return nil, err
	}
	return found, nil
}

// installed returns where paths of the recording machine may be on this one.
func (k *Kernel) installed(paths ...string) (local []string) {
	for _, path := range paths {
		local = append(local, k.finder.InSymfs(path), path)
	}
	return local
}

// vmlinuxPaths lists where distributions put the vmlinux of a release. Those with DWARF come first.
func (k *Kernel) vmlinuxPaths() []string {
	release := k.rec.Release
	if release == "" || strings.Contains(release, "/") {
		return nil
	}
	return append(
		k.finder.InDebugDirs("boot/vmlinux-"+release, "lib/modules/"+release+"/vmlinux", "boot/vmlinux-"+release+".debug", "vmlinux-"+release, "vmlinux"),
		k.installed("/boot/vmlinux-"+release, "/lib/modules/"+release+"/build/vmlinux", "/lib/modules/"+release+"/vmlinux")...)
}

// place returns where a vmlinux has the reference symbol. Where no build id vouches for both the file and the
// kallsyms that go with it, they must agree on how much code there is.
func (k *Kernel) place(file *elf.File) (disasm.Addr, error) {
	origin, ok := file.Lookup(k.reference())
	if !ok {
		return 0, fmt.Errorf("%s lacks the symbol %s, so it is stripped or is not a vmlinux", file.Path, k.reference())
	}
	if k.rec.BuildID != "" && k.opts.Kallsyms == "" {
		return origin, nil
	}
	if symbols, _, _ := k.names(); symbols != nil {
		built, ok := file.Lookup("_etext")
		start := lookup(symbols.text, k.reference())
		end := lookup(symbols.text, "_etext")
		if ok && end != 0 && built-origin != end-start {
			return 0, fmt.Errorf("%s and kallsyms are of different builds: they have %d and %d bytes of code", file.Path, built-origin, end-start)
		}
	}
	return origin, nil
}
