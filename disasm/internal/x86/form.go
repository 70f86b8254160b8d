package x86

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm/internal/opclass"
)

// MaxOperands is the most operands that a form has.
const MaxOperands = 4

// Form is one row of the opcode tables, for one encoding.
type Form struct {
	accepts  traits
	operands [MaxOperands]operand // in Intel's order
	count    uint8
	flags    formFlags
	element  uint8     // bytes in an element that is broadcast, compressed or gathered; zero if W decides
	usesREX  uint8     // the bits of REX that mean something to it
	uses     prefixSet // likewise, of the legacy prefixes
	names    [2]name   // in AT&T and in Intel syntax
	// predicates holds, by the value of the immediate, a word that replaces it and goes at predicateAt in the name.
	predicates  []string
	predicateAt uint8

	Role  Role
	Class opclass.Class
	// Reads and Writes have a bit for each general register that no operand names, and the bit [Flags].
	Reads, Writes uint32
}

// Flags stands for the status flags in [Form.Reads] and [Form.Writes].
const Flags = 1 << 16

// IsFloat reports whether it works on floating-point numbers in vector registers.
func (f *Form) IsFloat() bool { return f.flags&isFloat != 0 }

// ScalarSize returns the size of the one element that it works on in a vector register, or zero.
func (in *Inst) ScalarSize(f *Form) uint8 {
	if f.flags&isScalar == 0 {
		return 0
	}
	for _, op := range f.operands[:f.count] {
		if op.field == inRM {
			return in.bytesIn(op.memSize)
		}
	}
	return 0
}

// IsSigned reports whether it extends, shifts or divides a number with its sign.
func (f *Form) IsSigned() bool { return f.flags&isSigned != 0 }

// name is a mnemonic, in a form that can be copied without a loop.
type name struct {
	text [maxName]byte
	len  uint8
}

const maxName = 24

func (n *name) set(parts ...string) {
	for _, part := range parts {
		n.len += uint8(copy(n.text[n.len:], part))
	}
}

// Role is what an instruction does, where following values through registers depends on it.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Move
	Extend // a move into a wider register
	LoadAddress
	Add
	Subtract
	Increment
	Decrement
	Xor
	ConditionalMove
	Push
	Pop
	Call
	Return
	Leave
	String
	Vague       // it reaches past its operand: to a whole cache line, or along a string of bits
	MaskedStore // to where %rdi points
	Hint        // it does nothing with its operands
)

type formFlags uint32

const (
	suffixMemory   formFlags = 1 << iota // AT&T gives the memory operand's size in the mnemonic
	suffixRegister                       // AT&T gives the first operand's size
	canBroadcast
	noBroadcast // although its type is packed
	canRound
	canSuppress
	noMask
	elementDisp  // a short displacement counts elements, not whole operands
	hasVEXTwin   // the same text would assemble to a VEX encoding
	namesVEX     // the text would assemble to an EVEX encoding, so it says {vex}
	usesVVVV     // otherwise that field must be unset
	wideIn64     // W widens a general register, which only 64-bit mode has
	hasVSIB      // the index is a vector
	hasAddress   // an operand other than ModRM's is in memory
	distinctRegs // the destination must differ from the sources
	swapsOnW     // W exchanges the last two operands
	isBranch
	isConditional
	isIndirect
	repeatsPlain // F3 is rep rather than repz
	unsized      // Intel syntax leaves out the memory operand's size
	sameOrder    // AT&T syntax does not reverse the operands
	attOperands  // Intel syntax leaves out the operands
	isFloat
	isScalar
	isSigned
)

// traits describes an instruction with one bit from each of the groups below. A form accepts any number of bits
// of each group, so that matching is a single test.
type traits uint64

