package disasm

import (
	"debug/elf"
	"encoding/hex"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/testenv"
)

// cuts returns the bytes of each instruction, with data in brackets.
func cuts(l *Listing) string {
	var all []string
	for i, in := range l.Insts {
		text := hex.EncodeToString(l.Encoding(i))
		if in.Mode == Data {
			text = "[" + text + "]"
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func TestDecodingRestarts(t *testing.T) {
	for _, c := range []struct {
		name string
		code Code
		want string
	}{
		{"a jump over data", Code{Arch: AMD64}, "eb04 [48b80000] 0fafc0 0fafc0 ffc9 75f6 c3"},
		{"data after a call that never returns", Code{Arch: AMD64}, "7407 e800100000 [48b8] 0fafc0 0fafc0 ffc9 c3"},
		{"a jump over data in a case of a switch", Code{Arch: AMD64}, "ffe0 eb02 [48b8] 0fafc0 0fafc0 ffc9 c3"},
		{"a sample after data", Code{Arch: AMD64, Starts: []Addr{4}}, "ffe0 [48b8] 0fafc0 0fafc0 ffc9 c3"},
		{"the loop around a sample", Code{Arch: AMD64, Starts: []Addr{10}}, "ffe0 [48b8] 0fafc0 0fafc0 ffc9 75f6 c3"},
		{"a function that starts too soon", Code{Arch: AMD64, Starts: []Addr{1}}, "[00] 48c7c00f000000 0f05"},
		{"a jump over a lock prefix", Code{Arch: AMD64, Starts: []Addr{3}}, "7401 f00fb117 c3"},
		{"data that reads as a jump", Code{Arch: AMD64}, "b801020304 c3 ebf9"},
		{"data that reads as a jump forwards", Code{Arch: AMD64}, "ffe0 7401 b801020304 c3"},
		{"RISC-V", Code{Arch: RISCV64}, "11a0 [0300] 13051500 8280"},
		{"s390x", Code{Arch: S390X}, "a7f40003 [e300] b9040012 07fe"},
		{"Thumb", Code{Arch: ARM, Marks: []Mark{{0, Thumb}}}, "00e0 [00f0] 00f10100 7047"},
		{"an instruction written as a number", Code{Arch: ARM64, Marks: []Mark{{0, Data}}, Starts: []Addr{0}}, "1f2003d5 [01000000]"},
		{"a sample that is not aligned", Code{Arch: ARM64, Starts: []Addr{2}}, "1f2003d5 c0035fd6"},
	} {
		c.code.Bytes = testenv.Must(hex.DecodeString(strings.NewReplacer(" ", "", "[", "", "]", "").Replace(c.want)))
		if got := cuts(Decode(c.code)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestBegins(t *testing.T) {
	l := Decode(Code{Arch: AMD64, Bytes: []byte{0x74, 1, 0xf0, 0x0f, 0xb1, 0x17, 0xc3}})
	for addr, want := range []bool{true, false, true, true, false, false, true, false} {
		if l.Begins(Addr(addr)) != want {
			t.Errorf("at %d: want %v", addr, want)
		}
	}
}

func TestRestartedListingsCoverTheirBytes(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		code := Code{
			Arch:   rapid.SampledFrom([]Arch{AMD64, I386, ARM, ARM64, RISCV64, S390X, PPC64}).Draw(t, "arch"),
			Bytes:  rapid.SliceOfN(rapid.Byte(), 64, 64).Draw(t, "bytes"),
			Marks:  []Mark{{rapid.Map(rapid.IntRange(0, 70), asAddr).Draw(t, "mark"), rapid.SampledFrom([]Mode{Native, Thumb, Data}).Draw(t, "mode")}},
			Starts: rapid.SliceOf(rapid.Map(rapid.IntRange(0, 70), asAddr)).Draw(t, "starts"),
		}
		l := Decode(code)
		var at Addr
		for _, in := range l.Insts {
			if in.Addr != at || in.Len == 0 {
				t.Fatalf("no instruction at %d in %s", at, cuts(l))
			}
			at = in.End()
		}
		if at != 64 {
			t.Fatalf("%s ends at %d", cuts(l), at)
		}
		for _, addr := range code.Starts {
			if addr < 64 && addr%4 == 0 && !l.Begins(addr) {
				t.Fatalf("%d is inside an instruction of %s", addr, cuts(l))
			}
		}
	})
}

func asAddr(n int) Addr { return Addr(n) }

// FuzzRestart wants instructions that cover any code exactly, wherever execution was seen.
func FuzzRestart(f *testing.F) {
	arches := []Arch{
		AMD64, I386, ARM64, ARM, PPC64LE, S390X, RISCV64, {Machine: elf.EM_MIPS},
	}
	f.Add([]byte("\xeb\x01\xb8\x55\x48\x89\xe5\xe8\x02\x00\x00\x00\xc3\xcc\xf0\xff\x07\xc3"), uint64(0x1000), []byte{15, 3}, uint8(0), uint8(0))
	f.Add([]byte("\x07\x2b\xdf\xe8\x03\xf0\x02\x04\x5f\xf8\x08\x00\x08\xbf\x70\x47"), uint64(1<<64-6), []byte{6}, uint8(2), uint8(Thumb))
	f.Fuzz(func(t *testing.T, text []byte, base uint64, starts []byte, markAt, mode uint8) {
		code := Code{Addr: Addr(base), Bytes: text}
		code.Marks = []Mark{{Addr: code.Addr + Addr(markAt), Mode: Mode(mode % 3)}}
		for _, offset := range starts {
			code.Starts = append(code.Starts, code.Addr+Addr(offset))
		}
		for _, code.Arch = range arches {
			l := Decode(code)
			next := l.Addr
			for i, in := range l.Insts {
				if in.Addr != next || in.Len == 0 || !l.Begins(in.Addr) {
					t.Fatalf("%v: instruction %d is %+v; want one at %x", l.Arch, i, in, next)
				}
				next = in.End()
			}
			if covered := int(next - l.Addr); covered != len(text) {
				t.Fatalf("%v: instructions cover %d of %d bytes", l.Arch, covered, len(text))
			}
		}
	})
}
