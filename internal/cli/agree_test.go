package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
	"github.com/hotasm/hotasm/perfdata"
)

// The commands read one profile, so they must agree with each other, and with themselves from run to run.

func chainedFixture() []string {
	return []string{"-i", testenv.Recording("s390x", "perf-g.data"), "--symfs", testenv.Recording("s390x", "symfs")}
}

// byFunction returns the samples of the first event in report's rows, and their totals, by function.
func byFunction(t *testing.T, flags ...string) (self, total map[string]uint64) {
	t.Helper()
	var doc struct {
		Rows []struct {
			Sym            string
			Samples, Total []uint64
		}
	}
	if err := json.Unmarshal([]byte(hotasm(t, append([]string{"report", "--json", "-s", "sym", "--no-inline"}, flags...)...).stdout), &doc); err != nil {
		t.Fatal(err)
	}
	self, total = map[string]uint64{}, map[string]uint64{}
	for _, row := range doc.Rows {
		self[row.Sym] += row.Samples[0]
		if row.Total != nil {
			total[row.Sym] += row.Total[0]
		}
	}
	return self, total
}

func TestEveryOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	program := build(t, "gcc", "-O2", "-g", testenv.Recording("src", "workload.c"))
	// Stack dumps make the file large enough for several workers.
	recording := perfRecord(t, "-F", "999", "--call-graph", "dwarf", "--", program, "0.3")
	for _, args := range []string{
		"--html - -i", "--pprof - -i", "--json --children -i", "--hot -i", "report -g -i", "report --folded -i", "report -s tgid,time,srcline --json -i",
		"explain -i", "script --caller main -i", "diff --children --html - " + recording,
	} {
		var first result
		for _, cores := range []string{"1", "7"} {
			cmd := command(t, append(strings.Fields(args), recording)...)
			cmd.Env = append(cmd.Env, "GOMAXPROCS="+cores)
			r := finish(t, cmd)
			if first = cmp.Or(first, r); r != first || r.stdout == "" {
				t.Errorf("%s differs on %s cores, or is empty\n%s", args, cores, r.stderr)
			}
		}
	}
}

func TestSeveralInputs(t *testing.T) {
	a, b := testenv.Recording("s390x", "perf.data"), testenv.Recording("x86_64", "perf.data")
	symfs := []string{"--symfs", testenv.Recording("s390x", "symfs")}
	for _, args := range []string{"annotate --json", "report -n", "annotate --pprof -"} {
		forwards := hotasm(t, slices.Concat(strings.Fields(args), symfs, []string{"-i", a, "-i", b})...)
		if backwards := hotasm(t, slices.Concat(strings.Fields(args), symfs, []string{"-i", b, "-i", a})...); forwards != backwards {
			t.Errorf("%s depends on the order of its inputs", args)
		}
	}
	once, _ := byFunction(t, fixture("s390x")...)
	twice, _ := byFunction(t, fixture("s390x", "-i", a)...)
	listed := strings.Count(hotasm(t, append([]string{"script", "-S", "walk_list"}, fixture("s390x", "-i", a)...)...).stdout, "\n")
	if n := once["walk_list"]; n == 0 || twice["walk_list"] != 2*n || uint64(listed) != 2*n {
		t.Errorf("walk_list has %d samples once, %d twice, and %d lines", n, twice["walk_list"], listed)
	}
}

// mustMergeWithItself checks that a recording has the same shares when it is read twice.
func mustMergeWithItself(t *testing.T, recording string, flags ...string) {
	t.Helper()
	once := append([]string{"-i", recording}, flags...)
	twice := append([]string{"-i", recording}, once...)
	for _, args := range []string{"report -q", "report -q -g graph,0,callee --no-children -s sym"} {
		want := hotasm(t, append(strings.Fields(args), once...)...).stdout
		if got := hotasm(t, append(strings.Fields(args), twice...)...).stdout; got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", args, got, want)
		}
	}
	if got, want := len(annotated(t, twice...).Functions), len(annotated(t, once...).Functions); got != want {
		t.Errorf("%d functions are listed, want %d", got, want)
	}
}

func TestMergingChainsThatStopShort(t *testing.T) {
	mustMergeWithItself(t, testenv.Recording("stacks", "armhf", "perf.data.xz"), "--symfs", testenv.Recording("stacks", "armhf", "symfs"))
	a, b := testenv.Recording("stacks", "armhf", "perf.data.xz"), testenv.Recording("stacks", "x86_64", "perf.data.xz")
	if hotasm(t, "--pprof", "-", "-i", a, "-i", b) != hotasm(t, "--pprof", "-", "-i", b, "-i", a) {
		t.Error("the export depends on the order of its inputs")
	}
}

