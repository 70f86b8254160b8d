package unwind

import "cmp"

// The operations of DWARF expressions, DW_OP_*, that call frame information may use.
const (
	opDeref      = 0x06
	opConst1u    = 0x08
	opConst8s    = 0x0f
	opConstu     = 0x10
	opConsts     = 0x11
	opDup        = 0x12
	opDrop       = 0x13
	opOver       = 0x14
	opPick       = 0x15
	opSwap       = 0x16
	opRot        = 0x17
	opAbs        = 0x19
	opAnd        = 0x1a
	opDiv        = 0x1b
	opMinus      = 0x1c
	opMod        = 0x1d
	opMul        = 0x1e
	opNeg        = 0x1f
	opNot        = 0x20
	opOr         = 0x21
	opPlus       = 0x22
	opPlusUconst = 0x23
	opShl        = 0x24
	opShr        = 0x25
	opShra       = 0x26
	opXor        = 0x27
	opBra        = 0x28
	opEq         = 0x29
	opGe         = 0x2a
	opGt         = 0x2b
	opLe         = 0x2c
	opLt         = 0x2d
	opNe         = 0x2e
	opSkip       = 0x2f
	opLit0       = 0x30
	opLit31      = 0x4f
	opBreg0      = 0x70
	opBreg31     = 0x8f
	opBregx      = 0x92
	opDerefSize  = 0x94
	opNop        = 0x96
)

// maxOperations ends an expression that loops.
const maxOperations = 256

// evaluator is the stack machine of DWARF expressions.
type evaluator struct {
	*thread
	code   reader
	whole  Section
	values [16]uint64
	depth  int
}

// evaluate runs an expression, on a stack that starts with the CFA once that is known.
func (t *thread) evaluate(expression []byte) (uint64, bool) {
	e := evaluator{thread: t, whole: Section{Data: expression}}
	e.code = e.whole.readerAt(t.arch, 0)
	if cfa, known := t.regs.get(regCFA); known {
		e.push(cfa)
	}
	for range maxOperations {
		if len(e.code.Data) == 0 || e.code.failed {
			result := e.pop()
			return result, !e.code.failed
		}
		e.step(e.code.byte())
	}
	return 0, false
}

func (e *evaluator) require(ok bool) bool {
	e.code.failed = e.code.failed || !ok
	return ok
}

func (e *evaluator) push(v uint64) {
	if e.require(e.depth < len(e.values)) {
		e.values[e.depth] = e.abi.wrap(v)
		e.depth++
	}
}

func (e *evaluator) pushKnown(v uint64, known bool) {
	e.require(known)
	e.push(v)
}

func (e *evaluator) pick(index int) uint64 {
	if !e.require(index < e.depth) {
		return 0
	}
	return e.values[e.depth-1-index]
}

func (e *evaluator) pop() uint64 {
	v := e.pick(0)
	e.depth = max(0, e.depth-1)
	return v
}

func (e *evaluator) signed(v uint64) int64 { return signExtend(v, 8*uint64(e.abi.word)) }

func (e *evaluator) pushRegister(number uint64) {
	value, known := e.regs.get(e.abi.register(number))
	if e.abi.pc != none && number == uint64(e.abi.pc) {
		value, known = e.regs.PC, true
	}
	e.pushKnown(value+uint64(e.code.sleb()), known)
}

func (e *evaluator) step(op byte) {
	r := &e.code
	switch {
	case op >= opLit0 && op <= opLit31:
		e.push(uint64(op - opLit0))
	case op >= opBreg0 && op <= opBreg31:
		e.pushRegister(uint64(op - opBreg0))
	case op >= opConst1u && op <= opConst8s && op&1 == 0:
		e.push(r.uint(1 << ((op - opConst1u) / 2)))
	case op >= opConst1u && op <= opConst8s:
		e.push(uint64(r.int(1 << ((op - opConst1u) / 2))))
	default:
		e.named(op)
	}
}

func (e *evaluator) named(op byte) {
	r := &e.code
	switch op {
	case opNop:
	case opConstu:
		e.push(r.uleb())
	case opConsts:
		e.push(uint64(r.sleb()))
	case opBregx:
		e.pushRegister(r.uleb())
	case opDeref:
		e.pushKnown(e.load(e.pop(), uint64(e.abi.word)))
	case opDerefSize:
		e.pushKnown(e.load(e.pop(), uint64(r.byte())))
	case opDup:
		e.push(e.pick(0))
	case opOver:
		e.push(e.pick(1))
	case opPick:
		e.push(e.pick(int(r.byte())))
	case opDrop:
		e.pop()
	case opSwap:
		top, second := e.pop(), e.pop()
		e.push(top)
		e.push(second)
	case opRot:
		top, second, third := e.pop(), e.pop(), e.pop()
		e.push(top)
		e.push(third)
		e.push(second)
	case opAbs:
		v := e.signed(e.pop())
		e.push(uint64(max(v, -v)))
	case opNeg:
		e.push(-e.pop())
	case opNot:
		e.push(^e.pop())
	case opPlusUconst:
		e.push(e.pop() + r.uleb())
	case opSkip, opBra:
		distance := r.int(2)
		if (op == opSkip || e.pop() != 0) && !r.failed {
			*r = e.whole.readerAt(e.arch, uint64(r.Addr)+uint64(distance))
		}
	default:
		right, left := e.pop(), e.pop()
		e.pushKnown(e.binary(op, left, right))
	}
}

func (e *evaluator) binary(op byte, a, b uint64) (result uint64, ok bool) {
	var holds bool
	switch op {
	case opAnd:
		return a & b, true
	case opOr:
		return a | b, true
	case opXor:
		return a ^ b, true
	case opPlus:
		return a + b, true
	case opMinus:
		return a - b, true
	case opMul:
		return a * b, true
	case opDiv:
		return uint64(e.signed(a) / cmp.Or(e.signed(b), 1)), b != 0
	case opMod:
		return a % cmp.Or(b, 1), b != 0
	case opShl:
		return a << b, true
	case opShr:
		return a >> b, true
	case opShra:
		return uint64(e.signed(a) >> b), true
	case opEq:
		holds = a == b
	case opNe:
		holds = a != b
	case opGe:
		holds = e.signed(a) >= e.signed(b)
	case opGt:
		holds = e.signed(a) > e.signed(b)
	case opLe:
		holds = e.signed(a) <= e.signed(b)
	case opLt:
		holds = e.signed(a) < e.signed(b)
	default:
		return 0, false
	}
	if holds {
		return 1, true
	}
	return 0, true
}
