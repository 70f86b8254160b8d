package image

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm"
)

// Kind says what an [Entry] marks.
type Kind uint8

// The kinds of entry, from the least to the most preferred at one address.
const (
	Boundary Kind = iota // no symbol, only a place where a sizeless one must stop, or the size of those at its address
	Variable
	Label // code, with no type in the symbol table
	Func
)

// Binding is a symbol's linkage.
type Binding uint8

// The bindings, from the least to the most preferred at one address.
const (
	Weak Binding = iota
	Local
	Global
)

// NameRef stands for a name until it is wanted. Its meaning is up to the source: an index, or an offset in a
// string table.
type NameRef uint32

// Entry is a symbol as its source lists it.
type Entry struct {
	Addr disasm.Addr
	// Size is zero for a symbol that runs up to the next entry. One that lies inside a sized symbol is a mere
	// label, and is dropped.
	Size    uint32
	Name    NameRef
	Kind    Kind
	Binding Binding

	rank uint8 // preference among aliases, names apart
	// The first entry at an address leads its aliases, and takes their greatest size and kind. The others have
	// no size. outer is the index of the entry to try when this one does not hold an address, or -1.
	outer int32
}

const (
	// lastSize is how far a sizeless symbol runs when nothing follows it.
	lastSize = 4096
	// maxNesting bounds the symbols that lie inside one another, and so the search through them and how often a
	// byte is listed. Assembly code nests two deep.
	maxNesting = 32
	rankSized  = 1 << 4
	rankCode   = 1 << 5
)

// Table implements [Symbols] for any source. It takes linear time to build and reads no name until one is
// asked for.
type Table struct {
	// Choose, if it is set before first use, picks the name of a function that has several. They come the
	// best first.
	Choose func(addr disasm.Addr, names []string) string

	entries []Entry
	index   buckets
	name    func(NameRef) string
	best    []atomic.Pointer[string] // for each leading entry
}

// NewTable builds a table from entries in any order, and overwrites them. name must be safe for concurrent use.
func NewTable(entries []Entry, name func(NameRef) string) *Table {
	t := &Table{entries: make([]Entry, len(entries)), name: name, best: make([]atomic.Pointer[string], len(entries))}
	t.index = sortInto(t.entries, entries)
	t.link()
	return t
}

// TableOf builds a table of functions whose names are at hand.
func TableOf(functions ...Symbol) *Table {
	entries := make([]Entry, len(functions))
	for i, f := range functions {
		entries[i] = Entry{Addr: f.Addr, Size: ClampSize(f.Size), Name: NameRef(i), Kind: Func}
	}
	return NewTable(entries, func(i NameRef) string { return functions[i].Name })
}

// ClampSize fits a size into an [Entry].
func ClampSize(size uint64) uint32 { return uint32(min(size, math.MaxUint32)) }

// link elects the leaders, sizes them and notes which lie inside which.
func (t *Table) link() {
	all := t.entries
	open, depth := int32(-1), 0 // the innermost symbol that may reach the next address
	for first, next := 0, 0; first < len(all); first = next {
		lead := &all[first]
		addr, size, kind := lead.Addr, uint32(0), Boundary
		for ; next < len(all) && all[next].Addr == addr; next++ {
			e := &all[next]
			size, kind = max(size, e.Size), max(kind, e.Kind)
			e.rank = e.preference()
			e.Size = 0
			e.outer = int32(first)
		}
		for open >= 0 && !all[open].holds(addr) {
			open, depth = all[open].outer, depth-1
		}
		if depth == maxNesting-1 {
			depth = dropEnded(all, open, addr)
		}
		if depth == maxNesting-1 && size > 0 && kind != Boundary {
			all[open].Size = uint32(addr - all[open].Addr)
			open, depth = all[open].outer, depth-1
		}
		lead.Kind, lead.outer = kind, open
		if kind == Boundary || size == 0 && open >= 0 {
			continue
		}
		if size == 0 {
			size = lastSize
			if next < len(all) {
				size = ClampSize(uint64(all[next].Addr - addr))
			}
		}
		lead.Size = uint32(min(uint64(size), uint64(^addr)))
		open, depth = int32(first), depth+1
	}
}

// dropEnded unlinks from the chain that starts at open the symbols that end by addr, as happens where each overlaps
// the next, and returns how many are left.
func dropEnded(all []Entry, open int32, addr disasm.Addr) (depth int) {
	for ; open >= 0; open, depth = all[open].outer, depth+1 {
		for e := &all[open]; e.outer >= 0 && !all[e.outer].holds(addr); {
			e.outer = all[e.outer].outer
		}
	}
	return depth
}

// preference orders aliases as perf does: sized, then typed, then not weak, then global. Code comes before data.
func (e *Entry) preference() uint8 {
	if e.Kind == Boundary {
		return 0
	}
	rank := uint8(e.Kind)<<2 | uint8(e.Binding)
	if e.Size > 0 {
		rank |= rankSized
	}
	if e.Kind >= Label {
		rank |= rankCode
	}
	return rank
}

