package builtin_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

var x86File = flag.String("x86.file", "", "compare all of this ELF file's code with objdump")

var x86Syntaxes = []struct {
	name   string
	syntax disasm.Syntax
}{{"att", disasm.ATT}, {"intel", disasm.Intel}}

func x86Objdump(t testing.TB) string { return testenv.Tool(t, "x86_64-linux-gnu-objdump") }

func x86List(t testing.TB, code disasm.Code, syntax disasm.Syntax) *disasm.Listing {
	l := disasm.Decode(code)
	if err := (disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}, Syntax: syntax}).Fill(l); err != nil {
		t.Fatal(err)
	}
	return l
}

// x86Line writes an instruction as objdump does when it has no symbols.
func x86Line(l *disasm.Listing, i int) string {
	mnemonic, operands := l.Text(i)
	line := strings.TrimSpace(string(mnemonic) + " " + string(operands))
	switch in := l.Insts[i]; in.Ref {
	case disasm.Branch:
		return fmt.Sprintf("%s %#x", line, in.Target)
	case disasm.Operand:
		return fmt.Sprintf("%s # %#x", line, in.Target)
	default:
		return line
	}
}

// x86Release matches what releases of objdump from 2.40 to 2.46 spell differently: the count of a shift by one,
// the segments that string instructions imply, the operands of a few system instructions, and {evex} on a few
// shifts and permutations. The groups are what must still agree.
var x86Release = regexp.MustCompile(`\$1,|\{evex\} (vps[rl][la]|vpermpd)|%?[de]s:([([]%?[re](?:[sd]i|bx)[])])|` +
	`(arpl|ver[rw]|ltr|lldt|rmpupdate).*`)

func x86AnyRelease(text string) string { return x86Release.ReplaceAllString(text, "$1$2$3") }

// x86Refusal matches the lone byte or prefix that objdump lists in place of an instruction that it cannot finish.
var x86Refusal = regexp.MustCompile(`^(\.byte.*|rex.*|lock|repn?z|data16|addr\d\d|[c-gs]s)$`)

var x86Misprints = regexp.MustCompile(`rex[.WRXB]*$|eip.*# 0xffffffff`)

// x86ObjdumpErrs reports the cases in which objdump does not say what the processor does. It joins fwait to the
// next instruction, lists an ignored REX as an instruction, fails to wrap an address relative to %eip, and
// names carry-less multiplications by a bit that is ignored.
func x86ObjdumpErrs(enc []byte, want objdumptest.Line) bool {
	last := enc[len(enc)-1]
	opcode := slices.IndexFunc(enc, func(b byte) bool { return b&0xf0 != 0x40 && strings.IndexByte(x86Prefixes, b) < 0 })
	return last == 0x9b && opcode == len(enc)-1 && want.Len != len(enc) ||
		x86Misprints.MatchString(want.Text) ||
		last&^1 == 2 && strings.Contains(want.Text, "pclmul")
}

// x86Tally counts how a listing compares with objdump's.
type x86Tally struct {
	total, wrong int
	declined     map[string]int
}

// check compares one instruction. Where the decoder declines, the length and the target must still be right.
func (c *x86Tally) check(t *testing.T, l *disasm.Listing, i int, want objdumptest.Line) {
	in, got := l.Insts[i], x86Line(l, i)
	cutByJump := in.Mode == disasm.Data && in.Flow == disasm.Stop // objdump decodes straight on
	if cutByJump || x86ObjdumpErrs(l.Encoding(i), want) {
		return
	}
	right := want.Len == int(in.Len)
	if l.Backend(i) == disasm.Raw {
		if strings.Contains(want.Text, "bad") || want.Len == 1 && x86Refusal.MatchString(want.Text) {
			return
		}
		if c.declined == nil {
			c.declined = map[string]int{}
		}
		c.declined[want.Text]++
		right = right && (in.Ref != disasm.Branch || strings.HasSuffix(want.Text, fmt.Sprintf("%#x", in.Target)))
	} else {
		right = right && (got == want.Text || x86AnyRelease(got) == x86AnyRelease(want.Text))
	}
	if c.total++; !right {
		if c.wrong++; c.wrong <= 25 {
			t.Errorf("% x:\n got %s\nwant %s (%d bytes)", l.Encoding(i), got, want.Text, want.Len)
		}
	}
}

