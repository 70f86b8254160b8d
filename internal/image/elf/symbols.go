package elf

import (
	"cmp"
	"debug/elf"
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Function implements [image.Symbols]. Every byte of a code section is in some function: one that has a symbol,
// else a PLT stub, else one that the unwind tables delimit, else one that is inferred from the code.
func (b *binaryImage) Function(addr disasm.Addr) (image.Symbol, bool) {
	if sym, ok := b.named().Function(addr); ok {
		return sym, true
	}
	return b.symbolless(addr, b.file.sectionAt(addr))
}

// Symbol implements [image.Symbols].
func (b *binaryImage) Symbol(addr disasm.Addr) (image.Symbol, bool) {
	sym, ok := b.named().Symbol(addr)
	if ok && !b.got.holds(addr) {
		return sym, true
	}
	s := b.file.sectionAt(addr)
	if s != nil && s.role == roleGOT {
		size := disasm.Addr(b.file.wordSize())
		slot := addr &^ (size - 1)
		if name := b.slotName(slot); name != "" {
			return image.Symbol{Name: name, Addr: slot, Size: uint64(size)}, true
		}
	}
	if ok {
		return sym, true
	}
	return b.symbolless(addr, s)
}

func (b *binaryImage) symbolless(addr disasm.Addr, s *section) (image.Symbol, bool) {
	if s == nil || !s.isCode() {
		return image.Symbol{}, false
	}
	sym, _ := b.delimit(addr, s)
	return sym, true
}

// delimit returns the function around an address of section s that has no symbol, and whether it is more
// than padding.
func (b *binaryImage) delimit(addr disasm.Addr, s *section) (sym image.Symbol, evident bool) {
	start, end := s.addr, s.end()
	if b.mayHoldStubs(s) {
		if stub, ok := b.stubs().Function(addr); ok {
			return stub, true
		}
		start, end = b.stubs().Gap(addr, start, end)
	}
	from, to, framed := b.frames().around(addr)
	if b.file.isPaddedSigreturn(span{from, to}) {
		if addr == from {
			return image.Symbol{Addr: addr, Size: 1}, false
		}
		from++
	}
	start, end = b.named().Gap(addr, max(start, from), min(end, to))
	sym = image.Symbol{Addr: start, Size: uint64(end - start)}
	// Arm's index has one entry for all the neighbours that unwind alike, or not at all.
	merged := b.file.Arch.Machine == elf.EM_ARM && sym.Size > blockSize
	if framed && !merged || s.role == rolePLT || isPadding(sym) {
		return sym, framed || !isPadding(sym)
	}
	// A debug file has no code to go by, and a damaged one less than it claims.
	present := s.addr + disasm.Addr(len(b.file.raw(s)))
	if addr >= present {
		start = max(start, present)
		return image.Symbol{Addr: start, Size: uint64(end - start)}, true
	}
	sym, padding := b.infer(addr, span{start, min(end, present)})
	return sym, !padding || sym.Size >= maxAlignment
}

// isPaddedSigreturn reports whether an FDE is that of x86-64's signal trampoline. It starts a byte early, for the
// sake of unwinders that look up a return address less one.
func (f *File) isPaddedSigreturn(fde span) bool {
	const trampoline = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05" // mov $15,%rax; syscall
	if f.Arch.Machine != elf.EM_X86_64 || fde.end-fde.start != disasm.Addr(1+len(trampoline)) {
		return false
	}
	code, _ := f.Read(fde.start+1, fde.end)
	return string(code) == trampoline
}

func (b *binaryImage) mayHoldStubs(s *section) bool {
	return s.role == rolePLT || b.file.Arch.Machine == elf.EM_PPC64 && s.isCode() && b.file.Type != elf.ET_REL && !b.file.headless
}

// Functions implements [image.Symbols]. It leaves out the padding between functions.
func (b *binaryImage) Functions() []image.Symbol {
	var parts []span
	for _, s := range b.file.placed {
		// A damaged section can claim any size.
		size := max(blockSize, disasm.Addr(s.size/1024))
		for at := s.addr; s.isCode() && s.holds(at); at += size {
			parts = append(parts, span{at, at + min(size, s.end()-at)})
		}
	}
	found := make([][]image.Symbol, len(parts))
	parallel.Each(len(parts), func(i int) { found[i] = b.symbollessIn(parts[i]) })
	all := slices.Concat(append(found, b.named().Functions())...)
	slices.SortFunc(all, func(a, b image.Symbol) int { return cmp.Compare(a.Addr, b.Addr) })
	return slices.Compact(all)
}

// symbollessIn returns the functions with no symbol that start in a part of a section.
func (b *binaryImage) symbollessIn(part span) (found []image.Symbol) {
	for at := part.start; part.holds(at); {
		sym, named := b.named().Function(at)
		if s := b.file.sectionAt(at); !named && s != nil {
			var evident bool
			sym, evident = b.delimit(at, s)
			if (evident || sym.Addr == s.addr) && sym.Addr >= part.start {
				found = append(found, sym)
			}
		} else if !named {
			break // another section lies inside this one
		}
		at = max(at+1, sym.End())
	}
	return found
}

// EachNamed serves [image.Image.EachNamed].
func (b *binaryImage) EachNamed(yield func(image.Symbol) bool) {
	for f := range b.named().EachFunction {
		if !yield(f) {
			return
		}
	}
	b.stubs().EachFunction(yield)
}

// maxAlignment is the most that compilers align functions to, unless they are told otherwise.
const maxAlignment = 64

// isPadding reports whether a gap is just what aligning the code after it would leave.
func isPadding(gap image.Symbol) bool {
	return gap.Size < 1<<bits.TrailingZeros64(uint64(gap.End())|maxAlignment)
}

// Aliases implements [image.Symbols].
func (b *binaryImage) Aliases(sym image.Symbol) []string { return b.named().Aliases(sym) }

// IsStatic serves [image.Image.Unwinding].
func (b *binaryImage) IsStatic(sym image.Symbol) bool { return b.named().IsStatic(sym) }

// Find serves [image.Image.Unwinding].
func (b *binaryImage) Find(matches func(string) bool) (disasm.Addr, bool) {
	return b.named().Find(matches)
}
