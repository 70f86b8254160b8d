package bpf

import (
	"encoding/binary"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func nothing(disasm.Addr) (image.Symbol, bool) { return image.Symbol{}, false }

// recorded returns the description and the BTF of filter.bpf.c.
func recorded() (entry, types []byte) {
	r := testenv.Must(perfdata.Open(testenv.Recording("bpf", "before.data")))
	defer r.Close()
	return r.BPFPrograms[0], r.BTF[0].Data
}

func parse(entry, types []byte, order binary.ByteOrder) (*Program, error) {
	return Parse(entry, order, func(uint32) []byte { return types })
}

func TestLinesAreThoseThatBpftoolLists(t *testing.T) {
	entry, types := recorded()
	img := testenv.Must(parse(entry, types, binary.LittleEndian)).Image(disasm.AMD64, nothing)
	got := map[string][]string{}
	for _, f := range img.Functions() {
		at := f.Addr
		listing := disasm.Decode(testenv.Must(img.Code(f.Addr, f.End())))
		for _, s := range testenv.Must(img.Spans(f.Addr, f.End())) {
			if i, _ := listing.Index(s.Start); s.Start != at || listing.Insts[i].Addr != at {
				t.Errorf("%s: a span starts at %#x, after one that ends at %#x", f.Name, s.Start, at)
			}
			if at = s.End; !slices.Equal(img.Aliases(f), []string{s.Scope.Name}) {
				t.Errorf("%s has a line of %s", f.Name, s.Scope.Name)
			}
			got[s.Scope.Name] = append(got[s.Scope.Name],
				fmt.Sprintf("; %s [file:%s line_num:%d line_col:%d]", strings.TrimSpace(s.File.Excerpts[s.Line]), s.File.Path, s.Line, s.Column))
		}
		if at != f.End() {
			t.Errorf("%s: the lines end at %#x, want %#x", f.Name, at, f.End())
		}
	}

	want, function := map[string][]string{}, ""
	heading := regexp.MustCompile(`^[^;].* (\w+)\(`)
	for line := range strings.Lines(string(testenv.Must(os.ReadFile(testenv.Recording("bpf", "lines.txt"))))) {
		if match := heading.FindStringSubmatch(line); match != nil {
			function = match[1]
		} else {
			want[function] = append(want[function], strings.TrimSpace(line))
		}
	}
	if len(want) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

const btfMagic, btfKindFunc = 0xeb9f, 12

// describe lays out a program as a machine of either byte order would. Its two functions are in memory in the
// reverse of their order, and its records are longer than those of today's kernels.
func describe(order binary.ByteOrder) (entry, types []byte) {
	encode := func(values ...any) (out []byte) {
		for _, v := range values {
			out = testenv.Must(binary.Append(out, order, v))
		}
		return out
	}
	type u32 = []uint32
	text := "\x00a.c\x00main\x00sub\x00\treturn sub();\x00\treturn 1;\x00"
	at := func(s string) uint32 { return uint32(strings.Index(text, s)) }
	const prototype, structure = 13 << 24, 4 << 24
	list := encode(u32{0, structure | 1, 4, 0, 0, 0}, u32{0, prototype, 0}, u32{at("main"), btfKindFunc << 24, 2}, u32{at("sub"), btfKindFunc << 24, 2})
	types = encode(uint16(btfMagic), []byte{1, 0}, u32{24, 0, uint32(len(list)), uint32(len(list)), uint32(len(text))}, list, []byte(text))

	info := make([]byte, 232)
	copy(info[infoTag:], "ALLWHOLE")
	order.PutUint32(info[infoID:], 7)
	order.PutUint32(info[infoBTFID:], 9)
	var data []byte
	var present uint64
	add := func(a array, n int, contents []byte) {
		present |= 1 << a.bit
		order.PutUint64(info[a.pointer:], uint64(len(data)))
		order.PutUint32(info[a.count:], uint32(n))
		if a.stride != 0 {
			order.PutUint32(info[a.stride:], uint32(len(contents)/n))
		}
		data = append(data, contents...)
	}
	add(jitedInsns, 10, []byte("mmmmmmssss"))
	add(jitedAddrs, 2, encode([]uint64{0x2000, 0x1000}))
	add(jitedLens, 2, encode(u32{6, 4}))
	add(funcInfo, 2, encode(u32{0, 3, 0, 5, 4, 0}))
	add(lineInfo, 2, encode(u32{0, at("a.c"), at("\treturn sub"), 12<<10 | 2, 0, 5, at("a.c"), at("\treturn 1"), 4<<10 | 9, 0}))
	add(jitedLines, 2, encode([]uint64{0x2000, 0x1000}))
	add(progTags, 2, []byte("MAINONLYSUB_ONLY"))
	return encode(u32{uint32(len(info)), uint32(len(data))}, present, info, data), types
}

func TestEitherByteOrder(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		entry, types := describe(order)
		img := testenv.Must(parse(entry, types, order)).Image(disasm.S390X, nothing)
		var got []string
		for _, f := range img.Functions() {
			s := testenv.Must(img.Spans(f.Addr, f.End()))[0]
			got = append(got, fmt.Sprintf("%#x %s %s %s:%d:%d%s", f.Addr, f.Name, testenv.Must(img.Code(f.Addr, f.End())).Bytes, s.File.Path, s.Line, s.Column, s.File.Excerpts[s.Line]))
		}
		want := []string{
			fmt.Sprintf("0x1000 bpf_prog_%x_sub ssss a.c:4:9\treturn 1;", "SUB_ONLY"),
			fmt.Sprintf("0x2000 bpf_prog_%x_main mmmmmm a.c:12:2\treturn sub();", "ALLWHOLE"),
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %q, want %q", order, got, want)
		}
	}
}

func TestHoldsGoesByTagAsWellAsAddress(t *testing.T) {
	entry, types := describe(binary.LittleEndian)
	p := testenv.Must(parse(entry, types, binary.LittleEndian))
	for _, c := range []struct {
		tag  string
		addr disasm.Addr
		size uint64
		want bool
	}{
		{"ALLWHOLE", 0x2000, 6, true}, {"MAINONLY", 0x2000, 6, true}, {"SUB_ONLY", 0x1000, 4, true},
		{"ALLWHOLE", 0x1000, 4, false}, {"STRANGER", 0x2000, 6, false}, {"ALLWHOLE", 0x2000, 5, false},
	} {
		if got := p.Holds(image.Symbol{Name: fmt.Sprintf("bpf_prog_%x_f", c.tag), Addr: c.addr, Size: c.size}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestBadBTFCostsOnlyTheLines(t *testing.T) {
	entry, types := describe(binary.LittleEndian)
	for want, types := range map[string][]byte{"was not saved": nil, "is damaged": types[:40], "larger than": []byte(strings.Repeat("x", 1<<16))} {
		img := testenv.Must(parse(entry, types, binary.LittleEndian)).Image(disasm.AMD64, nothing)
		if _, err := img.Spans(0x1000, 0x1004); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if code, err := img.Code(0x1000, 0x1004); string(code.Bytes) != "ssss" {
			t.Errorf("got %q, %v", code.Bytes, err)
		}
	}
}

func TestChainOfTypesOverflowsNoStack(t *testing.T) {
	const pointer, prototype = 2 << 24, 13 << 24
	for count, want := range map[uint32]string{maxBTFFollowed/btfEntrySize - 4: "f", 1 << 20: ""} {
		size := count * btfEntrySize
		words := []uint32{1<<16 | btfMagic, 24, 0, size, size, 3, 1, btfKindFunc << 24, 2, 0, prototype, 3}
		for id := uint32(3); id <= count; id++ {
			words = append(words, 0, pointer, (id+1)%(count+1))
		}
		spec, err := parseBTF(append(testenv.Must(binary.Append(nil, binary.LittleEndian, words)), "\x00f\x00"...))
		if err != nil || spec.functionName(1) != want {
			t.Errorf("%d types: want the name %q: %v", count, want, err)
		}
	}
}

func FuzzProgram(f *testing.F) {
	entry, types := recorded()
	f.Add(entry, types, false)
	entry, types = describe(binary.BigEndian)
	f.Add(entry, types, true)
	f.Fuzz(func(t *testing.T, entry, types []byte, big bool) {
		arch := disasm.AMD64
		if big {
			arch = disasm.S390X
		}
		p, err := parse(entry, types, arch.ByteOrder())
		if err != nil {
			return
		}
		img := p.Image(arch, nothing)
		for _, fn := range img.Functions() {
			if code, _ := img.Code(fn.Addr, fn.End()); uint64(len(code.Bytes)) > fn.Size {
				t.Fatalf("%+v has %d bytes", fn, len(code.Bytes))
			}
			spans, _ := img.Spans(fn.Addr, fn.End())
			last := debuginfo.Span{End: fn.Addr}
			for _, s := range spans {
				if s.Start < last.End || s.End <= s.Start || s.End > fn.End() {
					t.Fatalf("in %+v, %+v follows %+v", fn, s, last)
				}
				last = s
			}
		}
	})
}
