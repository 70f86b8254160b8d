package resolve

import (
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/intern"
)

// Target is where a branch leads, or what a PC-relative operand stands for.
type Target struct {
	Addr   disasm.Addr
	Name   string // of the symbol that holds Addr, or ""
	Offset uint64 // from the start of that symbol
}

// Target names an address that the function refers to.
func (f *Function) Target(addr disasm.Addr) Target {
	if f.Holds(addr) {
		return Target{Addr: addr, Name: f.Name(), Offset: uint64(addr - f.Symbol.Addr)}
	}
	return f.names.Target(f.Image, addr)
}

// Target names an address of an image, which may be nil.
func (n *Names) Target(img *image.Image, addr disasm.Addr) Target {
	if img == nil {
		return Target{Addr: addr}
	}
	slot := n.targets.slot(addr)
	known := slot.Load()
	if known == nil || known.Addr != addr || known.image != img {
		known = &target{Target{Addr: addr}, img}
		if sym, ok := img.Symbol(addr); ok {
			known.Name, known.Offset = n.Of(img, sym), uint64(addr-sym.Addr)
		}
		slot.Store(known)
	}
	return known.Target
}

// targets remembers the latest target for each hash of an address. Code refers to the same few over and over, and
// naming one takes a search of the symbols and another of the demangled names.
type targets struct {
	made  sync.Once
	slots *[1 << targetBits]atomic.Pointer[target]
}

const targetBits = 15

type target struct {
	Target
	image *image.Image
}

func (t *targets) slot(addr disasm.Addr) *atomic.Pointer[target] {
	t.made.Do(func() { t.slots = new([1 << targetBits]atomic.Pointer[target]) })
	return &t.slots[intern.Hash(uint64(addr), 0)>>(64-targetBits)]
}
