package cli

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	original, patched, path := dir+"/original", dir+"/patched", dir+"/cpu.pprof"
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
	var data bytes.Buffer
	if err := errors.Join(p.Write(&data), os.WriteFile(path, data.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	mustHold(t, hotasm(t, "report", "--stdio", "-s", "symoff", "-i", path).stdout, " _start+0x0")
}
