package unwind

import (
	"debug/elf"
	"math"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// The call frame instructions, DW_CFA_*. The first three have an operand in their low six bits.
const (
	cfaAdvanceLoc = 0x40
	cfaOffset     = 0x80
	cfaRestore    = 0xc0

	cfaNop                        = 0x00
	cfaSetLoc                     = 0x01
	cfaAdvanceLoc1                = 0x02
	cfaAdvanceLoc2                = 0x03
	cfaAdvanceLoc4                = 0x04
	cfaOffsetExtended             = 0x05
	cfaRestoreExtended            = 0x06
	cfaUndefined                  = 0x07
	cfaSameValue                  = 0x08
	cfaRegister                   = 0x09
	cfaRememberState              = 0x0a
	cfaRestoreState               = 0x0b
	cfaDefCFA                     = 0x0c
	cfaDefCFARegister             = 0x0d
	cfaDefCFAOffset               = 0x0e
	cfaDefCFAExpression           = 0x0f
	cfaExpression                 = 0x10
	cfaOffsetExtendedSF           = 0x11
	cfaDefCFASF                   = 0x12
	cfaDefCFAOffsetSF             = 0x13
	cfaValOffset                  = 0x14
	cfaValOffsetSF                = 0x15
	cfaValExpression              = 0x16
	cfaAArch64NegateRAStateWithPC = 0x2c
	cfaAArch64NegateRAState       = 0x2d
	cfaGNUArgsSize                = 0x2e
	cfaGNUNegativeOffsetExtended  = 0x2f
)

// Limits on an FDE, which is run again for each address in it.
const (
	maxInstructions = 1 << 20 // bytes
	maxRemembered   = 16
	maxExpressions  = 1 << 12 // bytes
)

// row is the state that call frame instructions build.
type row struct {
	Rule
	// These outlast an expression for the CFA, since either can be set again alone.
	cfaBase   disasm.Reg
	cfaOffset int64
}

// interpreter runs the instructions of an FDE up to an address.
type interpreter struct {
	*fde
	abi *abi
	row
	afterCIE    Rule
	loc, target disasm.Addr
}

func (f *fde) rule(addr disasm.Addr) (Rule, bool) {
	in := interpreter{fde: f, abi: abiOf(f.initial.arch), loc: f.start, target: addr}
	if in.abi == nil || len(f.instructions.Data) > maxInstructions || !in.run(f.initial) {
		return Rule{}, false
	}
	in.afterCIE = in.Rule
	if !in.run(f.instructions) {
		return Rule{}, false
	}
	r, a := &in.Rule, in.abi
	r.signal = f.signal
	if r.ra.kind == sameValue {
		r.ra = is(a.register(f.raColumn), 0)
	}
	r.framePointer = a.framePointerOf(r)
	if a.machine == elf.EM_PPC64 && r.cfa.kind == isOffset && r.cfa.base > 13 {
		// A leaf may save this register below the stack pointer, where no dump reaches. The back chain is always there.
		r.cfa = at(a.sp, 0)
	}
	if a.machine == elf.EM_S390 && !r.changed.Has(a.sp) {
		const registerSaveArea = 160 // the caller's, which lies below the CFA
		r.set(a.sp, is(regCFA, -registerSaveArea))
	}
	return *r, r.isRoot() || r.cfa.kind > undefined
}

// run reports false for instructions that are damaged or unknown.
func (in *interpreter) run(r reader) bool {
	remembered := make([]row, 0, 1)
	for len(r.Data) > 0 && in.loc <= in.target {
		op := r.byte()
		switch operand := uint64(op & 0x3f); {
		case op >= cfaRestore:
			in.restore(operand)
		case op >= cfaOffset:
			in.place(operand, at(regCFA, int64(r.uleb())*in.dataAlignment))
		case op >= cfaAdvanceLoc:
			in.advance(operand)
		case op == cfaRememberState && len(remembered) < maxRemembered:
			remembered = append(remembered, in.row)
		case op == cfaRestoreState && len(remembered) > 0:
			expressions := in.expressions
			in.row, remembered = remembered[len(remembered)-1], remembered[:len(remembered)-1]
			in.expressions = expressions
		default:
			in.extended(op, &r)
		}
		if r.failed {
			return false
		}
	}
	return true
}

func (in *interpreter) extended(op byte, r *reader) {
	switch op {
	case cfaNop, cfaAArch64NegateRAState, cfaAArch64NegateRAStateWithPC: // every return address has its signature removed
	case cfaGNUArgsSize:
		r.uleb()
	case cfaSetLoc:
		in.loc = r.pointer(in.encoding)
	case cfaAdvanceLoc1, cfaAdvanceLoc2, cfaAdvanceLoc4:
		in.advance(r.uint(1 << (op - cfaAdvanceLoc1)))

	case cfaDefCFA:
		in.defineCFA(in.abi.register(r.uleb()), int64(r.uleb()))
	case cfaDefCFASF:
		in.defineCFA(in.abi.register(r.uleb()), r.sleb()*in.dataAlignment)
	case cfaDefCFARegister:
		in.defineCFA(in.abi.register(r.uleb()), in.cfaOffset)
	case cfaDefCFAOffset:
		in.defineCFA(in.cfaBase, int64(r.uleb()))
	case cfaDefCFAOffsetSF:
		in.defineCFA(in.cfaBase, r.sleb()*in.dataAlignment)
	case cfaDefCFAExpression:
		in.cfa = in.expression(isExpression, r)

	case cfaRestoreExtended:
		in.restore(r.uleb())
	case cfaUndefined:
		in.place(r.uleb(), location{kind: undefined})
	case cfaSameValue:
		in.place(r.uleb(), location{kind: sameValue})
	case cfaRegister:
		in.place(r.uleb(), is(in.abi.register(r.uleb()), 0))
	case cfaOffsetExtended:
		in.place(r.uleb(), at(regCFA, int64(r.uleb())*in.dataAlignment))
	case cfaOffsetExtendedSF:
		in.place(r.uleb(), at(regCFA, r.sleb()*in.dataAlignment))
	case cfaGNUNegativeOffsetExtended:
		in.place(r.uleb(), at(regCFA, -int64(r.uleb())*in.dataAlignment))
	case cfaValOffset:
		in.place(r.uleb(), is(regCFA, int64(r.uleb())*in.dataAlignment))
	case cfaValOffsetSF:
		in.place(r.uleb(), is(regCFA, r.sleb()*in.dataAlignment))
	case cfaExpression:
		in.place(r.uleb(), in.expression(atExpression, r))
	case cfaValExpression:
		in.place(r.uleb(), in.expression(isExpression, r))
	default:
		r.failed = true
	}
}

func (in *interpreter) advance(delta uint64) {
	in.loc += disasm.Addr(min(delta*in.codeAlignment, math.MaxUint64-uint64(in.loc)))
}

func (in *interpreter) defineCFA(base disasm.Reg, offset int64) {
	in.cfaBase, in.cfaOffset = base, offset
	in.cfa = is(base, offset)
}

func (in *interpreter) place(column uint64, l location) {
	if column == in.raColumn {
		in.ra = l
	}
	if reg := in.abi.register(column); reg != in.abi.pc {
		in.set(reg, l)
	}
}

func (in *interpreter) restore(column uint64) {
	if column == in.raColumn {
		in.place(column, in.afterCIE.ra)
	} else if reg := in.abi.register(column); reg != none {
		in.set(reg, in.afterCIE.registers[reg])
	}
}

// expression copies a block of DWARF operations into the rule.
func (in *interpreter) expression(kind locationKind, r *reader) location {
	block := string(r.take(r.uleb()))
	offset := strings.Index(in.expressions, block)
	if offset < 0 {
		offset = len(in.expressions)
		in.expressions += block
	}
	if len(in.expressions) > maxExpressions {
		r.failed = true
	}
	return location{kind: kind, offset: int32(offset), size: uint16(len(block))}
}
