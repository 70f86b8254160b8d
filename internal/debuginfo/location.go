package debuginfo

import "github.com/hotasm/hotasm/disasm"

// The operations of a location expression that say where something is without the program's state.
const (
	opAddr          = 0x03
	opConst4u       = 0x0c
	opConst8u       = 0x0e
	opConstu        = 0x10
	opPlusUconst    = 0x23
	opReg0          = 0x50
	opBreg0         = 0x70
	opRegx          = 0x90
	opFbreg         = 0x91
	opPiece         = 0x93
	opFormTLS       = 0x9b
	opCallFrameCFA  = 0x9c
	opStackValue    = 0x9f
	opAddrx         = 0xa1
	opConstx        = 0xa2
	opGNUPushTLS    = 0xe0
	opGNUUninit     = 0xf0
	opGNUAddrIndex  = 0xfb
	opGNUConstIndex = 0xfc

	directRegisters = 32 // that have a reg and a breg operation of their own
)

// CFA stands for the canonical frame address where a register is expected: the stack pointer before the call.
const CFA disasm.Reg = 0xfe

type storage uint8

const (
	nowhere   storage = iota
	computed          // the value is reg + offset
	inMemory          // at reg + offset
	inFrame           // at the frame base + offset
	static            // at the address offset
	perThread         // at offset in the thread's block
)

// piece is where some bytes of a variable are.
type piece struct {
	storage    storage
	reg        disasm.Reg
	offset     int64
	from, size uint64 // in the variable; size is zero for all of it
}

// eachPiece visits the parts of a location, up to the first that takes more than an addition to work out.
func (u *unit) eachPiece(expr []byte, visit func(piece)) {
	r := u.object.data.reader(expr, 0)
	var p piece
	for r.more() {
		op := r.u8()
		switch {
		case op == opPiece:
			p.size = r.uleb()
			if p.storage != nowhere {
				visit(p)
			}
			p = piece{from: p.from + p.size}
		case op == opGNUUninit:
		case p.storage == nowhere:
			if !u.startPiece(&p, op, &r) {
				return
			}
		case op == opPlusUconst && p.storage != computed:
			p.offset += int64(r.uleb())
		case op == opStackValue && p.storage == inMemory:
			p.storage = computed
		case op == opStackValue:
			p.storage = nowhere
		case (op == opFormTLS || op == opGNUPushTLS) && p.storage == static:
			p.storage = perThread
		default:
			return
		}
	}
	if p.storage != nowhere && !r.failed {
		visit(p)
	}
}

// startPiece reads the first operation of a piece, and reports whether it knows it.
func (u *unit) startPiece(p *piece, op uint8, r *reader) bool {
	switch {
	case op-opReg0 < directRegisters:
		p.storage, p.reg = computed, disasm.Reg(op-opReg0)
	case op-opBreg0 < directRegisters:
		p.storage = inMemory
		p.reg = disasm.Reg(op - opBreg0)
		p.offset = r.sleb()
	case op == opRegx: // no general-purpose register
		r.uleb()
	case op == opFbreg:
		p.storage, p.offset = inFrame, r.sleb()
	case op == opCallFrameCFA:
		p.storage, p.reg = inMemory, CFA
	case op == opAddr:
		p.storage, p.offset = static, int64(r.uint(u.addrSize))
	case op == opAddrx || op == opGNUAddrIndex || op == opConstx || op == opGNUConstIndex:
		addr, err := u.indexedAddress(r.uleb())
		p.storage, p.offset = static, int64(addr)
		return err == nil
	case op == opConst4u:
		p.storage, p.offset = static, int64(r.uint(4))
	case op == opConst8u:
		p.storage, p.offset = static, int64(r.uint(8))
	case op == opConstu:
		p.storage, p.offset = static, int64(r.uleb())
	default:
		return false
	}
	return true
}

// wholePiece returns a location that is in one place.
func (u *unit) wholePiece(v value) (whole piece) {
	if v.isBlock() {
		u.eachPiece(u.block(v), func(p piece) {
			if p.size == 0 {
				whole = p
			}
		})
	}
	return whole
}
