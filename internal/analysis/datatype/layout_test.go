package datatype_test

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/debuginfo/debugtest"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
)

func outline(m datatype.Member) string {
	text := fmt.Sprintf("%s %s %d+%d", m.TypeName, m.Name, m.Offset, m.Size)
	if m.BitSize != 0 {
		text += fmt.Sprintf(":%d+%d", m.BitOffset, m.BitSize)
	}
	if m.Union {
		text += " overlapping"
	}
	if m.Flexible {
		text += " flexible"
	}
	lines := []string{strings.ReplaceAll(text, "long int", "long")}
	for _, part := range m.Members {
		lines = append(lines, strings.ReplaceAll(outline(part), "\n", "\n\t"))
	}
	return strings.Join(lines, "\n\t")
}

// The offsets are the ABI's. Bit fields have two encodings, and the older one depends on the byte order.
func TestLayout(t *testing.T) {
	const want = `struct tree  0+184
	char[12] name 0+12
	struct leaf* leaf 16+8
	struct link siblings 24+16
		struct link* next 24+8
		struct link* prev 32+8
	struct table 40+104
		long pad 40+8
		struct leaf[6] rows 48+96
	union u 144+8 overlapping
		int small 144+4
		struct leaf* big 144+8
	unsigned int dirty 152+1:0+1
	unsigned int depth 154+1:0+5
	(function_type)* pick 160+8
	point at 168+4
		short x 168+2
		short y 170+2
	long count 176+8
	struct leaf*[] tail 184+0 flexible`
	const bigEndian = "clang-19 -fuse-ld=lld --target=powerpc64-linux-gnu -mabi=elfv2 "
	for _, compiler := range []string{"gcc", "gcc -gdwarf-2", "clang-19", bigEndian, bigEndian + "-gdwarf-3"} {
		img := build(t, compiler+cSources)
		got := outline(datatype.Layout(img.DWARF().GlobalNamed("root").Type))
		if got = strings.ReplaceAll(got, "short int", "short"); got != want {
			t.Errorf("%s gives\n%s", compiler, got)
		}
	}
}

func firstType(t *testing.T, img *image.Image, function string) *debuginfo.Type {
	t.Helper()
	_, accesses := analyze(t, img, function)
	for _, a := range accesses {
		if a.Type != nil {
			return a.Type
		}
	}
	t.Fatalf("%s has no typed access", function)
	return nil
}

func TestIdentityAcrossUnits(t *testing.T) {
	img := build(t, "gcc -O2"+cSources)
	if firstType(t, img, "call_result") != firstType(t, img, "other_unit") {
		t.Error("struct leaf is two types")
	}
	if firstType(t, img, "same_tag") == firstType(t, img, "other_tag") {
		t.Error("the two different struct twin are one type")
	}
}

func TestGlobal(t *testing.T) {
	img := build(t, "gcc -O2"+cSources)
	pairs := img.DWARF().GlobalNamed("pairs").Addr
	if a := datatype.Global(img, pairs+7*24+16); label(a) != "pairs=struct pair.spare" || a.Offset != 16 {
		t.Errorf("got %s at offset %d", label(a), a.Offset)
	}
	if a := datatype.Global(img, 1<<40); a.Type != nil || a.Miss != datatype.NoGlobal {
		t.Errorf("got %+v", a)
	}
}

func TestPerCPU(t *testing.T) {
	img := build(t, "gcc -O2 -g -nostdlib -no-pie -fno-pie -Wl,-e,this_cpu $SRC/percpu.c -o prog")
	img.Kernel = true
	checkSource(t, img, "percpu.c")
}

// rewired analyses a program after pointing some of the references in its entries elsewhere.
func rewired(t *testing.T, b *debugtest.Binary, rewire func(info []byte)) (accesses []datatype.Access) {
	sections := maps.Clone(b.Debug)
	sections[".debug_info"] = bytes.Clone(sections[".debug_info"])
	rewire(sections[".debug_info"])
	img := openImage(t, b.Path)
	img.Debug = withDWARF{img.Debug, debuginfo.New(sections, b.ByteOrder, nil)}
	for _, f := range img.Functions() {
		_, found := analyzeSymbol(t, img, f)
		for _, a := range found {
			if a.Type != nil {
				datatype.Layout(a.Type)
				label(a)
			}
		}
		accesses = append(accesses, found...)
	}
	return accesses
}

func typeOffsets(t testing.TB, b *debugtest.Binary) (offsets [][]byte, byName map[string][]byte) {
	data, err := b.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	byName = map[string][]byte{}
	for r := data.Reader(); ; {
		e, _ := r.Next()
		if e == nil {
			return offsets, byName
		}
		if name := e.Tag.String(); strings.HasSuffix(name, "Type") || e.Tag == dwarf.TagTypedef {
			offset := binary.LittleEndian.AppendUint32(nil, uint32(e.Offset))
			offsets, byName[fmt.Sprint(e.Val(dwarf.AttrName))] = append(offsets, offset), offset
		}
	}
}

func TestCyclicTypes(t *testing.T) {
	b := debugtest.Open(t, testenv.Recording("x86_64/symfs/opt/demo/workload"))
	offsets, byName := typeOffsets(t, b)
	replace := func(from, to []byte) func([]byte) {
		return func(info []byte) { copy(info, bytes.ReplaceAll(info, from, to)) }
	}
	// Each member of struct stats becomes a struct stats.
	hit := 0
	for _, a := range rewired(t, b, replace(byName["long unsigned int"], byName["stats"])) {
		if a.Global != nil && a.Global.Name == "stats" {
			if hit++; a.Type != nil {
				t.Errorf("a struct that contains itself gives %s", label(a))
			}
		}
	}
	if hit == 0 {
		t.Error("nothing touches stats")
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		rewired(t, b, replace(offsets[random.IntN(len(offsets))], offsets[random.IntN(len(offsets))]))
	}
}

// FuzzAnalyze runs any code against real variables.
func FuzzAnalyze(f *testing.F) {
	var images []*image.Image
	var starts []disasm.Addr
	for i, arch := range []string{"x86_64", "arm64", "ppc64le"} {
		img := openImage(f, testenv.Recording(arch, "symfs/opt/demo/workload"))
		l, _ := analyze(f, img, "main")
		images, starts = append(images, img), append(starts, l.Addr)
		f.Add(uint(i), l.Bytes)
	}
	f.Fuzz(func(t *testing.T, which uint, code []byte) {
		which %= uint(len(images))
		l := disasm.Decode(disasm.Code{Arch: images[which].Arch, Addr: starts[which], Bytes: code})
		accesses := datatype.Analyze(images[which], l, new(flow.Graph).Reset(l, images[which]))
		for i := range l.Insts {
			a := accesses.At(i)
			if (a.Type != nil) != (a.Miss == datatype.Typed) || a.Type != nil && a.Offset >= a.Type.Size {
				t.Fatalf("%+v", a)
			}
			if evident, ok := datatype.Evident(images[which], l, i); ok && (evident.Miss != a.Miss || evident.Mode != a.Mode) {
				t.Fatalf("%+v is evident, but the analysis gives %+v", evident, a)
			}
		}
	})
}
