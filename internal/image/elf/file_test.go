package elf

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/unwind"
)

// exercise asks everything of an image, and requires answers that hold what was asked about.
func exercise(t *testing.T, f *File) {
	t.Helper()
	const most = 200
	img := NewImage("test", f, nil)
	f.DebugLink()
	img.Address(0x1000)
	functions := img.Functions()
	for _, s := range functions[:min(most, len(functions))] {
		img.Aliases(s)
		if code, _ := img.Code(s.Addr, s.End()); uint64(len(code.Bytes)) > s.Size {
			t.Errorf("%v has %d bytes", s, len(code.Bytes))
		}
		_, _ = img.Spans(s.Addr, s.End())
		img.Rules.Rule(s.End() - 1)
	}
	extents := f.Extents()
	for _, s := range extents[:min(most, len(extents))] {
		for _, addr := range []disasm.Addr{s.Start, s.Start + (s.End-s.Start)/2, s.End - 1} {
			if got, ok := img.Symbol(addr); ok && uint64(addr-got.Addr) >= got.Size {
				t.Errorf("Symbol(%#x) = %v", addr, got)
			}
		}
	}
}

func TestChangedWhileOpen(t *testing.T) {
	padded := append(elftest.Read(t, workload("x86_64")), make([]byte, smallFile)...)
	for name, change := range map[string]func(path string) error{
		"truncated": func(path string) error { return os.Truncate(path, 0) },
		"rewritten": func(path string) error {
			return errors.Join(os.WriteFile(path, bytes.Repeat([]byte{0xf1}, len(padded)), 0), os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "program")
			elftest.Write(t, path, padded)
			f, img := open(t, path)
			main := function(t, img, "main")
			before, _ := img.Code(main.Addr, main.End())
			want := bytes.Clone(before.Bytes)
			if err := change(path); err != nil {
				t.Fatal(err)
			}
			if _, err := img.Code(main.Addr, main.End()); !errors.Is(err, mapped.ErrChanged) || !strings.Contains(err.Error(), path) {
				t.Errorf("got the error %v", err)
			}
			if main.Name != "main" || !bytes.Equal(before.Bytes, want) {
				t.Error("an earlier result changed with the file")
			}
			exercise(t, f)
		})
	}
}

func TestCompressedSections(t *testing.T) {
	path := elftest.Build(t, filepath.Join(t.TempDir(), "program"), "-g3")
	_, plain := open(t, path)
	hidden := function(t, plain, "hidden")
	want, _ := plain.Spans(hidden.Addr, hidden.End())
	for _, method := range []string{"zlib", "zlib-gnu", "zstd"} {
		f, img := open(t, produce(t, "objcopy", "--compress-debug-sections="+method, path))
		img.Functions()
		decode(t, img, hidden)
		info := f.debugSection("info")
		if info.prepared != nil {
			t.Errorf("%s: symbols and code inflated debug information", method)
		}
		if got, err := img.Spans(hidden.Addr, hidden.End()); err != nil || len(got) == 0 || !reflect.DeepEqual(got, want) || info.prepared == nil {
			t.Errorf("%s: got %v, %v", method, got, err)
		}

		for _, damage := range []uint64{8, 11, info.size / 2} { // the size twice, and the stream
			data := bytes.Clone(f.data)
			data[info.offset+damage] ^= 0x55
			damaged, _ := Parse("damaged", data)
			_, err := NewImage("", damaged, nil).Spans(hidden.Addr, hidden.End())
			if method != "zstd" && (err == nil || !strings.Contains(err.Error(), "debug_info")) {
				t.Errorf("%s, damaged at %d: got the error %v", method, damage, err)
			}
		}
	}
}

func TestUnusableFiles(t *testing.T) {
	if _, err := Open(testenv.Repo("go.mod")); !errors.Is(err, ErrNotELF) {
		t.Errorf("a text file: %v", err)
	}
	if _, err := Open(t.TempDir()); !errors.Is(err, mapped.ErrNotRegular) {
		t.Errorf("a directory: %v", err)
	}
	f, img := open(t, produce(t, "llvm-objcopy-19", "--only-keep-debug", workload("x86_64")))
	main := function(t, img, "main")
	if _, err := img.Code(main.Addr, main.End()); !f.IsDebugFile() || err == nil || !strings.Contains(err.Error(), "separate debug file") {
		t.Errorf("a debug file: %v", err)
	}
}

