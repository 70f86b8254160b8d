package datatype_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/debuginfo/debugtest"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/testenv"
)

// withDWARF replaces an image's DWARF.
type withDWARF struct {
	image.Debug
	data *debuginfo.Data
}

func (w withDWARF) DWARF() *debuginfo.Data { return w.data }

func openImage(t testing.TB, path string) *image.Image {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return elf.NewImage(path, f, nil)
}

// build returns the image of a program, with DWARF that finds its split and supplementary files.
func build(t testing.TB, commands ...string) *image.Image {
	t.Helper()
	b := debugtest.Build(t, commands...)
	img, data := openImage(t, b.Path), b.Data()
	data.ThreadBlock = img.DWARF().ThreadBlock
	img.Debug = withDWARF{img.Debug, data}
	return img
}

func analyzeSymbol(t testing.TB, img *image.Image, sym image.Symbol) (*disasm.Listing, []datatype.Access) {
	code, err := img.Code(sym.Addr, sym.End())
	if err != nil {
		t.Fatal(err)
	}
	l := disasm.Decode(code)
	found := datatype.Analyze(img, l, new(flow.Graph).Reset(l, img))
	accesses := make([]datatype.Access, len(l.Insts))
	for i := range accesses {
		accesses[i] = *found.At(i)
	}
	return l, accesses
}

func analyze(t testing.TB, img *image.Image, name string) (*disasm.Listing, []datatype.Access) {
	t.Helper()
	functions := img.Functions()
	i := slices.IndexFunc(functions, func(s image.Symbol) bool { return strings.TrimPrefix(s.Name, "main.") == name })
	if i < 0 {
		t.Fatalf("no function %s", name)
	}
	return analyzeSymbol(t, img, functions[i])
}

// label spells an access as the "want" lines do.
func label(a datatype.Access) string {
	text := strings.TrimSuffix(strings.Replace(a.Name(), "long int", "long", 1)+"."+a.Field(), ".")
	if a.Global != nil {
		return a.Global.Name + "=" + text
	}
	return text
}

// checkFunction holds a function to a list of all that it touches. Numbers and pointers in the frame do not count.
func checkFunction(t *testing.T, img *image.Image, name, want string) {
	t.Helper()
	l, accesses := analyze(t, img, name)
	got := map[string]bool{}
	var trace strings.Builder
	for i, a := range accesses {
		e, _ := l.Effects(i)
		frameRegs := map[disasm.Arch][]disasm.Reg{disasm.AMD64: {6, 7}, disasm.ARM64: {29, 31}, disasm.PPC64LE: {1, 31}}[l.Arch]
		if a.Type != nil && (len(a.Type.Members()) > 0 || !slices.Contains(frameRegs, e.Mem.Base)) {
			got[label(a)] = true
		}
		if a.Mode != 0 && a.Miss != datatype.StackOperation && a.Miss != datatype.StackSlot {
			fmt.Fprintf(&trace, "\n\t%#x %s: %s", l.Insts[i].Addr, a.Miss, label(a))
		}
	}
	var missing []string
	for item := range strings.SplitSeq(want, ";") {
		item, optional := strings.CutPrefix(strings.TrimSpace(item), "?")
		// Reached through a slot, a thread's variable is known only by its type.
		_, unnamed, _ := strings.Cut(item, "mine=")
		if !got[item] && !got[unnamed] && !optional && item != "" {
			missing = append(missing, item)
		}
		delete(got, item)
		delete(got, unnamed)
	}
	if len(missing) > 0 || len(got) > 0 {
		t.Errorf("%s: missing %q, wrong %q%s", name, missing, slices.Sorted(maps.Keys(got)), &trace)
	}
}

// checkSource checks each function that has a "want" line.
func checkSource(t *testing.T, img *image.Image, files ...string) {
	t.Helper()
	for _, file := range files {
		source, err := os.ReadFile("testdata/" + file)
		cases := regexp.MustCompile(`(?s)// want:([^\n]*)\n.*?\s\*?(\w+)\(`).FindAllStringSubmatch(string(source), -1)
		if len(cases) == 0 {
			t.Fatalf("no cases in %s: %v", file, err)
		}
		for _, c := range cases {
			checkFunction(t, img, c[2], c[1])
		}
	}
}

const cSources = " -g -nostdlib -Wl,-e,use $SRC/cases.c $SRC/other.c -o prog "

