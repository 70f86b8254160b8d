package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/testenv"
)

// TestMain lets the test binary stand in for hotasm, so that tests see what a user would.
func TestMain(m *testing.M) {
	if os.Getenv("HOTASM_TEST_LIMIT") != "" {
		limitSelf()
	}
	if os.Getenv("HOTASM_TEST_FULL") != "" {
		fillDisk()
	}
	if os.Getenv("HOTASM_TEST_MAIN") != "" {
		os.Exit(Main(os.Args))
	}
	os.Exit(m.Run())
}

// command prepares a run of hotasm that none of the user's settings reach.
func command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), "HOTASM_TEST_MAIN=1", "HOME="+t.TempDir(), "PERF_CONFIG=/dev/null", "DEBUGINFOD_URLS=",
		"GORACE=atexit_sleep_ms=0")
	return cmd
}

// result is how a run ended.
type result struct {
	stdout, stderr string
	code           int
}

// capture ends a run that prints more than any test's input can account for.
type capture []byte

func (c *capture) Write(b []byte) (int, error) {
	if len(*c) > 64<<20 {
		return 0, errors.New("too much output")
	}
	*c = append(*c, b...)
	return len(b), nil
}

// finish runs a command to its end.
func finish(t testing.TB, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr capture
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return result{string(stdout), string(stderr), cmd.ProcessState.ExitCode()}
}

// hotasm runs a command that must succeed.
func hotasm(t testing.TB, args ...string) result {
	t.Helper()
	r := finish(t, command(t, args...))
	if r.code != 0 {
		t.Fatalf("hotasm %s: exit code %d\n%s", strings.Join(args, " "), r.code, r.stderr)
	}
	return r
}

// fixture returns the flags that open a recording under testdata/recordings with its binary.
func fixture(arch string, more ...string) []string {
	return append([]string{"-i", testenv.Recording(arch, "perf.data"), "--symfs", testenv.Recording(arch, "symfs")}, more...)
}

// workloadSource holds the flags with which annotate finds the source of those recordings.
var workloadSource = []string{"--prefix", testenv.Recording("src"), "--prefix-strip", "1"}

// mustHold fails unless text holds each of the parts.
func mustHold(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

// perfRecord records a command with perf's timer, and returns the recording. The flags end with the command.
func perfRecord(t testing.TB, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "perf.data")
	args := append([]string{"record", "-q", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock:u", "-o", path}, flags...)
	if out, err := exec.CommandContext(t.Context(), testenv.Tool(t, "perf"), args...).CombinedOutput(); err != nil {
		testenv.Missing(t, "leave to run perf record: "+string(out))
	}
	return path
}

// document is the JSON of annotate and disasm, as docs/json.md has it.
type document struct {
	Events []struct {
		Name            string
		Samples, Period uint64
	}
	Functions   []function
	Unannotated []struct {
		Image, Reason string
		Samples       []uint64
	}
}

type function struct {
	Name, Symbol, Image, Inlined string
	Address                      address
	Samples, Total               []uint64
	Instructions                 []instruction
	Lines                        []frame
}

type instruction struct {
	Address                   address
	Bytes, Text, Backend      string
	Samples, Children         []uint64
	Frames                    []frame
	Target                    target
	Targets                   []target
	Runs, Taken, Mispredicted uint64
	TakenPercent              float64 `json:"taken_percent"`
	Cycles, IPC               float64
	Data                      struct {
		Type, Field string
		Offset      int
	}
}

type frame struct {
	Function, File, Source string
	Line                   int
	Samples                []uint64
}

type target struct {
	Address address
	Name    string
	Taken   uint64
}

type address uint64

func (a *address) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 0, 64)
	*a = address(n)
	return err
}

func parseDocument(t testing.TB, text string) (doc document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return doc
}

// annotated returns the JSON of an annotate command that must succeed.
func annotated(t testing.TB, flags ...string) document {
	t.Helper()
	return parseDocument(t, hotasm(t, append([]string{"annotate", "--json"}, flags...)...).stdout)
}

func (d document) function(t testing.TB, name string) function {
	t.Helper()
	for _, f := range d.Functions {
		if f.Name == name {
			return f
		}
	}
	t.Fatalf("no function %s among %d; not annotated: %v", name, len(d.Functions), d.Unannotated)
	return function{}
}

// mustAddUp checks that every sample is accounted for.
func (d document) mustAddUp(t testing.TB) {
	t.Helper()
	for e, event := range d.Events {
		var total uint64
		for _, f := range d.Functions {
			var sum uint64
			for _, in := range f.Instructions {
				sum += in.Samples[e]
			}
			if total += sum; sum != f.Samples[e] {
				t.Errorf("%s: its instructions have %d samples, not %d", f.Name, sum, f.Samples[e])
			}
		}
		for _, miss := range d.Unannotated {
			total += miss.Samples[e]
		}
		if total != event.Samples {
			t.Errorf("%s: %d of %d samples are accounted for", event.Name, total, event.Samples)
		}
	}
}
