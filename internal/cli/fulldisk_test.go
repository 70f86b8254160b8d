package cli

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// fillDisk makes every write fail once its file has a kilobyte. Go ignores the signal that comes with that.
func fillDisk() {
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 10, Max: 1 << 10}); err != nil {
		panic(err)
	}
}

// onFullDisk runs a command that must fail for want of room, with dir as its cache, and change no file there.
func onFullDisk(t *testing.T, dir string, env []string, args ...string) (message string) {
	t.Helper()
	before := contentsOf(t, dir)
	cmd := command(t, args...)
	cmd.Env = slices.Concat(cmd.Env, env, []string{"HOTASM_TEST_FULL=1", "XDG_CACHE_HOME=" + dir, "DEBUGINFOD_CACHE_PATH=" + dir})
	r := finish(t, cmd)
	if r.code != 1 || !strings.Contains(r.stderr, unix.EFBIG.Error()) {
		t.Errorf("%s: exit code %d\n%s", args, r.code, r.stderr)
	}
	if after := contentsOf(t, dir); !slices.Equal(before, after) {
		t.Errorf("%s: the files were %.150q, and are %.150q", args, before, after)
	}
	return r.stderr
}

// contentsOf returns the name and content of each file under a directory.
func contentsOf(t *testing.T, dir string) (files []string) {
	t.Helper()
	if err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path+": "+string(elftest.Read(t, path)))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestFullDiskKeepsTheOldFile(t *testing.T) {
	recording := testenv.Recording("x86_64", "perf.data")
	for name, args := range map[string][]string{
		"html":      fixture("x86_64", "--html"),
		"pprof":     fixture("x86_64", "--pprof"),
		"pack":      append([]string{"pack"}, fixture("x86_64", "-o")...),
		"diff":      {"diff", "--symfs", testenv.Recording("x86_64", "symfs"), recording, recording, "--html"},
		"recording": {"record", "-N", "-o"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if args = append(args, filepath.Join(dir, "output")); name == "recording" {
				needSampling(t)
				needSampling(t)
				args = append(args, "true")
			}
			mustHold(t, onFullDisk(t, dir, nil, args...), filepath.Join(dir, "output")+": ")
			hotasm(t, args...)
			onFullDisk(t, dir, nil, args...)
		})
	}
}

func TestMissingDirectoryIsToldByTheOutputsName(t *testing.T) {
	output := filepath.Join(t.TempDir(), "absent", "output")
	for _, args := range [][]string{fixture("x86_64", "--html", output), append([]string{"pack"}, fixture("x86_64", "-o", output)...)} {
		mustHold(t, finish(t, command(t, args...)).stderr, "cannot write "+output+": "+unix.ENOENT.Error())
	}
}

func TestFullDiskLeavesCachesClean(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "archive")
	hotasm(t, append([]string{"pack"}, fixture("x86_64", "-o", archive)...)...)
	onFullDisk(t, t.TempDir(), nil, "-i", archive)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, testenv.Recording("x86_64", "symfs/opt/demo/workload"))
	}))
	defer server.Close()
	onFullDisk(t, t.TempDir(), []string{"DEBUGINFOD_URLS=" + server.URL}, "-i", testenv.Recording("x86_64", "perf.data"), "-d", "workload")
}

func TestFullStandardOutput(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	s := newScene(t, everywhere(t, 7), workloadOf(t, "x86_64"))
	for _, line := range append([]string{
		"annotate -i DATA FILES --type-stat", "annotate -i DATA FILES --data-type --json", "report -i DATA --header-only",
		"script -i DATA --header-only", "diff FILES --json DATA DATA", "disasm --json ELF", "backends",
		"--version", "--help", "help annotate", "report --help", "completion bash",
	}, readers...) {
		var stderr strings.Builder
		cmd := command(t, s.args(line)...)
		cmd.Stdout, cmd.Stderr = full, &stderr
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 1 || strings.Count(stderr.String(), unix.ENOSPC.Error()) != 1 {
			t.Errorf("%s: %v\n%s", line, cmd.ProcessState, &stderr)
		}
	}
}
