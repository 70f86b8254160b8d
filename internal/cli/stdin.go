package cli

import (
	"io/fs"
	"os"
)

// defaultInput is standard input if that is a pipe, and otherwise perf.data. A pipe that turns out to be empty is
// still the input: its writer may have failed, and perf.data would then be an older recording.
func defaultInput() string {
	info, err := os.Stdin.Stat()
	if err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return "-"
	}
	return "perf.data"
}
