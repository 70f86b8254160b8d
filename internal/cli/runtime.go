package cli

import (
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
