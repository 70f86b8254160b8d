package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestStandardInputOrPerfData(t *testing.T) {
	t.Chdir(t.TempDir())
	elftest.Write(t, "perf.data", elftest.Read(t, testenv.Recording("x86_64", "perf.data")))
	for _, name := range []string{"report", "script", "annotate"} {
		cmd := command(t, name)
		cmd.Stdin = strings.NewReader("")
		if r := finish(t, cmd); r.code != 1 || r.stdout != "" || !strings.Contains(r.stderr, "standard input") || !strings.Contains(r.stderr, "-i perf.data") {
			t.Errorf("%s, after a producer that failed: %.300v", name, r)
		}
	}
	for path, arch := range map[string]string{testenv.Recording("s390x", "perf.data"): "s390x", testenv.Repo("LICENSE"): "x86_64"} {
		file := testenv.Must(os.Open(path))
		defer file.Close()
		cmd := command(t, "report", "--header-only")
		cmd.Stdin = file
		mustHold(t, finish(t, cmd).stdout, "arch : "+arch)
	}
}

func TestCompressedRecordingServesEveryCommand(t *testing.T) {
	plain, symfs := testenv.Recording("x86_64", "perf.data"), testenv.Recording("x86_64", "symfs")
	packed, archive := filepath.Join(t.TempDir(), "perf.data"), filepath.Join(t.TempDir(), "archive")
	elftest.Write(t, packed, []byte(testenv.Run(t, "gzip", "-c", plain)))
	hotasm(t, "pack", "--with-source", "-o", archive, "--symfs", symfs, packed)
	hotasm(t, "diff", "--symfs", symfs, packed, plain)
	for _, name := range []string{"report", "script", "annotate"} {
		want := hotasm(t, name, "-i", plain, "--symfs", symfs).stdout
		piped := command(t, name, "--symfs", symfs)
		piped.Stdin = bytes.NewReader(elftest.Read(t, packed))
		for i, got := range []result{hotasm(t, name, "-i", packed, "--symfs", symfs), finish(t, piped), elsewhere(t, name, "-i", archive)} {
			if got.stdout != want {
				t.Errorf("%s, form %d: %.300v", name, i, got)
			}
		}
	}
}
