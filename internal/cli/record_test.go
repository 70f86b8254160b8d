package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func needSampling(t *testing.T) {
	testenv.Shell(t)
	r := finish(t, command(t, "record", "-o", filepath.Join(t.TempDir(), "perf.data"), "true"))
	if strings.Contains(r.stderr, "perf_event_paranoid") {
		testenv.Missing(t, "leave to sample: "+r.stderr)
	}
}

func TestRecordOutlivesARebuild(t *testing.T) {
	needSampling(t)
	dir := t.TempDir()
	spin, data, cache := filepath.Join(dir, "spin"), filepath.Join(dir, "perf.data"), filepath.Join(dir, "cache")
	source := testenv.Repo("internal", "record", "testdata", "spin.c")
	testenv.Run(t, "gcc", "-O0", "-pthread", "-Wl,--build-id", "-o", spin, source)
	r := finish(t, command(t, "record", "-g", "-F", "2000", "-o", data, "--buildid-dir", cache, spin, "50", "-o", "its own flag"))
	if mustHold(t, r.stderr, "samples of", data); r.code != 7 || r.stdout != "\n" {
		t.Fatalf("got %+v", r)
	}
	testenv.Run(t, "gcc", "-O2", "-pthread", "-Wl,--build-id", "-o", spin, source)
	doc := annotated(t, "-i", data, "--buildid-dir", cache)
	doc.mustAddUp(t)
	for _, name := range []string{"in_main", "in_thread", "in_child"} {
		doc.function(t, name)
	}
}

func TestBinaryWithNoBuildIDIsKnownByItsContent(t *testing.T) {
	needSampling(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"before", "after"} {
		elftest.Write(t, "spin.c", []byte(`#include <time.h>
			void `+name+`(void) { while (clock() < CLOCKS_PER_SEC / 5) for (volatile int i = 0; i < 100000; i++); }
			int main(void) { `+name+`(); }`))
		testenv.Run(t, "gcc", "-no-pie", "-Wl,--build-id=none", "-o", name, "spin.c")
	}
	// The second build keeps the path, the inode and the addresses of the first.
	hotasm(t, "record", "--buildid-dir", "cache", "sh", "-c", "cp before program; ./program; cp after program; ./program")
	mustHold(t, testenv.Run(t, "perf", "report", "--stdio"), "after")
	elftest.Write(t, "program", elftest.Read(t, "before"))
	elftest.Write(t, "copy.data", elftest.Read(t, "perf.data"))
	hotasm(t, "pack", "--buildid-dir", "cache", "-o", "archive", "copy.data")

	for _, flags := range [][]string{{"-i", "copy.data", "--buildid-dir", "cache"}, {"-i", "archive"}} {
		doc := parseDocument(t, elsewhere(t, append(flags, "--json")...).stdout)
		for _, name := range []string{"before", "after"} {
			if share := 100 * doc.function(t, name).Samples[0] / doc.Events[0].Samples; share < 25 || share > 65 {
				t.Errorf("%s: %s has %d%%", flags, name, share)
			}
		}
	}
	uncached := hotasm(t, "-i", "copy.data", "--stdio")
	if mustHold(t, uncached.stderr, "another build"); strings.Count(uncached.stdout, "<before>:") != 1 {
		t.Errorf("with no cache:\n%s", uncached.stdout)
	}
}

