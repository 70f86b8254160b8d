package disasm

// ppcAccess describes a load or a store apart from its address.
type ppcAccess struct {
	access Access
	width  uint8
	kind   ppcKind
}

type ppcKind uint8

const (
	ppcOther    ppcKind = iota // no general register is moved
	ppcOne                     // RT
	ppcPair                    // RT and the next
	ppcReversed                // RT with its bytes swapped, which makes it no pointer
)

func (e *Effects) ppcMoves(a ppcAccess, rt Reg) {
	switch a.kind {
	case ppcOther:
		e.touches(a.access, a.width)
	case ppcOne:
		e.moves(a.access, a.width, rt, NoReg)
	default: // which register of a pair has the first word depends on the byte order, so neither is named
		e.touches(a.access, a.width)
		regs := RegSet(0).With(rt)
		if a.kind == ppcPair {
			regs = regs.With((rt + 1) & 31)
		}
		if a.access&Read != 0 {
			e.Writes |= regs
		}
		if a.access&Write != 0 {
			e.Reads |= regs
		}
	}
}

// ppcClassic holds the accesses under primary opcodes 32 to 55, where each odd opcode is the updating form of
// the one before. The indexed forms, and the prefixed ones, follow the same order.
var ppcClassic = [12]ppcAccess{
	{Read, 4, ppcOne}, {Read, 1, ppcOne}, {Write, 4, ppcOne}, {Write, 1, ppcOne},
	{Read, 2, ppcOne}, {Read, 2, ppcOne}, {Write, 2, ppcOne}, {},
	{Read, 4, ppcOther}, {Read, 8, ppcOther}, {Write, 4, ppcOther}, {Write, 8, ppcOther},
}

// ppcDisplaced sets the effects of a load or store at a displacement, and reports whether w is one.
func (e *Effects) ppcDisplaced(w word) bool {
	var a ppcAccess
	op, sub := w.U(26, 6), w.U(0, 2)
	disp, update := w.S(2, 14)*4, false
	switch {
	case op == 46 || op == 47: // lmw, stmw
		e.based(ppcBase(w), w.S(0, 16))
		e.touches(readOrWrite(op == 46), 4*uint8(32-gpr(w, 21)))
		if regs := RegSet(uint32(1<<32-1) << gpr(w, 21)); op == 46 {
			e.Writes = regs
		} else {
			e.Reads |= regs
		}
		return true
	case op >= 32 && op <= 55:
		a, disp, update = ppcClassic[op/2-16], w.S(0, 16), op&1 != 0
	case op == 58 && sub == 2: // lwa
		a = ppcAccess{Read, 4, ppcOne}
	case op == 62 && sub == 2: // stq
		a = ppcAccess{Write, 16, ppcPair}
	case op == 58 || op == 62: // ld, std
		a, update = ppcAccess{readOrWrite(op == 58), 8, ppcOne}, sub == 1
	case op == 56: // lq
		a, disp = ppcAccess{Read, 16, ppcPair}, disp&^15
	case op == 6: // lxvp, stxvp
		a, disp = ppcAccess{readOrWrite(sub == 0), 32, ppcOther}, disp&^15
	case op == 61 && sub == 1: // lxv, stxv
		a, disp = ppcAccess{readOrWrite(!w.Bit(2)), 16, ppcOther}, disp&^15
	case op == 57 || op == 61: // lfdp, lxsd, lxssp and their stores
		a = ppcAccess{readOrWrite(op == 57), [4]uint8{16, 0, 8, 4}[sub], ppcOther}
	default:
		return false
	}
	e.based(ppcBase(w), disp)
	e.ppcMoves(a, gpr(w, 21))
	if update {
		e.steps(disp)
	}
	return true
}

// ppcIndexed sets the effects of an access under primary opcode 31, and reports whether w is one.
func (e *Effects) ppcIndexed(w word) bool {
	op, rb := w.U(1, 10), gpr(w, 11)
	a, update := ppcIndexedAccess(op)
	if a.access == 0 {
		return false
	}
	switch op {
	case 269, 301, 397, 429: // lxvl and the like, where RB holds a length
		e.reads(rb)
		rb = NoReg
	case 582, 614, 710, 742: // lwat and the like, where it is a function code
		rb = NoReg
	}
	e.indexed(ppcBase(w), rb, 1)
	e.ppcMoves(a, gpr(w, 21))
	if update {
		e.steps(0)
	}
	if op == 533 || op == 597 { // the string loads can fill every register
		e.Writes = 1<<32 - 1
	}
	return true
}

