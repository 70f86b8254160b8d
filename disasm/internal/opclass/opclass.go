// Package opclass lists the classes of operation, for package disasm and for the opcode tables beneath it.
package opclass

import "slices"

// Class is the kind of work that an instruction does. Package disasm describes each.
type Class uint8

// The classes.
const (
	Unclassified Class = iota
	Nop
	Move
	Add
	Subtract
	Multiply
	MultiplyAdd
	Divide
	SquareRoot
	And
	Xor
	Logic
	Shift
	Compare
	MinMax
	Choose
	Convert
	Shuffle
	Prefetch
	Fence
	Pause
	SystemCall
)

var names = [...]string{
	Unclassified: "unclassified", Nop: "nop", Move: "move", Add: "add", Subtract: "sub", Multiply: "mul",
	MultiplyAdd: "fma", Divide: "div", SquareRoot: "sqrt", And: "and", Xor: "xor", Logic: "logic", Shift: "shift",
	Compare: "compare", MinMax: "minmax", Choose: "choose", Convert: "convert", Shuffle: "shuffle",
	Prefetch: "prefetch", Fence: "fence", Pause: "pause", SystemCall: "syscall",
}

func (c Class) String() string { return names[c] }

// Named returns the class that has a name, or Unclassified.
func Named(name string) Class { return Class(max(0, slices.Index(names[:], name))) }
