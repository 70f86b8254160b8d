package cli

import (
	"io"
	"os"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/view/tui"
)

// settleBrowser decides whether the browser is the view. As in perf, --tui with no terminal means --stdio.
func (a *annotateFlags) settleBrowser(given bool) {
	other := a.plain || a.style.Compact || a.json || a.page.path != "" || a.pprof != "" || a.types.wanted()
	a.browse = (a.browse || !given && !a.hot) && !other && isTerminal(os.Stdout) && hasKeyboard()
}

// hasKeyboard reports whether keys can be read, which is from the controlling terminal if the recording comes on
// standard input.
func hasKeyboard() bool {
	if isTerminal(os.Stdin) {
		return true
	}
	tty, err := os.Open("/dev/tty")
	return err == nil && tty.Close() == nil
}

// runBrowser shows the profile. What would have gone to standard error meanwhile is told there afterwards.
func (a *annotateFlags) runBrowser(p *listing.Catalog) error {
	browser := tui.New(p, tui.Options{
		Style: a.style, Title: a.title(), Direct: a.symbol != "", Finder: &a.finder,
		Save: func(name string, content []byte) error {
			return writeFile(name, listingFile, a.paths, func(w io.Writer) error {
				_, err := w.Write(content)
				return err
			})
		},
	})
	var warnings []string
	a.progress.divert(func(line string, warning bool) {
		browser.Tell(line)
		if warning {
			warnings = append(warnings, line)
		}
	})
	resume := output.YieldSignals()
	signal, err := browser.Run()
	resume()
	a.progress.divert(nil)
	a.warnAll(warnings)
	if signal != 0 {
		return &failure{code: 128 + int(signal)}
	}
	return err
}
