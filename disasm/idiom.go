package disasm

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/hotasm/hotasm/disasm/internal/bitfield"
	"github.com/hotasm/hotasm/disasm/internal/x86"
)

// Idiom is what compilers use an instruction for. It is evidence and not proof, and is known on more architectures
// than [Effects] are.
type Idiom uint8

// The idioms.
const (
	NoIdiom     Idiom = iota
	OpensFrame        // it saves registers or makes room on the stack
	ClosesFrame       // it undoes that
	Indexes           // it reads an entry of a table, or scales an index to do so
)

// Idiom returns that of instruction i. It reports false on architectures other than x86, arm64, Arm, ppc64, s390x
// and RISC-V.
func (l *Listing) Idiom(i int) (Idiom, bool) {
	if e, ok := l.Effects(i); ok {
		return e.idiom(l.Insts[i].Flow, l.Arch.StackPointer()), true
	}
	switch mode, enc := l.Insts[i].Mode, l.Encoding(i); l.Arch.Machine {
	case elf.EM_386:
		return l.i386Idiom(i), true
	case elf.EM_ARM:
		return armIdiom(mode, enc), true
	case elf.EM_S390:
		return s390Idiom(bitfield.Top48(enc)), true
	case elf.EM_RISCV:
		return riscvIdiom(enc), true
	default:
		return NoIdiom, false
	}
}

func (e *Effects) idiom(flow Flow, sp Reg) Idiom {
	switch {
	case flow == Next && e.Writes.Has(sp):
		return frameIdiom(e.Op == Load || e.Op == Address && (e.Mem.Base != sp || e.Mem.Disp > 0))
	case e.Access == Read && e.Mem.Index != NoReg:
		return Indexes
	}
	return NoIdiom
}

func frameIdiom(closes bool) Idiom {
	if closes {
		return ClosesFrame
	}
	return OpensFrame
}

// i386Idiom tells an epilogue from the popping of a call's arguments, and of the address that a call has just pushed.
func (l *Listing) i386Idiom(i int) Idiom {
	const esp = 4
	var enc x86.Inst
	if !enc.Decode(l.Encoding(i), false) || enc.Encoding != x86.Legacy || enc.Map != x86.OneByte {
		return NoIdiom
	}
	popsAddress := i > 0 && l.Insts[i-1].Flow == Call && l.Insts[i-1].Target == l.Insts[i].Addr
	beforeJump := i+1 < len(l.Insts) && l.Insts[i+1].Flow == Jump
	switch enc.Opcode {
	case 0x53, 0x55, 0x56, 0x57: // push of a register that the callee saves
		return OpensFrame
	case 0x5b, 0x5d, 0x5e, 0x5f, 0xc9: // pop of one, leave
		if !popsAddress {
			return ClosesFrame
		}
	case 0x81, 0x83:
		if enc.ModRM == 0xe8|esp { // sub
			return OpensFrame
		}
		if enc.ModRM == 0xc0|esp && beforeJump { // add
			return ClosesFrame
		}
	case 0x03, 0x8b, 0xff: // add, mov, jmp
		indexed := func(op x86.Operand) bool { return op.Kind == x86.Memory && op.Address.Index != x86.None }
		if form := enc.Form(); form != nil && slices.ContainsFunc(enc.AppendOperands(nil, form), indexed) {
			return Indexes
		}
	}
	return NoIdiom
}

func armIdiom(mode Mode, enc []byte) Idiom {
	switch {
	case mode == Native && len(enc) == 4:
		return a32Idiom(readWord(enc, elf.ELFDATA2LSB))
	case mode == Thumb && len(enc) == 4:
		w := readWord(enc, elf.ELFDATA2LSB)
		return thumb32Idiom(w&0xffff<<16 | w>>16)
	case mode == Thumb && len(enc) == 2:
		return thumb16Idiom(word(binary.LittleEndian.Uint16(enc)))
	}
	return NoIdiom
}

func a32Idiom(w word) Idiom {
	switch {
	case w.Is(0x0fff0000, 0x092d0000), w.Is(0x0fff0000, 0x052d0000), w.Is(0x0ffff000, 0x024dd000): // push, sub sp
		return OpensFrame
	case w.Is(0x0fff0000, 0x08bd0000), w.Is(0x0fff0000, 0x049d0000), w.Is(0x0ffff000, 0x028dd000): // pop, add sp
		return ClosesFrame
	case w.Is(0x0ff00ff0, 0x07900100), w.Is(0x0ff0f000, 0x0080f000): // ldr with lsl #2, add pc
		return Indexes
	}
	return NoIdiom
}

func thumb32Idiom(w word) Idiom {
	switch {
	case w.Is(0xffff0000, 0xe92d0000), w.Is(0xffff0f00, 0xf84d0d00): // push
		return OpensFrame
	case w.Is(0xffff0000, 0xe8bd0000), w.Is(0xffff0f00, 0xf85d0b00): // pop
		return ClosesFrame
	case w.Is(0xfff0ffe0, 0xe8d0f000), w.Is(0xfff00ff0, 0xf8500020): // tbb, tbh, ldr with lsl #2
		return Indexes
	}
	return NoIdiom
}

func thumb16Idiom(w word) Idiom {
	switch {
	case w.Is(0xf600, 0xb400): // push, pop
		return frameIdiom(w.Bit(11))
	case w.Is(0xff00, 0xb000): // add sp, sub sp
		return frameIdiom(!w.Bit(7))
	case w.Is(0xfd87, 0x4487): // add or mov to the PC, where a tail call would be bx
		return Indexes
	}
	return NoIdiom
}

func s390Idiom(w word) Idiom {
	const sp, fp = 15, 11
	index, base := w.U(32, 4), w.U(28, 4)
	switch op := w.U(40, 8)<<8 | w.U(0, 8); {
	case op == 0xeb24 && base == sp, op == 0xeb04 && (base == sp || base == fp): // stmg, lmg
		return frameIdiom(op == 0xeb04)
	case w.U(32, 16) == 0xa7fb: // aghi %r15
		return frameIdiom(w.S(16, 16) > 0)
	case op == 0xe371 && w.U(36, 4) == sp: // lay %r15
		return frameIdiom(w.S(8, 8) >= 0)
	case w.U(20, 28) == 0xb3cd00f: // lgdr %r15
		return ClosesFrame
	case index == 0 || base == 0:
	case op == 0xe304, op == 0xe308, op == 0xe314, op == 0xe318, op == 0xe347, op == 0x4700: // lg, ag, lgf, agf, bic, bc
		return Indexes
	}
	return NoIdiom
}

// riscvIdiom takes a shift by two or three for an index, since no load has one.
func riscvIdiom(enc []byte) Idiom {
	var padded [4]byte
	copy(padded[:], enc)
	switch w := readWord(padded[:], elf.ELFDATA2LSB); {
	case w.Is(0xfffff, 0x10113): // addi sp,sp
		return frameIdiom(!w.Bit(31))
	case w.Is(0x8f83, 0x0101) && (w.U(13, 2) == 0 || w.U(13, 2) == 3): // c.addi sp, c.addi16sp
		return frameIdiom(!w.Bit(12))
	case w.Is(0xffe0707f, 0x00201013), w.Is(0xf07b, 0x000a): // slli, c.slli
		return Indexes
	case w.Is(0xfff0707f, 0x01e05013), w.Is(0xfc7f, 0x8079): // srli, c.srli by 30, after 32 the other way
		return Indexes
	case w.Is(0xfe005077, 0x20004033): // sh2add, sh3add
		return Indexes
	}
	return NoIdiom
}
