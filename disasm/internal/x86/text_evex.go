package x86

var roundingNames = [4]string{"{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"}

// encodingName names the encoding if an assembler would choose another for the same text.
func (p *Printer) encodingName(in *Inst, f *Form) {
	if f.flags&namesVEX != 0 {
		p.string("{vex} ")
	}
	if f.flags&hasVEXTwin == 0 || in.mask != 0 || in.evexB || in.vectorLen > 1 {
		return
	}
	if in.regHigh|in.vvvv < 16 && (in.memory || in.rex&rexX == 0) {
		p.string("{evex} ")
	}
}

// evexOperand writes operand i with the mask, broadcast or rounding that goes with it.
func (p *Printer) evexOperand(in *Inst, f *Form, i int) {
	op := f.operands[i]
	rounds := in.evexB && !in.memory && i == f.lastSource()
	// AT&T has the rounding as an operand before the vectors, and Intel as a mark on the last source.
	if rounds && !p.Intel && op.class != general {
		p.rounding(in, f)
		p.byte(',')
	}
	p.operand(in, f, op)
	if in.evexB && in.inMemory(op) && (!p.Intel || in.hidesLength(f)) {
		p.string("{1to")
		p.decimal(in.bytesIn(op.memSize) / in.elementSize(f))
		p.byte('}')
	}
	if i == 0 && in.mask != 0 {
		p.byte('{')
		p.numbered("k", in.mask)
		p.byte('}')
		if in.zeroing {
			p.string("{z}")
		}
	}
	if rounds && (p.Intel || op.class == general) {
		if !p.Intel {
			p.byte(',')
		}
		p.rounding(in, f)
	}
}

func (p *Printer) rounding(in *Inst, f *Form) {
	if f.flags&canRound != 0 {
		p.string(roundingNames[in.rounding])
	} else {
		p.string("{sae}")
	}
}

// lastSource returns the position of the last operand that is not an immediate.
func (f *Form) lastSource() int {
	return int(f.count - 1 - bit(f.operands[f.count-1].field == inImm))
}

// hidesLength reports whether a whole vector is in memory and no register shows how long it is.
func (in *Inst) hidesLength(f *Form) bool {
	hides := false
	for _, op := range f.operands[:f.count] {
		if op.field == inRM {
			hides = op.memSize == 'x'
		} else if op.size == 'x' || op.size == 'h' && in.vectorLen == 2 {
			return false
		}
	}
	return hides
}
