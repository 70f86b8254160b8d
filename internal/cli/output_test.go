package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestEveryOutputKeepsTheSameRules(t *testing.T) {
	recording := testenv.Recording("x86_64", "perf.data")
	for name, c := range map[string]struct {
		before, after []string
		start         string
	}{
		"html":   {fixture("x86_64", "--html"), nil, "<!doctype"},
		"pprof":  {fixture("x86_64", "--pprof"), nil, "\x1f\x8b"},
		"pack":   {append([]string{"pack"}, fixture("x86_64", "-o")...), nil, "\x28\xb5"},
		"diff":   {[]string{"diff", "--symfs", testenv.Recording("x86_64", "symfs"), recording, recording, "--html"}, nil, "<!doctype"},
		"record": {[]string{"record", "-N", "-o"}, []string{"echo", "the command's output"}, "PERFILE2"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "record" {
				needSampling(t)
			}
			t.Chdir(t.TempDir())
			to := func(path string) []string { return slices.Concat(c.before, []string{path}, c.after) }

			for _, other := range []string{"x86_64/symfs/opt/demo/workload", "src/workload.c", "x86_64/script.txt.gz"} {
				content := elftest.Read(t, testenv.Recording(other))
				elftest.Write(t, "other", content)
				r := finish(t, command(t, to("other")...))
				if r.code != 1 || !strings.Contains(r.stderr, "other exists and is not") || !bytes.Equal(elftest.Read(t, "other"), content) {
					t.Errorf("in place of %s: %+v", other, r)
				}
			}
			if r := finish(t, command(t, to("-q")...)); r.code != 2 || !strings.Contains(r.stderr, "looks like a flag") {
				t.Errorf("with the name forgotten: %+v", r)
			}

			if err := os.Symlink("target", "link"); err != nil {
				t.Fatal(err)
			}
			hotasm(t, to("link")...)
			hotasm(t, to("link")...)
			if target, _ := os.Readlink("link"); target != "target" || !bytes.HasPrefix(elftest.Read(t, "target"), []byte(c.start)) {
				t.Error("it did not write through the link")
			}

			if err := os.Symlink("/proc/self/fd/1", "stdout"); err != nil {
				t.Fatal(err)
			}
			for _, path := range []string{"-", "stdout"} {
				elftest.Write(t, "log", []byte("earlier"))
				cmd := command(t, to(path)...)
				log := testenv.Must(os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0))
				defer log.Close()
				cmd.Stdout = log
				err := cmd.Run()
				got := string(elftest.Read(t, "log"))
				if err != nil || !strings.HasPrefix(got, "earlier"+c.start) || strings.Contains(got, "command's output\n") || strings.Contains(got, "MB before") {
					t.Errorf("to %s: got %v and %.100q", path, err, got)
				}
			}
			if hidden, _ := filepath.Glob("[.-]*"); len(hidden) > 0 {
				t.Errorf("it left %q", hidden)
			}
		})
	}
}

// go tool pprof writes what it fetches or merges with the library that the export uses.
func TestExportSparesOtherProfiles(t *testing.T) {
	saved := profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}}
	var content bytes.Buffer
	if err := saved.Write(&content); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "cpu.pb.gz")
	elftest.Write(t, path, content.Bytes())
	if r := finish(t, command(t, fixture("x86_64", "--pprof", path)...)); r.code != 1 || !bytes.Equal(elftest.Read(t, path), content.Bytes()) {
		t.Errorf("it was replaced: %+v", r)
	}
}

func TestArchiveOpensWithNoHome(t *testing.T) {
	archive, temporary := filepath.Join(t.TempDir(), "archive"), t.TempDir()
	hotasm(t, append([]string{"pack"}, fixture("x86_64", "-o", archive)...)...)
	cmd := command(t, "-i", archive)
	cmd.Env = append(cmd.Env, "HOME=/dev/null", "XDG_CACHE_HOME=", "PERF_CONFIG=", "TMPDIR="+temporary)
	mustHold(t, finish(t, cmd).stdout, "<hash_loop>")
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
