package external

import (
	"bytes"
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

func isPrefix(word []byte) bool {
	switch string(word) {
	case "lock", "rep", "repe", "repz", "repne", "repnz", "bnd", "notrack", "xacquire", "xrelease", "wait", "fwait",
		"data16", "data32", "addr16", "addr32", "cs", "ds", "es", "fs", "gs", "ss":
		return true
	}
	// rex.W and rex64, and hints to the assembler such as {vex} and {rex2 0x10}.
	return bytes.HasPrefix(word, []byte("rex")) || word[0] == '{' || word[len(word)-1] == '}'
}

// JoinPrefixes makes one instruction of the x86 prefixes that a decoder returns on their own, as LLVM does
// with lock, and the instruction that follows them.
func JoinPrefixes(decode Decoder) Decoder {
	var joined []byte
	return func(code []byte, addr disasm.Addr) ([]byte, int) {
		text, length := decode(code, addr)
		for 0 < length && length < len(code) && endsInPrefix(text) {
			joined = append(append(joined[:0], text...), ' ')
			rest, n := decode(code[length:], addr+disasm.Addr(length))
			if n == 0 {
				return nil, 0
			}
			joined = append(joined, rest...)
			text, length = joined, length+n
		}
		return text, length
	}
}

func endsInPrefix(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && isPrefix(text[bytes.LastIndexAny(text, " \t")+1:])
}

// Escaped is an x86 instruction whose opcode follows the byte 0F.
type Escaped struct {
	Selector      byte // the last of the prefixes 66, F2 and F3, which can choose another instruction; or zero
	Opcode, ModRM byte
}

// Registers reports whether ModRM names no memory.
func (e Escaped) Registers() bool { return e.ModRM >= 0xc0 }

// Declining returns a decoder that declines the x86 instructions that decode is known to misread. New
// instructions are often an old one with a prefix, which an older decoder ignores without a word.
func Declining(decode Decoder, arch disasm.Arch, misreads func(Escaped) bool) Decoder {
	return func(code []byte, addr disasm.Addr) ([]byte, int) {
		if e, ok := escaped(code, arch); ok && misreads(e) {
			return nil, 0
		}
		return decode(code, addr)
	}
}

func escaped(code []byte, arch disasm.Arch) (e Escaped, ok bool) {
	for i, b := range code {
		switch b {
		case 0x66, 0xf2, 0xf3:
			e.Selector = b
		case 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67, 0xf0:
		case 0x0f:
			var next [2]byte
			n := copy(next[:], code[i+1:])
			e.Opcode, e.ModRM = next[0], next[1]
			return e, n > 0
		default:
			rex := b&0xf0 == 0x40 && arch.Machine == elf.EM_X86_64
			if !rex {
				return e, false
			}
		}
	}
	return e, false
}
