package jit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image/jit/jittest"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/testenv"
)

func parsed(data []byte) (*Dump, error) {
	d := &Dump{File: testenv.Must(mapped.Open("dump.go"))} // for its name and time
	d.File.Data = data
	return d, d.parse()
}

func sameClock(time uint64) uint64 { return time }

// The model paints each byte of a small memory, and keeps a picture of it after every record.
func TestIndexAgreesWithPainting(t *testing.T) {
	const memory = 80
	type owner struct {
		code   int
		offset uint64
	}
	testenv.Property(t, func(t *rapid.T) {
		w := jittest.New(jittest.Header{BigEndian: rapid.Bool().Draw(t, "big")})
		now := slices.Repeat([]owner{{code: NoCode}}, memory)
		ever, pictures := slices.Clone(now), [][]owner{slices.Clone(now)}
		paint := func(code int, addr, size uint64) {
			for i := range size {
				if now[addr+i] = (owner{code, i}); ever[addr+i].code == NoCode {
					ever[addr+i] = now[addr+i]
				} else if ever[addr+i] != now[addr+i] {
					ever[addr+i] = owner{code: Ambiguous}
				}
			}
		}
		var addrs, sizes []uint64
		for time := range uint64(rapid.IntRange(0, 20).Draw(t, "records")) {
			addr := rapid.Uint64Range(0, memory-20).Draw(t, "addr")
			if code := rapid.IntRange(0, 20).Draw(t, "moved"); code < len(addrs) {
				w.Move(time+1, uint64(code+1), addrs[code], addr, sizes[code])
				copy(now[addrs[code]:], slices.Repeat([]owner{{code: NoCode}}, int(sizes[code])))
				addrs[code] = addr
				paint(code, addr, sizes[code])
			} else {
				size := rapid.Uint64Range(0, 20).Draw(t, "size")
				w.Load(time+1, addr, fmt.Sprint(time), make([]byte, size))
				paint(len(addrs), addr, size)
				addrs, sizes = append(addrs, addr), append(sizes, size)
			}
			pictures = append(pictures, slices.Clone(now))
		}
		d := testenv.Must(parsed(w.Bytes))
		check := func(x *Index, time int, picture []owner) {
			for addr, want := range picture {
				if code, offset := x.Find(uint64(addr), uint64(time)); (owner{code, offset}) != want {
					t.Fatalf("Find(%d, %d) = %d, %d; want %v", addr, time, code, offset, want)
				}
			}
		}
		timed := testenv.Must(d.Index(sameClock))
		for time, picture := range pictures {
			check(timed, time, picture)
		}
		check(testenv.Must(d.Index(nil)), 0, ever)
	})
}

func TestCodeLoggedTwiceIsNotAmbiguous(t *testing.T) {
	w := jittest.New(jittest.Header{})
	w.Load(1, 0x10, "f", []byte{1, 2})
	w.Load(2, 0x10, "f", []byte{1, 2})
	w.Load(3, 0x20, "g", []byte{1, 2})
	w.Load(4, 0x20, "g", []byte{1, 3})
	x := testenv.Must(testenv.Must(parsed(w.Bytes)).Index(nil))
	for addr, want := range map[uint64]int{0x11: 0, 0x21: Ambiguous} {
		if got, _ := x.Find(addr, 0); got != want {
			t.Errorf("Find(%#x) = %d, want %d", addr, got, want)
		}
	}
}

func spansOf(c *Code) (string, error) {
	spans, err := testenv.Must(c.Image("")).Spans(0, ^disasm.Addr(0))
	var text []string
	for _, s := range spans {
		text = append(text, fmt.Sprintf("%x-%x %s:%d", uint64(s.Start), uint64(s.End), s.File.Path, s.Line))
	}
	return strings.Join(text, ", "), err
}

