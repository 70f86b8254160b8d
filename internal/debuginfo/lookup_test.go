package debuginfo_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/debuginfo/debugtest"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/testenv"
)

const (
	sources = " -O2 -g -nostdlib -fno-exceptions -Wl,-e,main $SRC/first.cc $SRC/second.cc -o prog "
	gcc     = "g++" + sources
	clang   = "clang++-19 -fuse-ld=lld" + sources
	// clang names split files after the output only when it compiles without linking.
	clangSplit = "clang++-19 -O2 -g -fno-exceptions -gsplit-dwarf -ffunction-sections -c $SRC/first.cc $SRC/second.cc "
	link       = "ld.lld-19 -e main first.o second.o -o prog"
	collect    = "-ffunction-sections -Wl,--gc-sections"
)

var builds = map[string][]string{
	"gcc 2":            {gcc + "-gdwarf-2 -gstrict-dwarf -fno-reorder-blocks-and-partition -fno-reorder-functions"},
	"gcc 3":            {gcc + "-gdwarf-3"},
	"gcc 4":            {gcc + "-gdwarf-4"},
	"gcc 5":            {gcc},
	"gcc -O0":          {gcc + "-O0"},
	"gcc 64-bit":       {gcc + "-gdwarf64"},
	"gcc i386":         {gcc + "-m32"},
	"gcc type units":   {gcc + "-fdebug-types-section"},
	"gcc LTO":          {gcc + "-flto"},
	"gcc split 4":      {gcc + "-gdwarf-4 -gsplit-dwarf"},
	"gcc split 5":      {gcc + "-gsplit-dwarf"},
	"gcc package 4":    {gcc + "-gdwarf-4 -gsplit-dwarf", "dwp -o prog.dwp *.dwo", "rm *.dwo"},
	"clang 2":          {clang + "-gdwarf-2"},
	"clang 4":          {clang + "-gdwarf-4 -ffunction-sections"},
	"clang 5":          {clang + "-ffunction-sections"},
	"clang 64-bit":     {clang + "-gdwarf64"},
	"clang LTO":        {clang + "-flto"},
	"clang big-endian": {clang + "--target=powerpc64-linux-gnu -mabi=elfv2"},
	"clang 32-bit big": {clang + "--target=powerpc-linux-gnu -gdwarf-4"},
	"clang split 4":    {clangSplit + "-gdwarf-4", link},
	"clang split 5":    {clangSplit, link},
	"clang package 4":  {clangSplit + "-gdwarf-4", link, "llvm-dwp-19 -e prog -o prog.dwp", "rm *.dwo"},
	"clang package 5":  {clangSplit, link, "llvm-dwp-19 -e prog -o prog.dwp", "rm *.dwo"},
	"partial aranges":  {"g++ -O2 -g -c $SRC/first.cc", "clang++-19 -O2 -g -c $SRC/second.cc", link},
	"rustc":            {"rustc -O -g $SRC/words.rs -o prog"},
	"go":               {"go build -o prog $SRC/words.go"},
}

// frame is one level of llvm-symbolizer's answer.
type frame struct {
	FunctionName, FileName      string
	Line, Column, Discriminator uint32
	StartLine                   uint32
}

func framesOf(s debuginfo.Span) (frames []frame) {
	for pos, scope := s.Pos, s.Scope; ; pos, scope = scope.Call, scope.Caller {
		f := frame{Line: uint32(pos.Line), Column: pos.Column, Discriminator: pos.Discriminator}
		if pos.File != nil {
			f.FileName = pos.File.Path
		}
		if scope != nil {
			f.FunctionName, f.StartLine = scope.Name, uint32(scope.Decl.Line)
		}
		if frames = append(frames, f); scope == nil || scope.Caller == nil {
			return frames
		}
	}
}

func spanAt(spans []debuginfo.Span, addr disasm.Addr) debuginfo.Span {
	if i := slices.IndexFunc(spans, func(s debuginfo.Span) bool { return s.Start <= addr && addr < s.End }); i >= 0 {
		return spans[i]
	}
	return debuginfo.Span{}
}

