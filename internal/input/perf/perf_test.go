package perf_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
)

func open(t testing.TB, path string) *perf.Recording {
	t.Helper()
	rec, err := perf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(rec.Close)
	return rec
}

func gunzip(t *testing.T, path string) io.Reader {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	text, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// dso names an object as perf script does, apart from the spelling of modules.
func dso(o *input.Object) string {
	switch o.Kind {
	case input.Module:
		return "module"
	case input.Guest:
		return "[unknown]"
	}
	return o.Path
}

// compareWithScript checks a replay against perf script -G -F comm,pid,tid,time,period,event,ip,dso.
func compareWithScript(t *testing.T, path string, opts input.Pass, script io.Reader) {
	t.Helper()
	layout := regexp.MustCompile(`^\s*(.*?)\s+(-?\d+/-?\d+)\s+([\d.]+):\s+(\d+)\s+(\S+):\s+([0-9a-f]+) .*?\(([^()]*(?: \(deleted\))?)\)$`)
	module := regexp.MustCompile(`\.ko(\.\w+)?$|^\[(zram|lz4\w*|zsmalloc)\]$`)
	rec, lines, n := open(t, path), bufio.NewScanner(script), 0
	err := rec.Replay(opts, func(s *input.Sample) error {
		n++
		lines.Scan()
		want := layout.FindStringSubmatch(lines.Text())
		if want == nil {
			return fmt.Errorf("sample %d: perf has %q", n, lines.Text())
		}
		if module.MatchString(want[7]) {
			want[7] = "module"
		}
		got := fmt.Sprintf("%s %d/%d %d.%06d %d %s %x %s", s.Comm(), s.PID, s.TID, s.Time/1e9, s.Time%1e9/1e3,
			s.Period, rec.Events[s.Event].Name, s.IP, dso(s.Site.Object))
		if got != strings.Join(want[1:], " ") {
			return fmt.Errorf("sample %d:\n  we have %s\nperf has %s", n, got, strings.Join(want[1:], " "))
		}
		return nil
	})
	if err != nil || n == 0 || lines.Scan() {
		t.Errorf("%s: %d samples; %v; perf goes on with %q", path, n, err, lines.Text())
	}
}

func TestAgainstRecordedScripts(t *testing.T) {
	for _, name := range []string{"x86_64/perf", "arm64/perf", "armhf/perf", "ppc64le/perf", "s390x/perf", "s390x/perf-g", "s390x/perf-pipe"} {
		script := testenv.Recording(strings.Replace(name, "perf", "script", 1) + ".txt.gz")
		compareWithScript(t, testenv.Recording(name+".data"), input.Pass{}, gunzip(t, script))
	}
}

func perfScript(t *testing.T, path string, args ...string) io.Reader {
	t.Helper()
	args = append([]string{"script", "-f", "-i", path, "-G", "--no-itrace", "-F", "comm,pid,tid,time,period,event,ip,sym,dso"}, args...)
	return strings.NewReader(testenv.Run(t, "perf", args...))
}

func TestCorpusAgainstPerf(t *testing.T) {
	corpus.Each(t, func(t *testing.T, r corpus.Recording) {
		compareWithScript(t, r.Path, input.Pass{}, perfScript(t, r.Path))
	}, corpus.Old, corpus.OldPipe, corpus.Forks, corpus.Chains, corpus.Branches, corpus.BranchIndex, corpus.Weights, corpus.Group, corpus.Hybrid, corpus.Lost)
}

func TestKernelAndModules(t *testing.T) { corpus.EachKcore(t, testKernelAndModules) }

func testKernelAndModules(t *testing.T, kcore corpus.Kcore) {
	rec := open(t, kcore.Dir)
	var inModules uint64
	for _, p := range kcore.Places {
		if p.Module != "" {
			inModules++
		}
	}
	samples := map[input.Kind]uint64{}
	sites := collect(t, rec, input.Pass{}, func(s *input.Sample) input.Site { return s.Site })
	for _, site := range sites {
		samples[site.Object.Kind]++
		if site.Object.Kind == input.Module && uint64(site.Offset) >= site.Object.Size {
			t.Errorf("offset %#x in %+v", site.Offset, site.Object)
		}
	}
	if samples[input.Module] != inModules || samples[input.Unmapped] != 0 || len(sites) != kcore.Samples {
		t.Errorf("samples by kind: %v", samples)
	}
	kallsyms, err := os.ReadFile(filepath.Join(rec.KcoreDir, "kallsyms"))
	k := rec.Kernel()
	if err != nil || k.BuildID.String() != kcore.BuildID || !strings.Contains(string(kallsyms), fmt.Sprintf("%x T %s\n", k.RefAddr, k.RefSymbol)) {
		t.Errorf("kernel %+v; %v", k, err)
	}
}

// record runs perf record in a new directory, and returns the recording's path.
func record(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "perf"), append([]string{"record", "-q", "-N", "--no-bpf-event", "-o", "perf.data"}, args...)...)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		testenv.Missing(t, fmt.Sprintf("leave to run perf record: %v: %s", err, out))
	}
	return filepath.Join(cmd.Dir, "perf.data")
}

func TestLiveRecordingsAgainstPerf(t *testing.T) {
	const work = "for i in 1 2 3 4; do (head -c 3000000 /dev/zero | cksum) & done; wait"
	for _, flags := range []string{
		"-e cpu-clock:u -g", "-e cpu-clock:u -z", "-e cpu-clock:u --threads", "-e cpu-clock:u --threads -z", "-e cpu-clock:u --buildid-mmap",
		"-e cpu-clock:u,page-faults:u",
	} {
		t.Run(flags, func(t *testing.T) {
			path := record(t, append(strings.Fields(flags), "-F", "10000", "--", "sh", "-c", work)...)
			compareWithScript(t, path, input.Pass{}, perfScript(t, path))
		})
	}
	t.Run("leader sampling", func(t *testing.T) {
		path := record(t, "-e", "{cpu-clock:u,task-clock:u,page-faults:u}:S", "--", "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done")
		compareWithScript(t, path, input.Pass{}, perfScript(t, path))
	})
}

func TestTimeFilterAgainstPerf(t *testing.T) {
	path := testenv.Recording("x86_64", "perf.data")
	times := collect(t, open(t, path), input.Pass{}, func(s *input.Sample) string { return fmt.Sprintf("%d.%09d", s.Time/1e9, s.Time%1e9) })
	for _, spec := range []string{"10%/2", "0%-10%,30%-40%", "10%/1,10%/10", "2.5%", "," + times[9], times[20] + "," + times[30] + " " + times[4000] + ","} {
		ranges, err := input.ParseTimes(spec)
		if err != nil {
			t.Fatal(err)
		}
		compareWithScript(t, path, input.Pass{Filter: input.Filter{Times: ranges}}, perfScript(t, path, "--time", spec))
	}
}
