package cli

import (
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// terminalWidth returns the number of columns of standard output, or zero if that is no terminal.
func terminalWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return max(width, 0)
}

// colorMode is the value of --stdio-color.
type colorMode uint8

const (
	colorAuto colorMode = iota
	colorAlways
	colorNever
)

func (m *colorMode) register(flags *pflag.FlagSet) {
	parsed(flags, m, "stdio-color", "", "`when` to use colour: auto, always or never", parseColorMode)
}

// parseColorMode also takes the truth values of perf's color.ui.
func parseColorMode(text string) (colorMode, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return colorAuto, nil
	case "false", "no", "off":
		return colorNever, nil
	}
	return oneOf[colorMode]("auto", "always", "never")(text)
}

func (m *colorMode) enabled() bool {
	return *m == colorAlways || *m == colorAuto && os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout)
}