// compare checks addresses all over a binary's functions against what llvm-symbolizer says of the reference, which
// has the same code. Each is looked up both alone and as part of its function.
func compare(t *testing.T, b *debugtest.Binary, reference string, most uint64) {
	t.Helper()
	functions := b.Functions()
	var total uint64
	for _, f := range functions {
		total += f.Size
	}
	type answer struct {
		addr   disasm.Addr
		frames []frame
	}
	data, answers := b.Data(), make([][]answer, len(functions))
	parallel.Each(len(functions), func(i int) {
		start, end := disasm.Addr(functions[i].Value), disasm.Addr(functions[i].Value+functions[i].Size)
		spans, err := data.Spans(start, end)
		if err != nil {
			t.Error(err)
		}
		for addr := start; addr < end; addr += disasm.Addr(total/most + 1) {
			alone, _ := data.Spans(addr, addr+1)
			got, other := spanAt(spans, addr), spanAt(alone, addr)
			if scopes, _ := data.Scopes(addr, addr+1); spanAt(scopes, addr).Scope != got.Scope {
				t.Errorf("%#x has another scope when its lines are not read", addr)
			}
			if got.Pos != other.Pos || got.Scope != other.Scope {
				t.Errorf("%#x: %v in its function, but %v alone", addr, framesOf(got), framesOf(other))
			}
			answers[i] = append(answers[i], answer{addr, framesOf(got)})
		}
	})
	all := slices.Concat(answers...)
	var input bytes.Buffer
	for _, a := range all {
		fmt.Fprintf(&input, "%#x\n", a.addr)
	}
	cmd := exec.Command(testenv.Tool(t, "llvm-symbolizer-19"), "--output-style=JSON", "--functions=short", "--no-demangle", "-e", reference)
	cmd.Stdin = &input
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	replies, inlined, wrong := json.NewDecoder(bytes.NewReader(out)), 0, 0
	for _, a := range all {
		var want struct{ Symbol []frame }
		if err := replies.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if len(a.frames) > 1 {
			inlined++
		}
		if !slices.Equal(a.frames, want.Symbol) {
			if wrong++; wrong <= 5 {
				t.Errorf("%#x:\n got %v\nwant %v", a.addr, a.frames, want.Symbol)
			}
		}
	}
	if inlined == 0 || wrong > 0 {
		t.Errorf("of %d addresses, %d are in inlined code and %d are wrong", len(all), inlined, wrong)
	}
}

func TestSpansEqualSymbolizer(t *testing.T) {
	for name, commands := range builds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := debugtest.Build(t, commands...)
			compare(t, b, b.Path, 4000)
		})
	}
	for _, arch := range []string{"x86_64", "arm64", "ppc64le", "s390x", "armhf"} {
		t.Run(arch, func(t *testing.T) {
			b := debugtest.Open(t, testenv.Recording(arch, "symfs/opt/demo/workload"))
			compare(t, b, b.Path, 4000)
		})
	}
}

// TestOwnBinaries compares any binaries that DEBUGINFO_BINARIES lists, such as a vmlinux.
func TestOwnBinaries(t *testing.T) {
	paths := strings.Fields(os.Getenv("DEBUGINFO_BINARIES"))
	if len(paths) == 0 {
		t.Skip("DEBUGINFO_BINARIES names no files")
	}
	for _, path := range paths {
		compare(t, debugtest.Open(t, path), path, 40000)
	}
}

// llvm-symbolizer does not read supplementary files, so it is given the binary as it was before dwz.
func TestSupplementaryFile(t *testing.T) {
	for _, flags := range []string{"", "--dwarf-5"} {
		b := debugtest.Build(t, gcc, "cp prog before && cp prog other", "dwz "+flags+" -m common prog other")
		compare(t, b, strings.TrimSuffix(b.Path, "prog")+"before", 4000)
	}
}

// Linkers leave discarded code at address 0, where it overlaps what was kept and misleads llvm-symbolizer.
func TestDiscardedCode(t *testing.T) {
	for _, command := range []string{gcc + "-gdwarf-4 ", gcc, clang + "-gdwarf-4 ", clang} {
		b := debugtest.Build(t, command+collect)
		spans, err := b.Data().Spans(0, 1<<32)
		if err != nil || len(spans) == 0 {
			t.Fatalf("%d spans, error %v", len(spans), err)
		}
		text := b.Section(".text")
		for _, s := range spans {
			discardedLine := s.Line == 8 && strings.HasSuffix(s.File.Path, "second.cc")
			if uint64(s.Start) < text.Addr || discardedLine || s.Scope != nil && s.Scope.Name == "unused" {
				t.Errorf("%#x is given to %v", s.Start, framesOf(s))
			}
		}
	}
}

func BenchmarkSpans(b *testing.B) {
	path := os.Getenv("DEBUGINFO_BINARIES")
	if path == "" {
		path = testenv.File(b, "/usr/bin/python3.11d")
	}
	bin := debugtest.Open(b, path)
	functions := bin.Functions()
	for _, job := range []struct {
		name        string
		count, size int
	}{{"one function", 1, 0}, {"1400 functions", 1400, 0}, {"5000 addresses", 5000, 1}} {
		b.Run(job.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				data := bin.Data()
				for i := range job.count {
					f := functions[(2*i+1)*len(functions)/(2*job.count)]
					if job.size != 0 {
						f.Value, f.Size = f.Value+f.Size/2, 1
					}
					if _, err := data.Spans(disasm.Addr(f.Value), disasm.Addr(f.Value+f.Size)); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
