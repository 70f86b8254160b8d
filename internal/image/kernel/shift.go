package kernel

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

// shift moves what a namer knows by a distance.
func shift(name image.Namer, by disasm.Addr) image.Namer {
	return func(addr disasm.Addr) (image.Symbol, bool) {
		s, ok := name(addr - by)
		if ok {
			s.Addr += by
		}
		return s, ok
	}
}

// shifted is symbols that are moved by a distance, and then cut off at an end unless that is zero.
type shifted struct {
	symbols image.Symbols
	by, end disasm.Addr
}

func (s shifted) find(name image.Namer, addr disasm.Addr) (image.Symbol, bool) {
	sym, ok := shift(name, s.by)(addr)
	if !ok || s.end != 0 && addr >= s.end {
		return image.Symbol{}, false
	}
	return s.cut(sym), true
}

func (s shifted) cut(sym image.Symbol) image.Symbol {
	if sym.Addr < s.end {
		sym.Size = min(sym.Size, uint64(s.end-sym.Addr))
	}
	return sym
}

func (s shifted) Function(addr disasm.Addr) (image.Symbol, bool) {
	return s.find(s.symbols.Function, addr)
}

func (s shifted) Symbol(addr disasm.Addr) (image.Symbol, bool) { return s.find(s.symbols.Symbol, addr) }

func (s shifted) Functions() []image.Symbol {
	all := s.symbols.Functions()
	for i := range all {
		all[i].Addr += s.by
		all[i] = s.cut(all[i])
	}
	return slices.DeleteFunc(all, func(f image.Symbol) bool { return s.end != 0 && f.Addr >= s.end })
}

func (s shifted) Aliases(sym image.Symbol) []string {
	sym.Addr -= s.by
	return s.symbols.Aliases(sym)
}
