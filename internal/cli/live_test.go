package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/testenv"
)

// These tests build and record programs on this machine, and compare with perf and llvm-symbolizer.

// build compiles a program, and returns its path.
func build(t *testing.T, compiler string, flags ...string) string {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("needs an x86-64 machine")
	}
	path := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, compiler, append([]string{"-o", path}, flags...)...)
	return path
}

func TestAgreesWithPerfAndLLVM(t *testing.T) {
	for _, toolchain := range []string{"gcc -O2 -g", "gcc -O3 -gdwarf-2 -gz -static", "gcc -O2 -g -no-pie -fuse-ld=mold", "clang-19 -w -O2 -g -fuse-ld=lld", "i686-linux-gnu-gcc -O2 -g -static"} {
		t.Run(toolchain, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(toolchain)
			testenv.Tool(t, "mold")
			program := build(t, words[0], append(words[1:], testenv.Recording("src", "workload.c"))...)
			if exec.CommandContext(t.Context(), program, "0").Run() != nil {
				t.Skip("this kernel cannot run the program")
			}
			recording := perfRecord(t, program, "0.25")
			doc := annotated(t, "-i", recording)
			doc.mustAddUp(t)
			for _, name := range []string{"walk_list", "hash_loop"} {
				flags := []string{"annotate", "-i", recording, "--stdio", "-n", "-s", name}
				got, want := listedCounts(hotasm(t, flags...).stdout), listedCounts(testenv.Run(t, "perf", flags...))
				if len(want) == 0 || !maps.Equal(got, want) {
					t.Errorf("%s: counts are %v, perf's are %v", name, got, want)
				}
			}
			mustMatchSymbolizer(t, program, doc)
		})
	}
}

func mustMatchSymbolizer(t *testing.T, program string, doc document) {
	var instructions []instruction
	args := []string{"--output-style=JSON", "--obj", program}
	for _, f := range doc.Functions {
		for _, in := range f.Instructions {
			if f.Image == program && len(in.Frames) > 0 {
				instructions, args = append(instructions, in), append(args, fmt.Sprintf("%#x", in.Address))
			}
		}
	}
	var answers []struct {
		Symbol []struct {
			FunctionName, FileName string
			Line                   int
		}
	}
	symbolizer := testenv.Tool(t, "llvm-symbolizer-19", "llvm-symbolizer")
	if err := json.Unmarshal([]byte(testenv.Run(t, symbolizer, args...)), &answers); err != nil || len(answers) < 50 {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	for i, answer := range answers {
		var got, want []string
		for _, f := range instructions[i].Frames {
			got = append(got, fmt.Sprintf("%s %s:%d", f.Function, f.File, f.Line))
		}
		for _, f := range answer.Symbol {
			// For the outermost frame it gives the nearest symbol, which may be a clone's name or a local label.
			name, _, _ := strings.Cut(f.FunctionName, ".")
			if name == "" {
				name = instructions[i].Frames[len(got)-1].Function
			}
			want = append(want, fmt.Sprintf("%s %s:%d", name, filepath.Clean(f.FileName), f.Line))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%#x: frames are %v, llvm-symbolizer's are %v", instructions[i].Address, got, want)
		}
	}
}

func TestRebuiltBinaryIsNotShown(t *testing.T) {
	for _, linker := range []string{"-Wl,--build-id", "-Wl,--build-id=none"} {
		t.Run(linker, func(t *testing.T) {
			t.Parallel()
			source := testenv.Recording("src", "workload.c")
			program := build(t, "gcc", "-O2", linker, source)
			recording := perfRecord(t, program, "0.2")
			annotated(t, "-i", recording).function(t, "walk_list")

			rebuilt := build(t, "gcc", "-O0", linker, source)
			if err := os.Rename(rebuilt, program); err != nil {
				t.Fatal(err)
			}
			if err := os.Chtimes(program, time.Time{}, time.Now().Add(time.Minute)); err != nil {
				t.Fatal(err)
			}
			// Under --symfs only the samples themselves can tell.
			for _, flags := range [][]string{{"-f"}, {"--symfs", "/"}} {
				r := finish(t, command(t, append(flags, "-i", recording, "-d", "program")...))
				if mustHold(t, r.stderr, program); r.code != 1 || r.stdout != "" {
					t.Errorf("%v: exit code %d, and a listing of %d bytes", flags, r.code, len(r.stdout))
				}
			}
			r := finish(t, command(t, "--trust-files", "-i", recording, "-d", "program"))
			if trusted := r.code == 0; trusted != strings.HasSuffix(linker, "none") {
				t.Errorf("--trust-files: exit code %d", r.code)
			}
		})
	}
}

// Without --buildid-mmap, perf gives both programs the build id of the one that is left at the end.
func TestBinaryRebuiltDuringTheRecording(t *testing.T) {
	source := testenv.Recording("src", "workload.c")
	first, second := build(t, "gcc", "-O2", source), build(t, "gcc", "-O0", source)
	testenv.Tool(t, "perf")
	recording := perfRecord(t, "sh", "-c", `"$0" 0.2 && mv "$1" "$0" && "$0" 0.2`, first, second)
	doc := annotated(t, "-i", recording)
	doc.mustAddUp(t)
	doc.function(t, "walk_list")
	for _, group := range doc.Unannotated {
		if group.Image == first && group.Samples[0] > doc.Events[0].Samples/10 {
			return
		}
	}
	t.Errorf("the first build's samples were put on the second's code; unannotated are only %v", doc.Unannotated)
}

func TestSourceNameSelectsEveryCopy(t *testing.T) {
	source := filepath.Join(t.TempDir(), "copies.cc")
	if err := os.WriteFile(source, []byte(`namespace n {
template <class T> inline T twice(T v) { return v * v + 3; }
template <class T> struct box { static T get(T v); };
}
template long n::twice(long);
template <class T> T n::box<T>::get(T v) { return v + 1; }
template struct n::box<int>;
int user(int v) { return n::twice(v); }
int main() {}
`), 0o600); err != nil {
		t.Fatal(err)
	}
	program := build(t, "g++", "-O2", "-g", source)
	var got []string
	for _, f := range parseDocument(t, hotasm(t, "disasm", "--json", program, "twice").stdout).Functions {
		got = append(got, f.Name+"/"+f.Inlined)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"n::twice<long>/", "user/twice"}) {
		t.Errorf("twice selects %q", got)
	}
	for name, code := range map[string]int{"n::twice": 0, "n::box": 1, "twic": 1} {
		if r := finish(t, command(t, "disasm", program, name)); r.code != code {
			t.Errorf("%s: exit code %d\n%s", name, r.code, r.stderr)
		}
	}
}

