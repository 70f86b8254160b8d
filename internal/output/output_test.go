package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/testenv"
)

func isNote(content io.Reader) bool { return strings.HasPrefix(Start(content), "note") }

var (
	note     = Kind{Name: "a note", Is: isNote}
	precious = Kind{Name: "a note", Is: isNote, Precious: true, Private: true, Members: []string{"data", "extra"}}
)

func writeNote(path string, kind Kind) error {
	return Write(path, kind, func(w io.Writer) error {
		_, err := io.WriteString(w, "note: new")
		return err
	})
}

// tree describes the files under the current directory. A link's content is an arrow and its target.
type tree map[string]string

func (files tree) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o700)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(content), 0o640))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (files tree) mustBeAll(t *testing.T) {
	t.Helper()
	got := tree{}
	_ = filepath.WalkDir(".", func(name string, entry os.DirEntry, _ error) error {
		if target, err := os.Readlink(name); err == nil {
			got[name] = "-> " + target
		} else if !entry.IsDir() {
			got[name] = string(testenv.Must(os.ReadFile(name)))
		}
		return nil
	})
	if !maps.Equal(got, files) {
		t.Errorf("the files are %q, want %q", got, files)
	}
}

func TestWhatIsReplaced(t *testing.T) {
	for name, c := range map[string]struct {
		kind            Kind
		before, changed tree
		refusal         string
	}{
		"nothing":       {note, tree{}, tree{"out": "note: new"}, ""},
		"an empty file": {note, tree{"out": ""}, tree{"out": "note: new"}, ""},
		"its own kind":  {note, tree{"out": "note"}, tree{"out": "note: new"}, ""},
		"another kind":  {note, tree{"out": "int main;"}, nil, "out exists and is not a note"},
		"a directory":   {note, tree{"out/file": ""}, nil, "not a regular file"},
		"a link":        {note, tree{"out": "-> a/link", "a/link": "-> file", "a/file": "note"}, tree{"a/file": "note: new"}, ""},
		"a dangling link": {
			note, tree{"out": "-> deep/../file", "deep": "-> a/b", "a/b/other": ""}, tree{"a/file": "note: new"}, "",
		},
		"a link to another kind": {note, tree{"out": "-> key", "key": "secret"}, nil, "key exists and is not a note"},
		"a loop":                 {note, tree{"out": "-> out"}, nil, unix.ELOOP.Error()},
		"a link, unasked":        {Kind{Is: isNote, NoLinks: true}, tree{"out": "-> absent"}, nil, "not a regular file"},

		"kept as old":         {precious, tree{"out": "note 2", "out.old": "note 1"}, tree{"out": "note: new", "out.old": "note 2"}, ""},
		"old, through a link": {precious, tree{"out": "-> file", "file": "note"}, tree{"file": "note: new", "file.old": "note"}, ""},
		"empty is not kept":   {precious, tree{"out": "", "out.old": "note 1"}, tree{"out": "note: new"}, ""},
		"old of another kind": {precious, tree{"out": "note", "out.old": "diary"}, nil, "out.old exists and is not a note"},
	} {
		t.Run(name, func(t *testing.T) {
			c.before.enter(t)
			err := writeNote("out", c.kind)
			if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("got the error %v, want %q", err, c.refusal)
			}
			maps.Copy(c.before, c.changed)
			c.before.mustBeAll(t)
		})
	}
}

func TestDirectoryOfTheKind(t *testing.T) {
	tree{"out": "note 1", "mine/data": "note", "mine/diary": ""}.enter(t)
	enclose := func() error {
		f := testenv.Must(Create("out", precious))
		defer f.Discard()
		_, err := f.WriteString("note 2")
		return errors.Join(err, f.Enclose(func(dir *os.Root) error { return dir.WriteFile("extra", nil, 0o600) }), f.Commit())
	}
	plain := func() error { return writeNote("out", precious) }
	for _, step := range []struct {
		write func() error
		want  tree
	}{
		{enclose, tree{"out/data": "note 2", "out/extra": "", "out.old": "note 1"}},
		{enclose, tree{"out/data": "note 2", "out/extra": "", "out.old/data": "note 2", "out.old/extra": ""}},
		{plain, tree{"out": "note: new", "out.old/data": "note 2", "out.old/extra": ""}},
		{plain, tree{"out": "note: new", "out.old": "note: new"}},
	} {
		if err := step.write(); err != nil || writeNote("mine", precious) == nil {
			t.Fatalf("got %v, or replaced a directory that has other files", err)
		}
		maps.Copy(step.want, tree{"mine/data": "note", "mine/diary": ""})
		step.want.mustBeAll(t)
	}
}

func TestModes(t *testing.T) {
	tree{"shared": "note", "private": "note"}.enter(t)
	if err := errors.Join(writeNote("shared", note), writeNote("private", precious)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]os.FileMode{"shared": 0o640, "private": 0o600} {
		if got := testenv.Must(os.Stat(name)).Mode(); got != want {
			t.Errorf("%s has the mode %v", name, got)
		}
	}
}

