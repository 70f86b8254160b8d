package resolve

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Names spells the names of one command's functions, each once, and keeps the warnings that looking things up gives
// rise to. It is safe for concurrent use.
type Names struct {
	image.Naming

	demangled parallel.Memo[string, string]
	targets   targets
	notes     notes
	lacks     lacks
}

// Display returns a name from an image as it is shown.
func (n *Names) Display(img *image.Image, linkage string) string {
	if img.Kernel || !image.Mangled(linkage) {
		return n.Naming.Display(img, linkage)
	}
	return n.demangled.Get(linkage, func() string { return n.Naming.Display(img, linkage) })
}

// Of returns the name to show for a symbol, which stripped code takes from its address.
func (n *Names) Of(img *image.Image, sym image.Symbol) string {
	if sym.Name == "" {
		return n.Naming.Of(img, sym)
	}
	return n.Display(img, sym.Name)
}

// Note keeps a warning for the user.
func (n *Names) Note(text string) { n.notes.add(text) }

// Notes returns the warnings so far.
func (n *Names) Notes() []string { return append(n.notes.all(), n.lacks.notes()...) }

// Function is a function of an image. Its methods are safe for concurrent use.
type Function struct {
	Image  *image.Image
	Symbol image.Symbol

	names *Names
	name  atomic.Pointer[string]
}

// Function returns the function that a symbol stands for.
func (n *Names) Function(img *image.Image, sym image.Symbol) *Function {
	return &Function{Image: img, Symbol: sym, names: n}
}

// Name returns the name as it is shown.
func (f *Function) Name() string {
	name := f.name.Load()
	if name == nil {
		name = new(f.names.Of(f.Image, f.Symbol))
		f.name.Store(name)
		f.names.lacks.noteName(f)
	}
	return *name
}

// Note keeps a warning about the function's image.
func (f *Function) Note(text string) { f.names.Note(f.Image.Name + ": " + text) }

// Holds reports whether an address of the function's image lies in it.
func (f *Function) Holds(addr disasm.Addr) bool { return uint64(addr-f.Symbol.Addr) < f.Symbol.Size }

// notes is a sorted set of lines, so the order in which goroutines add to it leaves no trace.
type notes struct {
	mu    sync.Mutex
	lines []string
}

// maxNotes keeps a binary whose every unit is damaged, or every source file changed, from filling the terminal.
const maxNotes = 50

func (n *notes) add(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if at, known := slices.BinarySearch(n.lines, line); !known {
		n.lines = slices.Insert(n.lines, at, line)
		n.lines = n.lines[:min(len(n.lines), maxNotes)]
	}
}

func (n *notes) remove(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = slices.DeleteFunc(n.lines, func(other string) bool { return other == line })
}

func (n *notes) all() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.lines)
}
