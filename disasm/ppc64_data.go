package disasm

import "debug/elf"

const (
	ppcBctr = 0x4e800420
	ppcAttn = 0x00000200
)

// ppcData returns how many bytes of data start at run[at:]. PowerPC has no mapping symbols, though compilers put
// a traceback table after each function and a jump table after its bctr. Apart from attn, no instruction has a
// primary opcode of zero, which makes both easy to tell.
func ppcData(run []byte, at int, order elf.Data) int {
	if at >= 4 && readWord(run[at-4:], order) == ppcBctr {
		end := at
		for ; end+4 <= len(run); end += 4 { // each entry is the distance from the table to a case
			offset := readWord(run[end:], order).S(0, 32)
			if offset == 0 || offset%4 != 0 || offset < -int64(at) || offset >= 1<<26 {
				break
			}
		}
		if end > at {
			return end - at
		}
	}
	switch w := readWord(run[at:], order); {
	case w == 0:
		return 4 + ppcTraceback(run[at+4:], order)
	case w < 1<<26 && w != ppcAttn:
		return 4
	}
	return 0
}

// ppcTraceback returns the size of the traceback table that follows a word of zeros, or zero if t starts with
// none. Its fixed part is version 0, a language, flags, and counts of saved registers and of parameters.
func ppcTraceback(t []byte, order elf.Data) int {
	const lastLanguage = 14
	fixed := 8
	switch {
	case len(t) < fixed:
	case t[0] == 0 && t[1] <= lastLanguage && t[2]&^0x02 == 0 && t[3]&^0x23 == 0 && t[6]|t[7] == 0 && (t[3] != 0 || t[4] == 0):
		return fixed // a compiler's, with flags only for floating point, alloca and saved registers
	case readWord(t, order)&^0x400 == 0x000c2040:
		// The C library's assembler code adds the function's size, and its name after a length. It writes the
		// fixed part as one number, whose half of zeros comes first in little-endian order.
		if order == elf.ELFDATA2LSB {
			fixed = 4
		}
		if name := fixed + 6; name <= len(t) {
			size := (name + int(Arch{Data: order}.ByteOrder().Uint16(t[name-2:])) + 3) &^ 3
			if size <= len(t) {
				return size
			}
		}
	}
	return 0
}
