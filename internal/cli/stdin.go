package cli

import (
	"io/fs"
	"os"

	"github.com/hotasm/hotasm/internal/input/perf"
)

// defaultInput is standard input if that is a pipe or a redirected recording, and otherwise perf.data. A pipe that
// turns out to be empty is still the input: its writer may have failed, and perf.data would be an older recording.
func defaultInput() string {
	info, err := os.Stdin.Stat()
	if err == nil && (info.Mode()&fs.ModeNamedPipe != 0 || info.Mode().IsRegular() && holdsRecording(os.Stdin)) {
		return "-"
	}
	return "perf.data"
}

// holdsRecording consumes nothing, since the file may be the list that a shell's loop is reading.
func holdsRecording(file *os.File) bool {
	start := make([]byte, 16)
	n, _ := file.ReadAt(start, 0)
	return perf.Recognize(start[:n])
}
