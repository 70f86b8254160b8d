package cli

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

// mustShowFilter checks a listing of filter.bpf.c: each function with its own code, source and calls.
func mustShowFilter(t *testing.T, doc document) {
	t.Helper()
	for name, want := range map[string][]string{
		"count_packet": {"__sync_fetch_and_add(count, 1);", "-> bpf_user_rnd_u32", "_scramble\n", "_digit_sum\n"},
		"scramble":     {"x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9ULL + i;"},
		"digit_sum":    {"x /= 10;"},
	} {
		i := slices.IndexFunc(doc.Functions, func(f function) bool {
			return strings.HasPrefix(f.Name, "bpf_prog_") && strings.HasSuffix(f.Name, name)
		})
		if i < 0 {
			t.Fatalf("no %s; not annotated: %v", name, doc.Unannotated)
		}
		var lines []string
		for _, in := range doc.Functions[i].Instructions {
			if len(in.Frames) != 1 || in.Frames[0].Function != name {
				t.Fatalf("%s: %s comes from %v", name, in.Text, in.Frames)
			}
			if lines = append(lines, in.Frames[0].Source, in.Text); in.Target.Name != "" {
				lines = append(lines, "-> "+in.Target.Name)
			}
		}
		mustHold(t, strings.Join(lines, "\n")+"\n", want...)
	}
	doc.mustAddUp(t)
}

func TestBPFRecordings(t *testing.T) {
	for _, name := range []string{"before.data", "during.data"} {
		path := testenv.Recording("bpf", name)
		mustShowFilter(t, annotated(t, "-i", path, "--kallsyms", testenv.Recording("bpf", "kallsyms")))

		r := hotasm(t, "annotate", "--stdio", "-i", path, "scramble")
		mustHold(t, r.stdout, "$0xbf58476d1ce4e5b9", "for (int i = 0; i < 64; i++)")
		mustHold(t, hotasm(t, "annotate", "-i", path).stderr, "no code for the kernel", "--kallsyms")
	}
}

// TestLiveBPF pins the program in a mount namespace of its own, so it is unloaded however the test ends.
func TestLiveBPF(t *testing.T) {
	testenv.Root(t)
	testenv.File(t, "/usr/include/bpf/bpf_helpers.h")
	dir := t.TempDir()
	includes := filepath.Dir(filepath.Dir(testenv.File(t, "/usr/include/*-linux-gnu*/asm/types.h")))
	testenv.Run(t, testenv.Tool(t, "clang-19", "clang"), "-O2", "-g", "-target", "bpf", "-I", includes,
		"-c", testenv.Recording("bpf", "filter.bpf.c"), "-o", filepath.Join(dir, "filter.o"))
	testenv.Tool(t, "bpftool")
	testenv.Tool(t, "perf")
	const script = `
		mkdir fs && mount -t bpf bpf fs && head -c 64 /dev/zero >packet
		load='bpftool prog load filter.o fs/p'
		run='bpftool prog run pinned fs/p data_in packet repeat 1000000'
		perf record -q -N -e cpu-clock -o during.data -- sh -c "$load && $run" >&2
		perf record -q -N -e cpu-clock -o before.data -- $run >&2
		bpftool -j prog show pinned fs/p
		read -r finished || true`
	shell := exec.CommandContext(t.Context(), testenv.Tool(t, "unshare"), "-m", "sh", "-ec", script)
	shell.Dir, shell.Stderr = dir, t.Output()
	finished, _ := shell.StdinPipe()
	out, _ := shell.StdoutPipe()
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	defer shell.Wait() //nolint:errcheck // its output shows whether it worked
	defer finished.Close()
	var program struct{ ID int }
	if err := json.NewDecoder(out).Decode(&program); err != nil {
		testenv.Missing(t, "leave to load and record a BPF program")
	}

	mustShowFilter(t, parseDocument(t, hotasm(t, "disasm", "--json", "--bpf-prog", strconv.Itoa(program.ID)).stdout))
	for _, name := range []string{"before.data", "during.data"} {
		mustShowFilter(t, annotated(t, "-i", filepath.Join(dir, name)))
	}
}

func TestNoSuchBPFProgram(t *testing.T) {
	r := finish(t, command(t, "disasm", "--bpf-prog", "2147483000"))
	if r.code != 1 || !strings.Contains(r.stderr, "2147483000") {
		t.Errorf("exit code %d: %s", r.code, r.stderr)
	}
}
