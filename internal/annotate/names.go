package annotate

import (
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// Target is where a branch leads, or what a PC-relative operand stands for.
type Target struct {
	Addr   disasm.Addr
	Name   string // of the symbol that holds Addr, or ""
	Offset uint64 // from the start of that symbol
	Local  bool   // in the same function
}

// Target names the target of instruction i, which must have one.
func (f *Function) Target(i int) Target { return f.targetAt(f.Insts[i].Target) }

func (f *Function) targetAt(addr disasm.Addr) Target {
	if offset := uint64(addr - f.Addr); offset < f.Symbol.Size {
		return Target{addr, f.Name(), offset, true}
	}
	return f.profile.target(f.Image, addr)
}

// Callee returns the function that instruction i calls or jumps to directly, or nil.
func (f *Function) Callee(i int) *Entry {
	if f.Insts[i].Ref == disasm.NoRef || f.Insts[i].Flow == disasm.Next {
		return nil
	}
	return f.profile.entryOf(Place{Image: f.Image, Addr: f.Insts[i].Target})
}

// nameCache spares looking up and demangling a name each time it is called or inlined.
type nameCache struct {
	targets [64]memo[entryKey, Target]
	scopes  memo[string, string]
}

func (p *Profile) target(img *image.Image, addr disasm.Addr) Target {
	shard := &p.names.targets[addr>>4%disasm.Addr(len(p.names.targets))]
	return shard.get(entryKey{img, addr}, func() Target {
		if sym, ok := img.Symbol(addr); ok {
			return Target{Addr: addr, Name: p.Naming.Of(img, sym), Offset: uint64(addr - sym.Addr)}
		}
		return Target{Addr: addr}
	})
}

func (p *Profile) scopeName(img *image.Image, scope *debuginfo.Scope) string {
	if scope.Linkage == "" {
		return scope.Name
	}
	return p.names.scopes.get(scope.Linkage, func() string { return p.Naming.Spell(img, scope.Linkage) })
}

// memo remembers the values of a function. Two goroutines may both work out a new one.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	value, ok := m.values[key]
	m.mu.Unlock()
	if !ok {
		value = compute()
		m.set(key, value)
	}
	return value
}

func (m *memo[K, V]) set(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
}
