package x86

import (
	"math/bits"
	"slices"
)

// hasIdleREX reports whether there is a REX prefix that is not wholly accounted for by the operands.
func (p *Printer) hasIdleREX(in *Inst) bool {
	return in.rex&^rexPresent&^p.usesREX != 0 || in.rex == rexPresent && p.usesREX&rexPresent == 0
}

// insertPrefixes puts a word before the text for each prefix that the text does not yet show. It reports false
// for the combinations whose meaning is reserved, or differs between processors.
func (p *Printer) insertPrefixes(in *Inst, f *Form, mnemonicEnd uint8) bool {
	segments := in.prefixes & prefixSegments
	if in.prefixes&prefixStrayREX != 0 || segments&(segments-1) != 0 || in.prefixes&prefixRepeats == prefixRepeats {
		return false
	}
	shown := in.shownPrefixes(f)
	if f.flags&isConditional != 0 && !p.Intel && segments&(prefixCS|prefixDS) != 0 {
		end := p.n
		p.string([...]string{",pn", ",pt"}[bit(segments == prefixDS)])
		p.moveTail(end, mnemonicEnd)
		shown |= segments
	}

	end := p.n
	prefixes := in.bytes[:in.nPrefix]
	for i, b := range prefixes {
		prefix := prefixOf[b]
		repeated := slices.Contains(prefixes[i+1:], b)
		if shown&prefix != 0 && !repeated {
			continue
		}
		word := in.prefixWord(f, prefix, repeated)
		if word == "" {
			return false
		}
		p.string(word)
		p.byte(' ')
	}
	if in.Encoding == Legacy && p.hasIdleREX(in) {
		p.rexWord(in.rex)
	}
	p.moveTail(end, 0)
	return true
}

// moveTail moves the text from one position on back to an earlier one.
func (p *Printer) moveTail(from, to uint8) {
	if from != p.n {
		slices.Reverse(p.buf[to:from])
		slices.Reverse(p.buf[from:p.n])
		slices.Reverse(p.buf[to:p.n])
	}
}

// shownPrefixes returns the prefixes that the mnemonic and the operands express.
func (in *Inst) shownPrefixes(f *Form) prefixSet {
	shown := f.uses
	if in.rex&rexW != 0 && f.accepts&(byPrefix*15) != byPrefix<<pp66 {
		shown &^= prefixData // W overrides it
	}
	if in.memory || f.flags&hasAddress != 0 {
		shown |= prefixAddr
		for _, op := range f.operands[:f.count] {
			if in.inMemory(op) && op.field != atDest && in.segment() != DefaultSegment {
				shown |= prefixSegments
			}
		}
	}
	if f.flags&isIndirect != 0 {
		shown &^= prefixDS
	}
	return shown
}

// prefixWord returns the name of a prefix that is not shown otherwise, or "" if it should not be there.
func (in *Inst) prefixWord(f *Form, prefix prefixSet, repeated bool) string {
	branches := f.flags&(isBranch|isIndirect) != 0 || f.Role == Return
	switch prefix {
	case prefixData: // padding: a second one, or one that W overrides in a sequence for thread-local storage
		if repeated || in.rex&rexW != 0 && (f.Role == LoadAddress || f.Role == Move || f.Role == Call) {
			return "data16"
		}
	case prefixAddr: // padding, from a linker that made a call direct or from hand-tuned code
		return [...]string{"addr16", "addr32"}[bit(in.long)]
	case prefixLock:
		if op := f.operands[0]; in.memory && op.access == Read|Write && op.class <= general {
			return "lock"
		}
	case prefixRepz:
		if f.flags&repeatsPlain != 0 && !repeated {
			return "rep"
		} else if f.Role == String || f.Role == Return {
			return "repz"
		}
	case prefixRepnz:
		if f.Role == String {
			return "repnz"
		} else if branches && !repeated && in.takesBounds() {
			return "bnd"
		}
	default:
		if f.flags&hasAddress != 0 { // which disassemblers write in several ways
			return ""
		}
		if prefix == prefixDS && f.flags&isIndirect != 0 && !repeated {
			if f.operands[0].size == 'p' { // a far branch is always tracked
				return ""
			}
			return "notrack"
		}
		return segmentNames[bits.TrailingZeros16(uint16(prefix))]
	}
	return ""
}

// takesBounds tells the near branches, to which MPX gave a prefix, from loop, jrcxz and xbegin.
func (in *Inst) takesBounds() bool { return in.Opcode&0xfc != 0xe0 && in.Opcode != 0xc7 }

func (p *Printer) rexWord(rex uint8) {
	p.string("rex")
	if rex != rexPresent {
		p.byte('.')
	}
	for i := range 4 {
		if rex&(rexW>>i) != 0 {
			p.byte("WRXB"[i])
		}
	}
	p.byte(' ')
}
