package image

import "github.com/hotasm/hotasm/disasm"

// Namer returns the function or variable that holds an address.
type Namer func(disasm.Addr) (Symbol, bool)

// Linked is the [Symbols] of code that calls straight into other images, with no stubs between, as all code in
// a kernel does. What lies outside has names, but is not among the image's functions.
type Linked struct {
	Symbols
	Outside Namer // in this image's addresses
}

// Symbol implements [Symbols].
func (l Linked) Symbol(addr disasm.Addr) (Symbol, bool) {
	if s, ok := l.Symbols.Symbol(addr); ok {
		return s, true
	}
	return l.Outside(addr)
}
