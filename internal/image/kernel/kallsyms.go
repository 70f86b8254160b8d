package kernel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

var errHidden = errors.New("its addresses are hidden; read it as root, or set the sysctl kernel.kptr_restrict to 0")

// kallsyms is a list of symbols in the form of /proc/kallsyms or System.map.
type kallsyms struct {
	text string
	core *group
	// groups holds the symbols that have an owner in brackets: a module, or a name such as bpf for code that
	// the kernel generated.
	groups map[string]*group
}

// shortLine is less than the length of the average line, to size the index in one step.
const shortLine = 36

func parseKallsyms(text string) (*kallsyms, error) {
	k := &kallsyms{text, &group{text: text, lines: make([]uint32, 0, len(text)/shortLine)}, map[string]*group{}}
	owner, owned, listed := "", k.core, false
	for start, next := 0, 0; start < len(text); start = next {
		line := text[start:]
		if end := strings.IndexByte(line, '\n'); end >= 0 {
			line = line[:end]
		}
		next += len(line) + 1
		for len(line) > 0 && line[len(line)-1] <= ' ' {
			line = line[:len(line)-1]
		}
		if line == "" {
			continue
		}
		addr, n := parseAddress(line)
		if n == 0 || len(line) < n+4 || line[n] != ' ' || line[n+2] != ' ' {
			return nil, fmt.Errorf("line %d is not ADDRESS TYPE NAME, as in /proc/kallsyms", 1+strings.Count(text[:start], "\n"))
		}
		listed = true
		kind := kindOf(line[n+1])
		if addr == 0 || kind == image.Boundary && line[n+1] != endMark || line[n+3] == '$' {
			continue // hidden, or one of Arm's marks
		}
		into := k.core
		if line[len(line)-1] == ']' {
			if name := line[strings.LastIndexByte(line, '[')+1 : len(line)-1]; name != owner {
				if k.groups[name] == nil {
					k.groups[name] = &group{text: text}
				}
				owner, owned = name, k.groups[name]
			}
			into = owned
		}
		into.add(uint32(start), addr, kind)
	}
	switch {
	case len(k.core.lines)+len(k.groups) > 0:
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

// kindOf reads one of nm's letters. Those that name no place are a Boundary. Absolute symbols are x86's per-CPU
// variables.
func kindOf(letter byte) image.Kind {
	switch letter | ' ' {
	case 't', 'w':
		return image.Func
	case 'a', 'b', 'd', 'g', 'r', 's', 'v':
		return image.Variable
	}
	return image.Boundary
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
		from = start + len(line)
		if from >= len(text) {
			return 0
		}
	}
}
