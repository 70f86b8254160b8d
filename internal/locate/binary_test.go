package locate

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

const (
	recordedID elf.BuildID = "aa11111111111111111111111111111111111111"
	otherID    elf.BuildID = "bb22222222222222222222222222222222222222"
)

// TestMain keeps the tests from the user's servers and caches.
func TestMain(m *testing.M) {
	for _, name := range []string{"DEBUGINFOD_URLS", "DEBUGINFOD_TIMEOUT", "DEBUGINFOD_MAXTIME", "DEBUGINFOD_MAXSIZE", "DEBUGINFOD_RETRY_LIMIT", "DEBUGINFOD_HEADERS_FILE"} {
		os.Unsetenv(name)
	}
	os.Setenv("PERF_BUILDID_DIR", os.DevNull)
	m.Run()
}

func build(t *testing.T, path string, id elf.BuildID, flags ...string) string {
	t.Helper()
	option := "-Wl,--build-id=0x" + string(id)
	if id == "" {
		option = "-Wl,--build-id=none"
	}
	return elftest.Build(t, path, append(flags, option)...)
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("the error %q does not mention %q", err, word)
		}
	}
}

func TestFindByBuildID(t *testing.T) {
	right := elftest.Read(t, build(t, filepath.Join(t.TempDir(), "right"), recordedID))
	path := build(t, filepath.Join(t.TempDir(), "program"), otherID)
	want := Want{Path: path, BuildID: recordedID}

	_, err := New(Options{TrustFiles: true}).Find(want)
	mentions(t, err, string(recordedID), string(otherID), path, "--symfs")

	for _, c := range []struct {
		place   string
		options func(dir string) Options
	}{
		{path, func(dir string) Options { return Options{Symfs: dir} }},
		{path, func(dir string) Options { return Options{Symfs: dir + ",hierarchy"} }},
		{"program", func(dir string) Options { return Options{Symfs: dir + ",flat"} }},
		{byBuildID(".", recordedID, "/elf"), func(dir string) Options { return Options{BuildIDDir: dir} }},
		{byBuildID(".", recordedID, ""), func(dir string) Options { return Options{BuildIDDir: dir} }},
		{byBuildID(".", recordedID, ""), func(dir string) Options { return Options{DebugDirs: []string{dir}} }},
	} {
		dir := t.TempDir()
		elftest.Write(t, filepath.Join(dir, c.place), right)
		if b, err := New(c.options(dir)).Find(want); err != nil || b.BuildID != recordedID || b.Unproven {
			t.Errorf("%s with %+v: %v", c.place, c.options("DIR"), err)
		}
	}
}

func TestUntrustedPaths(t *testing.T) {
	dir := t.TempDir()
	fifo := filepath.Join(dir, "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := New(Options{}).Find(Want{Path: fifo})
	mentions(t, err, fifo, "not a regular file")

	build(t, filepath.Join(dir, "outside"), "")
	_, err = New(Options{Symfs: filepath.Join(dir, "symfs")}).Find(Want{Path: "/../outside"})
	mentions(t, err, "does not exist")
}

func inode(t *testing.T, path string) uint64 {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return info.Sys().(*syscall.Stat_t).Ino
}

func TestFindWithNoBuildID(t *testing.T) {
	path := build(t, filepath.Join(t.TempDir(), "program"), "")
	later, earlier := time.Now().Add(time.Hour), time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		want    Want
		refusal string
	}{
		"the same":      {Want{Path: path, Inode: inode(t, path), Recorded: later}, ""},
		"no evidence":   {Want{Path: path}, ""},
		"another inode": {Want{Path: path, Inode: inode(t, path) + 1, Recorded: later}, "inode"},
		"newer":         {Want{Path: path, Inode: inode(t, path), Recorded: earlier}, "after the recording"},
	} {
		if b, err := New(Options{}).Find(c.want); c.refusal != "" {
			mentions(t, err, path, c.refusal, "--trust-files")
		} else if err != nil || !b.Image("").Unproven {
			t.Errorf("%s: %v", name, err)
		}
		if b, err := New(Options{TrustFiles: true}).Find(c.want); err != nil || b.Unproven {
			t.Errorf("%s, trusted: %v", name, err)
		}
		if b, err := New(Options{Symfs: filepath.Dir(path) + ",flat"}).Find(c.want); err != nil || !b.Unproven {
			t.Errorf("%s, under symfs: %v", name, err)
		}
	}
	_, err := New(Options{Symfs: t.TempDir()}).Find(Want{Path: path})
	mentions(t, err, "does not exist")
}

func TestContainer(t *testing.T) {
	testenv.Root(t)
	inside, host := t.TempDir(), t.TempDir()
	theirs := build(t, filepath.Join(inside, "program"), recordedID)
	elftest.Split(t, theirs, theirs+".dbg")
	path := build(t, filepath.Join(host, "program"), otherID)

	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "unshare"), "-m", "sh", "-c", `mount --bind "$0" "$1" && echo && exec cat`, inside, host)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadByte(); err != nil {
		t.Skipf("needs a mount namespace: %v", cmd.Wait())
	}
	pids := []int{cmd.Process.Pid}
	wants := []Want{{Path: path, BuildID: recordedID, PIDs: pids}, {Path: path, Inode: inode(t, theirs), PIDs: pids}}
	for _, want := range wants {
		b, err := New(Options{}).Find(want)
		if err != nil || b.BuildID != recordedID {
			t.Fatalf("%+v: %v", want, err)
		}
		if err := checkLines(b); err != nil {
			t.Error(err)
		}
	}

	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, want := range wants {
		if b, err := New(Options{}).Find(want); err == nil {
			t.Errorf("%+v: the container is gone, but got %s", want, b.Path)
		}
	}
}

func TestCacheIsPerfs(t *testing.T) {
	path := build(t, filepath.Join(t.TempDir(), "program"), recordedID)
	theirs, ours := t.TempDir(), t.TempDir()
	testenv.Run(t, "perf", "--buildid-dir", theirs, "buildid-cache", "-a", path)
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := Cache(ours).Add(Use{Path: path, ID: recordedID, Leaf: ELF, Content: file, ModTime: file.Info.ModTime()}); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := testenv.Run(t, "perf", "--buildid-dir", ours, "buildid-cache", "-l"), string(recordedID)+" "+path+"\n"; got != want {
		t.Errorf("perf lists %q, want %q", got, want)
	}
	build(t, path, otherID)
	for _, dir := range []string{theirs, ours} {
		if b, err := New(Options{BuildIDDir: dir}).Find(Want{Path: path, BuildID: recordedID}); err != nil || !strings.HasPrefix(b.Path, dir) {
			t.Errorf("%s: %v", dir, err)
		}
	}
}