func ppcIndexedAccess(op int64) (a ppcAccess, update bool) {
	if op&31 == 23 && op>>6 < int64(len(ppcClassic)) {
		return ppcClassic[op>>6], op&32 != 0
	}
	// In most of the families below, a store is its load plus 128.
	access := readOrWrite(op&128 == 0)
	switch op {
	case 21, 53, 149, 181: // ldx, stdx
		return ppcAccess{access, 8, ppcOne}, op&32 != 0
	case 341, 373: // lwax
		return ppcAccess{Read, 4, ppcOne}, op == 373
	case 52, 694, 853, 981: // lbarx, lbzcix
		a = ppcAccess{access, 1, ppcOne}
	case 116, 726, 821, 949:
		a = ppcAccess{access, 2, ppcOne}
	case 20, 150, 789, 917:
		a = ppcAccess{access, 4, ppcOne}
	case 84, 214, 885, 1013:
		a = ppcAccess{access, 8, ppcOne}
	case 276, 182: // lqarx
		a = ppcAccess{access, 16, ppcPair}
	case 790, 918: // lhbrx
		a = ppcAccess{access, 2, ppcReversed}
	case 534, 662:
		a = ppcAccess{access, 4, ppcReversed}
	case 532, 660:
		a = ppcAccess{access, 8, ppcReversed}
	case 582, 710: // lwat
		a = ppcAccess{Read | Write, 4, ppcPair}
	case 614, 742:
		a = ppcAccess{Read | Write, 8, ppcPair}
	case 7, 135, 13, 141, 781, 909: // lvebx, lxvrbx, lxsibzx
		a = ppcAccess{access, 1, ppcOther}
	case 39, 167, 45, 173, 813, 941:
		a = ppcAccess{access, 2, ppcOther}
	case 71, 199, 77, 205, 12, 76, 140, 364, 524, 652, 855, 887, 983:
		a = ppcAccess{access, 4, ppcOther}
	case 109, 237, 332, 588, 716:
		a = ppcAccess{access, 8, ppcOther}
	case 103, 231, 359, 487, 268, 396, 780, 908, 812, 940, 844, 972, 876, 1004, 791, 919:
		a = ppcAccess{access, 16, ppcOther}
	case 333, 461: // lxvpx
		a = ppcAccess{access, 32, ppcOther}
	case 269, 301, 397, 429, 533, 597, 1014: // lxvl, lswx, dcbz
		a = ppcAccess{access, 0, ppcOther}
	case 278, 246: // dcbt, dcbtst
		a = ppcAccess{Read, 0, ppcOther}
	}
	return a, false
}

// ppcPrefixed sets e to the effects of the prefixed instruction at addr.
func (e *Effects) ppcPrefixed(prefix, w word, addr Addr) {
	e.reset()
	if prefix.Bit(24) { // on vector registers only
		return
	}
	if ppcIsRelative(prefix) {
		e.Mem.Disp = int64(addr) + ppcLongOffset(prefix, w)
	} else {
		e.based(ppcBase(w), ppcLongOffset(prefix, w))
	}
	op, rt := w.U(26, 6), gpr(w, 21)
	access := readOrWrite(op&4 == 0)
	switch {
	case op == 14: // paddi
		e.addressTo(rt)
	case prefix.Bit(25):
		e.ppcMoves(ppcClassic[op/2-16], rt)
	case op == 41: // plwa
		e.moves(Read, 4, rt, NoReg)
	case op < 48: // plxsd, plxssp
		e.touches(access, 8>>(op&1))
	case op < 56: // plxv
		e.touches(access, 16)
	default: // plq, pld, plxvp
		e.ppcMoves([4]ppcAccess{{access, 16, ppcPair}, {access, 8, ppcOne}, {access, 32, ppcOther}}[op&3], rt)
	}
}
