package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// runsOf returns a recording for each number of samples, all in one function of a library.
func runsOf(t *testing.T, library string, samples ...int) (paths []string) {
	t.Helper()
	for _, n := range samples {
		paths = append(paths, synthesize(t, library, 0x10000, perfdata.Attr{}, slices.Repeat([]perfdata.Sample{{IP: 0x11000}}, n)))
	}
	return paths
}

func TestDiffGatesOnTheSpreadBetweenRuns(t *testing.T) {
	library := libraryOf(t, sampled(t, nil, [][]string{{"f"}}, 1))
	steady := runsOf(t, library, 1000, 1010, 990)
	slower := runsOf(t, library, 1100, 1110, 1090)
	wild := runsOf(t, library, 700, 2000, 1200)
	for _, c := range []struct {
		before, after []string
		limit         string
		code          int
		want          string
	}{
		{steady, slower, "5", 3, "+10.0%   ±3.8%  [total]"}, // t(0.995, 4) · 10 · √(2/3) is 37.6
		{steady, slower, "12%", 0, "3 runs, 3300 samples"},
		{slower, steady, "0", 0, "-9.1%"},
		{steady, wild, "5", 0, "~  +30.0%"},
		{steady[:1], wild[2:], "5", 3, "between runs is unknown"},
	} {
		r := finish(t, command(t, slices.Concat([]string{"diff", "--fail-above", c.limit}, c.before, []string{"--"}, c.after)...))
		if mustHold(t, r.stdout, c.want); r.code != c.code {
			t.Errorf("exit code %d, not %d: %+v", r.code, c.code, r)
		}
	}
}

func TestDiffAsMarkdown(t *testing.T) {
	files := [][]string{{"_ZorR1AS0_", "same"}}
	got := hotasm(t, "diff", "--markdown", sampled(t, nil, files, 100, 50), sampled(t, nil, files, 300, 52)).stdout
	mustHold(t, got, "**Cost rose**: +134.7%", "\n| `operator\\|` (`lib.so`) | 100 | 300 | +200 | +200.0% | ±60.0% |\n", "| 1 more | 50 | 52 | ~ +2 |")
}

func TestBareDiffComparesTheLastTwoRecordings(t *testing.T) {
	files := [][]string{{"f"}}
	before, after := sampled(t, nil, files, 10), sampled(t, nil, files, 30)
	t.Chdir(t.TempDir())
	copyText(t, before, "perf.data.old")
	copyText(t, after, "perf.data")
	if got := compared(t).Total.Samples; got != [2]uint64{10, 30} {
		t.Errorf("got %v", got)
	}
}

// recordCalls builds calls.c with some definitions, and records it with some flags.
func recordCalls(t *testing.T, inline, rounds string, flags ...string) string {
	t.Helper()
	needSampling(t)
	program := filepath.Join(t.TempDir(), "calls")
	testenv.Run(t, "gcc", "-O1", "-g", "-DINLINE=__attribute__(("+inline+"))", "-DROUNDS="+rounds, "-o", program, "testdata/diff/calls.c")
	hotasm(t, slices.Concat([]string{"record", "-e", "cpu-clock:u", "-o", program + ".data"}, flags, []string{program})...)
	return program + ".data"
}

func (c comparison) function(t *testing.T, name string) changedFunction {
	t.Helper()
	at := slices.IndexFunc(c.Functions, func(f changedFunction) bool { return f.Name == name })
	if at < 0 {
		t.Fatalf("no %s in %+v", name, c)
	}
	return c.Functions[at]
}

// line returns the line whose new text holds something.
func (f changedFunction) line(t *testing.T, text string) changedLine {
	t.Helper()
	lines := f.lines()
	at := slices.IndexFunc(lines, func(line changedLine) bool { return strings.Contains(line.New.Source, text) })
	if at < 0 {
		t.Fatalf("%s has no line with %s: %+v", f.Name, text, lines)
	}
	return lines[at]
}

// mustHaveMostOf checks that a part has more than half of a whole's samples on each side.
func mustHaveMostOf(t *testing.T, what string, part, whole change) {
	t.Helper()
	if 2*part.Samples[0] <= whole.Samples[0] || 2*part.Samples[1] <= whole.Samples[1] {
		t.Errorf("%s has %v of %v samples", what, part.Samples, whole.Samples)
	}
}

