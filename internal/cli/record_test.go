package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

func needSampling(t *testing.T) {
	testenv.Shell(t)
	r := finish(t, command(t, "record", "-o", filepath.Join(t.TempDir(), "perf.data"), "true"))
	if strings.Contains(r.stderr, "perf_event_paranoid") {
		t.Skip(r.stderr)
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
		"":                        "nothing to record",
		"-e r003c true":           "cpu-clock",
		"-F 0 true":               "above zero",
		"-a true":                 "perf record",
		"--call-graph dwarf true": "only fp",
		"-o -g true":              "looks like a flag",
	} {
		r := finish(t, command(t, append([]string{"record"}, strings.Fields(args)...)...))
		if mustHold(t, r.stderr, want); r.code != 2 {
			t.Errorf("record %s: exit code %d", args, r.code)
		}
	}
}