func TestImage(t *testing.T) {
	for big, arch := range map[bool]disasm.Arch{false: disasm.AMD64, true: disasm.S390X} {
		w := jittest.New(jittest.Header{BigEndian: big})
		w.Lines(0x100, jittest.Line{Addr: 0x104, Line: 2, File: "/b"}, jittest.Line{Addr: 0x101, Line: 1, File: "/a"},
			jittest.Line{Addr: 0x106, Line: 3, File: sameFile}, jittest.Line{Addr: 0x900, Line: 4, File: "/outside"})
		w.Load(1, 0x100, "first", []byte("12345678"))
		w.Load(2, 0x100, "second", []byte("abcd"))
		d := testenv.Must(Open(w.Save(t)))
		img := testenv.Must(d.Codes[0].Image("name"))
		f, _ := img.Function(0x107)
		if code := testenv.Must(img.Code(0x102, f.End())); f.Name != "first" || string(code.Bytes) != "345678" || code.Arch != arch {
			t.Errorf("got %v, %v", f, code)
		}
		if got := testenv.Must(spansOf(&d.Codes[0])) + testenv.Must(spansOf(&d.Codes[1])); got != "101-104 /a:1, 104-106 /b:2, 106-108 /a:3" {
			t.Errorf("got %s", got)
		}
	}
}

// This takes minutes if each look-up reads the table.
func TestEveryLineOfALargeFunction(t *testing.T) {
	const start, size = 0x1000, 50_000
	var table []jittest.Line
	for i := range uint32(size) {
		table = append(table, jittest.Line{Addr: start + uint64(i), Line: 1 + i, File: "a.js"})
	}
	d := jittest.New(jittest.Header{})
	d.Lines(start, table...)
	d.Load(1, start, "f", make([]byte, size))
	img := testenv.Must(testenv.Must(parsed(d.Bytes)).Codes[0].Image("f"))
	for _, want := range table {
		spans, err := img.Spans(disasm.Addr(want.Addr), disasm.Addr(want.Addr+1))
		if err != nil || len(spans) != 1 || uint32(spans[0].Line) != want.Line {
			t.Fatalf("%v: got %v, %v", want, spans, err)
		}
	}
}

func TestLinesOfV8(t *testing.T) {
	w := jittest.New(jittest.Header{V8: true})
	w.Lines(0x100, jittest.Line{Addr: 0x140, Line: 1, File: "\x03\x00\x00\x7f\x00"}, jittest.Line{Addr: 0x142, Line: 2, File: "\x03\x00other script"},
		jittest.Line{Addr: 0x144, Line: 3, File: "file:///b.mjs"}, jittest.Line{Addr: 0x146, Line: 4, File: "\x00\x00\x00\x00\x01"})
	w.Load(1, 0x100, "JS:*f /a.js:1:14", make([]byte, 8))
	if got := testenv.Must(spansOf(&testenv.Must(parsed(w.Bytes)).Codes[0])); got != "100-102 /a.js:1, 104-106 /b.mjs:3, 106-108 /a.js:4" {
		t.Errorf("got %s", got)
	}
}