func TestC(t *testing.T) {
	builds := map[string][]string{
		"fixed":      {"gcc -O2 -no-pie -fno-pie" + cSources},
		"library":    {"gcc -O2 -shared -fPIC" + cSources},
		"DWARF 3":    {"gcc -O2 -gdwarf-3" + cSources},
		"DWARF 4":    {"clang-19 -O2 -gdwarf-4" + cSources},
		"split 4":    {"gcc -O2 -gsplit-dwarf" + cSources + "-gdwarf-4"},
		"split 5":    {"gcc -O2 -gsplit-dwarf" + cSources},
		"type units": {"gcc -O2 -fdebug-types-section" + cSources},
		"dwz":        {"gcc -O2" + cSources, "cp prog twin", "dwz -m common prog twin"},
	}
	for _, triple := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu"} {
		for _, level := range []string{" -O0", " -O2"} {
			builds[triple+" gcc"+level] = []string{triple + "-gcc" + level + cSources}
			builds[triple+" clang"+level] = []string{"clang-19 -fuse-ld=lld --target=" + triple + level + cSources}
		}
	}
	builds["patchable"] = []string{"aarch64-linux-gnu-gcc -O2 -fpatchable-function-entry=2" + cSources} // as Linux is built
	builds["POWER10"] = []string{"powerpc64le-linux-gnu-gcc -O2 -mcpu=power10" + cSources}
	for name, commands := range builds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSource(t, build(t, commands...), "cases.c", "other.c")
		})
	}
}

func TestOtherLanguages(t *testing.T) {
	const flags = " -O2 -g -nostdlib -shared -fPIC $SRC/cases.cc -o prog "
	for name, c := range map[string]struct {
		file     string
		commands []string
	}{
		"g++":     {"cases.cc", []string{"g++" + flags}},
		"clang++": {"cases.cc", []string{"clang++-19" + flags}},
		"packaged type units": {"cases.cc", []string{
			"clang++-19 -O2 -g -gsplit-dwarf -fdebug-types-section -c $SRC/cases.cc",
			"ld.lld-19 -shared cases.o -o prog", "llvm-dwp-19 -e prog -o prog.dwp", "rm *.dwo",
		}},
		"rustc":    {"cases.rs", []string{"rustc -O -g $SRC/cases.rs -o prog"}},
		"go":       {"cases.go", []string{"go build -o prog $SRC/cases.go"}},
		"go arm64": {"cases.go", []string{"env GOARCH=arm64 go build -o prog $SRC/cases.go"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSource(t, build(t, c.commands...), c.file)
		})
	}
}

func TestRecordedWorkload(t *testing.T) {
	for _, arch := range []string{"x86_64", "arm64", "ppc64le"} {
		t.Run(arch, func(t *testing.T) {
			img := openImage(t, testenv.Recording(arch, "symfs/opt/demo/workload"))
			for name, want := range map[string]string{
				"walk_list": "struct node.key; struct node.flags; struct node.weight; struct node.visits; struct node.next",
				"update_global": "counter=long unsigned int; stats=struct stats.calls; ?stats=struct stats.sum; " +
					"stats=struct stats.max",
				"saxpy":      "float",
				"atomic_add": "shared=long unsigned int",
			} {
				checkFunction(t, img, name, want)
				l, accesses := analyze(t, img, name)
				for i, a := range accesses {
					// What has no variable is a vector constant.
					if a.Type == nil && a.Miss != datatype.NoMemory && a.Miss != datatype.StackOperation && a.Miss != datatype.NoGlobal {
						t.Errorf("%s at %#x: %s", name, l.Insts[i].Addr, a.Miss)
					}
				}
			}
		})
	}
}

// BenchmarkAnalyze opens a large program and analyses its interpreter loop and a spread of its other functions.
func BenchmarkAnalyze(b *testing.B) {
	path := testenv.File(b, "/usr/bin/python3.11d")
	b.ReportAllocs()
	for b.Loop() {
		img := openImage(b, path)
		functions := img.Functions()
		l, _ := analyze(b, img, "_PyEval_EvalFrameDefault")
		count := len(l.Insts)
		for i := range 1400 {
			l, _ = analyzeSymbol(b, img, functions[i*len(functions)/1400])
			count += len(l.Insts)
		}
		b.ReportMetric(float64(count), "instructions/op")
	}
}

func TestFused(t *testing.T) {
	const jne = "\x75\x10"
	for _, c := range []struct {
		text, code string
		want       int
	}{
		{"testb $1,0x14(%rdi); jne", "\xf6\x47\x14\x01" + jne, 0},
		{"cmp %r8,(%rdi); jne", "\x4c\x39\x07" + jne, 0},
		{"cmp %rax,%rdi; jne", "\x48\x39\xc7" + jne, 1},
		{"addq $1,(%rdi); jne", "\x48\x83\x07\x01" + jne, 1},
		{"cmp %r8,(%rdi); jmp", "\x4c\x39\x07\xeb\x10", 1},
		{"cmp %r8,(%rdi); 1: jne 1b", "\x4c\x39\x07\x75\xfe", 1},
	} {
		l := disasm.Decode(disasm.Code{Arch: disasm.AMD64, Bytes: []byte(c.code)})
		if got := datatype.Fused(l, new(flow.Graph).Reset(l, nil), 1); got != c.want {
			t.Errorf("%s: got instruction %d", c.text, got)
		}
	}
}
