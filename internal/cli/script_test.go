package cli

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
	"github.com/hotasm/hotasm/perfdata"
)

const guestFields = "comm,pid,tid,time,period,event,ip,sym,symoff,dso"

var sampledArchs = []string{"x86_64", "arm64", "armhf", "ppc64le", "s390x"}

func scripted(t *testing.T, flags ...string) string {
	t.Helper()
	return hotasm(t, append([]string{"script"}, flags...)...).stdout
}

// scriptSample is the JSON of script, as docs/script.md has it.
type scriptSample struct {
	IP                     address
	Sym, DSO, Insn, Disasm string
	SymOff, InsnLen        int
	Frames                 []frame
	Callchain              []scriptSample
	Brstack                []struct {
		From, To     scriptSample
		Mispredicted bool
	}
	Blocks []struct{ Instructions []scriptSample }
}

func scriptSamples(t *testing.T, flags ...string) (all []scriptSample) {
	t.Helper()
	for line := range strings.Lines(scripted(t, append(flags, "--json")...)) {
		var s scriptSample
		if err := json.Unmarshal([]byte(line), &s); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		all = append(all, s)
	}
	return all
}

func gunzipped(t *testing.T, path string) string {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestScriptAgreesWithEachGuestsPerf(t *testing.T) {
	// Only the workload is at hand, and perf 6.1 names PLT stubs badly and has narrower columns for ids.
	unnamed := regexp.MustCompile(` \S+ (\((/usr)?/lib\S+|\(\[\S+)$| (\S*@plt|_init|\[unknown\]|\S*plt_call\S*)\S* `)
	for _, arch := range sampledArchs {
		want := strings.Split(gunzipped(t, testenv.Recording(arch, "script.txt.gz")), "\n")
		got := strings.Split(scripted(t, fixture(arch, "-F", guestFields)...), "\n")
		if len(got) != len(want) {
			t.Fatalf("%s: %d lines, want %d", arch, len(got), len(want))
		}
		whole := 0
		for i := range want {
			a, b := strings.Fields(got[i]), strings.Fields(want[i])
			if len(a) == len(b) && unnamed.MatchString(want[i]) {
				a[len(a)-2] = b[len(b)-2]
			} else {
				whole++
			}
			if !slices.Equal(a, b) {
				t.Fatalf("%s: got\n%s\nwant\n%s", arch, got[i], want[i])
			}
		}
		if whole < len(want)/2 {
			t.Errorf("%s: only %d of %d names were compared", arch, whole, len(want))
		}
	}
}

func TestScriptInstructionsAreThoseOfAnnotate(t *testing.T) {
	for _, arch := range sampledArchs {
		listed := map[string]instruction{}
		for _, f := range annotated(t, fixture(arch, "--no-source")...).Functions {
			for _, in := range f.Instructions {
				listed[fmt.Sprint(f.Name, "+", in.Address-f.Address)] = in
			}
		}
		samples := scriptSamples(t, fixture(arch, "--dsos", "workload", "-F", "ip,sym,symoff,insn,insnlen,disasm")...)
		for _, s := range samples {
			in := listed[fmt.Sprint(s.Sym, "+", s.SymOff)]
			mnemonic, _, _ := strings.Cut(in.Text, " ")
			if s.Insn == "" || s.Insn != in.Bytes || 2*s.InsnLen != len(s.Insn) || !strings.HasPrefix(s.Disasm+" ", mnemonic+" ") {
				t.Fatalf("%s: script has %+v, annotate %+v", arch, s, in)
			}
		}
	}
}

// workloadBase is where madeUp maps the x86-64 workload.
const workloadBase = 0x550000000000

// madeUp writes a recording of the x86-64 workload that has no build id, and returns the flags that open it.
func madeUp(t *testing.T, attr perfdata.Attr, samples ...perfdata.Sample) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "perf.data")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	attr.SamplePeriod, attr.Flags = 1000, perfdata.AttrSampleIDAll
	attr.SampleType |= perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime
	w := perfdata.NewWriter(file, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{Name: "cycles", Attr: attr}}})
	_ = w.Write(&perfdata.Comm{PID: 7, TID: 7, Name: "work\x1b[2J"}, perfdata.Origin{PID: 7, TID: 7, Time: 1})
	_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 7, TID: 7, Start: workloadBase + 0x1000, Size: 0x1000, Offset: 0x1000, Path: "/opt/demo/workload"},
		perfdata.Origin{PID: 7, TID: 7, Time: 2})
	for i, s := range samples {
		s.Mode, s.PID, s.TID, s.Time = perfdata.ModeUser, 7, max(7, s.TID), 1e9+uint64(i)*1500
		_ = w.WriteSample(&s)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return []string{"-i", path, "--symfs", testenv.Recording("x86_64", "symfs")}
}

