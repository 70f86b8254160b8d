package unwind

import "github.com/hotasm/hotasm/disasm"

// Place is an instruction in terms that do not depend on the process or on the time, such as a file and an offset.
type Place interface {
	comparable
	// Hash mixes the place with a number, for an intern.Table.
	Hash(rest uint64) uint64
}

// Process is the address space of a sample.
type Process[P Place] interface {
	// Place reports false for an address that is not mapped as code.
	Place(addr uint64) (P, bool)
	// Code returns the code that holds a place, and the place's address in it. It returns nil if that is missing.
	Code(P) (Code, disasm.Addr)
	// IsMainThread reports whether the thread is the one that the process started with.
	IsMainThread() bool
}

// Code is a body of machine code. Values that stand for the same code must be equal.
type Code interface {
	Rules
	Arch() disasm.Arch
	// Unproven reports whether it may be another build than the one that ran.
	Unproven() bool
	// Bounds returns those of the function that holds an address.
	Bounds(disasm.Addr) (Bounds, bool)
	// Names returns what other binaries can call a function, or what a stub leads to, without any version.
	Names(Bounds) []string
	// Find returns the address of the function of a name.
	Find(name string) (disasm.Addr, bool)
	// Text returns the instructions of a function.
	Text(Bounds) (disasm.Code, bool)
}

// Bounds is the addresses [Start, End) of a function.
type Bounds struct {
	Start, End disasm.Addr
	// Named is set if a symbol gives them. Otherwise they may span several functions that have no rules.
	Named bool
}

// Opaque is the [Code] of which nothing is known but its architecture, as where a JIT compiler says nothing of its
// work. It is taken to keep frame pointers.
type Opaque disasm.Arch

// Arch implements [Code].
func (o Opaque) Arch() disasm.Arch { return disasm.Arch(o) }

// Unproven implements [Code].
func (Opaque) Unproven() bool { return false }

// Rule implements [Code].
func (Opaque) Rule(disasm.Addr) (Rule, bool) { return Rule{}, false }

// Bounds implements [Code].
func (Opaque) Bounds(disasm.Addr) (Bounds, bool) { return Bounds{}, false }

// Names implements [Code].
func (Opaque) Names(Bounds) []string { return nil }

// Find implements [Code].
func (Opaque) Find(string) (disasm.Addr, bool) { return 0, false }

// Text implements [Code].
func (Opaque) Text(Bounds) (disasm.Code, bool) { return disasm.Code{}, false }
