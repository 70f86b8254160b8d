package elf

import (
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Companions finds the files that belong with one binary. Each is asked for only when it is needed. It must be
// safe for concurrent use, and its errors are shown to the user.
type Companions interface {
	// DebugFile returns the separate debug file. Having none is no error, unless a wrong one is in its place.
	DebugFile() (*File, error)
	// Supplement returns the dwz file that the DWARF in from links to.
	Supplement(from *File, link string, id BuildID) (*File, error)
	// DWO returns the file of the split unit with an id.
	DWO(name, compDir string, id uint64) (*File, error)
	// DWP returns the package of split units, or nil.
	DWP() (*File, error)
	// Source is [image.Debug.Source].
	Source(path string, download bool) string
}

// binaryImage is the symbols, text and debug information of a binary.
type binaryImage struct {
	file       *File
	companions Companions // may be nil
	got        span
	patched    bool // it is a kernel or a module, which picks instructions to suit the processor

	debugFile func() (*File, error)
	named     func() *named
	frames    func() *frames
	slots     func() []slot
	stubs     func() *image.Table
	goTable   func() *goTable
	dwarf     func() (*debuginfo.Data, error)
	tiles     parallel.Memo[tileKey, tile]
}

// NewImage returns the image of a binary, having read nothing more of it. With nil companions it has only what is
// in the file itself.
func NewImage(name string, f *File, companions Companions) *image.Image {
	b := &binaryImage{file: f, companions: companions, got: f.gotSpan()}
	b.patched = f.section(".altinstructions") != nil || f.section(".modinfo") != nil
	b.debugFile = sync.OnceValues(b.findDebugFile)
	b.named = sync.OnceValue(b.collectSymbols)
	b.frames = sync.OnceValue(f.readFrames)
	b.slots = sync.OnceValue(b.readSlots)
	b.stubs = sync.OnceValue(b.readStubs)
	b.goTable = sync.OnceValue(f.readGoTable)
	b.dwarf = sync.OnceValues(b.openDWARF)

	img := &image.Image{Name: name, Arch: f.Arch, Layout: f, Symbols: b, Text: b, Debug: b, Pointer: f.pointer, Rules: newRules(b, name)}
	img.Constant = f.constant
	if b.patched {
		img.Patched = func(disasm.Addr) bool { return true }
	}
	if f.Info != nil {
		img.File, img.Built = f.Path, f.Info.ModTime()
	}
	return img
}

func (b *binaryImage) findDebugFile() (*File, error) {
	if b.companions == nil {
		return nil, nil
	}
	debug, err := b.companions.DebugFile()
	if debug != nil && b.file.placement != nil {
		return debug.Placed(b.file.placement)
	}
	return debug, err
}

// Code implements [image.Text].
func (b *binaryImage) Code(start, end disasm.Addr) (disasm.Code, error) {
	bytes, err := b.file.Read(start, end)
	if err != nil {
		return disasm.Code{}, err
	}
	code := disasm.Code{Arch: b.file.Arch, Addr: start, Bytes: bytes}
	code.Marks = b.marks(code)
	return code, nil
}
