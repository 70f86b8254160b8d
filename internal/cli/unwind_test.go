package cli

import (
	"cmp"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// chainsOf returns each sample's call chain as names, innermost first.
func chainsOf(t *testing.T, flags ...string) (chains []string) {
	t.Helper()
	for _, s := range scriptSamples(t, append(flags, "--no-inline", "-F", "ip,sym,dso")...) {
		var names []string
		for _, frame := range s.Callchain {
			name, _, _ := strings.Cut(frame.Sym, "@")
			names = append(names, cmp.Or(name, "?"))
		}
		chains = append(chains, strings.Join(names, " "))
	}
	return chains
}

func stacksFixture(arch, name string) []string {
	return []string{"-i", testenv.Recording("stacks", arch, name+".data.xz"), "--symfs", testenv.Recording("stacks", arch, "symfs")}
}

// The chains are those that src/stacks.c lists.
func TestChainsKnownByConstruction(t *testing.T) {
	const callers = `(leaf )?(plain|variable|saves|outer|big|last)|(leaf (recurse ){5}|(recurse ){0,5})recurse`
	inProgram := regexp.MustCompile(`^(leaf|plain|variable|saves|outer|big|last|recurse|main)\b`)
	right := regexp.MustCompile(`^((` + callers + `) )?main( \?| _\w+)*$|^(leaf )?big (main )?\[stack dump too small\]$`)
	for _, arch := range sampledArchs {
		for _, name := range []string{"perf", "perf-fp"} {
			if name == "perf-fp" && (arch == "armhf" || arch == "s390x") {
				continue
			}
			chains := slices.DeleteFunc(chainsOf(t, stacksFixture(arch, name)...), func(c string) bool { return !inProgram.MatchString(c) })
			wrong := slices.DeleteFunc(slices.Clone(chains), right.MatchString)
			if len(chains) < 200 || len(wrong) > 0 {
				t.Errorf("%s %s: of %d chains, these are wrong: %q", arch, name, len(chains), wrong)
			}
		}
	}
}

// Without its rules a program may lose callers, but must gain none.
func TestChainsWithoutRulesAreRightOrEnd(t *testing.T) {
	for arch, triple := range map[string]string{
		"x86_64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu", "armhf": "arm-linux-gnueabihf", "ppc64le": "powerpc64le-linux-gnu", "s390x": "s390x-linux-gnu",
	} {
		in := stacksFixture(arch, "perf")
		whole := chainsOf(t, in...)
		program := filepath.Join(t.TempDir(), "opt/demo/stacks")
		elftest.Write(t, program, elftest.Read(t, testenv.Recording("stacks", arch, "symfs/opt/demo/stacks")))
		testenv.Run(t, triple+"-objcopy", "--rename-section", ".eh_frame=.a", "--rename-section", ".eh_frame_hdr=.b", "-R", ".debug_frame", program)
		callers, same := 0, 0
		for i, chain := range chainsOf(t, "-i", in[1], "--symfs", strings.TrimSuffix(program, "opt/demo/stacks")) {
			found, _, _ := strings.Cut(chain, " [")
			if !strings.HasPrefix(strings.Replace(whole[i], "big [", "big main [", 1)+" ", found+" ") {
				t.Errorf("%s: got %q, want part of %q", arch, chain, whole[i])
			}
			callers += strings.Count(found, " ")
			if chain == whole[i] {
				same++
			}
		}
		// Arm still has .ARM.exidx, and ppc64 its back chain.
		if callers == 0 || (arch == "armhf" || arch == "ppc64le") && same < len(whole)/2 {
			t.Errorf("%s: %d callers, and %d of %d chains are whole", arch, callers, same, len(whole))
		}
	}
}

func TestCutChainsAreMarkedAndCounted(t *testing.T) {
	in := stacksFixture("s390x", "perf")
	r := hotasm(t, append([]string{"report", "--children", "-s", "sym"}, in...)...)
	mustHold(t, r.stdout, "7.12%     0.00%  [.] [stack dump too small]")
	mustHold(t, r.stderr, "20 of 281 call chains (7.1%) end at [stack dump too small]", "--call-graph dwarf,65528",
		"19 of 281 call chains (6.8%) end at [binary missing]: unwinding needs the recorded build of ld64.so.1")
}

func TestEveryCommandUnwinds(t *testing.T) {
	in := stacksFixture("arm64", "perf")
	under := 0
	for _, chain := range chainsOf(t, in...) {
		if strings.Contains(chain, "outer") {
			under++
		}
	}
	if got := chainsOf(t, append(in, "--caller", "outer")...); len(got) != under || under == 0 {
		t.Errorf("script has %d samples under the caller, want %d", len(got), under)
	}
	archive := filepath.Join(t.TempDir(), "archive")
	hotasm(t, append([]string{"pack", "-o", archive}, in...)...)
	summed := 0
	for _, row := range reported(t, "-i", archive, "--caller", "outer", "--no-children", "-s", "sym").Rows {
		summed += int(row.Samples[0])
	}
	if summed != under {
		t.Errorf("the report of an archive has %d samples under the caller, want %d", summed, under)
	}
}

const signalled = `#include <signal.h>
#include <stdlib.h>
#include <time.h>
volatile long sink;
#define KEEP __attribute__((noipa))
KEEP void spin(void) { struct timespec now; for (int i = 0; i < 1000000; i++) clock_gettime(CLOCK_MONOTONIC, &now); }
KEEP void handler(int signal) { spin(); sink++; }
KEEP int compare(const void *a, const void *b) { raise(SIGUSR1); return 0; }
int main(void) { int v[2] = {0}; signal(SIGUSR1, handler); qsort(v, 2, sizeof *v, compare); return sink - 1; }
`

func TestLiveDumps(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs Linux on x86-64")
	}
	dir := t.TempDir()
	source, program := filepath.Join(dir, "program.c"), filepath.Join(dir, "program")
	elftest.Write(t, source, []byte(signalled))
	check := func(what, selects, want string, flags ...string) {
		t.Helper()
		chains := chainsOf(t, "-i", perfRecord(t, append(flags, program)...))
		chains = slices.DeleteFunc(chains, func(c string) bool { return !regexp.MustCompile(selects).MatchString(c) })
		if wrong := slices.DeleteFunc(slices.Clone(chains), regexp.MustCompile(want).MatchString); len(chains) < 5 || len(wrong) > 0 {
			t.Errorf("%s: of %d chains, these are wrong: %q", what, len(chains), wrong)
		}
	}
	const inLoop, whole = `^\S*(clock_gettime|spin)`, `spin handler .* compare .* main .* _start$`
	dumps := []string{"-F", "2000", "--call-graph", "dwarf,16384"}

	testenv.Run(t, "gcc", "-O2", "-o", program, source)
	check("the vdso, a stub and a signal", inLoop, whole, dumps...)
	check("no frame pointers", inLoop, `\[no frame pointers\]$`, "-F", "2000", "-g")

	testenv.Run(t, "gcc", "-O2", "-g", "-fno-asynchronous-unwind-tables", "-o", program, source)
	elftest.Split(t, program, program+".debug")
	check(".debug_frame in another file", inLoop, whole, dumps...)

	testenv.Run(t, "i686-linux-gnu-gcc", "-O2", "-static", "-o", program, testenv.Recording("src", "stacks.c"))
	chains := chainsOf(t, "-i", perfRecord(t, append(dumps, program, "2000000")...))
	right := regexp.MustCompile(`^leaf (plain|variable|saves|outer|big|last|(recurse ){5}recurse) main .* _start$`)
	if wrong := slices.DeleteFunc(slices.Clone(chains), func(c string) bool { return !strings.HasPrefix(c, "leaf") || right.MatchString(c) }); len(wrong) > 0 || !slices.ContainsFunc(chains, right.MatchString) {
		t.Errorf("i386: of %d chains, these are wrong: %q", len(chains), wrong)
	}
}

const indirect = `#define KEEP __attribute__((noipa))
volatile long sink;
KEEP void leaf(void) { for (int i = 0; i < 100000000; i++) sink++; }
KEEP void between(void) { leaf(); sink++; }
void (*volatile pointer)(void) = between;
int main(void) { pointer(); return sink == 0; }
`

func TestSkippedFrameIsMarked(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs Linux on x86-64")
	}
	program := filepath.Join(t.TempDir(), "program")
	elftest.Write(t, program+".c", []byte(indirect))
	testenv.Run(t, "gcc", "-O2", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-o", program, program+".c")
	chains := chainsOf(t, "-i", perfRecord(t, "-g", program))
	chains = slices.DeleteFunc(chains, func(c string) bool { return !strings.HasPrefix(c, "leaf") })
	if chains = slices.Compact(chains); len(chains) != 1 || !strings.HasPrefix(chains[0], "leaf [skipped frame] main") {
		t.Errorf("main did not call leaf, but the chains are %q", chains)
	}
}
