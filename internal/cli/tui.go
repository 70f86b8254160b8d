package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/view/text"
	"github.com/hotasm/hotasm/internal/view/tui"
)

// settleBrowser decides whether the browser is the view. As in perf, --tui with no terminal means --stdio.
func (a *annotateFlags) settleBrowser(given bool) {
	other := a.plain || a.style.Compact || a.json || a.page.path != "" || a.pprof != "" || a.types.wanted()
	a.browse = (a.browse || !given && !a.hot) && !other && canBrowse()
}

func canBrowse() bool { return isTerminal(os.Stdout) && hasKeyboard() }

// hasKeyboard reports whether keys can be read, which is from the controlling terminal if the recording comes on
// standard input.
func hasKeyboard() bool {
	if isTerminal(os.Stdin) {
		return true
	}
	tty, err := os.Open("/dev/tty")
	return err == nil && tty.Close() == nil
}

// browse does what report --tui asks for. Listings look as annotate's do, by its defaults and perf's settings.
func (r *reportFlags) browse(flags *pflag.FlagSet) error {
	var code listingFlags
	codeFlags := pflag.NewFlagSet("annotate", pflag.ContinueOnError)
	code.register(codeFlags)
	applyConfig(codeFlags.Name(), codeFlags)
	for _, name := range []string{"asm-raw", "disassembler-style", "source", "stdio-color"} {
		if !flags.Changed(name) {
			continue
		}
		if err := codeFlags.Set(name, flags.Lookup(name).Value.String()); err != nil {
			return usageError{err}
		}
	}
	opts, err := code.options(&r.names)
	if err != nil {
		return err
	}
	opts.Source, opts.Skid, opts.Totals = &r.finder, r.skid, true
	code.style.FullPaths = r.fullPaths
	code.style.Grouping = groupingOf(flags, r.group)
	code.style.Value = valueOf(r.period, r.samples)

	p, err := r.read(r.inputs(), explain.Request(), nil)
	if err != nil {
		return err
	}
	c := listing.New(p, r.dsos, opts).AtLeast(r.opts.Limit)
	if len(c.Entries) == 0 {
		r.sumUp(c.Notes(), c.Misses(), c.Samples(), text.NoFunction)
		return fmt.Errorf("no sample of %s that passes the filters is in a known function, so there is nothing to browse; leave out --tui", r.title())
	}
	return r.runBrowser(c, tui.Options{
		Style: code.style, Finder: &r.finder, Filter: r.opts.SymbolPart,
		Tree: r.opts.SymbolPart == "", Upwards: r.graphs.upwards(r.opts.Children), NoInlined: !r.inline,
	})
}

// runBrowser shows a profile. What would have gone to standard error meanwhile is told there afterwards.
func (s *sources) runBrowser(c *listing.Catalog, opts tui.Options) error {
	opts.Title = s.title()
	opts.Save = func(name string, content []byte) error {
		return writeFile(name, listingFile, s.paths, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	}
	browser := tui.New(c, opts)
	var warnings []string
	s.progress.divert(func(line string, warning bool) {
		browser.Tell(line)
		if warning {
			warnings = append(warnings, line)
		}
	})
	resume := output.YieldSignals()
	signal, err := browser.Run()
	resume()
	s.progress.divert(nil)
	s.warnAll(warnings)
	if signal != 0 {
		return &failure{code: 128 + int(signal)}
	}
	return err
}