func TestMergingKernels(t *testing.T) {
	corpus.EachKcore(t, func(t *testing.T, kcore corpus.Kcore) {
		mustMergeWithItself(t, kcore.Dir)

		bare := filepath.Join(t.TempDir(), "bare.data")
		if err := os.WriteFile(bare, testenv.Must(os.ReadFile(filepath.Join(kcore.Dir, "data"))), 0o600); err != nil {
			t.Fatal(err)
		}
		if hotasm(t, "--json", "-i", kcore.Dir, "-i", bare).stdout != hotasm(t, "--json", "-i", bare, "-i", kcore.Dir).stdout {
			t.Error("the listing depends on whether the recording with the code comes first")
		}
	})
}

func TestCallerWorksEverywhere(t *testing.T) {
	_, total := byFunction(t, chainedFixture()...)
	flags := append(chainedFixture(), "--caller", "call_libc")
	listed := strings.Count(hotasm(t, append([]string{"script", "-G"}, flags...)...).stdout, "\n")
	_, under := byFunction(t, flags...)
	if want := total["call_libc"]; want == 0 || uint64(listed) != want || under["call_libc"] != want || annotated(t, flags...).Events[0].Samples != want {
		t.Errorf("call_libc has %d samples; script lists %d, and report has %d", want, listed, under["call_libc"])
	}
}

// inWorkload writes a recording of samples in the x86-64 workload, which is mapped at 0, and returns the flags to read it.
func inWorkload(t *testing.T, attr perfdata.Attr, samples ...perfdata.Sample) []string {
	t.Helper()
	file := testenv.Must(os.Create(filepath.Join(t.TempDir(), "perf.data")))
	defer file.Close()
	attr.SampleType |= perfdata.FieldIP | perfdata.FieldTID
	w := perfdata.NewWriter(file, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{Attr: attr}}})
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, Start: 0x1000, Size: 0x1000, Offset: 0x1000, Path: "/opt/demo/workload"}, perfdata.Origin{})
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeKernel, PID: -1, Start: 0xffffffff81000000, Size: 0x1000, Offset: 0xffffffff81000000, Path: "[kernel.kallsyms]_text"}, perfdata.Origin{})
	for _, s := range samples {
		w.WriteSample(&s)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return []string{"-i", file.Name(), "--symfs", testenv.Recording("x86_64", "symfs"), "--trust-files"}
}

func TestOddChains(t *testing.T) {
	const walkList, inKernel = 0x13b0, 0xffffffff81000000
	flags := inWorkload(t, perfdata.Attr{SampleType: perfdata.FieldCallchain},
		perfdata.Sample{Mode: perfdata.ModeKernel, IP: inKernel, Callchain: []uint64{perfdata.ContextUser, walkList}},
		perfdata.Sample{Mode: perfdata.ModeKernel, IP: inKernel, Callchain: []uint64{perfdata.ContextKernel, inKernel, 0}})
	if _, total := byFunction(t, flags...); total["walk_list"] != 1 {
		t.Errorf("the first frame of a chain of user frames is lost: %v", total)
	}
	if text := hotasm(t, append([]string{"report", "-s", "cpu,sym"}, flags...)...).stdout; strings.Contains(text, "0xffffffffffffffff") || strings.Contains(text, "-01") {
		t.Error(text)
	}

	branches := inWorkload(t, perfdata.Attr{SampleType: perfdata.FieldBranchStack, BranchSampleType: perfdata.BranchAny}, perfdata.Sample{Mode: perfdata.ModeUser, IP: walkList})
	mustHold(t, finish(t, command(t, append([]string{"annotate", "--children"}, branches...)...)).stderr, "has no call chains")
}

