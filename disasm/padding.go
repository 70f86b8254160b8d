package disasm

import (
	"bytes"
	"debug/elf"
	"slices"
)

// IsPadding reports whether instruction i is one that tools fill room with.
func (l *Listing) IsPadding(i int) bool {
	code := l.Encoding(i)
	if slices.Max(code) == 0 {
		return true
	}
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		const int3 = 0xcc
		for len(code) > 1 && (code[0] == 0x66 || code[0] == 0x2e) {
			code = code[1:]
		}
		return code[0] == 0x90 || code[0] == int3 || bytes.HasPrefix(code, []byte("\x0f\x1f")) || slices.Contains(i386Nops, string(code))
	case elf.EM_AARCH64:
		return isARM64Nop(code)
	case elf.EM_ARM:
		return slices.Contains(armNops, string(code))
	case elf.EM_PPC64, elf.EM_PPC:
		const nop, endGroup = 0x60000000, 0x60420000
		return len(code) == 4 && (l.Arch.ByteOrder().Uint32(code) == nop || l.Arch.ByteOrder().Uint32(code) == endGroup)
	case elf.EM_S390:
		return string(code) == "\x07\x07" || string(code) == "\x07\x00"
	case elf.EM_RISCV:
		return isRISCVNop(code)
	}
	return false
}

// i386Nops are what GNU as pads with there: a lea of %esi or %edi to itself.
var i386Nops = []string{
	"\x8d\x76\x00", "\x8d\x74\x26\x00", "\x8d\xb6\x00\x00\x00\x00", "\x8d\xb4\x26\x00\x00\x00\x00", "\x8d\xbc\x27\x00\x00\x00\x00",
}

// armNops are nop in its three encodings, and what stood for it before Armv6K: mov r0,r0 and Thumb's mov r8,r8.
var armNops = []string{"\x00\xbf", "\xaf\xf3\x00\x80", "\x00\xf0\x20\xe3", "\x00\x00\xa0\xe1", "\xc0\x46"}
