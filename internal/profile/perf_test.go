package profile_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/testenv"
)

func open(t testing.TB, path string) *profile.Recording {
	t.Helper()
	rec, err := profile.Open(path)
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
func dso(o *profile.Object) string {
	switch o.Kind {
	case profile.Module:
		return "module"
	case profile.Guest:
		return "[unknown]"
	}
	return o.Path
}

// compareWithScript checks a replay against perf script -G -F comm,pid,tid,time,period,event,ip,dso.
func compareWithScript(t *testing.T, path string, opts profile.Options, script io.Reader) {
	t.Helper()
	layout := regexp.MustCompile(`^\s*(.*?)\s+(-?\d+/-?\d+)\s+([\d.]+):\s+(\d+)\s+(\S+):\s+([0-9a-f]+) .*?\(([^()]*(?: \(deleted\))?)\)$`)
	module := regexp.MustCompile(`\.ko(\.\w+)?$|^\[(zram|lz4\w*|zsmalloc)\]$`)
	rec, lines, n := open(t, path), bufio.NewScanner(script), 0
	err := profile.Replay(rec, opts, 0, func(s *profile.Sample) error {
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
		compareWithScript(t, testenv.Recording(name+".data"), profile.Options{}, gunzip(t, script))
	}
}
