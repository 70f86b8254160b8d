package perf_test

import (
	"maps"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/unwind"
	"github.com/hotasm/hotasm/perfdata"
)

// No recording in testdata has these. The numbers are those of the kernel's asm/perf_regs.h and of each ABI.
func TestReadRegisters(t *testing.T) {
	const pc, sp, link = 0xa, 0xb, 0xc
	type registers = map[disasm.Reg]uint64
	for _, c := range []struct {
		kernel, thread disasm.Arch
		abi, mask      uint64
		values         []uint64
		want           registers
	}{
		{disasm.RISCV64, disasm.RISCV64, 2, 1<<0 | 1<<1 | 1<<2, []uint64{pc, link, sp}, registers{1: link, 2: sp}},
		{disasm.ARM64, disasm.ARM, 1, 1<<13 | 1<<14 | 1<<31 | 1<<32, []uint64{sp, link, 0, pc}, registers{13: sp, 14: link}},
		{disasm.AMD64, disasm.I386, 1, 1<<7 | 1<<8, []uint64{sp, pc}, registers{4: sp}},
	} {
		var regs unwind.Registers
		arch, hasPC := perf.ReadRegisters(&regs, c.kernel, c.mask, perfdata.Registers{ABI: c.abi, Values: c.values})
		got := registers{}
		values, known := regs.Values()
		for reg, value := range values {
			if known.Has(disasm.Reg(reg)) {
				got[disasm.Reg(reg)] = value
			}
		}
		if arch != c.thread || !hasPC || regs.PC != pc || !maps.Equal(got, c.want) {
			t.Errorf("%v on %v: got %v at %#x with %v, want %v", c.thread, c.kernel, arch, regs.PC, got, c.want)
		}
	}
}