func TestCostOfCalls(t *testing.T) {
	program := build(t, "gcc", "-O0", "-g", "-pthread", "testdata/threads.c")
	recording := perfRecord(t, "-g", program, "0.3")
	doc := annotated(t, "-i", recording, "--children")
	doc.mustAddUp(t)
	all, descend := doc.Events[0].Samples, doc.function(t, "descend")
	// Nearly everything runs under descend, five calls deep, and must count once.
	if total := descend.Total[0]; total > all || total < all*9/10 {
		t.Errorf("descend has %d of %d samples under it", total, all)
	}
	under := map[string]uint64{}
	for _, in := range descend.Instructions {
		if len(in.Children) > 0 {
			if under[in.Target.Name] += in.Children[0]; in.Children[0] > all || !strings.HasPrefix(in.Text, "call") {
				t.Errorf("%s has %d samples under it", in.Text, in.Children[0])
			}
		}
	}
	for _, leaf := range []string{"scramble", "collatz"} {
		if own := doc.function(t, leaf).Samples[0]; under[leaf] > own || under[leaf] < own*9/10 {
			t.Errorf("%s has %d samples, and its calls %d", leaf, own, under[leaf])
		}
	}

	// Only one of the two threads runs under main.
	main := annotated(t, "-i", recording, "--caller", "main")
	if main.mustAddUp(t); main.Events[0].Samples != doc.function(t, "main").Total[0] || main.Events[0].Samples > all*9/10 {
		t.Errorf("--caller main keeps %d of %d samples", main.Events[0].Samples, all)
	}
}

func TestSlowFieldIsFound(t *testing.T) {
	for _, toolchain := range []string{"gcc -O0", "gcc -O2", "clang-19 -O0", "clang-19 -O2"} {
		t.Run(toolchain, func(t *testing.T) {
			words := strings.Fields(toolchain)
			recording := perfRecord(t, build(t, words[0], words[1], "-g", "testdata/fields.c"))
			type member struct {
				Name           string
				Offset, Size   int
				Hole           bool
				Samples, Reads []uint64
			}
			var doc struct{ Types []struct{ Members []member } }
			if err := json.Unmarshal([]byte(hotasm(t, "-i", recording, "-s", "chase", "--data-type=item", "--json").stdout), &doc); err != nil {
				t.Fatal(err)
			}
			all, members := annotated(t, "-i", recording).function(t, "chase").Samples[0], doc.Types[0].Members
			if next := members[4]; next.Name != "next" || next.Reads[0] <= all*9/10 {
				t.Errorf("%+v, of %d samples", next, all)
			}
			if hole := members[1]; !hole.Hole || hole.Offset != 1 || hole.Size != 7 {
				t.Errorf("after kind comes %+v", hole)
			}
			mustHold(t, hotasm(t, "-i", recording, "--data-type").stdout, "--skid=0", "7-byte hole at 0x1", "cache line 1, from 0x40")
			mustHold(t, hotasm(t, "-i", recording, "--stdio2", "--code-with-type", "chase").stdout, "# data-type: struct item +0x48 (next)")
		})
	}
}