// The workload's main calls hash_loop at 0x1204. Its loop runs from 0x13f0 to 0x1404, and has mix inlined.
func chained(tid int32, addrs ...uint64) perfdata.Sample {
	s := perfdata.Sample{TID: tid, IP: workloadBase + addrs[0], Callchain: []uint64{perfdata.ContextUser}}
	for _, addr := range addrs {
		s.Callchain = append(s.Callchain, workloadBase+addr)
	}
	return s
}

var withChains = perfdata.Attr{SampleType: perfdata.FieldCallchain}

func TestScriptLayout(t *testing.T) {
	in := madeUp(t, withChains, chained(7, 0x13f0, 0x1209), chained(7, 0x13fb, 0x1209))
	for flags, want := range map[string]string{
		"--time ,1": "work\\x1b[2J       7     1.000000:       1000 cycles: \n\t    5500000013f0 mix+0x10 (inlined)\n" +
			"\t    5500000013f0 hash_loop+0x10 (/opt/demo/workload)\n\t    550000001209 main+0x159 (/opt/demo/workload)\n\n",
		"--time ,1 -F ip,sym,srcline --no-inline --max-stack 1": "\n\t    5500000013f0 hash_loop\n  workload.c:43\n\n",
		"--time ,1 -F ip --stop-bt hash_loop":                   "\n\t    5500000013f0\n\n",
		"-G -F time,ip,dsoff --deltatime --ns": "    0.000000000:      5500000013f0 (/opt/demo/workload+0x13f0)\n" +
			"    0.000001500:      5500000013fb (/opt/demo/workload+0x13fb)\n",
		"--time ,1 -F insnlen,insn,disasm": " ilen: 2 insn: 31 d0\t\txor %edx,%eax\n",
	} {
		if got := scripted(t, slices.Concat(in, strings.Fields(flags))...); got != want {
			t.Errorf("%s: got\n%q, want\n%q", flags, got, want)
		}
	}
	in = madeUp(t, perfdata.Attr{}, chained(7, 0x1404), chained(7, 0x1404))
	got := scripted(t, slices.Concat(in, workloadSource, []string{"-F", "ip,srccode"})...)
	if want := "     550000001404\n|49       \tfor (int i = 0; i < n; i++)\n     550000001404\n"; got != want {
		t.Errorf("srccode: got %q, want %q", got, want)
	}
}

func TestScriptGivesACallerTheLineOfItsCall(t *testing.T) {
	chain := scriptSamples(t, append(madeUp(t, withChains, chained(7, 0x13f0, 0x1209)), "-F", "+srcline")...)[0].Callchain
	call := testenv.Run(t, "addr2line", "-se", testenv.Recording("x86_64", "symfs/opt/demo/workload"), "0x1204")
	if f := chain[1].Frames[0]; !strings.HasPrefix(call, fmt.Sprint("workload.c:", f.Line)) || len(chain[0].Frames) != 2 {
		t.Errorf("the call is at %s, but the chain is %+v", call, chain)
	}
}

func TestScriptBranchStacks(t *testing.T) {
	const b, cond = workloadBase, 1 << 20
	in := madeUp(t, perfdata.Attr{SampleType: perfdata.FieldBranchStack, BranchSampleType: perfdata.BranchAny}, perfdata.Sample{
		IP: b + 0x120b,
		Branches: []perfdata.Branch{
			{From: b + 0x1406, To: b + 0x1209, Flags: perfdata.Predicted.WithCycles(3)},
			{From: b + 0x1404, To: b + 0x13f0, Flags: perfdata.Mispredicted.WithCycles(8) | cond},
			{From: b + 0x1204, To: b + 0x13e0, Flags: perfdata.Predicted.WithCycles(2)},
		},
	})
	with := func(fields string) []string { return slices.Concat(in, []string{"-F", fields}) }
	mustHold(t, scripted(t, with("brstack")...), " 0x550000001406/0x550000001209/P/-/-/3//-  0x550000001404/0x5500000013f0/M/-/-/8/COND/- ")
	mustHold(t, scripted(t, with("ip,brstacksym")...), "120b hash_loop+0x26/main+0x159/P/-/-/3//- hash_loop+0x24/hash_loop+0x10/M")
	mustHold(t, scripted(t, with("brstackinsn")...),
		"\n\tmain+340:\n\t0000550000001204\tinsn: e8 d7 01 00 00          \t# PRED 2 cycles [2]\n\thash_loop:\n\t00005500000013e0\tinsn: 89 f8 \n",
		"\t0000550000001404\tinsn: 75 ea                   \t# MISPRED 8 cycles [10] 1.50 IPC\n",
		"\tmain+345:\n\t0000550000001209\tinsn: 89 c3 \n\t000055000000120b\tinsn: 48 01 cb \n\n")
	mustHold(t, scripted(t, with("brstackdisasm,brstackinsnlen")...), "\tjle hash_loop+0x26 [0x550000001406]\tilen: 2\n")

	s := scriptSamples(t, with("brstacksym,brstackinsn")...)[0]
	var lengths []int
	for _, block := range s.Blocks {
		lengths = append(lengths, len(block.Instructions))
	}
	if !slices.Equal(lengths, []int{1, 12, 7, 2}) || !s.Brstack[1].Mispredicted || s.Brstack[2].To.Sym != "hash_loop" {
		t.Errorf("got %+v", s)
	}
}

