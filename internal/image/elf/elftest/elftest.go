// Package elftest builds small programs for the tests of the packages that read and find ELF files.
package elftest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

// Source is the text of the program that [Build] compiles. The function hidden is static and on line 1.
const Source = `static __attribute__((noinline)) int hidden(int n) { return n * n + 3; }
struct pair { long first, second; } pair;
int main(int argc, char **argv) { pair.first = argc; return hidden(argc); }
`

// Build compiles [Source] with gcc -g and flags, as program.c beside the output, and returns the output's path.
func Build(t testing.TB, output string, flags ...string) string {
	t.Helper()
	source := filepath.Join(filepath.Dir(output), "program.c")
	Write(t, source, []byte(Source))
	testenv.Run(t, "gcc", append([]string{"-g", "-O1", "-o", output, source}, flags...)...)
	return output
}

// Split moves a binary's symbols and debug information to another file, and leaves a link to that.
func Split(t testing.TB, binary, debug string) {
	t.Helper()
	Write(t, debug, nil)
	testenv.Run(t, "objcopy", "--only-keep-debug", binary, debug)
	testenv.Run(t, "objcopy", "--strip-all", "--add-gnu-debuglink="+debug, binary)
}

// Write makes a file and the directories above it.
func Write(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o755); err != nil {
		t.Fatal(err)
	}
}

// Read returns a file's contents.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Move moves a file, making the directories above its new place, and returns that.
func Move(t testing.TB, from, to string) string {
	t.Helper()
	Write(t, to, Read(t, from))
	if err := os.Remove(from); err != nil {
		t.Fatal(err)
	}
	return to
}
