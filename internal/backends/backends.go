// Package backends turns the names that users give to disassemblers into a chain, and tells which of them
// this machine has. It does not know where the names came from: a flag or perf's configuration.
package backends

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/disasm/capstone"
	"github.com/hotasm/hotasm/disasm/libasm"
	"github.com/hotasm/hotasm/disasm/llvm"
	"github.com/hotasm/hotasm/disasm/objdump"
)

// Options is the user's choice of disassemblers.
type Options struct {
	Order   []string // empty for the default order
	Objdump string   // a program to run as objdump
	// ObjdumpFirst puts objdump ahead of all the other backends.
	ObjdumpFirst bool
	Syntax       disasm.Syntax
}

// all returns every backend, in the default order.
func all(opts Options) []disasm.Backend {
	return []disasm.Backend{
		builtin.Backend{},
		&capstone.Backend{Library: os.Getenv("HOTASM_LIBCAPSTONE")},
		&llvm.Backend{Library: os.Getenv("HOTASM_LIBLLVM")},
		&libasm.Backend{},
		&objdump.Backend{Program: opts.Objdump},
	}
}

// Chain returns the backends in the order asked for. It loads none of them.
func Chain(opts Options) (disasm.Chain, error) {
	known := all(opts)
	var names []string
	for _, backend := range known {
		names = append(names, backend.Name())
	}
	order := slices.DeleteFunc(slices.Clone(opts.Order), func(name string) bool { return strings.TrimSpace(name) == "" })
	if len(order) == 0 {
		order = names
	}
	if opts.ObjdumpFirst {
		order = slices.Concat([]string{"objdump"}, order)
	}
	chain := disasm.Chain{Syntax: opts.Syntax}
	for _, name := range order {
		name = strings.TrimSpace(name)
		i := slices.Index(names, strings.ToLower(name))
		if i < 0 {
			return disasm.Chain{}, fmt.Errorf("unknown disassembler %q: the known ones are %s", name, strings.Join(names, ", "))
		}
		if !slices.Contains(chain.Backends, known[i]) {
			chain.Backends = append(chain.Backends, known[i])
		}
	}
	return chain, nil
}
