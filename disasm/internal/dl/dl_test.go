package dl

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

func bindAnswer(lib Library) (*Func, error) {
	var answer Func
	return &answer, lib.Bind(map[string]*Func{"answer": &answer})
}

func build(t *testing.T, source string) string {
	if !Supported {
		t.Skip("a static build")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lib.c"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "gcc", "-shared", "-o", filepath.Join(dir, "libanswer.so.1"), filepath.Join(dir, "lib.c"))
	return filepath.Join(dir, "libanswer.so.1")
}

func TestNamedFile(t *testing.T) {
	path := build(t, "long answer(long a, long b) { return a * b; }")
	t.Chdir(filepath.Dir(path))
	answer, err := Load(filepath.Base(path), nil, bindAnswer)
	if err != nil {
		t.Fatal(err)
	}
	if got := answer.Call(6, 7); got != 42 || answer.File() != path {
		t.Errorf("got %d from %s", got, answer.File())
	}
}

func TestMissingFunction(t *testing.T) {
	path := build(t, "int other;")
	if _, err := Load(path, nil, bindAnswer); err == nil || !strings.Contains(err.Error(), path+": it has no function answer") {
		t.Errorf("got %v", err)
	}
}

// The dynamic linker reads its search path when a process starts, so each search has a process of its own.
func TestSearchAvoidsCurrentDirectory(t *testing.T) {
	if want := os.Getenv("HOTASM_TEST_WANT"); want != "" {
		if _, err := Load("", []string{"libanswer.so.1"}, bindAnswer); errors.Is(err, ErrAbsent) != (want == "absent") {
			t.Fatalf("got %v", err)
		}
		return
	}
	dir := filepath.Dir(build(t, "int answer(void) { return 1; }"))
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"": "absent", ".": "absent", "/usr/lib:": "absent", dir: "found", ":" + dir: "found"} {
		cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "LD_LIBRARY_PATH="+path, "HOTASM_TEST_WANT="+want)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("LD_LIBRARY_PATH=%s: want the library %s\n%s", path, want, out)
		}
	}
}
