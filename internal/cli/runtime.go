package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the release build. Other builds take their version from the module.
var release string

// version says which build this is.
func version() string {
	name, traits := release, []string{runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		if name == "" {
			name = info.Main.Version
		}
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				traits = append(traits, setting.Value)
			}
		}
	}
	return name + " (" + strings.Join(traits, ", ") + ")"
}

// ballast is never touched, so it takes no memory. It counts as live heap, though, so the collector first runs
// when there is about as much to collect; most runs are over by then.
var ballast []byte //nolint:unused // its size is its use

func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 48<<20)
	}
}