func (e *Entry) holds(addr disasm.Addr) bool { return addr-e.Addr < disasm.Addr(e.Size) }

// find returns the index of the innermost symbol that holds addr and is at least of the given kind, or -1.
func (t *Table) find(addr disasm.Addr, least Kind) int {
	i := t.index.after(t.entries, addr) - 1
	for depth := 0; i >= 0 && depth < maxNesting; depth++ {
		e := &t.entries[i]
		if e.holds(addr) && e.Kind >= least {
			return i
		}
		i = int(e.outer)
	}
	return -1
}

func (t *Table) symbol(i int) (Symbol, bool) {
	if i < 0 {
		return Symbol{}, false
	}
	name := t.best[i].Load()
	if name == nil {
		name = new(t.choose(i))
		t.best[i].Store(name)
	}
	return Symbol{*name, t.entries[i].Addr, uint64(t.entries[i].Size)}, true
}

func (t *Table) choose(lead int) string {
	if len(t.aliases(lead)) == 1 {
		return t.name(t.entries[lead].Name)
	}
	names := t.names(lead)
	if t.Choose == nil || len(names) == 1 || t.entries[lead].Kind != Func {
		return names[0]
	}
	return t.Choose(t.entries[lead].Addr, names)
}

// aliases returns the entries at the address of a leading one.
func (t *Table) aliases(lead int) []Entry {
	end := lead + 1
	for end < len(t.entries) && t.entries[end].Addr == t.entries[lead].Addr {
		end++
	}
	return t.entries[lead:end]
}

// names returns the names at the address of a leading entry, the best first.
func (t *Table) names(lead int) []string {
	type alias struct {
		name string
		rank uint8
	}
	aliases := make([]alias, 0, 8)
	for _, e := range t.aliases(lead) {
		if e.rank > 0 {
			aliases = append(aliases, alias{t.name(e.Name), e.rank})
		}
	}
	underscores := func(s string) int { return len(s) - len(strings.TrimLeft(s, "_")) }
	slices.SortStableFunc(aliases, func(a, b alias) int {
		return cmp.Or(cmp.Compare(b.rank, a.rank), underscores(a.name)-underscores(b.name), len(b.name)-len(a.name))
	})
	names := make([]string, len(aliases))
	for i, a := range aliases {
		names[i] = a.name
	}
	return names
}

// Function implements [Symbols].
func (t *Table) Function(addr disasm.Addr) (Symbol, bool) { return t.symbol(t.find(addr, Label)) }

// Symbol implements [Symbols].
func (t *Table) Symbol(addr disasm.Addr) (Symbol, bool) { return t.symbol(t.find(addr, Variable)) }

// Functions implements [Symbols].
func (t *Table) Functions() []Symbol {
	return slices.AppendSeq(make([]Symbol, 0, len(t.entries)), t.EachFunction)
}

// EachFunction yields [Table.Functions], and keeps none of the names.
func (t *Table) EachFunction(yield func(Symbol) bool) {
	for i, e := range t.entries {
		if e.Size > 0 && e.Kind >= Label && !yield(Symbol{t.choose(i), e.Addr, uint64(e.Size)}) {
			return
		}
	}
}

// Find returns the address of the first function that has a name which matches. It keeps none of the names.
func (t *Table) Find(matches func(name string) bool) (disasm.Addr, bool) {
	for _, e := range t.entries {
		if e.Kind >= Label && e.rank > 0 && matches(t.name(e.Name)) {
			return e.Addr, true
		}
	}
	return 0, false
}

// Aliases implements [Symbols]. They come in alphabetical order.
func (t *Table) Aliases(s Symbol) []string {
	i := t.find(s.Addr, Label)
	if i < 0 || t.entries[i].Addr != s.Addr {
		return nil
	}
	names := slices.DeleteFunc(t.names(i), func(name string) bool { return name == s.Name })
	slices.Sort(names)
	return slices.Compact(names)
}

// IsStatic reports whether all of a function's symbols are local.
func (t *Table) IsStatic(s Symbol) bool {
	i := t.find(s.Addr, Label)
	return i >= 0 && !slices.ContainsFunc(t.aliases(i), func(e Entry) bool { return e.Kind != Boundary && e.Binding != Local })
}

// Gap narrows [start, end) to the stretch around addr that no function covers. No function may hold addr.
func (t *Table) Gap(addr, start, end disasm.Addr) (from, to disasm.Addr) {
	next := t.index.after(t.entries, addr)
	for _, e := range t.entries[next:] {
		if e.Addr >= end {
			break
		}
		if e.Size > 0 && e.Kind >= Label {
			end = e.Addr
		}
	}
	for i := next - 1; i >= 0; i-- {
		found := false
		for j, depth := i, 0; j >= 0 && depth < maxNesting; j, depth = int(t.entries[j].outer), depth+1 {
			if e := &t.entries[j]; e.Size > 0 && e.Kind >= Label && !e.holds(addr) {
				start, found = max(start, e.Addr+disasm.Addr(e.Size)), true
			}
		}
		if found || t.entries[i].Addr < start {
			break
		}
	}
	return start, end
}