func TestBuildIDMatches(t *testing.T) {
	const md5, sha1 = "0123456789abcdef0123456789abcdef", "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct {
		file, recorded BuildID
		want           bool
	}{
		{sha1, sha1, true}, {md5, md5 + "00000000", true}, {sha1 + "89abcdef", sha1, true},
		{md5, sha1, false}, {sha1, md5, false}, {"", "", false}, {"", BuildID(strings.Repeat("0", 40)), false},
	} {
		if got := c.file.Matches(c.recorded); got != c.want {
			t.Errorf("%q.Matches(%q) = %v", c.file, c.recorded, got)
		}
	}
}

func FuzzELF(f *testing.F) {
	for _, arch := range []string{"x86_64", "armhf", "s390x", "ppc64le"} {
		f.Add(elftest.Read(f, workload(arch)))
	}
	f.Fuzz(exerciseBytes)
}

// FuzzObject starts from files that are relocated and inflated before they are read, as kernel modules are.
func FuzzObject(f *testing.F) {
	for _, compression := range []string{"-gz=none", "-gz=zlib"} {
		f.Add(elftest.Read(f, elftest.Build(f, filepath.Join(f.TempDir(), "program.o"), "-c", compression)))
	}
	f.Fuzz(exerciseBytes)
}

func exerciseBytes(t *testing.T, data []byte) {
	if file, err := Parse("fuzz", data); err == nil {
		exercise(t, file)
	}
}

// Coverage-guided fuzzing is slow to find the few bytes that matter in a file of this size.
func TestDamagedHeadersAndTables(t *testing.T) {
	for _, path := range []string{workload("armhf"), workload("ppc64le"), compileCalls(t, "riscv64-linux-gnu", "-g", "-gz")} {
		whole := elftest.Read(t, path)
		for at := 0; at < len(whole); at += 3 {
			if at > 0x600 && at < len(whole)-0x900 {
				continue
			}
			data := bytes.Clone(whole)
			data[at] ^= byte(0x80 | at)
			if f, err := Parse("damaged", data); err == nil {
				exercise(t, f)
			}
		}
	}
}

func FuzzEhFrame(f *testing.F) {
	file, _ := open(f, workload("x86_64"))
	f.Add(file.raw(file.section(".eh_frame")), file.raw(file.section(".eh_frame_hdr")), uint32(0x1300))
	f.Fuzz(func(t *testing.T, records, table []byte, addr uint32) {
		tables := []unwind.Table{
			unwind.EhFrame(file.Arch, unwind.Section{Data: records, Addr: 0x2100}),
			&unwind.Exidx{Arch: disasm.ARM, Index: unwind.Section{Data: table, Addr: 0x2000}},
		}
		if searched := unwind.EhFrameHdr(file.Arch, unwind.Section{Data: table, Addr: 0x2000}, func(disasm.Addr) []byte { return records }); searched != nil {
			tables = append(tables, searched)
		}
		for _, table := range tables {
			fr := frames{ehFrame: table}
			if start, end, _ := fr.around(disasm.Addr(addr)); !(span{start, end}).holds(disasm.Addr(addr)) {
				t.Errorf("%#x is not in [%#x, %#x)", addr, start, end)
			}
		}
	})
}

// BenchmarkLookUp opens the largest libraries, and looks up what listing a compiler's profile does.
func BenchmarkLookUp(b *testing.B) {
	for _, name := range []string{"libLLVM.so.19.1", "libclang-cpp.so.19.1"} {
		path := testenv.File(b, "/usr/lib/*/"+name)
		_, img := open(b, path)
		var hot []image.Symbol
		var targets []disasm.Addr
		for all, i := img.Functions(), 0; len(hot) < 2000 || len(targets) < 50_000; i++ {
			f := all[i*7919%len(all)]
			hot = append(hot, f)
			for _, in := range decode(b, img, f).Insts {
				if in.Target != 0 && (in.Target < f.Addr || in.Target >= f.End()) {
					targets = append(targets, in.Target)
				}
			}
		}
		for job, n := range map[string]int{"functions": 0, "targets": 50_000} {
			b.Run(name+"/"+job, func(b *testing.B) {
				for b.Loop() {
					_, img := open(b, path)
					for _, f := range hot[:2000] {
						img.Function(f.Addr)
					}
					for _, addr := range targets[:n] {
						img.Symbol(addr)
					}
				}
			})
		}
	}
}
