package disasm

import "github.com/hotasm/hotasm/disasm/internal/opclass"

// Class is the kind of work that an instruction does, whether on integers or floats, one or a vector of them.
type Class = opclass.Class

// The classes. A jump, a call or a return has none: its [Flow] describes it.
const (
	Unclassified = opclass.Unclassified
	Nop          = opclass.Nop
	Move         = opclass.Move // a copy, a load or a store, perhaps to a wider register
	Add          = opclass.Add
	Subtract     = opclass.Subtract // also negation
	Multiply     = opclass.Multiply
	MultiplyAdd  = opclass.MultiplyAdd
	Divide       = opclass.Divide
	SquareRoot   = opclass.SquareRoot
	And          = opclass.And
	Xor          = opclass.Xor
	Logic        = opclass.Logic // any other bitwise operation
	Shift        = opclass.Shift // also a rotation or a move of a bit field
	Compare      = opclass.Compare
	MinMax       = opclass.MinMax
	Choose       = opclass.Choose // one of two values, by a condition
	Convert      = opclass.Convert
	Shuffle      = opclass.Shuffle
	Prefetch     = opclass.Prefetch
	Fence        = opclass.Fence
	Pause        = opclass.Pause // the hint in a loop that waits
	SystemCall   = opclass.SystemCall
)

// Condition is when a conditional jump is taken, in terms of the comparison that set the flags.
type Condition uint8

// The conditions. Below and Above compare without a sign.
const (
	OtherCondition Condition = iota
	Equal
	NotEqual
	Below
	AboveOrEqual
	BelowOrEqual
	Above
	Less
	GreaterOrEqual
	LessOrEqual
	Greater
)

// Not returns the condition under which the jump falls through.
func (c Condition) Not() Condition {
	if c == OtherCondition {
		return c
	}
	return ((c - 1) ^ 1) + 1
}

// VectorSet is a set of vector registers, which also hold floating-point numbers. Bits 0 to 31 are xmm0 or v0 and
// so on at any width. On x86, bits 32 to 39 are the masks, and 40 to 47 the registers of MMX and x87.
type VectorSet uint64
