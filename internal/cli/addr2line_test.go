package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

var workloadBinary = testenv.Recording("x86_64", "symfs/opt/demo/workload")

func TestAddr2lineAgreesWithBinutils(t *testing.T) {
	// binutils gives each caller the discriminator of the innermost frame.
	discriminator := regexp.MustCompile(` \(discriminator \d+\)`)
	addresses := []string{"0x99999"}
	for _, f := range annotated(t, fixture("x86_64", "--no-source", "-d", "workload")...).Functions {
		for _, in := range f.Instructions {
			addresses = append(addresses, fmt.Sprintf("%x", in.Address))
		}
	}
	for flags := range strings.FieldsSeq("-e -fe -afie -sCfipe -apie") {
		args := append([]string{flags, workloadBinary}, addresses...)
		got, want := hotasm(t, append([]string{"addr2line"}, args...)...).stdout, testenv.Run(t, "addr2line", args...)
		if strings.Contains(flags, "i") {
			got, want = discriminator.ReplaceAllString(got, ""), discriminator.ReplaceAllString(want, "")
		}
		if got != want {
			t.Errorf("%s: got\n%.1000s\nwant\n%.1000s", flags, got, want)
		}
	}
}

func TestAddr2lineNamesDataAndPrintsJSON(t *testing.T) {
	var stats uint64
	for line := range strings.Lines(testenv.Run(t, "nm", workloadBinary)) {
		if strings.HasSuffix(line, " stats\n") {
			_, _ = fmt.Sscanf(line, "%x", &stats)
		}
	}
	if got := hotasm(t, "addr2line", "--data", "-e", workloadBinary, fmt.Sprintf("%x", stats+8), "99999").stdout; got != "stats+0x8\n??\n" {
		t.Errorf("got %q", got)
	}
	mustHold(t, hotasm(t, "addr2line", "--json", "-e", workloadBinary, "hash_loop+0x1b").stdout,
		`{"address":"0x13fb","frames":[{"function":"mix","file":"/src/workload.c","line":44},{"function":"hash_loop","file":"/src/workload.c","line":50}]}`)
	if r := finish(t, command(t, "addr2line", "-e", "no-such-file", "0")); r.code != 1 || !strings.Contains(r.stderr, "no-such-file") {
		t.Errorf("got %+v", r)
	}
}

// linkNamedAddr2line returns a command that runs hotasm under that name.
func linkNamedAddr2line(t *testing.T, args ...string) *exec.Cmd {
	cmd, link := command(t, args...), filepath.Join(t.TempDir(), "addr2line")
	if err := os.Symlink(cmd.Path, link); err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args[0] = link, link
	return cmd
}

func TestAddr2lineAnswersEachLineAsItArrives(t *testing.T) {
	cmd := linkNamedAddr2line(t, "-e", workloadBinary, "-a", "-i", "-f")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewReader(out)
	for _, turn := range [][2]string{
		{",\n", "0x0000000000000000\n??\n??:0\n"},
		{"00000000000013e0\n,\n", "0x00000000000013e0\nhash_loop\n/src/workload.c:48\n0x0000000000000000\n??\n??:0\n"},
	} {
		_, _ = io.WriteString(in, turn[0])
		var got strings.Builder
		for range strings.Count(turn[1], "\n") {
			line, _ := answers.ReadString('\n')
			got.WriteString(line)
		}
		if got.String() != turn[1] {
			t.Errorf("%q: got %q, want %q", turn[0], &got, turn[1])
		}
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestPerfUsesALinkNamedAddr2line(t *testing.T) {
	perf := func(path string) string {
		cmd := command(t)
		cmd.Path, cmd.Args = testenv.Tool(t, "perf"), append([]string{"perf", "report", "-f", "--stdio", "-d", "workload", "-s", "srcline"}, fixture("x86_64")...)
		config := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(config, []byte("[addr2line]\nstyle = addr2line\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(path), "PERF_CONFIG="+config)
		return finish(t, cmd).stdout
	}
	rows := regexp.MustCompile(`(?m)^.*workload\.c:\d+`)
	got, want := rows.FindAllString(perf(linkNamedAddr2line(t).Path), -1), rows.FindAllString(perf(testenv.Tool(t, "addr2line")), -1)
	if len(want) < 10 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAddressListsAsPeopleSaveThem(t *testing.T) {
	want := hotasm(t, "addr2line", "-e", workloadBinary, "13e0", "main+8").stdout
	for _, list := range []string{"13e0\nmain+8", "\ufeff0X13E0 \r\nmain+8\r\n", "13e0\rmain+8\r"} {
		cmd := command(t, "addr2line", "-e", workloadBinary)
		cmd.Stdin = strings.NewReader(list)
		if got := finish(t, cmd).stdout; got != want {
			t.Errorf("%q: got %q, want %q", list, got, want)
		}
	}
}
