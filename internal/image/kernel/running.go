package kernel

import (
	"cmp"
	"path/filepath"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

// Running names the addresses of the running kernel, for code that was read from it and not from a recording.
func Running(opts Options) image.Namer {
	read := sync.OnceValue(func() *kallsyms {
		symbols, err := parseFile(cmp.Or(opts.Kallsyms, filepath.Join(cmp.Or(opts.Root, "/"), "proc/kallsyms")), parseKallsyms)
		if err != nil {
			opts.warn(err)
		}
		return symbols
	})
	return func(addr disasm.Addr) (nearest image.Symbol, found bool) {
		symbols := read()
		if symbols == nil {
			return nearest, false
		}
		// The symbols of different owners are mingled, so one can seem to run over another's.
		nearest, found = symbols.core.Symbol(addr)
		for _, g := range symbols.groups {
			if s, ok := g.Symbol(addr); ok && s.Addr > nearest.Addr {
				nearest, found = s, true
			}
		}
		return nearest, found
	}
}
