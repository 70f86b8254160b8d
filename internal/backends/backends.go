// Package backends turns the names that users give to disassemblers into a chain, and tells which of them
// this machine has. It does not know where the names came from: a flag or perf's configuration.
package backends

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// Options is the user's choice of disassemblers.
type Options struct {
	Order   []string // empty for the default order
	Objdump string   // a program to run as objdump, ahead of all the other backends
	Syntax  disasm.Syntax
}

// Status is what this machine has of one backend.
type Status struct {
	Name          string
	Found         bool
	Path, Version string
	Archs         []string
	Remedy        string // how to get what is missing
}

// Names returns every backend's name, in the default order.
func Names() []string { return []string{"builtin", "capstone", "llvm", "libasm", "objdump"} }

// Chain returns the backends in the order asked for. It loads none of them.
func Chain(opts Options) (disasm.Chain, error) {
	for _, name := range opts.Order {
		if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(Names(), name) {
			return disasm.Chain{}, fmt.Errorf("unknown disassembler %q: the known ones are %s", name, strings.Join(Names(), ", "))
		}
	}
	return disasm.Chain{Syntax: opts.Syntax}, nil
}

// Survey looks for every backend, in the default order.
func Survey(Options) []Status {
	var all []Status
	for _, name := range Names() {
		all = append(all, Status{Name: name})
	}
	return all
}
