package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
)

const sampleKallsyms = `          (null) A fixed_percpu_data
0000000000001000 A cpu_debug_store
ffffffff81000000 T _text
ffffffff81000040 T __memset
ffffffff81000040 W memset
ffffffff81000060 t $x
ffffffff81000080 T _etext
ffffffff81200000 D jiffies
ffffffffc0001020 t second	[lz4]
ffffffffc0001000 t first	[lz4]
`

const sampleModules = "zram 40960 0 - Live 0xffffffffc02d8000\nnvidia 28672 2 a,b, Live 0xffffffffc02cb000 (POE)\n"

func TestKallsymsAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"clean":        sampleKallsyms,
		"CRLF":         strings.ReplaceAll(sampleKallsyms, "\n", "\r\n"),
		"BOM":          "\ufeff" + sampleKallsyms,
		"blank lines":  strings.ReplaceAll(sampleKallsyms, "\n", " \n\n"),
		"spaces":       strings.ReplaceAll(sampleKallsyms, "\t", "    "),
		"upper case":   strings.ReplaceAll(sampleKallsyms, "ffffffff", "FFFFFFFF"),
		"no last line": strings.TrimSpace(sampleKallsyms),
	} {
		path := t.TempDir() + "/kallsyms"
		write(t, path, []byte(text))
		k := testenv.Must(parseFile(path, parseKallsyms))
		got := append(k.core.Functions(), k.groups["lz4"].Functions()...)
		want := []image.Symbol{
			{Name: "_text", Addr: 0xffffffff81000000, Size: 0x40},
			{Name: "memset", Addr: 0xffffffff81000040, Size: 0x40},
			{Name: "first", Addr: 0xffffffffc0001000, Size: 0x20},
			{Name: "second", Addr: 0xffffffffc0001020, Size: pageSize},
		}
		if !slices.Equal(got, want) || lookup(k.text, "memset") != want[1].Addr || lookup(k.text, "first") != 0 {
			t.Errorf("%s: got %x", name, got)
		}
	}
}

func TestKallsymsErrors(t *testing.T) {
	if _, err := parseKallsyms("0000000000000000 T _text\n"); !errors.Is(err, errHidden) {
		t.Errorf("hidden addresses: %v", err)
	}
	for text, want := range map[string]string{"": "no symbols", "\x7fELF": "line 1", sampleKallsyms + "ffffffffc00": "line 11"} {
		if _, err := parseKallsyms(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestKallsymsFindsTheNearestSymbolBefore(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		addrs := rapid.SliceOfNDistinct(rapid.Uint64Range(1, 1<<64-2*pageSize), 1, 50, rapid.ID).Draw(t, "addresses")
		var text []byte
		for _, addr := range addrs {
			text = fmt.Appendf(text, "%08x t f%x\n", addr, addr)
		}
		table := testenv.Must(parseKallsyms(string(text))).core
		for _, addr := range addrs {
			want := addr
			if slices.Contains(addrs, addr+1) {
				want++
			}
			if got, _ := table.Function(disasm.Addr(addr + 1)); got.Name != fmt.Sprintf("f%x", want) {
				t.Fatalf("at %#x is %s", addr+1, got.Name)
			}
		}
	})
}

func TestModules(t *testing.T) {
	want := map[string]disasm.Addr{"zram": 0xffffffffc02d8000, "nvidia": 0xffffffffc02cb000}
	if got := testenv.Must(parseModules(sampleModules)); !maps.Equal(got, want) {
		t.Errorf("got %x", got)
	}
	for _, recorded := range []string{"[snd_hda]", "/lib/modules/6.1.ko/snd-hda.ko", "/usr/lib/modules/6.1/snd-hda.ko.zst"} {
		if got := moduleName(recorded); got != "snd_hda" {
			t.Errorf("%s is %s", recorded, got)
		}
	}
}

func FuzzKallsyms(f *testing.F) {
	f.Add(sampleKallsyms)
	f.Fuzz(func(t *testing.T, text string) {
		lookup(text, "_text")
		k, err := parseKallsyms(text)
		if err != nil {
			return
		}
		for _, g := range append(slices.Collect(maps.Values(k.groups)), k.core) {
			for _, fn := range g.Functions() {
				if got, _ := g.Function(fn.Addr); got != fn || !strings.Contains(text, fn.Name) {
					t.Fatalf("at %+v is %+v", fn, got)
				}
			}
		}
	})
}

func FuzzModules(f *testing.F) {
	f.Add(sampleModules)
	f.Fuzz(func(t *testing.T, text string) {
		if starts, _ := parseModules(text); len(starts) > strings.Count(text, "\n")+1 {
			t.Fatalf("%d modules", len(starts))
		}
	})
}

func FuzzKcore(f *testing.F) {
	f.Add(core(map[uint64][]byte{0x1000: append([]byte(trampoline), make([]byte, 100)...)}), uint64(0x1000), uint64(119))
	f.Fuzz(func(t *testing.T, file []byte, start, size uint64) {
		c, err := parseKcore("kcore", bytes.NewReader(file))
		if err != nil {
			return
		}
		code, _ := running{memory: c}.Code(disasm.Addr(start), disasm.Addr(start+size))
		if uint64(len(code.Bytes)) > size || !bytes.Contains(file, code.Bytes) {
			t.Fatalf("read % x", code.Bytes)
		}
	})
}

func BenchmarkKallsyms(b *testing.B) {
	var text []byte
	for i := range uint64(88_000) {
		text = fmt.Appendf(text, "%016x t a_typical_name_%07d\n", linkedAt+150*i, i)
	}
	path := b.TempDir() + "/kallsyms"
	write(b, path, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		testenv.Must(parseFile(path, parseKallsyms)).core.Function(linkedAt)
	}
}
