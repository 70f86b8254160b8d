package perf_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/unwind"
	"github.com/hotasm/hotasm/perfdata"
)

// perf records the mappings of data too, under -d and --call-graph dwarf. A stack is full of pointers into those.
func TestNoCallerIsInData(t *testing.T) {
	rec := made(t, header(0), func(r recorder) {
		r.at(1, mmap(1, page, page, 0, "/program"))
		r.at(1, mmap(1, 2*page, page, 0, "//anon"))
		for i, path := range []string{"/program", "//anon", "[stack]"} {
			data := mmap(1, uint64(3+i)*page, page, page, path)
			data.Data = true
			r.at(1, data)
		}
		r.sample(2, 1, page)
	})
	got := collect(t, rec, input.Pass{}, func(s *input.Sample) (code []uint64) {
		for n := range uint64(7) {
			if _, isCode := s.Context.(input.Process).UserSite(n * page); isCode {
				code = append(code, n)
			}
		}
		return code
	})
	if !slices.Equal(got[0], []uint64{1, 2}) {
		t.Errorf("the pages %v hold code", got[0])
	}
}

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
