package cli

import (
	"bytes"
	"debug/elf"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func exported(t *testing.T, flags ...string) *profile.Profile {
	t.Helper()
	p, err := profile.ParseData([]byte(hotasm(t, append([]string{"--pprof", "-"}, flags...)...).stdout))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPprofHoldsEverySample(t *testing.T) {
	chains := []string{"-i", testenv.Recording("s390x", "perf-g.data"), "--symfs", testenv.Recording("s390x", "symfs")}
	twoEvents := append(slices.Clone(chains), "-i", testenv.Recording("x86_64", "perf.data"))
	for _, flags := range [][]string{fixture("x86_64"), fixture("arm64"), fixture("armhf"), fixture("ppc64le"), chains, twoEvents} {
		p, doc := exported(t, flags...), annotated(t, flags...)
		totals, byAddress := make([]uint64, len(p.SampleType)), map[string]map[address]uint64{}
		for _, s := range p.Sample {
			for i, value := range s.Value {
				totals[i] += uint64(value)
			}
			for _, l := range s.Location {
				if l.Address < l.Mapping.Start || l.Address > l.Mapping.Limit {
					t.Errorf("%#x is not in %+v", l.Address, l.Mapping)
				}
			}
			leaf := s.Location[0]
			if byAddress[leaf.Mapping.File] == nil {
				byAddress[leaf.Mapping.File] = map[address]uint64{}
			}
			byAddress[leaf.Mapping.File][address(leaf.Address)] += uint64(s.Value[0])
		}
		for i, event := range doc.Events {
			if totals[2*i] != event.Samples || totals[2*i+1] != event.Period || p.SampleType[2*i+1].Type != event.Name {
				t.Errorf("%v: the totals are %v of %v, not %+v", flags, totals, p.SampleType, event)
			}
		}
		for _, f := range doc.Functions {
			for _, in := range f.Instructions {
				if got := byAddress[f.Image][in.Address]; got != in.Samples[0] {
					t.Errorf("%v: %s has %d samples at %#x, not %d", flags, f.Name, got, in.Address, in.Samples[0])
				}
			}
		}
	}
}

func TestPprofMappingsAndSelection(t *testing.T) {
	program := testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")
	id := regexp.MustCompile(`Build ID: (\w+)`).FindStringSubmatch(testenv.Run(t, "readelf", "-n", program))[1]
	p := exported(t, fixture("x86_64", "-s", "rotate")...)
	if m := p.Mapping[0]; len(p.Mapping) != 1 || m.BuildID != id || m.File != "/opt/demo/workload" || m.Start != m.Offset {
		t.Errorf("the first of %d mappings is %+v, and the build id is %s", len(p.Mapping), m, id)
	}
	if len(p.Sample) != 1 || p.Sample[0].Value[0] != 68 {
		t.Errorf("rotate is one instruction with 68 samples, not:\n%v", p)
	}
}

func TestGoToolPprof(t *testing.T) {
	const base, rotate, inMain = 0x555555554000, 0x13f8, 0x1100
	program, path := testenv.Recording("x86_64", "symfs", "opt", "demo", "workload"), filepath.Join(t.TempDir(), "out.pb.gz")
	sample := perfdata.Sample{IP: base + rotate, Callchain: []uint64{base + rotate, base + inMain}}
	recording := synthesize(t, program, base, perfdata.Attr{SampleType: perfdata.FieldCallchain}, []perfdata.Sample{sample, sample, sample, {IP: 1}})
	hotasm(t, "-i", recording, "--trust-files", "--pprof", path)
	pprof := func(flags ...string) string {
		return strings.Join(strings.Fields(testenv.Run(t, "go", slices.Concat([]string{"tool", "pprof"}, flags, []string{path})...)), " ")
	}
	mustHold(t, pprof("-top"), "of 4 total", "3 75.00% 75.00% 3 75.00% rotate (inline)")
	mustHold(t, pprof("-traces"), "3 rotate (inline) mix (inline) hash_loop main")
	mustHold(t, pprof("-list", "rotate|hash_loop", "-source_path", testenv.Recording("src"), "-trim_path", "/src"),
		"3 3 38: return x << r", ". 3 50: h = mix(h, i);")
}

func TestPprofLeavesFilesWhole(t *testing.T) {
	recording, err := os.ReadFile(testenv.Recording("x86_64", "perf.data"))
	path := filepath.Join(t.TempDir(), "perf.data")
	if err != nil || os.WriteFile(path, recording, 0o600) != nil {
		t.Fatal("cannot copy the recording", err)
	}
	for reason, flags := range map[string][]string{"is being read": {"-i", path}, "is named absent": fixture("x86_64", "-s", "absent")} {
		r := finish(t, command(t, append(flags, "--pprof", path)...))
		if now, _ := os.ReadFile(path); r.code != 1 || !bytes.Equal(now, recording) {
			t.Errorf("%v: exit code %d, and the file has %d of its %d bytes", flags, r.code, len(now), len(recording))
		}
		mustHold(t, r.stderr, reason)
	}
}

func TestPprofThroughAPipe(t *testing.T) {
	path, symfs := filepath.Join(t.TempDir(), "out.pb.gz"), testenv.Recording("x86_64", "symfs")
	hotasm(t, fixture("x86_64", "--pprof", path)...)
	want := hotasm(t, "report", "--symfs", symfs, "-i", path).stdout
	mustHold(t, want, "hash_loop")
	for _, line := range []string{`cat "$f" | "$@"`, `gzip -dc "$f" | "$@" -i -`, `cat "$f" | "$@" /dev/stdin`, `"$@" -i - <"$f"`} {
		cmd := command(t, "report", "--symfs", symfs)
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", line, "sh"}, cmd.Args...)
		cmd.Env = append(cmd.Env, "f="+path)
		if got := finish(t, cmd); got.stdout != want {
			t.Errorf("%s: %.500v", line, got)
		}
	}
}

// patchelf keeps the build id, and moves the code within the file.
func TestPprofOfAPatchedCopy(t *testing.T) {
	dir := t.TempDir()
	original, patched := dir+"/original", dir+"/patched"
	if err := os.WriteFile(original+".c", []byte("int main(void) { return 0; }\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "gcc", "-no-pie", "-Wl,--build-id=0xabcdef0123456789", "-o", original, original+".c")
	testenv.Run(t, "patchelf", "--set-rpath", "/opt/some/where/lib", "--output", patched, original)

	file := testenv.Must(elf.Open(original))
	defer file.Close()
	const page = 4096
	code := file.Progs[slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 })]
	m := &profile.Mapping{ID: 1, Start: code.Vaddr &^ (page - 1), Offset: code.Off &^ (page - 1), File: patched, BuildID: "abcdef0123456789"}
	m.Limit = (code.Vaddr + code.Filesz + page - 1) &^ (page - 1)
	entry := []*profile.Location{{ID: 1, Mapping: m, Address: file.Entry}}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Mapping: []*profile.Mapping{m}, Location: entry,
		Sample: []*profile.Sample{{Location: entry, Value: []int64{1}}},
	}
	mustHold(t, hotasm(t, "report", "--stdio", "-s", "symoff", "-i", saved(t, p)).stdout, " _start+0x0")

	m.File = original
	export := dir + "/export.pb.gz"
	hotasm(t, "-i", saved(t, p), "--pprof", export)
	mustHold(t, hotasm(t, "report", "--stdio", "-s", "symoff", "-i", export, "--binary", patched).stdout, " _start+0x0")
}

func saved(t *testing.T, p *profile.Profile) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cpu.pprof")
	var data bytes.Buffer
	if err := errors.Join(p.Write(&data), os.WriteFile(path, data.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// fetched returns a Go profile of a binary that is not here. The places of main.walk lie either side of another
// function's, and main.bare has no lines.
func fetched() *profile.Profile {
	m := &profile.Mapping{ID: 1, Start: 0x400000, Limit: 0x500000, File: "/srv/server", BuildID: "abcdef0123456789", HasFunctions: true}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}, Mapping: []*profile.Mapping{m},
	}
	function := func(name, file string) func(line int64) profile.Line {
		f := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, SystemName: name, Filename: file}
		p.Function = append(p.Function, f)
		return func(line int64) profile.Line { return profile.Line{Function: f, Line: line} }
	}
	at := func(addr uint64, lines ...profile.Line) *profile.Location {
		l := &profile.Location{ID: uint64(len(p.Location) + 1), Mapping: m, Address: addr, Line: lines}
		p.Location = append(p.Location, l)
		return l
	}
	sample := func(count int64, stack ...*profile.Location) {
		p.Sample = append(p.Sample, &profile.Sample{Location: stack, Value: []int64{count, count * 1e7}})
	}
	program, inlined, walk := function("main.main", "/app/main.go"), function("main.srt", "/app/main.go"), function("main.walk", "/app/main.go")
	less, sorter := function("cmp.Less", "/usr/local/go/src/cmp/cmp.go"), function("sort.Ints", "sort/sort.go")
	hash, bare := function("example.com/x.Hash", "example.com/x@v1.2.0/hash.go"), function("main.bare", "")
	// A caller's line is not that of the byte before.
	walking, sorting := at(0x4a7c14, program(11)), at(0x4a7c15, inlined(8), program(12))
	sample(1, at(0x4a7d10, walk(3)), walking)
	sample(2, at(0x4a7d20, bare(0)), walking)
	sample(4, at(0x4a7d28, bare(0)), walking)
	sample(8, at(0x4a7d30, walk(4)), walking)
	sample(16, at(0x4a7e10, less(29), sorter(170)), sorting)
	sample(32, at(0x4a7e20, sorter(171)), sorting)
	sample(64, at(0x4a7f10, hash(5)), sorting)
	return p
}

