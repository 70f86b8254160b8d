package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

// Poke is a write by the kernel to its own code.
type Poke struct {
	Addr  disasm.Addr
	Bytes []byte
}

const (
	// maxPatch is the most that the kernel writes to change one instruction. A longer write makes new code.
	maxPatch = 16
	// maxGenerated is above the size of any trampoline or page of probes, the largest page being 256 KB.
	maxGenerated = 1 << 20
)

// Generated returns code that the kernel made and that no file describes, such as a trampoline. Its bytes come
// from the pokes, in time order, that wrote it, or from kcore. Failing both, its Text gives the reason. Offsets in
// it are kernel addresses, which outside names.
func (k *Kernel) Generated(sym image.Symbol, pokes []Poke, outside image.Namer, reason error) *image.Image {
	img := k.blank(sym.Name, 0)
	img.Symbols = image.Linked{Symbols: image.TableOf(sym), Outside: outside}

	written := replay(sym, pokes)
	if len(written) > maxPatch || len(written) > 0 && uint64(len(written)) == sym.Size {
		img.Text = image.Memory(trimPadding(disasm.Code{Arch: k.rec.Arch, Addr: sym.Addr, Bytes: written}))
		return img
	}
	memory, noMemory := k.memory(func(s *snapshot, c *kcore) error {
		if s.origin == cached || !s.lists(sym) {
			return fmt.Errorf("%s is from a time when it did not exist", c.path)
		}
		return c.has(sym.Addr)
	})
	switch {
	case memory != nil:
		memory.supply(img, 0)
		img.Unproven = !k.finder.Trusts() // a dispatcher is rewritten in place
		img.Doubt = fmt.Errorf("%w (the samples do not fall on the instructions in kcore, so it has been rewritten since)", reason)
	case noMemory != nil:
		img.Text = image.NoText{Reason: fmt.Errorf("%w (%w)", reason, noMemory)}
	default:
		img.Text = image.NoText{Reason: reason}
	}
	return img
}

// lists reports whether generated code was in place when the snapshot was taken.
func (s *snapshot) lists(sym image.Symbol) bool {
	symbols, err := s.kallsyms()
	if err != nil {
		return false
	}
	listed, ok := symbols.generated(sym.Addr)
	return ok && listed.Addr == sym.Addr && listed.Name == sym.Name
}

// generated returns the function that holds an address, among those that the kernel made.
func (k *kallsyms) generated(addr disasm.Addr) (nearest image.Symbol, found bool) {
	for _, owner := range [...]string{"bpf", "__builtin__ftrace", "__builtin__kprobes"} {
		g := k.groups[owner]
		if g == nil {
			continue
		}
		if sym, ok := g.Function(addr); ok && sym.Addr > nearest.Addr {
			nearest, found = sym, true
		}
	}
	return nearest, found
}

// replay returns a symbol's bytes after the pokes, as far as the first that none of them wrote.
func replay(sym image.Symbol, pokes []Poke) []byte {
	size := disasm.Addr(min(sym.Size, maxGenerated))
	pokes = slices.DeleteFunc(slices.Clone(pokes), func(p Poke) bool { return p.Addr-sym.Addr >= size })
	var known disasm.Addr
	for _, p := range slices.SortedFunc(slices.Values(pokes), func(a, b Poke) int { return cmp.Compare(a.Addr, b.Addr) }) {
		if at := p.Addr - sym.Addr; at <= known {
			known = max(known, min(at+disasm.Addr(len(p.Bytes)), size))
		}
	}
	code := make([]byte, known)
	for _, p := range pokes {
		copy(code[min(p.Addr-sym.Addr, known):], p.Bytes)
	}
	return code
}