func TestRecordSurvivesCtrlC(t *testing.T) {
	needSampling(t)
	data := filepath.Join(t.TempDir(), "perf.data")
	cmd := command(t, "record", "-N", "-o", data, "--", "sh", "-c", `i=0; while [ $((i += 1)) -lt 50000 ]; do :; done; echo; exec sleep 60`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	busy, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := busy.Read(make([]byte, 1)); err != nil {
		t.Error(err)
	}
	if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGINT); err != nil { // to the whole group, as a terminal does
		t.Error(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(data)); len(entries) != 1 || testenv.Run(t, "perf", "script", "-i", data) == "" {
		t.Errorf("no samples, or stray files: %v", entries)
	}
}

func TestRecordUsage(t *testing.T) {
	for args, want := range map[string]string{
		"":                      "nothing to record",
		"-e cycels true":        "cpu-clock",
		"-F 0 true":             "above zero",
		"-F 9 -c 9 true":        "none of the others",
		"--call-graph lbr true": "fp or dwarf",
		"-o -g true":            "looks like a flag",
		"-m 3X true":            "512K",
		"-k sundial true":       "mono",
		"-u no-such-user true":  "no such user",
		"--repeat 2":            "nothing to record",
	} {
		r := finish(t, command(t, append([]string{"record"}, strings.Fields(args)...)...))
		if mustHold(t, r.stderr, want); r.code != 2 {
			t.Errorf("record %s: exit code %d", args, r.code)
		}
	}
}

// busyShell spins in user code and in the kernel, so that every event has samples.
const busyShell = `i=0; while [ $((i += 1)) -lt 4000 ]; do : </dev/null; done`

// Either perf must count what we count, in a file and in a pipe.
func TestPerfReadsWhatEachFlagWrites(t *testing.T) {
	needSampling(t)
	perfs := []string{testenv.Tool(t, "perf")}
	if newer := os.Getenv("HOTASM_TEST_PERF"); newer != "" {
		perfs = append(perfs, newer)
	}
	t.Chdir(t.TempDir())
	for _, flags := range []string{
		"", "-g -z", "--call-graph dwarf,1024 --all-user", "--call-graph fp,8 -k raw -m 1M", "--repeat 2 -D 1",
		"-e {cpu-clock,faults}:u -e task-clock/freq=999/ -c 100000 -d --sample-cpu", "-e cycles --compression-level=3",
	} {
		for _, output := range []string{"perf.data", "-"} {
			r := hotasm(t, slices.Concat([]string{"record", "-N", "-o", output}, strings.Fields(flags), []string{"sh", "-c", busyShell})...)
			if output == "-" {
				elftest.Write(t, "perf.data", []byte(r.stdout))
			}
			want := strings.Count(hotasm(t, "script", "-F", "tid").stdout, "\n")
			mustHold(t, r.stderr, fmt.Sprintf("wrote %d samples", want))
			for _, perf := range perfs {
				cmd := exec.CommandContext(t.Context(), perf, "script", "-G", "-F", "tid", "-i", output)
				cmd.Stdin = strings.NewReader(r.stdout)
				if got := finish(t, cmd); got.code != 0 || strings.Count(got.stdout, "\n") != want || want == 0 {
					t.Errorf("%s -o %s: %s reads %d of %d samples\n%s", flags, output, perf, strings.Count(got.stdout, "\n"), want, got.stderr)
				}
			}
		}
	}
}

func TestOldBuildKeepsItsOldText(t *testing.T) {
	needSampling(t)
	t.Chdir(t.TempDir())
	for _, id := range []string{"sha1", "none"} {
		build := func(step string) {
			elftest.Write(t, "spin.c", []byte("#include <stdlib.h>\nint main(void) {\n\tfor (volatile int i = atoi(\"0\"); i < 30000000; "+step+");\n}\n"))
			testenv.Run(t, "gcc", "-g", "-O1", "-Wl,--build-id="+id, "-o", "spin", "spin.c")
		}
		build("i += 1")
		hotasm(t, "record", "-N", "--buildid-dir", id, "-o", "old.data", "./spin")
		if _, err := os.Stat(id); err == nil {
			t.Error("-N kept something")
		}
		hotasm(t, "record", "--buildid-dir", id, "-o", "old.data", "./spin")
		build("i += 2")
		hotasm(t, "record", "--buildid-dir", id, "-o", "new.data", "./spin")
		mustHold(t, hotasm(t, "annotate", "--buildid-dir", id, "-i", "old.data", "main").stdout, "i += 1")
		mustHold(t, hotasm(t, "diff", "--buildid-dir", id, "-s", "main", "old.data", "new.data").stdout, "i += 1", "i += 2")

		kept := contentsOf(t, filepath.Join(id, ".source"))
		if mode := testenv.Must(os.Stat(filepath.Join(id, ".source"))).Mode(); len(kept) != 2 || mode.Perm() != 0o700 {
			t.Errorf("the cache has %q, with the mode %v", kept, mode)
		}
	}
}

func TestUnwoundChainsAreReadAsTheyWereStored(t *testing.T) {
	needSampling(t)
	t.Chdir(t.TempDir())
	testenv.Run(t, "gcc", "-O2", "-fomit-frame-pointer", "-o", "deep", testenv.Repo("internal", "record", "testdata", "deep.c"))
	for arguments, want := range map[string][]string{"2 50": {" compare\n", " main\n"}, "400 50": {" descend\n", "[stack dump too small]"}} {
		hotasm(t, append([]string{"record", "-g", "-N", "./deep"}, strings.Fields(arguments)...)...)
		r := hotasm(t, "script", "-F", "ip,sym")
		mustHold(t, r.stdout+r.stderr, want...)
	}
}

func TestAnOrdinaryUserCanRecord(t *testing.T) {
	testenv.Root(t) // to become one
	needSampling(t)
	if paranoid := strings.TrimSpace(string(elftest.Read(t, "/proc/sys/kernel/perf_event_paranoid"))); paranoid != "2" {
		t.Skip("needs kernel.perf_event_paranoid at 2")
	}
	for _, flags := range []string{"", "-g -d --sample-cpu -D 1", "--call-graph fp", "--call-graph dwarf -e {cpu-clock,faults}"} {
		cmd := command(t, slices.Concat([]string{"record", "-N", "-o", "-"}, strings.Fields(flags), []string{"true"})...)
		cmd.Path, cmd.Dir = "/proc/self/exe", "/" // its directory is private
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54322, Gid: 54322}}
		if r := finish(t, cmd); r.code != 0 || !strings.Contains(r.stderr, ":u") {
			t.Errorf("%s: %s", flags, r.stderr)
		}
	}
}