const (
	byEncoding  traits = 1 << 0  // Legacy, VEX, EVEX
	byPrefix    traits = 1 << 3  // none, 66, F3, F2
	byW         traits = 1 << 7  // 0, 1
	byLength    traits = 1 << 9  // 128, 256, 512, reserved
	byMod       traits = 1 << 13 // register, memory
	byDigit     traits = 1 << 15 // ModRM.reg
	byRM        traits = 1 << 23 // ModRM.rm
	byMode      traits = 1 << 31 // 32, 64
	byData      traits = 1 << 33 // without 66, with it
	byAddr      traits = 1 << 35 // without 67, with it
	byB         traits = 1 << 37 // REX.B
	traitsLimit traits = 1 << 39
)

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func (in *Inst) traits() traits {
	return byEncoding<<(in.Encoding&3) | byPrefix<<(in.pp&3) | byW<<(in.rex/rexW&1) | byLength<<(in.vectorLen&3) |
		byMod<<bit(in.memory) | byDigit<<in.Digit() | byRM<<(in.ModRM&7) | byMode<<bit(in.long) |
		byData<<(in.prefixes/prefixData&1) | byAddr<<(in.prefixes/prefixAddr&1) | byB<<(in.rex&rexB)
}

// Form looks a decoded instruction up. It returns nil for one that the tables lack or that is not valid.
func (in *Inst) Form() *Form {
	table := tableOf[in.Map]
	if table == nil || in.foreign {
		return nil
	}
	forms := table.forms[in.Opcode].Load()
	if forms == nil {
		forms = table.load(in.Opcode)
	}
	traits := in.traits()
	for i := range *forms {
		if f := &(*forms)[i]; traits&^f.accepts == 0 {
			if in.Encoding != Legacy && !in.validVector(f) {
				return nil
			}
			return f
		}
	}
	return nil
}

// table is an opcode map: its text, and the forms of the opcodes that have been asked for.
type table struct {
	text  *string
	index sync.Once
	rows  [256]string // for each opcode, the lines from its first row to its last
	forms [256]atomic.Pointer[[]Form]
}

var (
	//go:embed opcodes/onebyte.txt
	textOneByte string
	//go:embed opcodes/0f.txt
	text0F string
	//go:embed opcodes/0f38.txt
	text0F38 string
	//go:embed opcodes/0f3a.txt
	text0F3A string
	//go:embed opcodes/map5.txt
	textMap5 string
	//go:embed opcodes/map6.txt
	textMap6 string
	//go:embed opcodes/xop8.txt
	textXOP8 string
	//go:embed opcodes/xop9.txt
	textXOP9 string
	//go:embed opcodes/3dnow.txt
	text3DNow string

	tableOf = [map3DNow + 1]*table{
		OneByte: {text: &textOneByte}, Map0F: {text: &text0F}, Map0F38: {text: &text0F38}, Map0F3A: {text: &text0F3A},
		5: {text: &textMap5}, 6: {text: &textMap6}, 8: {text: &textXOP8}, 9: {text: &textXOP9},
		map3DNow: {text: &text3DNow},
	}
)

// load parses an opcode's rows. Goroutines that race to do so get equal results.
func (t *table) load(opcode byte) *[]Form {
	t.index.Do(t.indexRows)
	forms := make([]Form, 0, strings.Count(t.rows[opcode], "\n"))
	for row := range strings.Lines(t.rows[opcode]) {
		if first, last := opcodeRange(row); first <= int(opcode) && int(opcode) <= last {
			forms = appendForms(forms, row, opcode)
		}
	}
	t.forms[opcode].Store(&forms)
	return &forms
}

func (t *table) indexRows() {
	at := 0
	var start [256]int
	for row := range strings.Lines(*t.text) {
		for opcode, last := opcodeRange(row); opcode <= last; opcode++ {
			if t.rows[opcode] == "" {
				start[opcode] = at
			}
			t.rows[opcode] = (*t.text)[start[opcode] : at+len(row)]
		}
		at += len(row)
	}
}

// opcodeRange returns the opcodes that a line is about, which are none for a comment or a blank line.
func opcodeRange(row string) (first, last int) {
	switch {
	case row[0] == '#' || len(row) < len("00-00"):
		return 0, -1
	case row[2] == '-':
		return hexByte(row[:2]), hexByte(row[3:5])
	}
	first = hexByte(row[:2])
	return first, first
}

func hexByte(s string) int {
	n, err := strconv.ParseUint(s, 16, 8)
	if err != nil {
		badTable(s)
	}
	return int(n)
}

// badTable reports a fault in the embedded tables. No input leads here: a test parses every row.
func badTable(word string) { panic("x86: opcode table has " + strconv.Quote(word)) }
