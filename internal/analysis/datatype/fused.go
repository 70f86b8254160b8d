package datatype

import (
	"bytes"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/flow"
)

// Fused returns the instruction whose access a sample of instruction i stands for. That is i itself, except that
// x86 runs a comparison and the conditional jump after it as one operation, and reports the address of the jump.
func Fused(l *disasm.Listing, g *flow.Graph, i int) int {
	if in := &l.Insts[i]; l.Arch != disasm.AMD64 || in.Flow != disasm.Jump || !in.Conditional {
		return i
	}
	if prev, ok := g.Previous(i); ok && prev == i-1 && x86ComparesMemory(l.Encoding(prev)) {
		return prev
	}
	return i
}

// x86ComparesMemory reports whether an instruction is a cmp or a test with a memory operand.
func x86ComparesMemory(encoding []byte) bool {
	encoding = bytes.TrimLeft(encoding, "\x64\x65\x66@ABCDEFGHIJKLMNO") // segments, operand size and REX
	if len(encoding) < 2 || encoding[1]>>6 == 3 {
		return false
	}
	switch extension := encoding[1] >> 3 & 7; encoding[0] {
	case 0x38, 0x39, 0x3a, 0x3b, 0x84, 0x85:
		return true
	case 0x80, 0x81, 0x83:
		return extension == 7
	case 0xf6, 0xf7:
		return extension == 0
	}
	return false
}
