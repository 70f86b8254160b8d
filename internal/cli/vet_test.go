package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// On arm64 every sampled address starts an instruction in any build.
func TestAnotherBuildWithNoBuildID(t *testing.T) {
	const (
		steps, stepSize, callAt = 20, 12, 8
		unconfirmed, refused    = "nothing in it confirms", "another build"
	)
	// build returns a symfs directory whose program has some instructions before its steps.
	build := func(padding int) string {
		dir := t.TempDir()
		elftest.Write(t, dir+"/a.s", fmt.Appendf(nil, `.global _start; .type _start, %%function
			_start: .rept %d; nop; .endr
			.rept %d; add x0, x0, 1; mul x0, x0, x0; bl _start; .endr
			ret; .size _start, . - _start
			`, padding, steps))
		testenv.Run(t, "aarch64-linux-gnu-gcc", "-nostdlib", "-static", "-Wl,--build-id=none", "-o", dir+"/program", dir+"/a.s")
		return dir
	}
	ran, edited, larger := build(0), build(1), build(20000)
	file := testenv.Must(elf.Open(ran + "/program"))
	start, _ := file.Lookup("_start")

	// record samples each step, or with elsewhere added to its address, what the step calls.
	record := func(fields perfdata.Fields, elsewhere uint64) string {
		f := testenv.Must(os.Create(t.TempDir() + "/perf.data"))
		defer f.Close()
		attr := perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTID | fields, SamplePeriod: 1, BranchSampleType: perfdata.BranchAny}
		w := perfdata.NewWriter(f, &perfdata.Header{Arch: "aarch64", Events: []*perfdata.Event{{Attr: attr}}})
		w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: uint64(file.Segments()[0].Addr), Size: 0x1000, Path: "/program"}, perfdata.Origin{})
		for i := range uint64(steps) {
			step := uint64(start) + i*stepSize
			w.WriteSample(&perfdata.Sample{
				Mode: perfdata.ModeUser, PID: 1, TID: 1, IP: step + elsewhere,
				Callchain: []uint64{perfdata.ContextUser, step + elsewhere, step + stepSize}, Branches: []perfdata.Branch{{From: step + callAt, To: uint64(start)}},
			})
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		return f.Name()
	}
	doubts := func(r result) bool { return strings.Contains(r.stderr, "--trust-files") }
	plain, chains, branches := record(0, 0), record(perfdata.FieldCallchain, 0), record(perfdata.FieldBranchStack, 0)

	for name, c := range map[string]struct{ recording, symfs, message string }{
		"no evidence":        {plain, ran, unconfirmed},
		"another size":       {plain, larger, "not laid out like"},
		"returns that fit":   {chains, ran, ""},
		"returns that miss":  {chains, edited, refused},
		"branches that fit":  {branches, ran, ""},
		"branches that miss": {branches, edited, refused},
	} {
		for _, args := range [][]string{{"annotate", "--stdio", "--no-source"}, {"report"}, {"report", "--no-children"}, {"script"}} {
			args = append(args, "-i", c.recording, "--symfs", c.symfs)
			r := finish(t, command(t, args...))
			shown := c.message == "" || c.message == unconfirmed
			if strings.Contains(r.stdout, "_start") != shown || !strings.Contains(r.stderr, c.message) || c.message == "" && doubts(r) {
				t.Errorf("%s, %v: %.400v\n%s", name, args[:2], r.stdout, r.stderr)
			}
			if r := hotasm(t, append(args, "--trust-files")...); !strings.Contains(r.stdout, "_start") || doubts(r) {
				t.Errorf("%s, %v, trusted: %s", name, args[:2], r.stderr)
			}
		}
	}

	// A program that is reached only as a caller still chooses the samples by its names.
	called := record(perfdata.FieldCallchain, 1<<32)
	for _, args := range [][]string{{"report", "--no-children"}, {"script", "-G"}} {
		args = append(args, "-i", called, "--caller", "_start", "--symfs")
		hotasm(t, append(args, ran)...)
		if r := finish(t, command(t, append(args, edited)...)); r.code != 1 || !strings.Contains(r.stderr, refused) {
			t.Errorf("%v: exit code %d\n%s", args[:2], r.code, r.stderr)
		}
	}
}

func TestOrderOfBinaries(t *testing.T) {
	noID := []string{"-Wl,--build-id=none"}
	recording := sampled(t, noID, [][]string{{"recorded"}}, 10)
	right := t.TempDir() + "/lib.so"
	if err := os.Rename(libraryOf(t, recording), right); err != nil {
		t.Fatal(err)
	}
	other := t.TempDir() + "/other.so"
	elftest.Write(t, other, elftest.Read(t, libraryOf(t, sampled(t, noID, [][]string{{"stranger"}}, 1))))
	workload := testenv.Recording("x86_64", "symfs/opt/demo/workload")
	moved := t.TempDir() + "/moved"
	elftest.Write(t, moved, elftest.Read(t, workload))
	for name, c := range map[string]struct{ recording, binary, want string }{
		"by name":     {recording, right, "recorded"},
		"by build id": {testenv.Recording("x86_64", "perf.data"), moved, "hash_loop"},
	} {
		for _, order := range [][2]string{{c.binary, other}, {other, c.binary}} {
			got := hotasm(t, "report", "-i", c.recording, "--binary", order[0], "--binary", order[1]).stdout
			if !strings.Contains(got, c.want) || strings.Contains(got, "stranger") {
				t.Errorf("%s, %v:\n%.1000s", name, order, got)
			}
		}
	}
}

func TestNotesSayWhatWouldSupplyNamesAndSource(t *testing.T) {
	dir := t.TempDir()
	elftest.Write(t, dir+"/big.c", []byte(`void big(void) { asm(".rept 100; nop; .endr"); }`))
	for flag, want := range map[string][]string{
		"-s":                                     {"no names in program;", "no source lines for program;"},
		"-g0":                                    {"no source lines for program;"},
		"-ffile-prefix-map=" + dir + "=/a/b/c/d": {"--source-map /a/b/c=DIR"},
		"-g":                                     nil,
	} {
		r := hotasm(t, "disasm", elftest.Build(t, dir+"/program", dir+"/big.c", flag))
		mustHold(t, r.stderr, want...)
		if strings.Count(r.stderr, "\n") != len(want) {
			t.Errorf("%s: %s", flag, r.stderr)
		}
	}
}
