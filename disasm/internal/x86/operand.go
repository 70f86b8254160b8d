package x86

// operand is an operand as a table describes it.
type operand struct {
	class   class
	field   field
	fixed   uint8 // the register's number, if the field is implied
	size    size
	memSize size // the size when it is in memory
	access  Access
}

// class is the kind of register that an operand names when it is not in memory.
type class uint8

const (
	noRegister class = iota
	general
	vector
	mmx
	opmask
	tile
	segment
	control
	debug
	stack    // %st(i)
	stackTop // %st
	port     // %dx in an input or output
)

// field is where the encoding keeps an operand.
type field uint8

const (
	implied field = iota
	inReg
	inVVVV
	inOpcode
	inImmHigh // the top four bits of the immediate
	inRM
	inVSIB
	inOffset // an absolute address
	atSource // where the fixed register points
	atDest   // where %rdi points
	inImm
	inImmSigned // a byte, extended to the operand's size
	inImmLast   // the last byte, after another immediate
	literalOne  // the count of a shift by one
)

// size is a letter of the tables' notation.
type size byte

// Access is how an instruction uses an operand.
type Access uint8

// The kinds of access.
const (
	Read Access = 1 << iota
	Write
)

// The general registers that instructions imply, as the encoding numbers them.
const (
	RAX = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	// None stands where an address has no base or no index.
	None = 0xff
)

var fixedSizes = [256]uint8{'b': 1, 'w': 2, 'd': 4, 'q': 8, 't': 10, 'o': 16, 'u': 32}

// bytesIn returns how many bytes a size stands for in this instruction, or zero if it has no simple size.
func (in *Inst) bytesIn(s size) uint8 {
	if s == 'v' {
		return in.operandSize()
	}
	if n := fixedSizes[s]; n != 0 {
		return n
	}
	switch s {
	case 'y', 'l':
		return 4 << (in.rex / rexW & 1)
	case 'z':
		return min(in.operandSize(), 4)
	case 'p':
		return min(in.operandSize(), 4) + 2
	case 's':
		return in.StackSize()
	case 'n':
		return in.nativeSize()
	case 'a':
		return in.addressSize()
	case 'x':
		return 16 << in.vectorLen
	case 'h':
		return 8 << in.vectorLen
	case 'f':
		return 4 << in.vectorLen
	case 'e':
		return 2 << in.vectorLen
	}
	return 0
}

func (in *Inst) inRegister(op operand) bool {
	return op.field < inRM || op.field == inRM && !in.memory
}

func (in *Inst) inMemory(op operand) bool {
	return op.field > inRM && op.field < inImm || op.field == inRM && in.memory
}

// register returns the number of an operand's register, with every extension that the prefixes give it.
func (in *Inst) register(op operand) uint8 {
	switch op.field {
	case inReg:
		return in.Digit() | in.rex&rexR<<1 | in.regHigh
	case inRM:
		if in.Encoding == EVEX {
			return in.ModRM&7 | in.rex&(rexX|rexB)<<3
		}
		return in.ModRM&7 | in.rex&rexB<<3
	case inOpcode:
		return in.Opcode&7 | in.rex&rexB<<3
	case inVVVV:
		return in.vvvv
	case inImmHigh:
		return in.byteAt(in.immAt) >> 4 & (2*in.nativeSize() - 1)
	}
	return op.fixed
}

// isHighByte reports whether a byte register's number means %ah, %ch, %dh or %bh.
func (in *Inst) isHighByte(n uint8) bool { return n >= 4 && in.rex == 0 }

func (in *Inst) elementSize(f *Form) uint8 {
	if f.element != 0 {
		return f.element
	}
	return in.bytesIn('l')
}

// width returns how many bytes of memory an operand covers.
func (in *Inst) width(f *Form, op operand) uint8 {
	if in.evexB {
		return in.elementSize(f)
	}
	return in.bytesIn(op.memSize)
}

func (in *Inst) immediate(op operand) int64 {
	switch op.field {
	case inImmSigned:
		return in.Immediate()
	case inImmLast:
		return in.signed(in.Len-1, 1)
	case literalOne:
		return 1
	}
	return in.signed(in.immAt, min(in.bytesIn(op.size), in.Len-in.immAt))
}

// Kind says where an [Operand] is.
type Kind uint8

// The kinds of operand.
const (
	OtherRegister Kind = iota
	Register           // a general one
	Memory
	Immediate
	Vector
	Mask
	MMX
)

// Operand is an operand of a particular instruction.
type Operand struct {
	Kind     Kind
	Access   Access
	Size     uint8 // in bytes; zero if it has no simple size
	Reg      uint8 // of any kind of register; %ah counts as part of %rax
	Value    int64 // of an Immediate
	Address  Address
	HighByte bool
	Gathers  bool // the index of a Memory operand is the vector Reg
}

// AppendOperands appends the instruction's operands, destination first, but for the target of a direct branch.
func (in *Inst) AppendOperands(to []Operand, f *Form) []Operand {
	for _, op := range f.operands[:f.count] {
		o := Operand{Access: op.access, Size: in.bytesIn(op.size)}
		switch {
		case in.inMemory(op):
			o.Kind, o.Size, o.Address = Memory, in.width(f, op), in.address(f, op)
			if op.field == inVSIB {
				o.Gathers, o.Reg, o.Address.Index = true, o.Address.Index, None
			}
		case op.field >= inImm:
			o.Kind, o.Value = Immediate, in.immediate(op)
		case op.class == general || op.class == port:
			o.Kind, o.Reg = Register, in.register(op)
			if o.Size == 1 && in.isHighByte(o.Reg) {
				o.Reg, o.HighByte = o.Reg-4, true
			}
		case op.class == vector:
			o.Kind, o.Reg = Vector, in.register(op)
		case op.class == opmask:
			o.Kind, o.Reg = Mask, in.register(op)&7
		case op.class == mmx:
			o.Kind, o.Reg = MMX, in.register(op)&7
		}
		to = append(to, o)
	}
	return to
}
