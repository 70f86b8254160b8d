package disasm

import (
	"debug/elf"
	"math/bits"
)

// Reg is a general-purpose register, by its DWARF number, so that variable locations refer to it directly.
type Reg uint8

// NoReg stands where an operand has no such register.
const NoReg Reg = 0xff

// RegSet is a set of general-purpose registers.
type RegSet uint64

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>r&1 != 0 }

// With returns the set with r added. Adding NoReg changes nothing.
func (s RegSet) With(r Reg) RegSet { return s | 1<<r }

// Only returns the member of a set that has one, and otherwise NoReg.
func (s RegSet) Only() Reg {
	if bits.OnesCount64(uint64(s)) != 1 {
		return NoReg
	}
	return Reg(bits.TrailingZeros64(uint64(s)))
}

// Op is what an instruction computes, as far as following pointers needs to know.
type Op uint8

// The operations.
const (
	Other   Op = iota // the registers written hold something unrelated to any pointer
	Load              // Dst = *Mem, and Dst2 = the word after it in a load of a pair
	Store             // *Mem = Src, and the word after it = Src2 in a store of a pair; NoReg stores a constant
	Address           // Dst = the address of Mem: a move, an addition, lea, adrp or a constant, all at full width
	Select            // Dst = Src or Src2, by a condition
	Narrow            // Dst = the low Size bytes of the address of Mem, extended: Address at less than full width
	Product           // Dst = Addend + (Src, or *Mem) * (Src2, or Immediate): a multiplication or a left shift
	Insert            // the 16 bits of Dst from bit Position up = Immediate
)

// Access is how an instruction uses memory.
type Access uint8

// The kinds of access. An update in place is Read|Write.
const (
	Read Access = 1 << iota
	Write
)

// Segment is a base that the hardware adds to an address.
type Segment uint8

// The segments.
const (
	Flat   Segment = iota
	FS             // x86-64 user code: the thread pointer
	GS             // x86-64 kernel code: this CPU's area
	Thread         // an Address that reads the thread pointer from a system register, as mrs does on arm64
)

// Mem is the address Segment + Base + Index*Scale + Disp. A PC-relative address is already worked out: it
// has no Base, and all of it is in Disp.
type Mem struct {
	Disp    int64
	Base    Reg
	Index   Reg
	Scale   uint8
	Segment Segment
	// Relative says that Disp was worked out from the instruction's own address.
	Relative bool
}

// Effects is what an instruction does to registers, flags and memory.
type Effects struct {
	// Reads and Writes hold every register used or changed, implicit ones too, but not those that the callee
	// of a call may change. Where the decoder is unsure, Writes has too many rather than too few.
	Reads, Writes RegSet

	Op        Op
	Dst, Dst2 Reg
	Src, Src2 Reg
	Addend    Reg

	// Access is zero unless the instruction touches memory, at Mem and for Width bytes; zero is an unknown width.
	Access Access
	Width  uint8
	Mem    Mem
	// Step is added to Mem.Base afterwards, by push and pop and by the forms that update their base.
	Step int64

	// Immediate is the constant operand, if HasImmediate. It is given for Product and Insert, for the classes
	// Compare and And, and on x86-64 for any instruction that has one.
	Immediate    int64
	HasImmediate bool
	Position     uint8

	// The rest is known on x86-64 and arm64 only, but for the class Nop.

	Class     Class
	Condition Condition
	// Size is how many bytes it works on: those of one number or, if Packed, of the whole vector. It is zero where
	// that is unknown, as with scalable vectors, for which VectorReads and VectorWrites have too many.
	Size          uint8
	Float, Packed bool
	// Signed says that a Load, a Narrow or the index of an Address is extended with its sign.
	Signed bool
	// Atomic marks an update of memory that other processors see as one step, and each half of an exclusive pair.
	Atomic bool
	// Repeats marks a string instruction that runs a number of times.
	Repeats bool

	ReadsFlags, WritesFlags   bool
	VectorReads, VectorWrites VectorSet
	// Divisor or VectorDivisor holds the register that a Divide divides by, unless that operand is in memory.
	Divisor       RegSet
	VectorDivisor VectorSet
}

// Effects works out what instruction i does. It reports false on architectures other than x86-64, arm64 and
// ppc64.
func (l *Listing) Effects(i int) (Effects, bool) {
	switch l.Arch.Machine {
	case elf.EM_X86_64:
		return l.x86Effects(i), true
	case elf.EM_AARCH64, elf.EM_PPC64:
		return l.wordEffects(i), true
	default:
		return Effects{}, false
	}
}
