package disasm

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm/internal/x86"
)

func (l *Listing) splitX86(run []byte, addr Addr) {
	long := l.Arch.Machine == elf.EM_X86_64 // x32 too, whose class is that of i386
	insts := l.Insts
	var enc x86.Inst
	for len(run) > 0 {
		valid := enc.Decode(run, long)
		insts = append(insts, Inst{})
		in := &insts[len(insts)-1]
		in.Addr, in.Len = addr, enc.Len
		run, addr = run[enc.Len:], in.End()
		if !valid {
			if len(run) == 0 {
				in.Mode = Data // cut short, as where a symbol starts within padding: no backend need be asked
			}
			continue
		}
		if enc.IsRelative() {
			in.Ref, in.Target = Operand, Addr(enc.Relative(uint64(addr)))
		}
		if enc.Encoding == x86.Legacy {
			x86Flow(in, &enc)
		}
	}
	l.Insts = insts
}

func x86Flow(in *Inst, enc *x86.Inst) {
	direct := false
	switch op := enc.Opcode; {
	case enc.Map == x86.Map0F:
		switch {
		case op&0xf0 == 0x80:
			in.Flow, in.Conditional, direct = Jump, true, true
		case op == 0x0b, op == 0xb9, op == 0xff: // ud2, ud1, ud0
			in.Flow = Stop
		case op == 0x07, op == 0x35: // sysret, sysexit
			in.Flow = Return
		}
	case enc.Map != x86.OneByte:
	case op&0xf0 == 0x70, op&0xfc == 0xe0, op == 0xc7 && enc.ModRM == 0xf8: // also loop, jrcxz and xbegin
		in.Flow, in.Conditional, direct = Jump, true, true
	case op < 0x9a:
	case op == 0xe8:
		in.Flow, direct = Call, true
	case op == 0xe9, op == 0xeb:
		in.Flow, direct = Jump, true
	case op == 0xc3, op == 0xc2, op == 0xca, op == 0xcb, op == 0xcf:
		in.Flow = Return
	case op == 0xff && enc.Digit()&^1 == 2, op == 0x9a:
		in.Flow = Call
	case op == 0xff && enc.Digit()&^1 == 4, op == 0xea:
		in.Flow = Jump
	case op == 0xcc: // int3. Not hlt, which an idle kernel resumes from.
		in.Flow = Stop
	case op == 0xa1:
		if target, ok := enc.AbsoluteJump(); ok {
			in.Flow, in.Ref, in.Target = Jump, Branch, Addr(target)
		}
	}
	if direct {
		in.Ref, in.Target = Branch, Addr(enc.Target(uint64(in.End())))
	}
}
