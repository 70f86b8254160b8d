package external_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

var whole = flag.Bool("whole", false, "measure coverage on every function of each libc, and print the table of docs/backends.md")

// TestCoverage holds each backend to a floor on a sample of each libc's exported functions.
func TestCoverage(t *testing.T) {
	const sampleEvery, floor = 40, 90
	columns := []disasm.Backend{builtin.Backend{}}
	table := []byte("| libc | instructions | builtin |")
	var present []subject
	eachBackend(t, func(_ *testing.T, s subject) {
		if *whole || s.name == s.Name() {
			found, _ := s.probe()
			present, columns = append(present, s), append(columns, s)
			table = fmt.Appendf(table, " %s %s |", s.name, found.Version)
		}
	})
	for _, triple := range []string{
		"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf", "powerpc64le-linux-gnu",
		"s390x-linux-gnu", "riscv64-linux-gnu", "mips64el-linux-gnuabi64", "sparc64-linux-gnu", "m68k-linux-gnu",
	} {
		t.Run(triple, func(t *testing.T) {
			path := "/usr/lib/" + triple + "/libc.so.6"
			if _, err := os.Stat(path); err != nil {
				path = testenv.File(t, "/usr/"+triple+"/lib/libc.so.6")
			}
			var codes []disasm.Code
			for i, code := range objdumptest.Functions(t, path) {
				if *whole || i%sampleEvery == 0 {
					codes = append(codes, code)
				}
			}
			var row []byte
			most := 0
			for i, backend := range columns {
				described, total := coverage(t, codes, backend)
				percent := math.Floor(1e4*float64(described)/float64(total)) / 100
				row, most = fmt.Appendf(row, " %.2f |", percent), max(most, total)
				if i == 0 {
					continue
				}
				if found, _ := present[i-1].probe(); slices.Contains(found.Archs, codes[0].Arch) && percent < floor {
					t.Errorf("%s describes %.2f%% of instructions", present[i-1].name, percent)
				}
			}
			table = fmt.Appendf(table, "\n| %v | %d |%s", codes[0].Arch, most, strings.ReplaceAll(string(row), " 0.00 ", " - "))
		})
	}
	t.Logf("\n%s", table)
}

func coverage(t *testing.T, codes []disasm.Code, backend disasm.Backend) (described, total int) {
	var listings []*disasm.Listing
	for _, code := range codes {
		listings = append(listings, disasm.Decode(code))
	}
	fill(t, disasm.ATT, listings, backend)
	for _, l := range listings {
		for i := range l.Insts {
			if l.Insts[i].Mode == disasm.Data {
				continue
			}
			if total++; l.Backend(i) != disasm.Raw {
				described++
			}
		}
	}
	return described, total
}

// TestRandomBytes runs in a process of its own, to see what the libraries write to standard error. LLVM
// complains there of the name of any CPU or feature that it does not know.
func TestRandomBytes(t *testing.T) {
	if os.Getenv("HOTASM_TEST_CHILD") == "" {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRandomBytes$")
		cmd.Env, cmd.Stderr = append(os.Environ(), "HOTASM_TEST_CHILD=1"), &stderr
		if out, err := cmd.Output(); err != nil || stderr.Len() > 0 {
			t.Fatalf("%v\n%s\n%s", err, out, &stderr)
		}
		return
	}
	random := make([]byte, 16<<10)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(random)
	eachBackend(t, func(t *testing.T, s subject) {
		found, _ := s.probe()
		for _, arch := range found.Archs {
			code := disasm.Code{Arch: arch, Addr: 0x1000, Bytes: random}
			if arch == disasm.ARM {
				code.Marks = []disasm.Mark{{Addr: 0x3000, Mode: disasm.Thumb}}
			}
			l := disasm.Decode(code)
			fill(t, disasm.ATT, []*disasm.Listing{l}, s)
			next := l.Addr
			for _, in := range l.Insts {
				if in.Addr != next || !in.HasText() {
					t.Fatalf("%v: a gap at %#x", arch, next)
				}
				next = in.End()
			}
		}
	})
}

func BenchmarkFill(b *testing.B) {
	code := objdumptest.Text(b, testenv.File(b, "/usr/lib/*-linux-gnu/libz.so.1"))
	for _, s := range subjects() {
		b.Run(s.name, func(b *testing.B) {
			if _, err := s.probe(); err != nil {
				b.Skip(err)
			}
			l := new(disasm.Listing)
			for b.Loop() {
				l.Reset(code)
				fill(b, disasm.ATT, []*disasm.Listing{l}, s)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(l.Insts)), "ns/inst")
		})
	}
}
