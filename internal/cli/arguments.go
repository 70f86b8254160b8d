package cli

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hotasm/hotasm/internal/input/perf"
)

// takeArguments adds the recordings among a command's arguments to the inputs. One other argument may follow or come
// first, and is stored in name, unless that is nil.
func (s *sources) takeArguments(args []string, name *string) error {
	var others []string
	for _, arg := range args {
		if isRecording(arg) || len(s.paths) == 0 && isMistypedRecording(arg) {
			s.paths = append(s.paths, arg)
		} else {
			others = append(others, arg)
		}
	}
	switch {
	case len(others) == 0:
	case name == nil:
		return usageError{fmt.Errorf("%s is not a recording, and the command takes no other argument", others[0])}
	case len(others) > 1:
		return usageError{fmt.Errorf("the command takes recordings and at most 1 name, but neither %s nor %s is a recording", others[0], others[1])}
	default:
		*name = others[0]
	}
	return nil
}

// isRecording reports whether an argument is meant as a recording. A function can have the name of a file, and often has
// that of its program, so a file with a plain name must prove it.
func isRecording(arg string) bool {
	info, err := os.Stat(arg)
	switch {
	case err != nil:
		return arg == "-"
	case info.IsDir():
		return isRecording(filepath.Join(arg, "data"))
	case !info.Mode().IsRegular(): // as from a shell's <(...)
		return strings.Contains(arg, "/")
	}
	start := make([]byte, 16)
	if file, err := os.Open(arg); err == nil {
		n, _ := file.Read(start)
		start = start[:n]
		file.Close()
	}
	return perf.Recognize(start) || strings.ContainsAny(arg, "./") && !strings.HasPrefix(string(start), elf.ELFMAG)
}

// isMistypedRecording reports whether an argument that names no recording can hardly name a function either.
func isMistypedRecording(arg string) bool {
	_, noDefault := os.Stat(defaultInput())
	return filepath.IsAbs(arg) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../") ||
		strings.HasSuffix(arg, ".data") && noDefault != nil && defaultInput() != "-"
}
