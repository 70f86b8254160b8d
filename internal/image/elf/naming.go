package elf

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/bounds"
	"github.com/hotasm/hotasm/internal/image"
)

// maxLabelled is the most code that is decoded to tell its labels from its functions.
const maxLabelled = 4 << 20

// innerLabels tells which of a run of sizeless symbols are labels within the one before. NASM's say so by their
// names. Another is a function of its own if it is called, or an FDE or the code shows one to start there.
func (c *collector) innerLabels(run []image.Symbol) []bool {
	start := run[0].Addr
	end := min(run[len(run)-1].End(), start+maxLabelled)
	code := disasm.Code{Arch: c.binary.file.Arch, Addr: start}
	code.Bytes, _ = c.binary.file.Read(start, end)
	before := func(addr disasm.Addr) int {
		return sort.Search(len(c.marks), func(i int) bool { return c.marks[i].Addr >= addr })
	}
	code.Marks = c.marks[max(0, before(start)-1):before(end)]
	l := disasm.Decode(code)
	called := map[disasm.Addr]bool{}
	for _, in := range l.Insts {
		if in.Flow == disasm.Call && in.Ref == disasm.Branch && in.Target != in.End() {
			called[in.Target] = true
		}
	}

	functions := bounds.Functions(l)
	isWithin := func(addr disasm.Addr) bool {
		next := sort.Search(len(functions), func(i int) bool { return functions[i].Start >= addr })
		frame, _, framed := c.binary.frames().around(addr)
		return next > 0 && addr < functions[next-1].End && !called[addr] && (!framed || frame != addr)
	}

	inner := make([]bool, len(run))
	head := run[0]
	for i := 1; i < len(run); i++ {
		inner[i] = strings.HasPrefix(run[i].Name, head.Name+".") || !l.Provisional() && isWithin(run[i].Addr)
		if !inner[i] {
			head = run[i]
		}
	}
	return inner
}

// mayShowFolding reports whether it is worth asking the DWARF which of a function's names goes with its source.
// Compilers fold identical functions, and so do all linkers but GNU ld. The aliases in a distribution's libraries and
// in a kernel are true ones, and their DWARF is slow to open.
// So that a name costs no download, the DWARF must be in the file that gave the symbols.
func (b *binaryImage) mayShowFolding(source *File) bool {
	if b.patched || !source.HasDWARF() {
		return false
	}
	comment, _ := b.file.Section(".comment")
	folds := bytes.Contains(comment, []byte("LLD")) || bytes.Contains(comment, []byte("mold ")) || b.file.section(".note.gnu.gold-version") != nil
	return folds || source == b.file
}

// nameOfSource picks, among the names of functions that may have been folded into one, that of the one whose source
// the DWARF gives.
func (b *binaryImage) nameOfSource(addr disasm.Addr, names []string) string {
	// These spell one function: a constructor's two names, f and __f, f and f@@VERSION, f and f.localalias.
	stem := func(name string) string {
		name = strings.TrimLeft(image.Demangle(name), "_")
		return name[:strings.IndexAny(name+"@", "@.")]
	}
	best := stem(names[0])
	if !slices.ContainsFunc(names[1:], func(name string) bool { return stem(name) != best }) || b.isGo(addr) || b.DWARF() == nil {
		return names[0]
	}
	function := b.DWARF().Function(addr)
	described := cmp.Or(function.Linkage, function.Name)
	if described == "" {
		return names[0]
	}
	for _, name := range names {
		// For a static function of C++, gcc records only the unqualified name.
		if plain := stem(name); plain == stem(described) || strings.HasSuffix(plain, "::"+described) {
			return name
		}
	}
	return names[0]
}
