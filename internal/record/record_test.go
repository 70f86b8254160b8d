package record

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func mustParse(list string) []Group { return testenv.Must(ParseEvents(list)) }

// setup skips the test where the kernel lets nobody sample.
func setup(t *testing.T) Options {
	testenv.Shell(t)
	rings, err := opener(perfEventOpen).openRings([]int{0}, os.Getpagesize(), perfdata.ClockMonotonic)
	if err != nil {
		testenv.Missing(t, "leave to sample: "+err.Error())
	}
	closeRings(rings)
	dir := t.TempDir()
	return Options{Events: mustParse("cpu-clock:u"), Frequency: 1000, Output: filepath.Join(dir, "perf.data"), Cache: locate.Cache(filepath.Join(dir, "cache"))}
}

// stored is a recording, read back.
type stored struct {
	*perfdata.Header
	samples []perfdata.Sample
	lost    uint64
}

func readBack(t *testing.T, path string) stored {
	t.Helper()
	reader := testenv.Must(perfdata.Open(path))
	defer reader.Close()
	s := stored{Header: &reader.Header}
	for r, err := range reader.Records() {
		switch {
		case err != nil:
		case r.Type == perfdata.TypeSample:
			s.samples = append(s.samples, perfdata.Sample{})
			err = reader.DecodeSample(r.Data, perfdata.AllFields, &s.samples[len(s.samples)-1])
		case r.Type == perfdata.TypeLost:
			body, _, _ := reader.Decode(r)
			s.lost += body.(*perfdata.Lost).Count
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func buildSpin(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "spin")
	testenv.Run(t, "gcc", "-O0", "-pthread", "-Wl,--build-id", "-o", path, "testdata/spin.c")
	return path
}

func record(t *testing.T, opts Options, wantStatus int) *Result {
	t.Helper()
	result, err := Run(t.Context(), opts)
	if status := result.Wait(); err != nil || status != wantStatus {
		t.Fatalf("exit status %d, error %v", status, err)
	}
	return result
}

// perfScript counts the lines that perf prints for the recording, with only our cache to find binaries in.
func perfScript(t *testing.T, opts Options, args ...string) (counts map[string]int, total uint64) {
	t.Helper()
	out := testenv.Run(t, "perf", append([]string{"--buildid-dir", string(opts.Cache), "script", "-i", opts.Output}, args...)...)
	counts = make(map[string]int)
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) > 0 {
			counts[fields[len(fields)-1]]++
			total++
		}
	}
	return counts, total
}

// wantSpinners expects 100 samples in each: far fewer means that one was missed, twice as many that it was
// followed twice.
func wantSpinners(t *testing.T, opts Options, result *Result) {
	t.Helper()
	counts, total := perfScript(t, opts, "-F", "ip,sym", "-G")
	for _, name := range []string{"in_main", "in_thread", "in_child"} {
		if n := counts[name]; n < 40 || n > 170 {
			t.Errorf("%s has %d samples of %v", name, n, counts)
		}
	}
	if total != result.Samples || result.Lost > 0 || len(result.Warnings) > 0 {
		t.Errorf("perf reads %d samples of %+v", total, result)
	}
}

