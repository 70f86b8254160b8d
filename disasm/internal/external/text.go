package external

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
	// LLVM puts directives, on lines of their own, around a MIPS instruction that needs a later release.
	if bytes.HasPrefix(raw, []byte("\t.set\t")) {
		for line := range bytes.Lines(raw) {
			if !bytes.HasPrefix(line, []byte("\t.set\t")) {
				raw = line
			}
		}
	}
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
		text = text[:end+comma+1]
		if !d.tight {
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
			text = append(text, ' ')
			gap = false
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
