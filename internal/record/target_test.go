package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// waiting starts a command that runs spin, and sets the recording up to let that work once the events are on.
func waiting(t *testing.T, opts *Options, args ...string) int {
	target := exec.CommandContext(t.Context(), args[0], args[1:]...)
	opts.Stdout = testenv.Must(target.StdinPipe())
	ready := testenv.Must(target.StdoutPipe())
	if err := target.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = target.Wait() })
	testenv.Must(bufio.NewReader(ready).ReadByte())
	opts.Command = []string{"sh", "-c", "echo; exec sleep 60"}
	return target.Process.Pid
}

const terminated = signaled + int(unix.SIGTERM)

func TestChildrenThatExistAreFollowed(t *testing.T) {
	opts := setup(t)
	opts.PIDs = []int{waiting(t, &opts, "sh", "-c", `("$0" 100; :); :`, buildSpin(t))}
	result := record(t, opts, terminated)
	wantSpinners(t, opts, result)
	if run := result.Runs[0]; !run.Timed || run.User+run.System < 250*time.Millisecond || run.Status != perfdata.Unfinished {
		t.Errorf("three threads ran for 0.1 s each, but the run is %+v", run)
	}
}

func TestOneThread(t *testing.T) {
	opts := setup(t)
	opts.TIDs = threadsOf(waiting(t, &opts, buildSpin(t), "100"))[1:]
	record(t, opts, terminated)
	if counts, _ := perfScript(t, opts, "-F", "ip,sym"); counts["in_thread"] < 40 || counts["in_main"]+counts["in_child"] > 0 {
		t.Errorf("got %v", counts)
	}
}

func TestRepeat(t *testing.T) {
	opts := setup(t)
	input := filepath.Join(t.TempDir(), "input")
	elftest.Write(t, input, []byte("60\n"))
	stdin := testenv.Must(os.Open(input))
	defer stdin.Close()
	opts.Repeat, opts.Stdin = 3, stdin
	opts.Command = []string{"sh", "-c", `read millis; "$0" 1 $millis; sleep 0.05; exit 255`, buildDeep(t)}
	record(t, opts, 255)
	file := readBack(t, opts.Output)
	within := 0
	for i, run := range file.Runs {
		n := len(slices.DeleteFunc(slices.Clone(file.samples), func(s perfdata.Sample) bool { return s.Time < run.Start || s.Time > run.End }))
		within += n
		if busy := run.User + run.System; n < 20 || busy < 60*time.Millisecond || run.Elapsed() < 110*time.Millisecond || run.Status != 255 {
			t.Errorf("run %d has %d samples, and is %+v", i, n, run)
		}
	}
	if len(file.Runs) != 3 || within != len(file.samples) {
		t.Errorf("%d runs hold %d of %d samples", len(file.Runs), within, len(file.samples))
	}
}