// coverage returns the percentage of objdump's instructions that the decoder gave text.
func (c *x86Tally) coverage(t *testing.T) float64 {
	var texts []string
	declined := 0
	for text, n := range c.declined {
		texts, declined = append(texts, text), declined+n
	}
	slices.Sort(texts)
	percent := 100 * float64(c.total-declined-c.wrong) / float64(c.total)
	t.Logf("%d instructions, %d wrong, %d declined: %.4f%% as in objdump", c.total, c.wrong, declined, percent)
	if *x86Declined {
		t.Log("declined:\n" + strings.Join(texts, "\n"))
	}
	return percent
}

var x86Declined = flag.Bool("x86.declined", false, "list what objdump decodes and the built-in decoder declines")

// x86Compare checks all of a file's code in both syntaxes, a piece at a time to bound the size of objdump's listing.
func x86Compare(t *testing.T, path string) {
	const piece = 1 << 20
	text := objdumptest.Text(t, path)
	for _, s := range x86Syntaxes {
		t.Run(s.name, func(t *testing.T) {
			var tally x86Tally
			listed := 0
			for rest := text.Bytes; len(rest) > 0; {
				l := x86List(t, disasm.Code{Arch: text.Arch, Bytes: rest[:min(len(rest), piece)]}, s.syntax)
				if len(rest) > piece {
					l.Insts = l.Insts[:len(l.Insts)-1] // which may be cut
				}
				end := l.Insts[len(l.Insts)-1].End()
				want := objdumptest.Raw(t, x86Objdump(t), rest[:end], "-m", x86Machine(text.Arch), "-M", s.name)
				for i, in := range l.Insts {
					// The two can fall out of step only after bytes that are no instruction, or at a wrong length.
					if line, ok := want[in.Addr]; ok {
						tally.check(t, l, i, line)
					}
				}
				rest, listed = rest[end:], listed+len(l.Insts)
			}
			if percent := tally.coverage(t); percent < 99 || tally.total < listed*9/10 {
				t.Errorf("%.2f%% of %d instructions are as in objdump, with %d in the listing", percent, tally.total, listed)
			}
		})
	}
}

func x86Machine(arch disasm.Arch) string {
	if arch == disasm.I386 {
		return "i386"
	}
	return "i386:x86-64"
}

func TestX86Libraries(t *testing.T) {
	for _, pattern := range []string{
		"/usr/lib/x86_64-linux-gnu/libc.so.6",
		"/usr/lib/x86_64-linux-gnu/libcrypto.so.3",
		"/usr/lib/x86_64-linux-gnu/libmvec.so.1",
		"/usr/i686-linux-gnu/lib/libc.so.6",
	} {
		t.Run(strings.ReplaceAll(pattern[1:], "/", "_"), func(t *testing.T) { x86Compare(t, testenv.File(t, pattern)) })
	}
}

func TestX86GoProgram(t *testing.T) {
	dir := t.TempDir()
	const source = `package main

import ("hash/crc32"; "math"; "math/bits"; "os")

func main() {
	sum := crc32.ChecksumIEEE([]byte(os.Args[0]))
	println(math.FMA(float64(sum), 2, 3), bits.LeadingZeros32(sum), sum>>len(os.Args))
}
`
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "build", "-o", "program", "main.go")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "GOAMD64=v4", "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	x86Compare(t, filepath.Join(dir, "program"))
}

func TestX86File(t *testing.T) {
	if *x86File == "" {
		t.Skip("needs -x86.file")
	}
	x86Compare(t, *x86File)
}

func BenchmarkX86(b *testing.B) {
	code := objdumptest.Text(b, testenv.File(b, "/usr/lib/x86_64-linux-gnu/libc.so.6"))
	l := disasm.Decode(code)
	run := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(l.Insts)), "ns/inst")
		})
	}
	run("split", func() { l.Reset(code) })
	for _, s := range x86Syntaxes {
		chain := disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}, Syntax: s.syntax}
		run("split+"+s.name, func() {
			l.Reset(code)
			if err := chain.Fill(l); err != nil {
				b.Fatal(err)
			}
		})
	}
	run("effects", func() {
		for i := range l.Insts {
			l.Effects(i)
		}
	})
}
