package x86

import (
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm/internal/opclass"
)

// place restricts an operand in ModRM.rm.
type place uint8

const (
	anywhere place = iota
	onlyRegister
	onlyMemory
)

var operandKinds = [...]struct {
	name  string
	class class
	field field
	fixed uint8
	place place
}{
	{"E", general, inRM, 0, anywhere}, {"R", general, inRM, 0, onlyRegister}, {"M", noRegister, inRM, 0, onlyMemory},
	{"G", general, inReg, 0, 0}, {"B", general, inVVVV, 0, 0}, {"Z", general, inOpcode, 0, 0},
	{"I", noRegister, inImm, 0, 0}, {"IS", noRegister, inImmSigned, 0, 0}, {"IL", noRegister, inImmLast, 0, 0},
	{"V", vector, inReg, 0, 0}, {"H", vector, inVVVV, 0, 0}, {"L", vector, inImmHigh, 0, 0},
	{"W", vector, inRM, 0, anywhere}, {"U", vector, inRM, 0, onlyRegister}, {"MV", noRegister, inVSIB, 0, onlyMemory},
	{"AX", general, implied, RAX, 0}, {"CX", general, implied, RCX, 0}, {"DX", general, implied, RDX, 0},
	{"BX", general, implied, RBX, 0}, {"ONE", noRegister, literalOne, 0, 0}, {"XMM", vector, implied, 0, 0},
	{"P", mmx, inReg, 0, 0}, {"Q", mmx, inRM, 0, anywhere}, {"N", mmx, inRM, 0, onlyRegister},
	{"K", opmask, inReg, 0, 0}, {"KH", opmask, inVVVV, 0, 0},
	{"KW", opmask, inRM, 0, anywhere}, {"KU", opmask, inRM, 0, onlyRegister},
	{"T", tile, inReg, 0, 0}, {"TH", tile, inVVVV, 0, 0}, {"TU", tile, inRM, 0, onlyRegister},
	{"O", noRegister, inOffset, 0, 0}, {"X", noRegister, atSource, RSI, 0}, {"Y", noRegister, atDest, 0, 0},
	{"XB", noRegister, atSource, RBX, 0},
	{"ST", stackTop, implied, 0, 0}, {"STI", stack, inRM, 0, onlyRegister}, {"PORT", port, implied, RDX, 0},
	{"S", segment, inReg, 0, 0}, {"C", control, inReg, 0, 0}, {"D", debug, inReg, 0, 0},
	{"ES", segment, implied, 0, 0}, {"CS", segment, implied, 1, 0}, {"SS", segment, implied, 2, 0},
	{"DS", segment, implied, 3, 0}, {"FS", segment, implied, 4, 0}, {"GS", segment, implied, 5, 0},
}

func (f *Form) addOperand(word string) {
	if word == "J" { // the caller writes a branch's target
		f.flags |= isBranch
		return
	}
	op := operand{access: Read}
	if mark := strings.IndexByte("<>+", word[0]); mark >= 0 {
		op.access, word = Access(mark+1), word[1:]
	} else if f.count == 0 {
		op.access = Write
	}
	name := word
	for name[len(name)-1] >= 'a' {
		op.size, name = size(name[len(name)-1]), name[:len(name)-1]
	}
	if op.size != 0 {
		op.memSize = size(word[len(word)-1])
	}
	for i := range operandKinds {
		if kind := &operandKinds[i]; kind.name == name {
			op.class, op.field, op.fixed = kind.class, kind.field, kind.fixed
			if kind.place != anywhere {
				f.only(byMod, 2, traits(kind.place))
			}
			f.appendOperand(op)
			return
		}
	}
	badTable(word)
}

func (f *Form) appendOperand(op operand) {
	switch op.field {
	case inVVVV:
		f.flags |= usesVVVV
	case inVSIB:
		op.memSize = 'l'
		f.flags |= hasVSIB
		f.only(byRM, 8, 1<<4)
	case inOffset, atSource, atDest:
		f.flags |= hasAddress
	case inReg:
		if op.class == segment {
			f.only(byDigit, 8, 1<<len(segmentNames)-1)
		}
	}
	if op.size == 'y' {
		f.flags |= wideIn64
	}
	f.operands[f.count] = op
	f.count++
}

