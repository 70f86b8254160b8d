// Package browsertest tests hotasm's pages in Chromium, or with -firefox in Firefox. It is a module of its own so that
// the product does not require a WebSocket library.
package browsertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var scratch string // holds the build of hotasm

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "browsertest"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer shared.stop()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// missing ends a test that lacks something that CI installs: a skip, or with CI=true a failure.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

func tool(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, names[0])
	return ""
}

// run runs a program that must succeed, away from the user's settings.
func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := attempt(t, program, args...); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

func attempt(t *testing.T, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), "HOME="+scratch, "PERF_CONFIG=/dev/null", "DEBUGINFOD_URLS=")
	return cmd.CombinedOutput()
}

var buildOnce = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-C", "..", "-o", scratch, "./cmd/hotasm").CombinedOutput()
})

func hotasm(t *testing.T) string {
	t.Helper()
	if out, err := buildOnce(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(scratch, "hotasm")
}