func TestSignalEndsTheRuns(t *testing.T) {
	opts := setup(t)
	opts.Repeat, opts.Command = 3, []string{"sh", "-c", "kill $$"}
	if result := record(t, opts, terminated); len(result.Runs) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestDelay(t *testing.T) {
	opts := setup(t)
	opts.Repeat, opts.Delay = 2, 50*time.Millisecond
	opts.Command = []string{buildDeep(t), "1", "120"}
	record(t, opts, 0)
	file := readBack(t, opts.Output)
	for _, s := range file.samples {
		if !slices.ContainsFunc(file.Runs, func(r perfdata.Run) bool { return s.Time >= r.Start+uint64(opts.Delay) && s.Time <= r.End }) {
			t.Fatalf("a sample at %d is outside %+v", s.Time, file.Runs)
		}
	}
	if counts, _ := perfScript(t, opts, "-F", "ip,sym"); counts["spin"] == 0 {
		t.Errorf("the mappings from before the delay are missing: %v", counts)
	}
}

func TestScriptWithNoInterpreterLine(t *testing.T) {
	opts := setup(t)
	opts.Command = []string{filepath.Join(t.TempDir(), "script"), "9"}
	elftest.Write(t, opts.Command[0], []byte("exit $1\n"))
	record(t, opts, 9)
}

func TestKernelIsSampledAndNamedWhereAllowed(t *testing.T) {
	for _, allowed := range []bool{true, false} {
		opts := setup(t)
		opts.Events = mustParse("cpu-clock")
		opts.Command = []string{"dd", "if=/dev/urandom", "of=/dev/null", "bs=64k", "count=600"}
		opts.open = func(a *perfdata.Attr, at place) (int, error) {
			if !allowed && a.Flags&perfdata.AttrExcludeKernel == 0 {
				return -1, unix.EACCES
			}
			return perfEventOpen(a, at)
		}
		result := record(t, opts, 0)
		file := readBack(t, opts.Output)
		said := strings.Join(slices.Concat(result.Notes, result.Warnings), "\n")
		if !perf.SamplesKernel(file.Header) {
			if run := file.Runs[0]; result.Events[0] != "cpu-clock:u" || run.System < run.User || !strings.Contains(said, "in the kernel") {
				t.Errorf("got %+v", result)
			}
			continue
		}
		counts, total := perfScript(t, opts, "-F", "ip,sym")
		hottest := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
		if !allowed || !bytes.Contains(file.Kallsyms, []byte(" "+hottest+"\n")) || len(file.Kallsyms) > 500*int(total) {
			t.Errorf("perf's hottest function is %s, and the recording has:\n%s", hottest, file.Kallsyms)
		}
	}
}

func TestWhyNothingWasSampled(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"idle": func(o *Options) {
			o.PIDs = []int{waiting(t, o, "sh", "-c", "echo; read line")}
			o.Command = []string{"sleep", "0.05"}
		},
		"before the delay":       func(o *Options) { o.Delay = time.Hour },
		"ran for only":           func(o *Options) { o.Period = 1e12 },
		"too few page-faults:u ": func(o *Options) { o.Events, o.Period = mustParse("faults:u"), 1e9 },
	} {
		opts := setup(t)
		opts.Command = []string{buildDeep(t), "1", "20"}
		change(&opts)
		if result := record(t, opts, 0); !strings.Contains(fmt.Sprint(result.Warnings), want) {
			t.Errorf("got %q, want %q", result.Warnings, want)
		}
	}
}

// stranger is a user who has no processes.
const stranger = 54321

func TestSetuidProgramIsExplained(t *testing.T) {
	testenv.Root(t)
	opts := setup(t)
	opts.Command = []string{buildDeep(t), "1", "20"}
	if err := errors.Join(os.Chown(opts.Command[0], stranger, stranger), os.Chmod(opts.Command[0], os.ModeSetuid|0o755)); err != nil {
		t.Skip(err)
	}
	if result := record(t, opts, 0); result.Samples == 0 && !strings.Contains(fmt.Sprint(result.Warnings), "setuid") {
		t.Errorf("got %q", result.Warnings)
	} else if result.Samples > 0 {
		t.Skip("setuid has no effect here")
	}
}

func TestRingsShareTheAllowance(t *testing.T) {
	if os.Getenv("HOTASM_TEST_CHILD") == "" {
		testenv.Root(t) // to become a user whose allowance no other test shares
		cmd := exec.CommandContext(t.Context(), testenv.Must(os.Executable()), "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "HOTASM_TEST_CHILD=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	if err := syscall.Setuid(stranger); err != nil {
		t.Skip(err)
	}
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit)
	cpus := parseCPUs(setting("/sys/devices/system/cpu/online"))
	last := 0
	for limit.Cur = 0; limit.Cur <= min(limit.Max, 8<<20); limit.Cur += 256 << 10 {
		_ = unix.Setrlimit(unix.RLIMIT_MEMLOCK, &limit)
		rings, err := opener(perfEventOpen).openRings(cpus, 16<<20, perfdata.ClockMonotonic)
		if isDenied(err) && limit.Cur == 0 {
			t.Skip(err)
		}
		if err != nil || rings[0].size() < last || rings[0].size() != rings[len(rings)-1].size() {
			t.Fatalf("with %d KiB to lock: %v, after rings of %d bytes", limit.Cur>>10, err, last)
		}
		last = rings[0].size()
		closeRings(rings)
	}
}
