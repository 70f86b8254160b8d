package outside

import (
	"bytes"
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// dialect is the punctuation of one machine's assembly language.
type dialect struct {
	comments string // each of these characters starts a comment
	tight    bool   // GNU's tools put no space after a comma
	prefixes bool   // x86: the mnemonic may be several words
}

func dialectOf(arch disasm.Arch) dialect {
	switch arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		return dialect{comments: "#", tight: true, prefixes: true}
	case elf.EM_PPC64, elf.EM_PPC, elf.EM_S390, elf.EM_RISCV, elf.EM_MIPS:
		return dialect{comments: "#", tight: true}
	case elf.EM_AARCH64:
		return dialect{comments: "/;"}
	case elf.EM_ARM:
		return dialect{comments: "@;"}
	case elf.EM_LOONGARCH:
		return dialect{comments: "#"}
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9, elf.EM_SH:
		return dialect{comments: "!"}
	}
	return dialect{}
}

// normalise rewrites a disassembler's text, into buf, in the form that [disasm.Listing.SetText] takes. The
// result is empty if the text is the disassembler's way of saying that it does not know.
func (d dialect) normalise(buf, raw []byte, branch bool) []byte {
	text := d.clean(buf[:0], raw)
	// objdump follows an address with its name in angle brackets.
	if bytes.HasSuffix(text, []byte(">")) {
		if name := bytes.LastIndex(text, []byte(" <")); name >= 0 {
			text = text[:name]
		}
	}
	end := wordEnd(text, 0)
	for start := 0; d.prefixes && end < len(text) && isPrefix(text[start:end]); {
		start, end = end+1, wordEnd(text, end+1)
	}
	if givesUp(text, text[:end]) {
		return text[:0]
	}
	if end == len(text) {
		return text
	}
	text[end] = '\t'
	if branch {
		comma := bytes.LastIndexByte(text[end:], ',')
		if comma < 0 {
			return text[:end]
		}
		if text = text[:end+comma+1]; !d.tight {
			text = append(text, ' ')
		}
	}
	return text
}

// clean appends raw up to its comment, with one space for each gap. Anything but printable ASCII is a gap.
func (d dialect) clean(text, raw []byte) []byte {
	gap := false
	for i, c := range raw {
		if c <= ' ' || c > '~' {
			gap = len(text) > 0 && (!d.tight || text[len(text)-1] != ',')
			continue
		}
		// Without a gap before it, the character is part of an operand, as in SVE's p0/z.
		if (i == 0 || raw[i-1] <= ' ') && d.startsComment(c) {
			break
		}
		if gap {
			text, gap = append(text, ' '), false
		}
		text = append(text, c)
	}
	return text
}

func (d dialect) startsComment(c byte) bool {
	for i := range len(d.comments) {
		if d.comments[i] == c {
			return true
		}
	}
	return false
}

func wordEnd(text []byte, start int) int {
	if n := bytes.IndexByte(text[start:], ' '); n >= 0 {
		return start + n
	}
	return len(text)
}

// givesUp recognises directives such as .long, bare numbers, and the words for bytes that are no instruction.
func givesUp(text, mnemonic []byte) bool {
	if len(text) == 0 || (text[0] < 'a' || text[0] > 'z') && text[0] != '{' {
		return true
	}
	switch string(mnemonic) {
	case "unknown", "undefined", "invalid", "dc.w":
		return true
	}
	return bytes.Contains(text, []byte("bad)")) || bytes.Contains(text, []byte("bad}")) ||
		bytes.Contains(text, []byte("<und")) || bytes.Contains(text, []byte("<illegal")) || bytes.Contains(text, []byte("??"))
}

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

// X86Opcode splits an x86 encoding after its legacy and REX prefixes. The selector is the last of the
// prefixes 66, F2 and F3, which can choose among instructions that share an opcode, or zero.
func X86Opcode(code []byte, arch disasm.Arch) (selector byte, opcode []byte) {
	for i, b := range code {
		switch b {
		case 0x66, 0xf2, 0xf3:
			selector = b
		case 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67, 0xf0:
		default:
			if b&0xf0 != 0x40 || arch.Machine != elf.EM_X86_64 {
				return selector, code[i:]
			}
		}
	}
	return selector, nil
}