func TestDiffTakesInliningForNoChange(t *testing.T) {
	called, inlined := recordCalls(t, "noinline", "1", "-g"), recordCalls(t, "always_inline", "1", "-g")
	for _, flags := range [][]string{{"--no-children"}, {"--children"}, {"-s", "scramble"}} {
		for side, pair := range [][]string{{inlined, called}, {called, inlined}} {
			c := compared(t, append(flags, pair...)...)
			f := c.function(t, "scramble")
			if mustHaveMostOf(t, f.Name, f.change, c.Total); !f.Inlined[side] || f.Inlined[1-side] {
				t.Errorf("%v: it is inlined on the sides %v", flags, f.Inlined)
			}
		}
	}

	// The division's samples land on the loop's instructions, and count for the line that caused them.
	f := compared(t, "-s", "scramble", called, inlined).Functions[0]
	mustHaveMostOf(t, "the division", f.line(t, "~h / divisor").change, f.change)

	f = compared(t, "--children", "-s", "update", called, inlined).Functions[0]
	mustHaveMostOf(t, "the call", f.line(t, "scramble(h)").change, f.change)
}

func TestDiffMatchesTheFindingsOfAClone(t *testing.T) {
	called := recordCalls(t, "noinline", "1")
	cloned := strings.TrimSuffix(recordCalls(t, "noinline", "1"), ".data")
	testenv.Run(t, "objcopy", "--redefine-sym", "scramble=scramble.constprop.0", cloned)
	// Twice the work is a change to explain.
	hotasm(t, "record", "-e", "cpu-clock:u", "--buildid-dir", t.TempDir(), "-o", cloned+".twice", "--", "sh", "-c", "$0; $0", cloned)
	mustHold(t, hotasm(t, "explain", "-i", cloned+".twice").stdout, "division  scramble.constprop.0")
	if got := hotasm(t, "diff", called, cloned+".twice").stdout; strings.Contains(got, "division") {
		t.Errorf("the same cause came or went:\n%s", got)
	}
}

func TestDiffChargesTheUsersOwnLines(t *testing.T) {
	before, after := recordCalls(t, "noinline", "20", "-g"), recordCalls(t, "noinline", "200", "-g")
	if line := compared(t, before, after).function(t, "update").line(t, "library_inline("); !line.Significant || line.Change < 0 {
		t.Errorf("the line that inlines the library is %+v", line)
	}

	// Of all that changed with the library's function, the one to open is its caller.
	c := compared(t, "--children", "--top", "1", before, after)
	mustHaveMostOf(t, "main", c.function(t, "main").change, c.Total)
	if line := c.function(t, "update").line(t, "library_call("); line.Samples != c.function(t, "library_call").Samples {
		t.Errorf("the line that calls the library is %+v", line)
	}

	if under := compared(t, "--caller", "library_call", before, after); under.Total.Samples != c.function(t, "library_call").Samples {
		t.Errorf("under the library's function is %+v", under.Total)
	}
}

func TestDiffKnowsTheRunsOfARecording(t *testing.T) {
	file := recordCalls(t, "noinline", "1", "--repeat", "3")
	stream := filepath.Join(t.TempDir(), "stream.data")
	piped := hotasm(t, "record", "-e", "cpu-clock:u", "--repeat", "2", "-o", "-", strings.TrimSuffix(file, ".data")).stdout
	if err := os.WriteFile(stream, []byte(piped), 0o644); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[[2]int][]string{{3, 2}: {file, stream}, {3, 5}: {file, "--", stream, file}} {
		c := compared(t, args...)
		f := c.function(t, "scramble")
		const period = 250_000
		if c.Runs != want || int(f.Period[1]*float64(want[1])/period+0.5) != int(f.Samples[1]) {
			t.Errorf("there are %v runs, in which %d samples have a mean period of %v", c.Runs, f.Samples[1], f.Period[1])
		}
	}
}

func TestDiffFollowsCallChainsToACause(t *testing.T) {
	needSampling(t)
	var recordings []string
	for _, take := range []string{"reuse", "malloc"} {
		program := filepath.Join(t.TempDir(), "allocates")
		testenv.Run(t, "gcc", "-O1", "-g", "-DTAKE="+take, "-o", program, "testdata/diff/allocates.c")
		hotasm(t, "record", "-g", "-N", "-e", "cpu-clock:u", "-o", program+".data", "--", program)
		recordings = append(recordings, program+".data")
	}
	mustHold(t, hotasm(t, "diff", recordings[0], recordings[1]).stdout, "came  allocation  fresh, allocates.c:10")
}
