package x86

var sizeNames = [...]string{
	1: "BYTE", 2: "WORD", 4: "DWORD", 6: "FWORD", 8: "QWORD", 10: "TBYTE", 16: "XMMWORD", 32: "YMMWORD", 64: "ZMMWORD",
}

func (p *Printer) memory(in *Inst, f *Form, op operand) {
	a := in.address(f, op)
	size, sib, relative := in.addressSize(), in.hasSIB(), in.IsRelative()
	if in.memory {
		p.usesREX |= rexB | bit(sib)*rexX
	}
	// A SIB byte that the address did not need shows as an index that is always zero, as in padding.
	indexed := a.Index != None
	if sib && !indexed {
		indexed = a.Scale > 1 || a.Base != None && a.Base&7 != RSP || a.Base == None && size == 4
		if in.long && size == 4 && a.Base == None {
			a.Disp = int64(uint32(a.Disp))
		}
	}
	absolute := a.Base == None && !indexed && !relative

	if p.Intel {
		p.sizeName(in, f, op)
	}
	if in.prefixes&prefixDS != 0 && f.flags&isIndirect != 0 { // it is notrack
		a.Segment = DefaultSegment
	}
	switch {
	case op.field == atDest:
		a.Segment = es
	case a.Segment == DefaultSegment && (op.field == atSource || absolute && p.Intel):
		a.Segment = ds
	}
	if a.Segment != DefaultSegment {
		p.named(segmentNames[a.Segment-1])
		p.byte(':')
	}
	if absolute && (size > 2 || p.Intel || op.field == inOffset) {
		p.hex(truncate(uint64(a.Disp), size))
		return
	}

	if p.Intel {
		p.byte('[')
	} else {
		if in.dispLen != 0 {
			p.signed(a.Disp)
		}
		if absolute {
			return
		}
		p.byte('(')
	}
	if a.Base != None {
		p.general(a.Base, size)
	} else if relative {
		p.named([...]string{"eip", "rip"}[size/8])
	}
	if indexed {
		p.index(in, op, a)
	}
	if !p.Intel {
		p.byte(')')
		return
	}
	switch {
	case in.dispLen == 0:
	case a.Disp >= 0 || relative:
		p.byte('+')
		p.hex(uint64(a.Disp))
	default:
		p.signed(a.Disp)
	}
	p.byte(']')
}

func (p *Printer) sizeName(in *Inst, f *Form, op operand) {
	width := in.width(f, op)
	if width == 0 || f.flags&unsized != 0 {
		return
	}
	if width == 16 && (f.count == 1 || f.operands[0].access == Read && f.operands[0].class == general) {
		// cmpxchg16b, invept and invvpid take no vector.
		p.string("OWORD")
	} else {
		p.string(sizeNames[width])
	}
	p.string([...]string{" PTR ", " BCST "}[bit(in.evexB)])
}

func (p *Printer) index(in *Inst, op operand, a Address) {
	size := in.addressSize()
	if !p.Intel {
		p.byte(',')
	} else if a.Base != None {
		p.byte('+')
	}
	switch {
	case op.field == inVSIB:
		p.register(in, vector, a.Index, in.bytesIn(op.size))
	case a.Index == None:
		p.named([...]string{"eiz", "riz"}[size/8])
	default:
		p.general(a.Index, size)
	}
	if size > 2 {
		p.byte(",*"[bit(p.Intel)])
		p.byte('0' + a.Scale)
	}
}

func (p *Printer) signed(v int64) {
	if v < 0 {
		p.byte('-')
		v = -v
	}
	p.hex(uint64(v))
}
