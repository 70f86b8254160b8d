package disasm

// Addr is an address in an image's own terms: the one that its symbols and objdump use, not the one at which
// a process mapped it.
type Addr uint64

// Flow says where control goes after an instruction.
type Flow uint8

// The kinds of flow. A jump or a call is indirect when its [Inst.Ref] is not [Branch].
const (
	Next   Flow = iota // on to the following instruction
	Jump               // to the target
	Call               // to the target, and later back to the following instruction
	Return             // to the caller
	Stop               // nowhere: a trap, or data
)

// Ref says what an instruction's target is.
type Ref uint8

// The kinds of target.
const (
	NoRef Ref = iota
	// Branch is the destination of a direct jump or call. It is the last operand on every architecture, and
	// the instruction's text leaves it out, so that the reader can append an address, a name or a label.
	Branch
	// Operand is the address that a PC-relative operand stands for, such as a global or the slot that an
	// indirect call reads. Where two instructions build it (adrp and add), the second one carries it.
	Operand
)

// Inst is one instruction. Its bytes and text are kept by its [Listing].
type Inst struct {
	Addr   Addr
	Target Addr // valid unless Ref is NoRef
	Len    uint8
	Mode   Mode
	Flow   Flow
	Ref    Ref
	// Conditional marks a jump, call or return that may fall through instead.
	Conditional bool

	backend uint8  // one more than the index in Listing.backends, or zero while there is no text
	textLen uint16 // the text is Listing.text[textAt:][:textLen]
	textAt  uint32
}

// End returns the address of the following instruction.
func (in *Inst) End() Addr { return in.Addr + Addr(in.Len) }

// HasText reports whether a backend has described the instruction.
func (in *Inst) HasText() bool { return in.backend != 0 }

// FallsThrough reports whether the following instruction can run straight after this one, or after the call
// that it makes.
func (in *Inst) FallsThrough() bool { return in.Flow == Next || in.Flow == Call || in.Conditional }