func TestParsePath(t *testing.T) {
	for value, ok := range map[string]bool{"-": true, "./-i": true, "a-b": true, "-i": false, "--json": false, "": false} {
		if _, err := ParsePath(value); (err == nil) != ok {
			t.Errorf("%q: got %v", value, err)
		}
	}
}

func TestInheritedDescriptorIsAppendedTo(t *testing.T) {
	files := tree{"log": "earlier\n"}
	files.enter(t)
	for flags, ok := range map[int]bool{unix.O_WRONLY | unix.O_APPEND: true, unix.O_RDONLY: false, unix.O_RDWR | unix.O_CLOEXEC: false} {
		fd := testenv.Must(unix.Open("log", flags, 0))
		defer unix.Close(fd)
		link, target := fmt.Sprint("link", fd), fmt.Sprint("/proc/self/fd/", fd)
		files[link] = "-> " + target
		if err := errors.Join(os.Symlink(target, link), writeNote(link, precious)); (err == nil) != ok {
			t.Errorf("flags %#x: got %v", flags, err)
		}
	}
	files["log"] += "note: new"
	files.mustBeAll(t)
}

func TestNamedPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := unix.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader := testenv.Must(os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0))
	defer reader.Close()
	if err := writeNote(path, precious); err != nil || string(testenv.Must(io.ReadAll(reader))) != "note: new" {
		t.Errorf("the pipe did not get it: %v", err)
	}
}

func fsyncGives(t *testing.T, cause error) {
	fsync = func(*os.File) error { return cause }
	t.Cleanup(func() { fsync = (*os.File).Sync })
}

func TestFileSystemWithNoFsync(t *testing.T) {
	tree{}.enter(t)
	fsyncGives(t, unix.EINVAL)
	if err := writeNote("out", precious); err != nil {
		t.Error(err)
	}
	tree{"out": "note: new"}.mustBeAll(t)
}

func TestPreciousFileIsNeverDiscarded(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func() error
		fsync error
	}{
		"its place is taken":                    {spoil: func() error { return os.WriteFile("build/out", []byte("diary"), 0o600) }},
		"its directory is gone":                 {spoil: func() error { return os.RemoveAll("build") }},
		"the disk fails":                        {func() error { return nil }, unix.EIO},
		"the disk fails, and there is no other": {func() error { return os.Remove(os.TempDir()) }, unix.ENOSPC},
	} {
		t.Run(name, func(t *testing.T) {
			tree{"build/other": ""}.enter(t)
			t.Setenv("TMPDIR", t.TempDir())
			fsyncGives(t, c.fsync)
			err := Write("build/out", precious, func(w io.Writer) error {
				_, err := io.WriteString(w, "note: new")
				return errors.Join(err, c.spoil())
			})
			_, kept, _ := strings.Cut(fmt.Sprint(err), "saved as ")
			if content, _ := os.ReadFile(strings.TrimSuffix(kept, " instead")); string(content) != "note: new" {
				t.Errorf("got the error %v, and %q", err, content)
			}
		})
	}
}

// child runs the rest of a test in a process of its own, in the current directory.
func child(t *testing.T) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), testenv.Must(os.Executable()), "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "HOTASM_TEST_CHILD=1")
	return cmd
}

func TestPlaceThatCannotBeTakenIsRefusedAtOnce(t *testing.T) {
	testenv.Root(t)
	if os.Getenv("HOTASM_TEST_CHILD") == "" {
		tree{"mounted": "note", "source": "note", "theirs": "note"}.enter(t)
		cmd := child(t)
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		if out, err := cmd.CombinedOutput(); errors.Is(err, syscall.EPERM) {
			t.Skip("needs leave to mount")
		} else if err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	const nobody = 65534
	err := errors.Join(unix.Mount("source", "mounted", "", unix.MS_BIND, ""), os.Chmod(".", os.ModeSticky|0o777), syscall.Setuid(nobody))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"mounted": "mount point", "theirs": "another user's"} {
		if _, err := Create(path, precious); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestSignalLeavesNothing(t *testing.T) {
	if os.Getenv("HOTASM_TEST_CHILD") != "" {
		testenv.Must(Create("out", precious))
		testenv.Must(newNamed("on a file system with no O_TMPFILE", 0o600))
		dir := testenv.Must(NewDir("dir"))
		for i := 0; ; i++ {
			if _ = dir.WriteFile(fmt.Sprint(i%1000), nil, 0o600); i == 10 {
				fmt.Println()
			}
		}
	}
	for _, s := range EndingSignals() {
		files := tree{"out": "note"}
		files.enter(t)
		cmd := child(t)
		ready := testenv.Must(cmd.StdoutPipe())
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		testenv.Must(bufio.NewReader(ready).ReadByte())
		err := errors.Join(cmd.Process.Signal(s), cmd.Wait())
		if s != syscall.SIGQUIT && cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != s {
			t.Errorf("%v: it ended with %v", s, err)
		}
		files.mustBeAll(t)
	}
}