func TestScriptListsEverySampleOfTheCorpus(t *testing.T) {
	corpus.Each(t, func(t *testing.T, r corpus.Recording) {
		got := len(scriptSamples(t, "-i", r.Path, "-F", "+brstack,+addr,+weight,+brstackinsn,+srcline"))
		if got != r.Samples {
			t.Errorf("%d samples, want %d", got, r.Samples)
		}
	})
}

func TestNoNamesFromAnotherBuild(t *testing.T) {
	astray := []perfdata.Sample{chained(7, 0x13f9), chained(7, 0x13fc), chained(7, 0x1403)}
	for _, args := range [][]string{{"script", "-F", "+insn"}, {"report"}} {
		r := hotasm(t, append(args, madeUp(t, withChains, astray...)...)...)
		if strings.Contains(r.stdout, "hash_loop") || strings.Contains(r.stdout, "insn") {
			t.Errorf("%s used the file:\n%s", args[0], r.stdout)
		}
		mustHold(t, r.stderr, "3 of 3 samples", "another build")
	}
	// The evidence can come after samples have been listed.
	r := hotasm(t, append([]string{"script"}, madeUp(t, perfdata.Attr{}, slices.Concat(
		slices.Repeat([]perfdata.Sample{chained(7, 0x13f0)}, 5000), astray, []perfdata.Sample{chained(7, 0x13f0)})...)...)...)
	if mustHold(t, r.stderr, "their names are wrong"); !strings.HasSuffix(r.stdout, "13f0 [unknown] (/opt/demo/workload)\n") {
		t.Errorf("the last sample is named: %s", r.stdout[len(r.stdout)-100:])
	}
}

func TestScriptAnswersAPipeThatIsStillOpen(t *testing.T) {
	cmd := command(t, "script", "-i", "-", "-F", "tid,ip")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// With no times, samples are in order as they come.
	var stream bytes.Buffer
	w := perfdata.NewPipeWriter(&stream, &perfdata.Header{Events: []*perfdata.Event{{Attr: perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTID}}}})
	_ = w.WriteSample(&perfdata.Sample{IP: 0xabc, PID: 5, TID: 5})
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	_, _ = stream.WriteTo(in)
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "      5               abc\n" {
		t.Errorf("got %q, %v", line, err)
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestScriptAndReportFailures(t *testing.T) {
	for _, c := range []struct {
		args, message string
		code          int
	}{
		{"script -F nothing", "no field", 2}, {"script -F +data_src", "not supported", 2}, {"script --show-mmap-events", "show-mmap-events", 2},
		{"script -F cpu", "--sample-cpu", 1}, {"script -S walk_lisp", "the closest are walk_list", 1}, {"script -f -a", "", 0},
		{"report -s parent", "not supported", 2}, {"report -g foldd", "no part of a style", 2}, {"report -d nothing", "none that pass", 1},
		{"report -f --stdio --stdio-color never -g none", "", 0},
	} {
		r := finish(t, command(t, append(strings.Fields(c.args), fixture("x86_64")...)...))
		if r.code != c.code || !strings.Contains(r.stderr, c.message) {
			t.Errorf("%s: exit code %d\n%s", c.args, r.code, r.stderr)
		}
	}
}

func TestScriptKeepsEachOfSeveralSymbols(t *testing.T) {
	recording := sampled(t, nil, [][]string{{"a", "b", "c"}}, 2, 3, 5)
	for list, want := range map[string]string{"a,c": "aaccccc", "c,a": "aaccccc", "b,absent": "bbb"} {
		var got strings.Builder
		for _, s := range scriptSamples(t, "-i", recording, "-S", list) {
			got.WriteString(s.Sym)
		}
		if got.String() != want {
			t.Errorf("-S %s lists %q, want %q", list, &got, want)
		}
	}
}
