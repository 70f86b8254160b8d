package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

var errHidden = errors.New("its addresses are hidden; read it as root, or set the sysctl kernel.kptr_restrict to 0")

// kallsyms is a list of symbols in the form of /proc/kallsyms or System.map. A name is kept as its offset in
// the text, and a table is sorted only when it is first searched.
type kallsyms struct {
	text string
	core *group
	// groups holds the symbols that have an owner in brackets: a module, or a name such as bpf for code that
	// the kernel generated.
	groups map[string]*group
}

// group is the symbols of one owner.
type group struct {
	entries []image.Entry // until table takes them
	table   func() *image.Table
	// The first and the last function. Both are zero if there is none.
	low, high disasm.Addr
}

// shortLine is less than the length of the average line, to size the list of entries in one step.
const shortLine = 36

func parseKallsyms(text string) (*kallsyms, error) {
	k := &kallsyms{text: text, groups: map[string]*group{}}
	k.core = k.newGroup()
	k.core.entries = make([]image.Entry, 0, len(text)/shortLine)
	owner, owned, listed, next, number := "", k.core, false, 0, 0
	for line := range strings.Lines(k.text) {
		start := next
		next += len(line)
		number++
		for len(line) > 0 && line[len(line)-1] <= ' ' {
			line = line[:len(line)-1]
		}
		if line == "" {
			continue
		}
		addr, n := parseAddress(line)
		if n == 0 || len(line) < n+4 || line[n] != ' ' || line[n+2] != ' ' {
			return nil, fmt.Errorf("line %d is not ADDRESS TYPE NAME, as in /proc/kallsyms", number)
		}
		listed = true
		kind := kindOf(line[n+1])
		if addr == 0 || kind == image.Boundary || line[n+3] == '$' {
			continue // hidden, absolute, or one of Arm's marks
		}
		into := k.core
		if line[len(line)-1] == ']' {
			if name := line[strings.LastIndexByte(line, '[')+1 : len(line)-1]; name != owner {
				if k.groups[name] == nil {
					k.groups[name] = k.newGroup()
				}
				owner, owned = name, k.groups[name]
			}
			into = owned
		}
		into.entries = append(into.entries, image.Entry{Addr: addr, Name: image.NameRef(start + n + 3), Kind: kind})
		if kind == image.Func {
			into.low, into.high = min(cmp.Or(into.low, addr), addr), max(into.high, addr)
		}
	}
	switch {
	case len(k.core.entries)+len(k.groups) > 0:
		return k, nil
	case listed:
		return nil, errHidden
	}
	return nil, errors.New("it lists no symbols")
}

// hexDigits gives, for each byte, one more than its value as a digit, or zero.
var hexDigits = [256]uint8{
	'0': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	'A': 11, 12, 13, 14, 15, 16,
	'a': 11, 12, 13, 14, 15, 16,
}

// parseAddress returns the number that starts a line and its length, which is zero if there is none.
func parseAddress(line string) (addr disasm.Addr, n int) {
	if strings.HasPrefix(line, "ffffffff") {
		addr, n = 0xffffffff, 8 // most lines, at half the cost
	}
	for ; n < min(len(line), 16) && hexDigits[line[n]] != 0; n++ {
		addr = addr<<4 | disasm.Addr(hexDigits[line[n]]-1)
	}
	if n == 0 {
		// Linux before 4.15 prints a zero or hidden address so.
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " "), "(null)"); ok {
			n = len(line) - len(rest)
		}
	}
	return addr, n
}

// kindOf reads one of nm's letters. Those that name no place are a Boundary.
func kindOf(letter byte) image.Kind {
	switch letter | ' ' {
	case 't', 'w':
		return image.Func
	case 'b', 'd', 'g', 'r', 's', 'v':
		return image.Variable
	}
	return image.Boundary
}

func (k *kallsyms) newGroup() *group {
	g := new(group)
	g.table = sync.OnceValue(func() *image.Table {
		entries := g.entries
		g.entries = nil
		byAddress := func(a, b image.Entry) int { return cmp.Compare(a.Addr, b.Addr) }
		if !slices.IsSortedFunc(entries, byAddress) {
			slices.SortStableFunc(entries, byAddress)
		}
		// Of the names at one address, only the last listed runs up to the next symbol. perf prefers a name
		// with a size, so that is the one that people know from its reports: memset, not __memset.
		first := 0
		for i := range entries {
			last := i+1 == len(entries)
			if !last && entries[i+1].Addr == entries[i].Addr {
				continue
			}
			entries[i].Binding = image.Global
			if last || entries[i+1].Addr-entries[i].Addr > pageSize {
				k.dropEndOfText(entries[first : i+1])
			}
			first = i + 1
		}
		return image.NewTable(entries, k.name)
	})
	return g
}

// dropEndOfText keeps the marks at the end of the code from passing for a function that holds all that follows.
func (k *kallsyms) dropEndOfText(aliases []image.Entry) {
	if slices.ContainsFunc(aliases, func(e image.Entry) bool { return k.name(e.Name) == "_etext" || k.name(e.Name) == "_einittext" }) {
		for i := range aliases {
			if aliases[i].Kind == image.Func {
				aliases[i].Kind = image.Boundary
			}
		}
	}
}

func (k *kallsyms) name(at image.NameRef) string {
	end := int(at)
	for end < len(k.text) && k.text[end] > ' ' {
		end++
	}
	return k.text[at:end]
}

// lookup returns the address of the first symbol of a name that is the kernel's own, or zero.
func lookup(text, name string) disasm.Addr {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], name)
		if i < 0 || name == "" {
			return 0
		}
		start := strings.LastIndexByte(text[:from+i], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		if addr, n := parseAddress(line); len(line) > n+3 && strings.TrimSpace(line[n+3:]) == name {
			return addr
		}
		if from = start + len(line); from >= len(text) {
			return 0
		}
	}
}
