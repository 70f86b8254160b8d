// Package image describes a body of code that samples can land in: its symbols, its bytes and its lines, each
// from its own source. ELF files, kernels, BPF programs and JIT code all take this form, so nothing that
// reads an Image knows which of them it has.
//
// Everything here is safe for concurrent use, does its work on first need, and returns values that do not
// point into a mapped file.
package image

import (
	"cmp"
	"slices"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/unwind"
)

// Offset is a place in a mapped object that does not depend on where it was mapped: for a file, the offset in
// the file.
type Offset uint64

// Image is one build of a body of code. None of its sources is nil.
type Image struct {
	Name   string // what the recording calls it: a path, or a name such as [kernel.kallsyms]
	File   string // where its code was found, if in a file
	Arch   disasm.Arch
	Kernel bool
	// Patched reports whether the code at an address may have been changed before it ran, as a kernel's is. Where
	// samples fell then tells nothing about where instructions start. It is nil if all the code is as it ran.
	Patched func(disasm.Addr) bool
	// Built is the time after which a source file counts as edited since. It is zero if that is unknown.
	Built time.Time
	// Foreign is set if it came from someone else, so that the paths in it are no reason to read this machine's files.
	Foreign bool
	// Listed is set if it knows only the places that a recording lists. Where its functions start is then unknown, so
	// their addresses, and distances from those, are not for showing.
	Listed bool
	// Unproven is set when the recording has nothing to prove that this is the code that ran, and the user
	// has not vouched for it. Samples that miss the starts of its instructions then show that it is not.
	Unproven bool
	// Guessed is set if not even the file's inode and age speak for an unproven image.
	Guessed bool
	// Doubt is the reason and the remedy to give then, if it is something else than the lack of a build id.
	Doubt error
	// Pointer returns the address that the loader stores at a place, or zero. It is nil if nothing is relocated.
	Pointer func(disasm.Addr) disasm.Addr
	// Constant returns at most so many bytes from an address, or nil unless it holds data that the program cannot
	// change. It is itself nil if that is unknown.
	Constant func(addr disasm.Addr, size int) []byte
	// Rules says how to unwind its functions. It is nil if the image cannot say.
	Rules unwind.Rules

	Layout
	Symbols
	Text
	Debug
}

// NamedFunctions is [Symbols.Functions] less those that have no name. Listing those can take decoding all the code.
func (img *Image) NamedFunctions() []Symbol {
	return slices.SortedFunc(img.EachNamed, func(a, b Symbol) int { return cmp.Compare(a.Addr, b.Addr) })
}

// EachNamed yields [Image.NamedFunctions] in any order, for a search that keeps few of them.
func (img *Image) EachNamed(yield func(Symbol) bool) {
	each := func(yield func(Symbol) bool) { slices.Values(img.Functions())(yield) }
	if source, ok := img.Symbols.(interface{ EachNamed(func(Symbol) bool) }); ok {
		each = source.EachNamed
	}
	each(func(f Symbol) bool { return f.Name == "" || yield(f) })
}

// Shortcuts is implemented by a [Debug] that has quicker ways to some answers than working out the spans.
type Shortcuts interface {
	// Mentions is false if no scope of a function's spans has a word in its names.
	Mentions(f Symbol, word string) bool
	// Positions is [Debug.Spans], but may leave out the scopes.
	Positions(start, end disasm.Addr) ([]debuginfo.Span, error)
	// Scopes is [Debug.Spans], but may leave out the positions.
	Scopes(start, end disasm.Addr) ([]debuginfo.Span, error)
	// DefinedIn returns the source file of a function, or nil if it takes the spans to tell.
	DefinedIn(f Symbol) *debuginfo.File
}

// Mentions is as in [Shortcuts].
func (img *Image) Mentions(f Symbol, word string) bool {
	quick, ok := img.Debug.(Shortcuts)
	return !ok || quick.Mentions(f, word)
}

// Positions is as in [Shortcuts].
func (img *Image) Positions(start, end disasm.Addr) ([]debuginfo.Span, error) {
	if quick, ok := img.Debug.(Shortcuts); ok {
		return quick.Positions(start, end)
	}
	return img.Spans(start, end)
}

// Scopes is as in [Shortcuts].
func (img *Image) Scopes(start, end disasm.Addr) ([]debuginfo.Span, error) {
	if quick, ok := img.Debug.(Shortcuts); ok {
		return quick.Scopes(start, end)
	}
	return img.Spans(start, end)
}

// ScopeAt returns the innermost function or inlined copy at an address, or nil. It does not report damage.
func (img *Image) ScopeAt(addr disasm.Addr) *debuginfo.Scope {
	spans, _ := img.Scopes(addr, addr+1)
	if len(spans) == 0 {
		return nil
	}
	return spans[0].Scope
}

// DefinedIn returns the source file of a function, or nil. It does not report damage.
func (img *Image) DefinedIn(f Symbol) *debuginfo.File {
	if quick, ok := img.Debug.(Shortcuts); ok {
		if file := quick.DefinedIn(f); file != nil {
			return file
		}
	}
	spans, _ := img.Spans(f.Addr, f.End())
	for _, span := range spans {
		for scope := span.Scope; scope != nil; scope = scope.Caller {
			if scope.Caller == nil && scope.Decl.File != nil {
				return scope.Decl.File
			}
		}
	}
	return nil
}

// Layout places offsets in the image.
type Layout interface {
	// Address reports false for an offset that is in no part of the image.
	Address(Offset) (disasm.Addr, bool)
}

// Symbols names addresses.
type Symbols interface {
	// Function returns the function that holds an address.
	Function(disasm.Addr) (Symbol, bool)
	// Symbol returns the function or variable that holds an address. A slot of the global offset table has the
	// name of what it points to.
	Symbol(disasm.Addr) (Symbol, bool)
	// Functions lists every function in address order, each under its best name.
	Functions() []Symbol
	// Aliases returns the other names of a function.
	Aliases(Symbol) []string
}

// Symbol is a named stretch of an image.
type Symbol struct {
	// Name is as the linker saw it, so it may be mangled. It is empty for a function of stripped code, whose
	// bounds come from unwind tables or from the code itself.
	Name string
	Addr disasm.Addr
	Size uint64
}

// End returns the first address after the symbol.
func (s Symbol) End() disasm.Addr { return s.Addr + disasm.Addr(s.Size) }

// Text supplies machine code.
type Text interface {
	// Code returns the code from start, which must begin an instruction, up to end or as much of that as there
	// is. If there is none, the error gives the cause and the remedy.
	Code(start, end disasm.Addr) (disasm.Code, error)
}

// Debug leads from code back to source.
type Debug interface {
	// Spans returns the source of the code in [start, end), in address order, with gaps where it is unknown.
	// Having no debug information is no error. With damaged information it returns what it could read as well.
	Spans(start, end disasm.Addr) ([]debuginfo.Span, error)
	// DWARF returns the image's variables and types, or nil.
	DWARF() *debuginfo.Data
	// Source returns the path of a copy of a source file that was kept with the binary, as under --symfs or in an
	// archive, or "". With download set it asks debuginfod instead.
	Source(file *debuginfo.File, download bool) string
}
