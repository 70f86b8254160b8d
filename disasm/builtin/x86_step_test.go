package builtin_test

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/testenv"
)

// x86Step is struct step of testdata/x86step.c.
type x86Step struct {
	Code          [16]byte
	Regs          [16]uint64
	Ran, From, To uint64
}

// x86Unsteppable matches what leaves user mode, upsets the process, or gives a different result each time.
var x86Unsteppable = regexp.MustCompile(`\b(sys|int|in\b|ins[bwl]|out|vm(m?call|gexit|func|launch|resume|read|write|x|ptr|clear|run|load|save)|` +
	`wr|rd|cpuid|xrstor|xbegin|popf|l[sfg]s|` +
	`u?monitor|u?mwait|tpause|clzero|encl|tdcall|seam|enter|[sl][gil]dt|str|smsw)|%[c-gs]s$`)

func (s *x86Step) address(m disasm.Mem) uint64 {
	addr := uint64(m.Disp)
	if m.Base != disasm.NoReg {
		addr += s.Regs[m.Base]
	}
	if m.Index != disasm.NoReg {
		addr += s.Regs[m.Index] * uint64(m.Scale)
	}
	return addr
}

// TestX86EffectsOnProcessor runs each form that this processor has, and holds its Effects to what happens.
func TestX86EffectsOnProcessor(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs Linux on x86-64")
	}
	stepper := filepath.Join(t.TempDir(), "x86step")
	testenv.Run(t, "gcc", "-O2", "-o", stepper, "testdata/x86step.c")

	// Each runs twice, the second time with other values in the registers that it claims not to read.
	var listings []*disasm.Listing
	var before []x86Step
	for _, enc := range x86Sweep(disasm.AMD64) {
		l := x86List(t, disasm.Code{Arch: disasm.AMD64, Bytes: enc}, disasm.ATT)
		if l.Insts[0].Flow != disasm.Next || x86Unsteppable.MatchString(x86Line(l, 0)) {
			continue
		}
		e, _ := l.Effects(0)
		var first, second x86Step
		copy(first.Code[:], enc)
		second.Code = first.Code
		for r := range disasm.Reg(16) {
			first.Regs[r] = 0x1000_1000 + 0x140*uint64(r)
			if enc[0] != 0x62 && e.Width >= 16 { // it may need alignment, and the displacement is one
				first.Regs[r]--
			}
			if second.Regs[r] = first.Regs[r]; !e.Reads.Has(r) {
				second.Regs[r] = ^first.Regs[r]
			}
		}
		listings, before = append(listings, l), append(before, first, second)
	}

	input, err := binary.Append(nil, binary.LittleEndian, before)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), stepper)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	after := make([]x86Step, len(before))
	if _, err := binary.Decode(output, binary.LittleEndian, after); err != nil {
		t.Fatal(err)
	}

	ran := 0
	for i, l := range listings {
		if after[2*i].Ran != 0 {
			ran++
			e, _ := l.Effects(0)
			if fault := x86Judge(e, &before[2*i], &after[2*i], &after[2*i+1]); fault != "" {
				t.Errorf("%s (% x) %s: %+v", x86Line(l, 0), l.Bytes, fault, e)
			}
		}
	}
	if t.Logf("%d of %d encodings ran", ran, len(listings)); ran < 2000 {
		t.Error("too few")
	}
}

func x86Judge(e disasm.Effects, before, after, again *x86Step) string {
	for r := range disasm.Reg(16) {
		switch changed := after.Regs[r] != before.Regs[r]; {
		case changed && !e.Writes.Has(r):
			return "writes another register"
		case again.Ran == 0 || changed && after.Regs[r] != again.Regs[r]:
			return "reads another register"
		}
	}
	addr := before.address(e.Mem)
	switch stored := after.From != 0; {
	case stored && e.Access&disasm.Write == 0 && !e.Writes.Has(7) && !e.Writes.Has(5): // push and movs have two operands
		return "writes memory"
	case stored && e.Access&disasm.Write != 0 && e.Width != 0 && (after.From < addr || after.To > addr+uint64(e.Width)):
		return "writes other memory"
	case e.Op == disasm.Store && (after.From != addr || after.To != addr+uint64(e.Width)):
		return "does not store"
	case e.Op == disasm.Address && after.Regs[e.Dst] != addr:
		return "computes another address"
	case e.Op == disasm.Load && byte(after.Regs[e.Dst]) != 0xa5 && byte(after.Regs[e.Dst]>>8) != 0xa5:
		return "does not load"
	case e.Op == disasm.Select && after.Regs[e.Dst] != before.Regs[e.Src] && after.Regs[e.Dst] != before.Regs[e.Src2]:
		return "selects neither"
	case e.Step != 0 && e.Dst != e.Mem.Base && after.Regs[e.Mem.Base] != before.Regs[e.Mem.Base]+uint64(e.Step):
		return "steps otherwise"
	}
	return ""
}
