package disasm

// The architectures in this file get their flow and targets here, and their text from external backends.
// On MIPS and SPARC a branch takes effect one instruction late; the flow is on the branch itself.

func loongFlow(in *Inst, w word) {
	switch op := w.U(26, 6); {
	case op >= 0x10 && op <= 0x12: // beqz, bnez, bceqz
		in.branch(Jump, (w.S(0, 5)<<16|w.U(10, 16))*4, true)
	case w == 0x4c000020: // jirl zero, ra, 0
		in.Flow = Return
	case op == 0x13: // jirl
		in.Flow = jumpOrCall(w.U(0, 5) != 0)
	case op == 0x14, op == 0x15: // b, bl
		in.branch(jumpOrCall(op == 0x15), (w.S(0, 10)<<16|w.U(10, 16))*4, false)
	case op >= 0x16 && op <= 0x1b: // beq to bgeu
		in.branch(Jump, w.S(10, 16)*4, true)
	case w.Is(0xffff8000, 0x002a0000): // break
		in.Flow = Stop
	case w.Is(0xfe000000, 0x18000000): // pcaddi
		in.refer(w.S(5, 20) * 4)
	}
}

// mipsFlow knows the branches of releases 1 to 5. Release 6 reuses some of their opcodes, which an ELF header's
// machine does not tell.
func mipsFlow(in *Inst, w word) {
	const returnAddress = 31
	rs, rt, offset := w.U(21, 5), w.U(16, 5), 4+w.S(0, 16)*4
	switch op := w.U(26, 6); op {
	case 0:
		switch function := w.U(0, 6); {
		case function == 9 && w.U(11, 5) != 0: // jalr
			in.Flow = Call
		case function&^1 == 8 && rs == returnAddress:
			in.Flow = Return
		case function&^1 == 8:
			in.Flow = Jump
		case function == 13: // break
			in.Flow = Stop
		}
	case 1: // bltz, bgez and their forms that link; bgez of the zero register is always taken
		if rt&0b01100 == 0 {
			in.branch(jumpOrCall(rt >= 16), offset, rs != 0 || rt&1 == 0)
		}
	case 2, 3: // j and jal stay within a region of 256 MB
		in.branch(jumpOrCall(op == 3), 0, false)
		in.Target = (in.Addr+4)&^(1<<28-1) | Addr(w.U(0, 26)*4)
	case 4, 5, 6, 7, 20, 21, 22, 23:
		in.branch(Jump, offset, op != 4 || rs != rt)
	case 17, 18: // on a coprocessor's condition
		if rs == 8 {
			in.branch(Jump, offset, true)
		}
	}
}

func sparcFlow(in *Inst, w word) {
	const always = 8
	switch {
	case w.U(30, 2) == 1:
		in.branch(Call, w.S(0, 30)*4, false)
	case w.Is(0xc1c00000, 0): // illtrap
		in.Flow = Stop
	case w.Is(0xc0c00000, 0x00400000): // on condition codes, with a prediction
		in.branch(Jump, w.S(0, 19)*4, w.U(25, 4) != always)
	case w.Is(0xc0c00000, 0x00800000): // and without
		in.branch(Jump, w.S(0, 22)*4, w.U(25, 4) != always)
	case w.Is(0xd1c00000, 0x00c00000): // on a register
		in.branch(Jump, (w.S(20, 2)<<14|w.U(0, 14))*4, true)
	case w.Is(0xd1c00000, 0x10c00000): // compare and branch
		in.branch(Jump, (w.S(19, 2)<<8|w.U(5, 8))*4, true)
	case w.Is(0xfffbfffb, 0x81c3e008), w.Is(0xc1f80000, 0x81c80000): // ret, retl, return
		in.Flow = Return
	case w.Is(0xc1f80000, 0x81c00000): // jmpl
		in.Flow = jumpOrCall(w.U(25, 5) != 0)
	}
}
