package kernel

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

// group is the symbols of one owner in kallsyms, each running up to the next. It implements [image.Symbols] by
// searching the text itself: the kernel's come sorted, so copying them into an [image.Table] would only treble the
// time that it takes to name a few hundred.
type group struct {
	text  string
	lines []uint32 // where each starts in the text
	// The first and the last function. Both are zero if there is none.
	low, high disasm.Addr

	latest   disasm.Addr // the address that was added last
	unsorted bool
	sorting  sync.Once
}

func (g *group) add(line uint32, addr disasm.Addr, kind image.Kind) {
	g.lines = append(g.lines, line)
	g.latest, g.unsorted = addr, g.unsorted || addr < g.latest
	if kind == image.Func {
		g.high = max(g.high, addr)
		if g.low == 0 || addr < g.low {
			g.low = addr
		}
	}
}

func (g *group) address(line uint32) disasm.Addr {
	addr, _ := parseAddress(g.text[line:])
	return addr
}

func (g *group) describe(line uint32) (name string, kind image.Kind) {
	rest := g.text[line:]
	rest = rest[strings.IndexByte(rest, ' ')+1:]
	end := 2
	for end < len(rest) && rest[end] > ' ' {
		end++
	}
	return rest[2:end], kindOf(rest[0])
}

// after returns the index of the first line whose address is above addr.
func (g *group) after(addr disasm.Addr) int {
	g.sorting.Do(func() {
		if g.unsorted {
			slices.SortStableFunc(g.lines, func(a, b uint32) int { return cmp.Compare(g.address(a), g.address(b)) })
		}
	})
	return sort.Search(len(g.lines), func(i int) bool { return g.address(g.lines[i]) > addr })
}

const (
	// maxAliases bounds the names that are considered at one address. Unimplemented system calls share a few hundred.
	maxAliases = 1024
	// maxSymbol is more than any variable takes. A longer gap lies between two regions of memory.
	maxSymbol = 64 << 20
)

// before returns the symbol of the lines that share an address and end before line next, and those lines.
func (g *group) before(next int) (sym image.Symbol, kind image.Kind, aliases []uint32) {
	if next == 0 {
		return sym, image.Boundary, nil
	}
	addr := g.address(g.lines[next-1])
	first := next - 1
	for first > max(0, next-maxAliases) && g.address(g.lines[first-1]) == addr {
		first--
	}
	aliases = g.lines[first:next]
	sym, kind = g.symbol(aliases, addr, g.addressAt(next))
	return sym, kind, aliases
}

// addressAt returns that of the line with an index, or past the last line, zero.
func (g *group) addressAt(i int) disasm.Addr {
	if i == len(g.lines) {
		return 0
	}
	return g.address(g.lines[i])
}

// symbol returns that of the lines at an address, given the next address.
//
// Of their names the last is taken, as perf does, so it is the one that people know from its reports: memset,
// not __memset.
func (g *group) symbol(aliases []uint32, addr, next disasm.Addr) (sym image.Symbol, kind image.Kind) {
	sym = image.Symbol{Addr: addr, Size: uint64(next - addr)}
	if next == 0 || sym.Size > maxSymbol {
		sym.Size = min(pageSize, uint64(^addr))
	}
	endOfText := false
	for _, line := range slices.Backward(aliases) {
		name, k := g.describe(line)
		if k > kind {
			sym.Name, kind = name, k
		}
		endOfText = endOfText || name == "_etext" || name == "_einittext"
	}
	if endOfText {
		kind = image.Boundary // or it would pass for a function that holds all that follows
	}
	return sym, kind
}

func (g *group) find(addr disasm.Addr, least image.Kind) (image.Symbol, bool) {
	if sym, kind, _ := g.before(g.after(addr)); kind >= least && addr < sym.End() {
		return sym, true
	}
	return image.Symbol{}, false
}

func (g *group) Function(addr disasm.Addr) (image.Symbol, bool) { return g.find(addr, image.Func) }

func (g *group) Symbol(addr disasm.Addr) (image.Symbol, bool) { return g.find(addr, image.Variable) }

func (g *group) Functions() []image.Symbol {
	all := make([]image.Symbol, 0, len(g.lines))
	first := g.after(0)
	addr := g.addressAt(first)
	for end := first + 1; end <= len(g.lines); end++ {
		next := g.addressAt(end)
		if next == addr {
			continue
		}
		sym, kind := g.symbol(g.lines[max(first, end-maxAliases):end], addr, next)
		if kind == image.Func && sym.Size > 0 {
			all = append(all, sym)
		}
		first, addr = end, next
	}
	return all
}

func (g *group) Aliases(of image.Symbol) (names []string) {
	sym, _, lines := g.before(g.after(of.Addr))
	for _, line := range lines {
		if name, _ := g.describe(line); sym.Addr == of.Addr && name != of.Name {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
