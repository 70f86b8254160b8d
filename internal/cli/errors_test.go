package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestExitCodes(t *testing.T) {
	for _, c := range []struct {
		flags   string
		code    int
		message string
	}{
		{"-s walk_lst", 1, "the closest are walk_list"},
		{"-s walk_l.*", 1, "no function with samples is named walk_l.*"},
		{"--pid 1", 1, "none that pass the filters"},
		{"-d nothing.so", 1, "--dsos"},
		{"--children", 1, "record with -g"},
		{"--data-type=nod", 1, "struct node"},
		{"-d workload --symfs " + t.TempDir(), 1, "/opt/demo/workload"},
		{"-i absent.data", 1, "absent.data"},
		{"-i " + testenv.Repo("LICENSE"), 1, "not a perf.data"},
		{"--disassembler gas", 2, "builtin, capstone, llvm, libasm, objdump"},
		{"--percent-type most", 2, "local-period"},
		{"--itrace=i", 2, "perf inject"},
		{"--bogus", 2, "--bogus"},
		{"one two", 2, "at most 1"},
	} {
		r := finish(t, command(t, append(append([]string{"annotate"}, fixture("x86_64")...), strings.Fields(c.flags)...)...))
		if r.code != c.code || !strings.Contains(r.stderr, c.message) || r.stdout != "" {
			t.Errorf("%s: exit code %d, want %d with %q:\n%s%.200s", c.flags, r.code, c.code, c.message, r.stderr, r.stdout)
		}
	}
}

func TestCutRecordingGivesWhatIsThere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cut.data")
	elftest.Write(t, path, elftest.Read(t, testenv.Recording("x86_64", "perf.data"))[:100_001])
	r := hotasm(t, "--json", "-i", path, "--symfs", testenv.Recording("x86_64", "symfs"))
	doc := parseDocument(t, r.stdout)
	doc.mustAddUp(t)
	if mustHold(t, r.stderr, "cut.data", "cut short"); doc.Events[0].Samples < 2400 || doc.function(t, "walk_list").Samples[0] < 400 {
		t.Errorf("only %d samples were read", doc.Events[0].Samples)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	r.Close()
	defer w.Close()
	var stderr strings.Builder
	cmd := command(t, fixture("x86_64")...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	if _ = cmd.Run(); stderr.Len() > 0 {
		t.Errorf("it said %q", &stderr)
	}
}