// One function's table alone does not tell: another compiler's may well start 64 bytes in.
func TestLinesOfLLVM(t *testing.T) {
	for first, want := range map[uint64]string{0x240: "100-110 /a:1, 110-180 /a:2", 0x204: "140-150 /a:1, 150-180 /a:2"} {
		w := jittest.New(jittest.Header{})
		w.Lines(0x100, jittest.Line{Addr: 0x140, Line: 1, File: "/a"}, jittest.Line{Addr: 0x150, Line: 2, File: "/a"})
		w.Load(1, 0x100, "f", make([]byte, 0x80))
		w.Lines(0x200, jittest.Line{Addr: first, Line: 3, File: "/a"})
		w.Load(2, 0x200, "g", make([]byte, 8))
		if got := testenv.Must(spansOf(&testenv.Must(parsed(w.Bytes)).Codes[0])); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDumpWithNoMachineTakesTheRecordings(t *testing.T) {
	for machine, want := range map[byte]disasm.Arch{0: disasm.ARM64, 62: disasm.AMD64} {
		w := jittest.New(jittest.Header{})
		w.Load(1, 0x100, "py::f", make([]byte, 8))
		w.Bytes[12] = machine
		d := testenv.Must(parsed(w.Bytes))
		d.Assume(disasm.ARM64)
		if got := testenv.Must(testenv.Must(d.Codes[0].Image("")).Code(0x100, 0x108)).Arch; got != want {
			t.Errorf("machine %d: got %v", machine, got)
		}
	}
}

func TestCutDumpKeepsItsStart(t *testing.T) {
	w := jittest.New(jittest.Header{})
	w.Load(1, 0x10, "f", []byte{1})
	whole := len(w.Bytes)
	w.Load(2, 0x20, "g", []byte{2})
	for n := whole + 1; n < len(w.Bytes); n++ {
		if d := testenv.Must(parsed(w.Bytes[:n])); len(d.Codes) != 1 || d.Damage == nil {
			t.Errorf("cut at %d: %d codes; %v", n, len(d.Codes), d.Damage)
		}
	}
}

func TestReadMap(t *testing.T) {
	const text = "\ufeff10 8 first one\r\n\n0x2A\t0X6  caf\xe9 \n10 8 first one\r40 10 old\r48 10 new\nnonsense\n60 4"
	var got []string
	for _, f := range testenv.Must(ReadMap(&mapped.File{Data: []byte(text)})).Functions() {
		got = append(got, fmt.Sprintf("%x+%x %s", uint64(f.Addr), f.Size, f.Name))
	}
	if want := []string{"10+8 first one", "2a+6 caf\xe9", "40+8 old", "48+8 " + Reused, "50+8 new"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := ReadMap(&mapped.File{Data: []byte("1\x000\x00 \x00")}); err == nil {
		t.Error("took UTF-16 for a map with no names")
	}
}

func FuzzDump(f *testing.F) {
	for _, v8 := range []bool{false, true} {
		w := jittest.New(jittest.Header{V8: v8})
		w.Lines(0x100, jittest.Line{Addr: 0x140, Line: 1, File: "/a"}, jittest.Line{Addr: 0x141, Line: 2, File: "\x00\x01"})
		w.Unwinding(make([]byte, 48))
		w.Move(2, w.Load(1, 0x100, "f /a:1:1", make([]byte, 80)), 0x100, 0x110, 80)
		f.Add(w.Bytes)
	}
	file := testenv.Must(mapped.Open("dump.go"))
	f.Fuzz(func(t *testing.T, data []byte) {
		d := &Dump{File: &mapped.File{Info: file.Info, Data: data}}
		if d.parse() != nil {
			return
		}
		for _, x := range []*Index{testenv.Must(d.Index(nil)), testenv.Must(d.Index(sameClock))} {
			for i, c := range d.Codes {
				if code, offset := x.Find(c.Addr, c.Size); code >= 0 && offset >= d.Codes[code].Size {
					t.Errorf("offset %d is outside code %d", offset, code)
				}
				_, _ = spansOf(&d.Codes[i])
				c.readRules().Rule(disasm.Addr(c.Addr))
			}
		}
	})
}

func FuzzMap(f *testing.F) {
	f.Add([]byte("10 8 f\n14 8 g\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		symbols, err := ReadMap(&mapped.File{Data: data})
		if err != nil {
			return
		}
		for all := symbols.Functions(); len(all) > 1; all = all[1:] {
			if all[0].End() > all[1].Addr {
				t.Errorf("%v overlaps %v", all[0], all[1])
			}
		}
	})
}

// This reads 100,000 functions, which overwrite one another, and makes an image of each.
func BenchmarkManyFunctions(b *testing.B) {
	w, rng := jittest.New(jittest.Header{}), rand.New(rand.NewPCG(1, 2))
	for time := range uint64(100_000) {
		addr := 64 * rng.Uint64N(200_000)
		w.Lines(addr, jittest.Line{Addr: addr, Line: 1, File: "/a.js"})
		w.Load(time, addr, fmt.Sprint("function ", time), make([]byte, 1+rng.IntN(1000)))
	}
	path := w.Save(b)
	for b.Loop() {
		d := testenv.Must(Open(path))
		x := testenv.Must(d.Index(sameClock))
		for time, c := range d.Codes {
			code, _ := x.Find(c.Addr, uint64(time))
			testenv.Must(d.Codes[code].Image(path))
		}
	}
}
