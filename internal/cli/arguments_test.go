package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestARecordingIsAnArgument(t *testing.T) {
	recording, symfs := testenv.Recording("x86_64", "perf.data"), "--symfs="+testenv.Recording("x86_64", "symfs")
	// Here a program has the name of a function, and a recording has a plain one.
	dir := t.TempDir()
	elftest.Write(t, filepath.Join(dir, "walk_list"), elftest.Read(t, testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")))
	elftest.Write(t, filepath.Join(dir, "before"), elftest.Read(t, recording))
	for given, spelledOut := range map[string]string{
		"before":                    "annotate -i before",
		"before walk_list":          "annotate -i before -s walk_list",
		"annotate walk_list before": "annotate -i before -s walk_list",
		"report before walk":        "report -i before --symbol-filter walk",
		"report before ./before":    "report -i before -i before",
		"script before":             "script -i before",
		"explain before":            "explain -i before",
	} {
		var results [2]result
		for i, args := range []string{given, spelledOut} {
			cmd := command(t, append(strings.Fields(args), symfs)...)
			cmd.Dir = dir
			results[i] = finish(t, cmd)
		}
		if results[0].code != 0 || results[0].stdout != results[1].stdout {
			t.Errorf("%q differs from %q: exit code %d, %s", given, spelledOut, results[0].code, results[0].stderr)
		}
	}
	mustHold(t, finish(t, command(t, "absent.data")).stderr, "absent.data", "no such file")
}

func TestHabitsOfPerfGetARemedy(t *testing.T) {
	for args, want := range map[string]string{
		"report --mem-mode":  "hotasm: --mem-mode is not supported: use --sort type,typeoff\n",
		"script -s x.py":     "hotasm: --script is not supported: ",
		"record --aio true":  "use perf record",
		"diff --compute=abs": "use perf diff",
		"top":                "hotasm record -a",
		"stat true":          "use perf stat",
	} {
		r := finish(t, command(t, strings.Fields(args)...))
		if mustHold(t, r.stderr, want); r.code != 2 || strings.Contains(r.stderr, "invalid argument") {
			t.Errorf("%s: exit code %d, %s", args, r.code, r.stderr)
		}
	}
}

func TestCompletion(t *testing.T) {
	workload := strings.Join(fixture("x86_64"), " ")
	for line, want := range map[string]string{
		"annotate " + workload + " walk":           "walk_list",
		workload + " -s hash":                      "hash_loop",
		"report " + workload + " -S walk_list,upd": "walk_list,update_global",
		"report " + workload + " -d work":          "workload",
		"script " + workload + " --event cpu":      "cpu-clock:u",
		"report --sort dso,srcl":                   "dso,srcline",
		"script -F +srcc":                          "+srccode",
		"record -e page":                           "page-faults",
		"disasm " + testenv.Recording("x86_64", "symfs", "opt", "demo", "workload") + " sax": "saxpy",
	} {
		out := hotasm(t, append([]string{"__complete"}, strings.Fields(line)...)...).stdout
		if words := strings.Fields(out); len(words) != 2 || words[0] != want {
			t.Errorf("%s: got %q, want %s", line, out, want)
		}
	}
}

func TestTheRemedyFitsTheRuntime(t *testing.T) {
	const code = 0x7f0000100000
	for file, want := range map[string]string{
		"/jdk/libjvm.so": "DumpPerfMapAtExit", "/dotnet/libcoreclr.so": "DOTNET_PerfMapEnabled", "/bin/node": "--perf-prof",
		"/lib/libpython3.13.so.1.0": "-X perf_jit", "/bin/other": "have the runtime write a jitdump",
	} {
		const pid = 1 << 30 // which no process has, so there is no map
		out := testenv.Must(os.Create(filepath.Join(t.TempDir(), "perf.data")))
		w := perfdata.NewWriter(out, &perfdata.Header{Events: []*perfdata.Event{{Attr: perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTID}}}})
		_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: 0x400000, Size: 0x1000, Path: file}, perfdata.Origin{})
		_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: code, Size: 0x1000, Path: "//anon"}, perfdata.Origin{})
		_ = w.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, PID: pid, TID: pid, IP: code})
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		out.Close()
		mustHold(t, hotasm(t, "report", out.Name()).stderr, want)
	}
}
