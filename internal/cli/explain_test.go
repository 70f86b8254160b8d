package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

type explanation struct {
	Events   []struct{ Samples uint64 }
	Findings []finding
	// Unexplained has the members that it shares with a finding.
	Unexplained []finding
}

type finding struct {
	Kind, Function, File, Text string
	Line                       int
	Samples                    []uint64
}

// explained returns what explain says, having checked that it accounts for each sample once.
func explained(t *testing.T, flags ...string) (x explanation, warnings string) {
	t.Helper()
	r := hotasm(t, append([]string{"explain", "--json"}, flags...)...)
	if err := json.Unmarshal([]byte(r.stdout), &x); err != nil {
		t.Fatalf("%v: %s", err, r.stderr)
	}
	var sum uint64
	for _, f := range slices.Concat(x.Findings, x.Unexplained) {
		sum += f.Samples[0]
	}
	if sum != x.Events[0].Samples {
		t.Errorf("%v: %d of %d samples are accounted for", flags, sum, x.Events[0].Samples)
	}
	return x, r.stderr
}

// pair is a program that is slow for a reason, at one of some lines, and its twin.
type pair struct {
	kind  string
	lines []int
}

// pairsIn reads the comments that mark the slow lines of a source file.
func pairsIn(path string) map[string]pair {
	mark := regexp.MustCompile(`// (\w+): ([a-z-]+)$`)
	pairs := map[string]pair{}
	for n, line := range strings.Split(string(testenv.Must(os.ReadFile(path))), "\n") {
		if m := mark.FindStringSubmatch(line); m != nil {
			pairs[m[1]] = pair{m[2], append(pairs[m[1]].lines, n+1)}
		}
	}
	return pairs
}

// unpackPairs returns the flags for the recording of a set of pairs as one compiler built it.
func unpackPairs(t *testing.T) func(set, compiler string) []string {
	root := t.TempDir()
	dir := filepath.Join(root, "opt", "pairs")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	testenv.Tool(t, "xz")
	testenv.Run(t, "tar", "-xf", testenv.Repo("testdata", "pairs", "recorded.tar.xz"), "-C", dir)
	if err := os.Symlink("/usr", filepath.Join(root, "usr")); err != nil {
		t.Fatal(err)
	}
	return func(set, compiler string) []string {
		return []string{"-i", filepath.Join(dir, set, compiler, "perf.data"), "--symfs", root, "--kallsyms", filepath.Join(dir, "kallsyms")}
	}
}

// TestPairs wants the right kind and line among the first two findings of each slow program, and that kind in none
// of its twin's. The exceptions are listed, so that a change for the better shows too.
func TestPairs(t *testing.T) {
	wrong := map[string][]string{"second/gcc": {"sorted-slow"}}
	recording := unpackPairs(t)
	sources := map[string]string{"gcc": "c.c", "clang-19": "c.c", "g++": "cxx.cc", "clang++-19": "cxx.cc", "rustc": "rust.rs", "go": "go.go"}
	for _, set := range []string{"first", "second"} {
		for compiler, source := range sources {
			t.Run(set+"/"+compiler, func(t *testing.T) {
				t.Parallel()
				for name, p := range pairsIn(testenv.Repo("testdata", "pairs", set, source)) {
					for _, program := range []string{name + "-slow", name + "-twin"} {
						x, warnings := explained(t, append(recording(set, compiler), "--comms", program)...)
						right := p.judge(x.Findings, source, strings.HasSuffix(program, "-slow"))
						if !right && strings.Contains(warnings, "libc.so.6: build id") {
							t.Logf("%s is not judged: it ran in a C library that this machine does not have", program)
						} else if right == slices.Contains(wrong[set+"/"+compiler], program) {
							t.Errorf("%s, for %v: right is %t with %+v", program, p, right, x.Findings)
						}
					}
				}
			})
		}
	}
}

func (p pair) judge(found []finding, source string, slow bool) bool {
	if !slow {
		return !slices.ContainsFunc(found, func(f finding) bool { return f.Kind == p.kind })
	}
	return slices.ContainsFunc(found[:min(2, len(found))], func(f finding) bool {
		return f.Kind == p.kind && filepath.Base(f.File) == source && slices.Contains(p.lines, f.Line)
	})
}

func TestFindingsInEveryView(t *testing.T) {
	recording := unpackPairs(t)("first", "gcc")
	run := func(command string, flags ...string) string {
		return hotasm(t, slices.Concat([]string{command}, recording, flags)...).stdout
	}
	all := run("explain", "-v")
	mustHold(t, all, "stats.sent and stats.received", "load of node.next", "uses 8 of the 128 bytes of each struct account (balance)",
		"atomic update of hits", "was mostly 1,024", "unexplained")
	if run("explain", "-v") != all {
		t.Error("two runs differ")
	}
	if one := run("explain", "walk"); !strings.Contains(one, "pointer-chase  walk, c.c:") || strings.Contains(one, "stride") {
		t.Errorf("for one function:\n%s", one)
	}
	if r := finish(t, command(t, append([]string{"explain", "--dsos", "absent"}, recording...)...)); r.code != 1 {
		t.Errorf("for a binary with no samples: %+v", r)
	}
	mustHold(t, run("annotate", "--hot", "--comms", "list-slow"), "◆ pointer-chase")
	page := filepath.Join(t.TempDir(), "page.html")
	run("annotate", "--html", page)
	mustHold(t, unpacked(t, string(testenv.Must(os.ReadFile(page)))), `"kind":"pointer-chase"`)

	// These two have no function in common, so every cause comes or goes.
	other := slices.Concat([]string{"diff"}, recording[2:], []string{"--comms", "list-slow,tree-slow", recording[1], strings.Replace(recording[1], "gcc", "g++", 1)})
	mustHold(t, hotasm(t, other...).stdout, "went  pointer-chase  walk", "came  pointer-chase  tree_slow")
}

func TestLoopForLLVM(t *testing.T) {
	mca := testenv.Tool(t, "llvm-mca-19", "llvm-mca")
	for _, c := range []struct {
		arch, syntax string
		target       []string
	}{
		{"x86_64", "att", []string{"-mtriple=x86_64", "-mcpu=skylake"}},
		{"x86_64", "intel", []string{"-mtriple=x86_64", "-mcpu=skylake"}},
		{"arm64", "att", []string{"-mtriple=aarch64", "-mcpu=neoverse-v2"}},
	} {
		for _, function := range []string{"walk_list", "saxpy", "hash_loop", "call_libc"} {
			loop := hotasm(t, append([]string{"explain", "--asm", "-M", c.syntax, function}, fixture(c.arch)...)...).stdout
			cmd := exec.CommandContext(t.Context(), mca, c.target...)
			cmd.Stdin = strings.NewReader(loop)
			if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "error") {
				t.Errorf("%s of %s: %v\n%s\n%s", function, c.arch, err, loop, out)
			}
		}
	}
}

func TestJSONEscapesWhatATerminalWouldObey(t *testing.T) {
	recording := sampled(t, nil, [][]string{{"f"}}, 10)
	testenv.Run(t, "objcopy", "--redefine-sym", "f=f\u009b2J", libraryOf(t, recording))
	for _, args := range [][]string{{"explain"}, {"annotate", "--hot"}, {"annotate"}, {"diff", recording}} {
		got := hotasm(t, append(args, "--json", "--trust-files", recording)...).stdout
		if mustHold(t, got, `f\u009b2J`); strings.Contains(got, "\u009b") {
			t.Errorf("%v prints a control character", args)
		}
	}
}
