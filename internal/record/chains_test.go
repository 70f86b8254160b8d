package record

import (
	"encoding/binary"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func buildDeep(t *testing.T, flags ...string) string {
	path := filepath.Join(t.TempDir(), "deep")
	testenv.Run(t, "gcc", append([]string{"-O2", "-o", path, "testdata/deep.c"}, flags...)...)
	return path
}

// chainsInSpin returns the callers, as perf names them, of each sample in spin. It leaves out the C library's.
func chainsInSpin(t *testing.T, opts Options) (chains []string) {
	out := testenv.Run(t, "perf", "script", "--max-stack", "9999", "--no-inline", "-F", "ip,sym,dso", "-i", opts.Output)
	for sample := range strings.SplitSeq(out, "\n\n") {
		var names []string
		for line := range strings.Lines(sample) {
			if fields := strings.Fields(line); len(fields) == 3 && strings.HasSuffix(fields[2], "/deep)") {
				names = append(names, fields[1])
			}
		}
		if len(names) > 0 && names[0] == "spin" {
			chains = append(chains, strings.Join(names[1:], " "))
		}
	}
	return chains
}

// The program calls spin through copies of Python's trampolines, from a function that reaches them by a tail call.
func TestChainsPassPythonsTrampolines(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the trampolines are for x86-64")
	}
	program := filepath.Join(t.TempDir(), "deep")
	testenv.Run(t, "gcc", "-O2", "-fomit-frame-pointer", "-o", program, "testdata/trampoline.c")
	for _, version := range []string{"old", "new"} {
		opts := setup(t)
		opts.CallGraph.Method = Unwound
		opts.Command = []string{program, version}
		record(t, opts, 0)
		chains := chainsInSpin(t, opts)
		if len(chains) < 10 || slices.ContainsFunc(chains, func(chain string) bool { return chain != "main _start" }) {
			t.Errorf("%s: got %q", version, slices.Compact(chains))
		}
	}
}

// A batch is shared among unwinders only when the journal falls behind, as it does here.
func TestBacklogIsUnwoundInParallel(t *testing.T) {
	opts := setup(t)
	opts.CallGraph = CallGraph{Method: Unwound, Size: 4 << 10}
	opts.Frequency = 10000
	opts.Command = []string{"sh", "-c", `kill -STOP $PPID; "$0" 2 40; "$0" 3 40; kill -CONT $PPID`, buildDeep(t)}
	result := record(t, opts, 0)
	want := []string{"descend descend compare main _start", "descend descend descend compare main _start"}
	if got := slices.Compact(chainsInSpin(t, opts)); !slices.Equal(got, want) {
		t.Errorf("got %q, from %+v", got, result)
	}
}

func TestStackEndsAtAKnownRoot(t *testing.T) {
	const pid, root, rootAt = 7, 0x401235, 1000
	stack := make([]byte, MaxDump)
	binary.NativeEndian.PutUint64(stack[rootAt:], root)
	var known roots
	known.add(pid, root)
	for _, c := range []struct {
		pid     int32
		last    uint64
		trimmed bool
	}{{pid, root, true}, {pid + 1, root, false}, {pid, 0, false}} {
		n := len(known.trim(&perfdata.Sample{PID: c.pid, Callchain: []uint64{perfdata.ContextUser, 0x402000, c.last}, Stack: stack}))
		if n < rootAt+8 || c.trimmed != (n < 2*rootAt) || !c.trimmed && n != len(stack) {
			t.Errorf("%+v: %d bytes are left", c, n)
		}
	}
}

func TestChainsAreTrue(t *testing.T) {
	const without, with = "-fomit-frame-pointer", "-fno-omit-frame-pointer"
	for name, c := range map[string]struct {
		build string
		depth int
		array bool
		above string // the frames after those of descend
	}{
		"no frame pointers":          {without, 3, false, "compare main _start"},
		"frame pointers":             {with, 3, false, "compare main _start"},
		"50 KB of stack":             {without, 240, false, "compare main _start"},
		"a large array":              {without, 3, true, "under_array"},
		"an array and frame pointer": {with, 3, true, "under_array main"},
	} {
		t.Run(name, func(t *testing.T) {
			opts := setup(t)
			opts.CallGraph = CallGraph{Method: Unwound, Size: MaxDump}
			opts.Command = []string{buildDeep(t, c.build), strconv.Itoa(c.depth), "80"}
			if c.array {
				opts.Command = append(opts.Command, "array")
			}
			result := record(t, opts, 0)
			chains, want := chainsInSpin(t, opts), strings.Repeat("descend ", c.depth)+c.above
			if len(chains) < 10 || slices.ContainsFunc(chains, func(chain string) bool { return !strings.HasPrefix(chain, want) }) {
				t.Errorf("got %.300q", slices.Compact(chains))
			}
			if perSample := uint64(result.Size) / result.Samples; perSample >= 800 {
				t.Errorf("a sample takes %d bytes", perSample)
			}
			file := readBack(t, opts.Output)
			s := file.samples[len(file.samples)/2]
			cut := s.Callchain[len(s.Callchain)-1] == perfdata.ContextUser
			rooted := strings.HasSuffix(chains[0], "_start")
			if !perf.IsUnwound(&file.Events[0].Attr) || len(s.Stack) > 0 || !slices.Contains(s.RegsUser.Values, s.IP) || cut == rooted {
				t.Errorf("a stored sample is %+v", s)
			}
		})
	}
}
