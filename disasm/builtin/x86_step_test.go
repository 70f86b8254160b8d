package builtin_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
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
	XMM           [16][16]byte
	Flags         uint64
	Ran, From, To uint64
}

const x86StatusFlags = 0x8d5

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
	random := rand.New(rand.NewPCG(1, 2))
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
		for v := range first.XMM {
			for b := range first.XMM[v] {
				first.XMM[v][b] = byte(random.Uint32())
				second.XMM[v][b] = first.XMM[v][b]
				if e.VectorReads>>v&1 == 0 {
					second.XMM[v][b] = byte(random.Uint32())
				}
			}
		}
		if !e.ReadsFlags {
			second.Flags = x86StatusFlags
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
	for v := range before.XMM {
		switch changed := after.XMM[v] != before.XMM[v]; {
		case changed && e.VectorWrites>>v&1 == 0:
			return "writes another vector"
		case changed && after.XMM[v] != again.XMM[v]:
			return "reads another vector"
		}
	}
	// A shift by zero leaves the flags alone, and some processors do so in a division.
	switch changed := after.Flags != 0 || !e.ReadsFlags && again.Flags != x86StatusFlags; {
	case changed && !e.WritesFlags:
		return "writes flags"
	case !changed && e.WritesFlags && !e.ReadsFlags && e.Class != disasm.Shift && e.Class != disasm.Divide:
		return "leaves the flags"
	}
	addr := before.address(e.Mem)
	unused := 64 - 8*uint(e.Size)
	narrowed := addr << unused >> unused
	if e.Signed {
		narrowed = uint64(int64(addr<<unused) >> unused)
	}
	factor := uint64(e.Immediate)
	if e.Src2 != disasm.NoReg {
		factor = before.Regs[e.Src2]
	}
	switch stored := after.From != 0; {
	case stored && e.Access&disasm.Write == 0 && !e.Writes.Has(7) && !e.Writes.Has(5): // push and movs have two operands
		return "writes memory"
	case stored && e.Access&disasm.Write != 0 && e.Width != 0 && (after.From < addr || after.To > addr+uint64(e.Width)):
		return "writes other memory"
	case e.Op == disasm.Store && (after.From != addr || after.To != addr+uint64(e.Width)):
		return "does not store"
	case e.Op == disasm.Address && after.Regs[e.Dst] != addr:
		return "computes another address"
	case e.Op == disasm.Narrow && uint32(after.Regs[e.Dst]) != uint32(narrowed):
		return "computes another number"
	case e.Op == disasm.Product && e.Access == 0 && (after.Regs[e.Dst]-before.Regs[e.Src]*factor)<<unused != 0:
		return "computes another product"
	case e.Op == disasm.Load && e.Width == 1 && e.Signed != (byte(after.Regs[e.Dst]>>8) == 0xff):
		return "extends otherwise"
	case e.Op == disasm.Load && byte(after.Regs[e.Dst]) != 0xa5 && byte(after.Regs[e.Dst]>>8) != 0xa5:
		return "does not load"
	case e.Op == disasm.Select && after.Regs[e.Dst] != before.Regs[e.Src] && after.Regs[e.Dst] != before.Regs[e.Src2]:
		return "selects neither"
	case e.Step != 0 && e.Dst != e.Mem.Base && after.Regs[e.Mem.Base] != before.Regs[e.Mem.Base]+uint64(e.Step):
		return "steps otherwise"
	}
	return ""
}

// TestX86ClassesMatchNames holds the class of each form to its text, which other tests hold to objdump's.
func TestX86ClassesMatchNames(t *testing.T) {
	const float = `[ps][sdh]`
	classes := map[disasm.Class]*regexp.Regexp{
		disasm.Divide:      regexp.MustCompile(`^(i?div[bwlq]?|v?div` + float + `|fi?div\w*|fprem1?) `),
		disasm.SquareRoot:  regexp.MustCompile(`^(v?sqrt` + float + `|fsqrt) `),
		disasm.MultiplyAdd: regexp.MustCompile(`^(vf[nc]?m(add|sub)|vpdp|vdpbf|vpmadd52|vpmad?cs)`),
		disasm.Fence:       regexp.MustCompile(`^([lms]fence|serialize) `),
		disasm.MinMax:      regexp.MustCompile(`^v?p?(min|max)`),
		disasm.Prefetch:    regexp.MustCompile(`^prefetch`),
	}
	arithmetic := regexp.MustCompile(`^v?(?:add|sub|mul|div)([ps])([sdh]) .*%([xyz])mm\d+$`)
	sizes := map[string]uint8{"h": 2, "s": 4, "d": 8, "x": 16, "y": 32, "z": 64}
	for _, enc := range x86Sweep(disasm.AMD64) {
		l := x86List(t, disasm.Code{Arch: disasm.AMD64, Bytes: enc}, disasm.ATT)
		mnemonic, operands := l.Text(0)
		name := mnemonic[bytes.LastIndexByte(mnemonic, ' ')+1:]
		text := string(name) + " " + string(operands)
		e, _ := l.Effects(0)
		for class, names := range classes {
			if names.MatchString(text) != (e.Class == class) {
				t.Errorf("%s has class %s", text, e.Class)
			}
		}
		if m := arithmetic.FindStringSubmatch(text); m != nil {
			size := sizes[m[2]]
			if m[1] == "p" {
				size = sizes[m[3]]
			}
			if !e.Float || e.Packed != (m[1] == "p") || e.Size != size {
				t.Errorf("%s: %+v", text, e)
			}
		}
	}
}