func TestCommand(t *testing.T) {
	opts, spin := setup(t), buildSpin(t)
	opts.CallGraph.Method = FramePointers
	// The program is a grandchild, and is gone before the recording ends.
	opts.Command = []string{"sh", "-c", `sleep 0.3 | "$0" 100; status=$?; rm "$0"; exit $status`, spin}
	id := strings.Fields(testenv.Run(t, "perf", "buildid-list", "-i", spin))[0]
	result := record(t, opts, 7)
	wantSpinners(t, opts, result)
	if ids := testenv.Run(t, "perf", "buildid-list", "-i", opts.Output); !strings.Contains(ids, id+" "+spin) {
		t.Errorf("no %s in:\n%s", id, ids)
	}
	if frames, _ := perfScript(t, opts, "-F", "ip,sym"); frames["thread"] < frames["in_thread"]*9/10 {
		t.Errorf("in_thread lacks its caller: %v", frames)
	}
	if info, err := os.Stat(opts.Output); err != nil || info.Mode().Perm() != 0o600 || info.Size() != result.Size {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestRunningProcess(t *testing.T) {
	opts, spin := setup(t), buildSpin(t)
	target := exec.CommandContext(t.Context(), spin, "100")
	start, _ := target.StdinPipe()
	ready, _ := target.StdoutPipe()
	if err := target.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = target.Wait() }()
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	// The command starts once the events are on. It sets the target off, and would outlast it.
	opts.PIDs, opts.Command = []int{target.Process.Pid}, []string{"sh", "-c", "echo; exec sleep 60"}
	opts.Stdout = start
	result := record(t, opts, 128+int(unix.SIGTERM))
	if err := os.Remove(spin); err != nil {
		t.Fatal(err)
	}
	wantSpinners(t, opts, result)
}

func TestSeveralEvents(t *testing.T) {
	opts := setup(t)
	opts.Events, opts.Command = mustParse("task-clock:u,faults:u"), []string{buildSpin(t), "20"}
	result := record(t, opts, 7)
	counts, total := perfScript(t, opts, "-F", "event")
	if counts["task-clock:u:"] == 0 || counts["page-faults:u:"] == 0 || total != result.Samples {
		t.Errorf("perf reads %v of %+v", counts, result)
	}
}

// cancelling is an output that ends a context as soon as it is written to.
type cancelling context.CancelFunc

func (cancel cancelling) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestInterruptLeavesAWholeFile(t *testing.T) {
	opts := setup(t)
	if err := os.WriteFile(opts.Output, []byte("PERFILE2 earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	opts.Events, opts.Command = nil, []string{"sh", "-c", `i=0; while [ $((i += 1)) -lt 50000 ]; do :; done; echo; exec sleep 60`}
	ctx, cancel := context.WithCancel(t.Context())
	opts.Stdout = cancelling(cancel)
	result, err := Run(ctx, opts)
	if err != nil {
		t.Error(err)
	}
	_ = result.children[0].Process.Signal(os.Interrupt)
	if status := result.Wait(); status != 130 {
		t.Errorf("exit status %d", status)
	}
	if _, total := perfScript(t, opts, "-F", "ip"); total == 0 || total != result.Samples {
		t.Errorf("perf reads %d samples of %+v", total, result)
	}
	if old, _ := os.ReadFile(opts.Output + ".old"); string(old) != "PERFILE2 earlier" {
		t.Errorf("the old file holds %q", old)
	}
}

func TestLostSamplesAreCounted(t *testing.T) {
	opts := setup(t)
	// Nothing empties the buffers while the command keeps this process stopped.
	opts.Command = []string{"sh", "-c", `kill -STOP $PPID; "$0" 100; kill -CONT $PPID; "$0" 10`, buildSpin(t)}
	opts.RingSize, opts.Frequency = 1, 20000
	result := record(t, opts, 7)
	lost := readBack(t, opts.Output).lost
	if _, total := perfScript(t, opts, "-F", "ip"); lost == 0 || lost != result.Lost || total != result.Samples {
		t.Errorf("the file has %d samples and %d lost; the result is %+v", total, lost, result)
	}
}

func TestFailureTouchesNothing(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		"executable file not found": func(o *Options) { o.Command = []string{"no-such-program"} },
		"no such process":           func(o *Options) { o.PIDs = []int{1 << 30} },
		"not a regular file":        func(o *Options) { o.Output = filepath.Dir(o.Output) },
		"cannot write":              func(o *Options) { o.Output += "-dir/perf.data" },
		"perf_event_paranoid": func(o *Options) {
			o.open = func(*perfdata.Attr, place) (int, error) { return -1, unix.EACCES }
		},
	} {
		opts := setup(t)
		output := opts.Output
		if err := os.WriteFile(output, []byte("PERFILE2 earlier"), 0o600); err != nil {
			t.Fatal(err)
		}
		opts.Command = []string{"touch", output + ".ran"}
		spoil(&opts)
		result, err := Run(t.Context(), opts)
		result.Wait()
		entries, _ := os.ReadDir(filepath.Dir(output))
		if kept, _ := os.ReadFile(output); err == nil || !strings.Contains(err.Error(), want) || string(kept) != "PERFILE2 earlier" || len(entries) != 1 {
			t.Errorf("got %v and files %v, want %q", err, entries, want)
		}
	}
}

// TestDefaultEvent stands a timer in for the cycle counter of machines that differ in what they have.
func TestDefaultEvent(t *testing.T) {
	for want, has := range map[string]func(*perfdata.Attr) bool{
		"cycles:uppp": func(*perfdata.Attr) bool { return true },
		"cycles:up":   func(a *perfdata.Attr) bool { return a.Precise() <= 1 },
		"cycles:upp": func(a *perfdata.Attr) bool { // an old kernel
			return a.Precise() <= 2 && a.ReadFormat == 0 && a.Flags&perfdata.AttrBuildID == 0
		},
		"cpu-clock:u": func(*perfdata.Attr) bool { return false },
	} {
		opts := setup(t)
		opts.Events, opts.Only, opts.Command = nil, "u", []string{"true"}
		opts.open = func(a *perfdata.Attr, at place) (int, error) {
			timer := *a
			if a.Type == perfdata.PMUHardware {
				if !has(a) {
					return -1, unix.EOPNOTSUPP
				}
				timer.Type, timer.Config = perfdata.PMUSoftware, 0
				timer.Flags &^= perfdata.AttrPrecise1 | perfdata.AttrPrecise2
			}
			return perfEventOpen(&timer, at)
		}
		if result := record(t, opts, 0); result.Events[0] != want {
			t.Errorf("got %v, want %s", result.Events, want)
		}
	}
}

func TestHybridCoresUseTheirOwnUnit(t *testing.T) {
	open := opener(func(a *perfdata.Attr, at place) (int, error) {
		if a.Config != uint64(4+at.cpu)<<32|1 {
			return -1, errors.New("the wrong unit")
		}
		return 0, nil
	}).onCores(map[int]uint64{0: 4, 1: 5})
	for cpu := range 2 {
		if _, err := open(&mustParse("instructions")[0][0].attr, place{cpu: cpu}); err != nil {
			t.Errorf("CPU %d: %v", cpu, err)
		}
	}
}