// columns returns the sums of one column of some lines, by the last.
func columns(text string, figure int) map[string]int {
	sums := map[string]int{}
	for line := range strings.Lines(strings.NewReplacer(" (inline)", "", " (inlined)", "").Replace(text)) {
		if fields := strings.Fields(line); len(fields) > figure+1 {
			if n, _ := strconv.Atoi(fields[figure]); n > 0 {
				sums[filepath.Base(fields[len(fields)-1])] += n
			}
		}
	}
	return sums
}

func TestPprofWithoutItsBinary(t *testing.T) {
	converted, rebuilt := fetched(), fetched()
	for _, l := range converted.Location {
		l.Address, l.Mapping = 0, nil
	}
	rebuilt.Mapping[0].BuildID = ""
	another := []string{"--binary", testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")}
	for name, c := range map[string]struct {
		profile *profile.Profile
		flags   []string
	}{"missing": {fetched(), nil}, "no addresses": {converted, nil}, "another build": {rebuilt, another}} {
		t.Run(name, func(t *testing.T) {
			file := saved(t, c.profile)
			input := append([]string{"-i", file}, c.flags...)
			report := func(flags ...string) string {
				return hotasm(t, slices.Concat([]string{"report"}, input, flags)...).stdout
			}
			sums := func(flags ...string) map[string]int {
				return columns(report(append(flags, "--no-children", "-n")...), 1)
			}
			peer := func(file string, flags ...string) string {
				return testenv.Run(t, "go", slices.Concat([]string{"tool", "pprof", "-symbolize=none", "-sample_index=samples", "-nodefraction=0"}, flags, []string{file})...)
			}
			for _, agree := range []struct{ got, want map[string]int }{
				{sums("-s", "inline"), columns(peer(file, "-top"), 0)},
				{sums("-s", "sym"), columns(peer(file, "-top", "-noinlines"), 0)},
				{sums("-s", "symoff"), columns(peer(file, "-top", "-noinlines"), 0)},
				{sums("-s", "srcline"), columns(peer(file, "-top", "-lines"), 0)},
				{sums("-s", "inline", "--caller", "main.srt"), columns(peer(file, "-top", "-focus=main.srt"), 0)},
				{sums("-s", "own"), map[string]int{"main.walk": 9, "main.main": 6, "main.srt": 112}},
			} {
				if len(agree.want) == 0 || !maps.Equal(agree.got, agree.want) {
					t.Errorf("got %v, want %v", agree.got, agree.want)
				}
			}
			mustHold(t, report("--folded"), "main.main;main.srt;sort.Ints;cmp.Less 16\n", "main.main;main.walk 9\n")
			mustHold(t, report("-g", "folded,0,caller,srcline,count"), "16 main.main main.go:12;main.srt main.go:8 (inlined);sort.Ints sort.go:170", ";main.bare\n")
			if text := report("--json", "-s", "symoff,pid,tgid"); regexp.MustCompile(`"(address|symoff|pid|tid)"`).MatchString(text) {
				t.Errorf("something is made up in %s", text)
			}

			export := filepath.Join(t.TempDir(), "out.pb.gz")
			hotasm(t, append(input, "--pprof", export)...)
			for _, figure := range []int{0, 3} { // flat and cumulative
				if got, want := columns(peer(export, "-top", "-lines"), figure), columns(peer(file, "-top", "-lines"), figure); !maps.Equal(got, want) {
					t.Errorf("the export has %v, want %v", got, want)
				}
			}
			if l := exported(t, input...).Location[0]; (l.Address == 0) != (c.profile == converted) {
				t.Errorf("the export has %v", l)
			}
		})
	}
}

func TestPprofReachesNoSource(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(secret, bytes.Repeat([]byte("func main() { srt(walk(hunter2)) }\n"), 200), 0o644); err != nil {
		t.Fatal(err)
	}
	p := fetched()
	for _, f := range p.Function {
		f.Filename = secret
	}
	r := hotasm(t, "pack", "--with-source", "-v", "-o", filepath.Join(t.TempDir(), "out.tar.zst"), saved(t, p))
	if strings.Contains(r.stdout, secret) || strings.Contains(r.stderr, "source") {
		t.Errorf("%v", r)
	}
}

func TestAdviceSuitsPprof(t *testing.T) {
	file := saved(t, fetched())
	for flags, want := range map[string]string{
		"report -s time": "no times", "report --time 1,2": "no times", "report -C 0": "no CPUs",
		"report --pid 1": "no process or thread ids", "annotate --tid 1": "no process or thread ids",
	} {
		mustHold(t, finish(t, command(t, append(strings.Fields(flags), "-i", file)...)).stderr, "a pprof profile, whose samples have "+want)
	}
	mustHold(t, hotasm(t, "report", "-s", "pid,tgid", "-i", file).stdout, " n/a:server ")
	mustHold(t, hotasm(t, "diff", file, file).stdout, "give several profiles a side")
}

func TestUnusedBinary(t *testing.T) {
	program := testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")
	other := testenv.Recording("arm64", "symfs", "opt", "demo", "workload")
	idOf := func(path string) string {
		return regexp.MustCompile(`Build ID: (\w+)`).FindStringSubmatch(testenv.Run(t, "readelf", "-n", path))[1]
	}
	recording, file := testenv.Recording("x86_64", "perf.data"), saved(t, fetched())
	unidentified := fetched()
	unidentified.Mapping[0].BuildID = ""
	for _, c := range []struct{ args, want []string }{
		{[]string{"annotate", "--hot", "-i", file}, []string{idOf(other), "abcdef0123456789 for /srv/server", "no file named with --binary"}},
		{[]string{"report", "-i", saved(t, unidentified)}, []string{"another build"}},
		{[]string{"report", "-i", recording}, []string{idOf(other), idOf(program)}},
		{[]string{"script", "-i", recording}, []string{idOf(other), idOf(program)}},
		{[]string{"explain", "-i", recording, "--binary", program}, []string{program + " stands for /opt/demo/workload"}},
		{[]string{"diff", file, file}, nil},
		{[]string{"pack", "-o", filepath.Join(t.TempDir(), "out.tar.zst"), recording}, nil},
	} {
		r := finish(t, command(t, append(c.args, "--binary", other)...))
		mustHold(t, r.stderr, append(c.want, "--binary "+other+" is not used: ")...)
	}
	// A file need serve only one of the recordings.
	for _, args := range [][]string{{"diff", recording, file}, {"report", "-i", file, "-i", recording}} {
		if r := finish(t, command(t, append(args, "--binary", program)...)); strings.Contains(r.stderr, "is not used") {
			t.Errorf("%v: %s", args, r.stderr)
		}
	}
	if r := finish(t, command(t, "report", "-i", file, "--binary", "absent")); r.code != 1 || !strings.Contains(r.stderr, "absent") {
		t.Errorf("%v", r)
	}
}
