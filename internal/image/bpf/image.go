// Package bpf makes images of JIT-compiled BPF programs, from the kernel's description of them: the one that a
// recording saved, or a fresh one. The description holds machine code, and the program's BTF holds the text of
// its source lines, so nothing else is needed from the machine that ran it.
//
// The package knows nothing of perf.data files or of the kernel's symbols.
package bpf

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

// Prefix starts the kernel's name for each function of a program. Its tag follows, and then its own name.
const Prefix = "bpf_prog_"

// Holds reports whether one of the kernel's symbols is a function of the program. An address does not settle
// that, since the kernel reuses them.
func (p *Program) Holds(s image.Symbol) bool {
	for i, f := range p.Functions {
		if f.Addr != s.Addr || uint64(len(f.Code)) != s.Size {
			continue
		}
		// The kernel calls the main function by the tag of the whole program, and perf by the function's own.
		return strings.HasPrefix(s.Name, f.tag.name()) || i == 0 && strings.HasPrefix(s.Name, p.tag.name())
	}
	return false
}

func (t Tag) name() string { return fmt.Sprintf("%s%x", Prefix, t[:]) }

// symbols returns the program's functions under the names that the kernel gives them.
func (p *Program) symbols() *image.Table {
	symbols := make([]image.Symbol, len(p.Functions))
	for i, f := range p.Functions {
		tag, own := f.tag, p.source().names[f.typeID]
		if i == 0 {
			tag = p.tag
		}
		if own == "" && i == 0 {
			own = p.name
		}
		symbols[i] = image.Symbol{Name: strings.TrimSuffix(tag.name()+"_"+own, "_"), Addr: f.Addr, Size: uint64(len(f.Code))}
	}
	return image.TableOf(symbols...)
}

// Image returns the whole program. Offsets in it are kernel addresses, which kernel names.
func (p *Program) Image(arch disasm.Arch, kernel image.Namer) *image.Image {
	return &image.Image{
		Name:    p.tag.name(),
		Arch:    arch,
		Kernel:  true,
		Layout:  image.Shifted(0),
		Symbols: image.Linked{Symbols: aliased{p.table()}, Outside: kernel},
		Text:    text{p, arch},
		Debug:   image.Lines{Table: p.source().table},
	}
}

// FunctionImage returns a function that the program [Program.Holds] as an image of its own, as perf's reports
// have it.
func (p *Program) FunctionImage(s image.Symbol, arch disasm.Arch, kernel image.Namer) *image.Image {
	img := p.Image(arch, kernel)
	img.Name = s.Name
	img.Symbols = image.Linked{Symbols: aliased{image.TableOf(s)}, Outside: img.Symbol}
	return img
}

// aliased lets a function be asked for by its name in the source, without the tag.
type aliased struct{ image.Symbols }

func (aliased) Aliases(s image.Symbol) []string {
	if _, own, ok := strings.Cut(strings.TrimPrefix(s.Name, Prefix), "_"); ok {
		return []string{own}
	}
	return nil
}

type text struct {
	program *Program
	arch    disasm.Arch
}

func (t text) Code(start, end disasm.Addr) (disasm.Code, error) {
	for _, f := range t.program.Functions {
		if f.Addr <= start && start < f.end() {
			return image.Memory{Arch: t.arch, Addr: f.Addr, Bytes: f.Code}.Code(start, end)
		}
	}
	return disasm.Code{}, fmt.Errorf("BPF program %d has no code at %#x", t.program.ID, uint64(start))
}