// noteUses records which prefixes an operand of a legacy encoding gives a meaning.
func (f *Form) noteUses(op operand) {
	switch op.size {
	case 'v':
		f.usesREX |= rexW
		f.uses |= prefixData
	case 'y':
		f.usesREX |= rexW
	case 'z', 'p':
		f.uses |= prefixData
	case 's': // elsewhere 66 would call for a suffix, and no compiler pushes a word
		if op.field == inOpcode {
			f.uses |= prefixData
		}
	case 'a':
		f.uses |= prefixAddr
	}
	if op.class == general || op.class == vector || op.class == control || op.class == debug {
		switch op.field {
		case inReg:
			f.usesREX |= rexR
		case inRM, inOpcode:
			f.usesREX |= rexB
		}
	}
}

var roleNames = [...]string{
	Move: "move", Extend: "extend", LoadAddress: "lea", Add: "add", Subtract: "sub", Increment: "inc",
	Decrement: "dec", Xor: "xor", ConditionalMove: "select", Push: "push", Pop: "pop", Call: "call",
	Return: "return", Leave: "leave", String: "string", Vague: "vague", MaskedStore: "masked", Hint: "hint",
}

// roleClasses holds the class that a role implies.
var roleClasses = [len(roleNames)]opclass.Class{
	Move: opclass.Move, Extend: opclass.Move, Push: opclass.Move, Pop: opclass.Move, Leave: opclass.Move,
	LoadAddress: opclass.Add, Add: opclass.Add, Increment: opclass.Add, Subtract: opclass.Subtract,
	Decrement: opclass.Subtract, Xor: opclass.Xor, ConditionalMove: opclass.Choose, Hint: opclass.Nop,
}

var flagNames = [...]struct {
	name  string
	flags formFlags
}{
	{"b", canBroadcast}, {"er", canRound}, {"sae", canSuppress}, {"nomask", noMask}, {"packs", elementDisp},
	{"twin", hasVEXTwin}, {"vex", namesVEX}, {"distinct", distinctRegs}, {"cond", isConditional},
	{"indirect", isIndirect}, {"rep", repeatsPlain}, {"unsized", unsized}, {"inorder", sameOrder},
	{"att", attOperands}, {"nob", noBroadcast}, {"swaps", swapsOnW}, {"wide", wideIn64},
	{"float", isFloat}, {"scalar", isScalar}, {"signed", isSigned},
}

// The names of comparisons, by immediate. One that is empty or missing is left as a number.
var (
	floatPredicates = []string{
		"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
		"eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
		"eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
		"eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
	}
	integerPredicates = []string{"eq", "lt", "le", "", "neq", "nlt", "nle"}
	xopPredicates     = []string{"lt", "le", "gt", "ge", "eq", "neq", "false", "true"}
	clmulPredicates   = []string{0x00: "lql", 0x01: "hql", 0x10: "lqh", 0x11: "hqh"}
)

func (f *Form) addAttribute(word string) {
	switch key, value, _ := strings.Cut(word, "="); key {
	case "r":
		f.Reads |= parseRegisters(value)
	case "w":
		f.Writes |= parseRegisters(value)
	case "rw":
		f.Reads |= parseRegisters(value)
		f.Writes |= parseRegisters(value)
	case "is":
		f.Class = opclass.Named(value)
		if f.Class == opclass.Unclassified {
			badTable(word)
		}
	case "element":
		f.element = uint8(hexByte(value))
	case "~sse":
		f.predicates = floatPredicates[:8]
	case "~avx":
		f.predicates = floatPredicates
	case "~int":
		f.predicates = integerPredicates
	case "~xop":
		f.predicates = xopPredicates
	case "~clmul":
		f.predicates = clmulPredicates
	default:
		if role := slices.Index(roleNames[:], word); role > 0 {
			f.Role, f.Class = Role(role), roleClasses[role]
			return
		}
		for _, flag := range flagNames {
			if flag.name == word {
				f.flags |= flag.flags
				return
			}
		}
		badTable(word)
	}
}

func parseRegisters(list string) (set uint32) {
	for name := range strings.SplitSeq(list, ",") {
		if name == "flags" {
			set |= Flags
			continue
		}
		n := strings.Index(generalNames[3*64:], name+" ")
		if n < 0 {
			badTable(name)
		}
		set |= 1 << (n / 4)
	}
	return set
}