// The chains are the kernel's, which both tools take as they are, and no two branches cost the same.
func TestCallGraphsAreThoseOfPerf(t *testing.T) {
	const root, middle, side, leaf = 0xffffffff81000010, 0xffffffff81000020, 0xffffffff81000030, 0xffffffff81000040
	var samples []perfdata.Sample
	for n, chain := range map[int][]uint64{11: {leaf, middle, root}, 6: {leaf, side, middle, root}, 3: {leaf, root}, 2: {middle, root}, 1: {side, root}} {
		sample := perfdata.Sample{Mode: perfdata.ModeKernel, IP: chain[0], Callchain: append([]uint64{perfdata.ContextKernel}, chain...)}
		samples = append(samples, slices.Repeat([]perfdata.Sample{sample}, n)...)
	}
	kallsyms := filepath.Join(t.TempDir(), "kallsyms")
	const names = "ffffffff81000000 T _text\nffffffff81000008 T root\nffffffff81000018 T middle\nffffffff81000028 T side\nffffffff81000038 T leaf\nffffffff81001000 T _etext\n"
	if err := os.WriteFile(kallsyms, []byte(names), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := inWorkload(t, perfdata.Attr{SamplePeriod: 1, SampleType: perfdata.FieldCallchain}, samples...)
	flags = append(flags[:2], "--kallsyms", kallsyms)
	for _, style := range []string{"-g", "-g graph,10,callee", "--no-children -g graph,0", "-g fractal,20,caller", "--no-children -g flat,count", "-g folded,0,count"} {
		args := slices.Concat(strings.Fields("report --stdio -q -s sym "+style), flags)
		// Debian 12's perf pads its lines, ends with blank ones, and in some runs calls the remainder inlined.
		trim := func(text string) string {
			return regexp.MustCompile(`( \(inlined\))? *\n+`).ReplaceAllString(text, "\n")
		}
		if got, want := trim(hotasm(t, args...).stdout), trim(testenv.Run(t, "perf", args...)); got != want || !strings.Contains(got, "middle") {
			t.Errorf("%s: got\n%s\nwant\n%s", style, got, want)
		}
	}
}

func TestGoProfile(t *testing.T) {
	dir := t.TempDir()
	program, moved, recorded := filepath.Join(dir, "program"), filepath.Join(dir, "moved"), filepath.Join(dir, "cpu.pprof")
	testenv.Run(t, "go", "build", "-o", program, "./testdata/profiled")
	testenv.Run(t, program, recorded)

	want := map[uint64]uint64{}
	var samples uint64
	theirs := testenv.Must(profile.ParseData(testenv.Must(os.ReadFile(recorded))))
	for _, s := range theirs.Sample {
		if l := s.Location[0]; strings.HasPrefix(l.Line[0].Function.Name, "main.Sum") {
			want[l.Address] += uint64(s.Value[0])
			samples += uint64(s.Value[0])
		}
	}
	if err := os.Rename(program, moved); err != nil {
		t.Fatal(err)
	}
	if self, _ := byFunction(t, "-i", recorded, "-S", "main.Sum"); len(self) != 1 || slices.Collect(maps.Values(self))[0] != samples {
		t.Errorf("without the binary, report has %v of %d samples", self, samples)
	}
	got := map[uint64]uint64{}
	for _, in := range annotated(t, "-i", recorded, "--binary", moved, "-s", "main.Sum").Functions[0].Instructions {
		if in.Samples[0] > 0 {
			got[uint64(in.Address)] = in.Samples[0]
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}

	// With no build id, only the profile's names can tell another build.
	theirs.Mapping[0].BuildID = ""
	for _, renamed := range []bool{false, true} {
		if renamed {
			for _, f := range theirs.Function {
				f.SystemName = "other"
			}
		}
		var data bytes.Buffer
		if err := errors.Join(theirs.Write(&data), os.WriteFile(recorded, data.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		self, _ := byFunction(t, "-i", recorded, "--binary", moved)
		named := slices.ContainsFunc(slices.Collect(maps.Keys(self)), func(name string) bool { return strings.HasPrefix(name, "main.Sum") })
		if named == renamed {
			t.Errorf("with other names %t, report has %v", renamed, self)
		}
	}

	// This is what go tool pprof does with several profiles.
	both := []*profile.Profile{exported(t, fixture("x86_64")...), theirs}
	if err := profile.CompatibilizeSampleTypes(both); err != nil {
		t.Fatal(err)
	}
	if merged, err := profile.Merge(both); err != nil || len(merged.SampleType) != 2 || merged.DurationNanos <= theirs.DurationNanos {
		t.Errorf("the export does not merge with Go's profile: %v", err)
	}
}

func TestExportReadsBack(t *testing.T) {
	export := filepath.Join(t.TempDir(), "export.pprof")
	hotasm(t, append(chainedFixture(), "--pprof", export)...)
	for _, args := range []string{"annotate --children -d workload", "report -q -s tid,sym -d workload"} {
		direct := hotasm(t, slices.Concat(strings.Fields(args), chainedFixture())...)
		if back := hotasm(t, slices.Concat(strings.Fields(args), []string{"-i", export}, chainedFixture()[2:])...); back.stdout != direct.stdout {
			t.Errorf("%s differs:\n%s", args, back.stdout)
		}
	}
}
