package disasm_test

import (
	"encoding/hex"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

func TestProduct(t *testing.T) {
	const none = disasm.NoReg
	for _, c := range []struct {
		arch        disasm.Arch
		text, code  string
		dst, addend disasm.Reg
		factor      int64
	}{
		{disasm.AMD64, "shl $4,%r9", "49c1e104", 9, none, 16},
		{disasm.AMD64, "imul $24,%rsi,%rcx", "486bce18", 2, none, 24},
		{disasm.AMD64, "imul $1000,%rsi,%r8", "4c69c6e8030000", 8, none, 1000},
		{disasm.AMD64, "shr $4,%rax", "48c1e804", 0, none, 0},
		{disasm.ARM64, "lsl x1, x2, #4", "41ec7cd3", 1, none, 16},
		{disasm.ARM64, "sbfiz x1, x2, #3, #32", "417c7d93", 1, none, 8},
		{disasm.ARM64, "lsr x1, x2, #4", "41fc44d3", 0, none, 0},
		{disasm.ARM64, "madd x0, x1, x2, x3", "200c029b", 0, 3, 1},
		{disasm.PPC64LE, "sldi 4,5,4", "e426a478", 4, none, 16},
		{disasm.PPC64LE, "mulli 4,5,24", "1800851c", 4, none, 24},
		{disasm.PPC64LE, "srdi 4,5,4", "02e1a478", 0, none, 0},
	} {
		code, _ := hex.DecodeString(c.code)
		p, _ := disasm.Decode(disasm.Code{Arch: c.arch, Bytes: code}).Effects(0)
		ok := p.Op == disasm.Product
		if p.Src2 != none {
			p.Immediate = 1
		}
		if ok != (c.factor != 0) || ok && (p.Dst != c.dst || p.Addend != c.addend || p.Immediate != c.factor) {
			t.Errorf("%s: got %+v, %t", c.text, p, ok)
		}
	}
}
