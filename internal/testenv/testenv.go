// Package testenv gives tests the tools and files that they compare against, and skips them, saying why, on a
// machine that lacks those.
package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing ends a test that lacks something that CI installs: a skip, or with CI=true a failure.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Tool returns the path of the first of the named programs that is installed.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, fmt.Sprint("one of the programs ", names))
	return ""
}

// Shell ends a test that runs little scripts on a machine without sh and the core utilities.
func Shell(t testing.TB) {
	t.Helper()
	Tool(t, "sh")
	Tool(t, "sleep")
}

// File returns the first file of the system that matches a pattern.
func File(t testing.TB, pattern string) string {
	t.Helper()
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 {
		Missing(t, pattern)
	}
	return matches[0]
}

// Root skips the test unless it runs as root.
func Root(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
}

// Run runs a tool and returns its standard output. The test fails if the tool does.
func Run(t testing.TB, tool string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Tool(t, tool), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// Repo returns the absolute path of a file in the repository.
func Repo(elem ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", filepath.Join(elem...))
}

// Recording returns the path of a file under testdata/recordings.
func Recording(elem ...string) string {
	return Repo("testdata", "recordings", filepath.Join(elem...))
}

// Must returns the result of a step of a test's setup that cannot fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
