// Package unwind finds the calls that led to a sample. It unwinds registers and a dump of the stack, and it repairs
// the chains that a kernel reads from frame pointers. A chain is right as far as it goes, and says why it ends.
//
// Every format of unwind table is read into one kind of [Rule]. The package does no I/O, and knows nothing of
// recordings or of the files that hold the tables. The only code that it knows by its bytes is Python's trampoline.
package unwind

import "github.com/hotasm/hotasm/disasm"

// Rules is a source of rules. It is safe for concurrent use.
type Rules interface {
	// Rule returns the rule that holds before the instruction at an address runs, and reports false if it has none.
	Rule(disasm.Addr) (Rule, bool)
}

// Rule says how to get from a function's registers to its caller's. It is a row of DWARF's call frame table, and
// points into no file. Equal rules compare equal.
type Rule struct {
	cfa     location      // the canonical frame address
	ra      location      // the return address; undefined at the root
	changed disasm.RegSet // the registers whose location is not sameValue

	signal       bool // the caller made no call, but was interrupted
	injected     bool // with signal: the function is no trampoline, but makes calls like any other
	switches     bool // the caller's frame is on another stack
	onlyAtCalls  bool // it may be wrong in a prologue or an epilogue
	losesSP      bool // cfa is only a lower bound of the caller's stack pointer
	framePointer framePointer
	trust        trust

	registers   [registerCount]location
	expressions string
}

// location says where a caller's register is.
type location struct {
	kind   locationKind
	base   disasm.Reg
	size   uint16 // an expression is Rule.expressions[offset:][:size]
	offset int32
}

type locationKind uint8

const (
	sameValue locationKind = iota
	undefined
	isOffset // it is base+offset
	atOffset // it is stored at base+offset
	isExpression
	atExpression
)

// is and at return an undefined location for a register or an offset that is out of range.
func is(base disasm.Reg, offset int64) location { return offsetLocation(isOffset, base, offset) }
func at(base disasm.Reg, offset int64) location { return offsetLocation(atOffset, base, offset) }

func offsetLocation(kind locationKind, base disasm.Reg, offset int64) location {
	if base == disasm.NoReg || offset != int64(int32(offset)) {
		return location{kind: undefined}
	}
	return location{kind: kind, base: base, offset: int32(offset)}
}

func (l location) inMemory() bool { return l.kind == atOffset || l.kind == atExpression }

// set gives a register a location, unless it is not one that is followed.
func (r *Rule) set(reg disasm.Reg, l location) {
	if reg >= registerCount {
		return
	}
	r.registers[reg] = l
	r.changed &^= 1 << reg
	if l.kind != sameValue {
		r.changed = r.changed.With(reg)
	}
}

func (r *Rule) isRoot() bool { return r.ra.kind == undefined }

// framePointer says what a function has done with the frame pointer, at one of its instructions.
type framePointer uint8

const (
	fpUnknown   framePointer = iota
	fpKept                   // it points to this function's frame record
	fpRecorded               // as fpKept, but for the end of the prologue, where only the record is made
	fpUntouched              // it is still the caller's
	fpSaved                  // it may hold anything
)

func (fp framePointer) isElsewhere() bool { return fp == fpUntouched || fp == fpSaved }

// trust says what must be true of a return address before it is believed.
type trust uint8

const (
	exact   trust = iota // it is in mapped code
	likely               // it follows a call
	guessed              // it follows a call that can have led to the function
)

// Root returns the rule of a function that nothing called.
func Root() Rule { return Rule{ra: location{kind: undefined}} }

// Leaf returns the rule of code that has not touched the stack since it was called, as a PLT stub has not.
func Leaf(arch disasm.Arch) (Rule, bool) {
	a := abiOf(arch)
	if a == nil {
		return Rule{}, false
	}
	return a.leaf(), true
}
