package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/view/spell"
)

type annotateFlags struct {
	inputFlags
	listingFlags
	page   pageFlags
	pprof  string
	paths  []string
	symbol string
	limit  float64
	query  annotate.Query
	skid   annotate.Skid
	types  typeFlags

	hot, group, samples, period, browse bool
}

func annotateCommand() *cobra.Command {
	var a annotateFlags
	cmd := &cobra.Command{
		Use:   "annotate [SYMBOL]",
		Short: "Show samples on instructions, with source and inlining",
		Long: "Show each sampled function's instructions with their share of samples, their source lines and the\n" +
			"inlined functions that they came from, hottest function first. It takes perf annotate's flags.",
		Example: "  hotasm annotate --hot\n  hotasm annotate -i server.data -s parse_header --stdio2\n  perf record -o - ./program | hotasm annotate --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				a.symbol = args[0]
			}
			return a.run(cmd.Flags())
		},
	}
	a.register(cmd.Flags())
	cmd.MarkFlagsMutuallyExclusive("json", "stdio2", "html", "pprof")
	return cmd
}

func (a *annotateFlags) register(flags *pflag.FlagSet) {
	a.inputFlags.register(flags, "Cd ")
	a.listingFlags.register(flags)
	a.page.register(flags)
	flags.BoolVar(&a.browse, "tui", false, "browse the profile, which is the default on a terminal")
	outputFlag(flags, &a.pprof, "pprof", "", "export the samples to this `file`, for go tool pprof")
	flags.StringArrayVarP(&a.paths, "input", "i", nil, "the `recording`, or - for standard input; repeat it to merge several (default perf.data)")
	flags.StringVarP(&a.symbol, "symbol", "s", "", "show only this `function`, and its inlined copies")
	flags.BoolVar(&a.hot, "hot", false, "show only the hot regions of the hottest functions")
	flags.Float64Var(&a.limit, "percent-limit", 0, "leave out functions under this `percentage`")
	parsed(flags, &a.style.Measure, "percent-type", "", "what percentages are of: `kind` is local-period (the default), local-hits, global-period or global-hits", annotate.ParseMeasure)
	flags.BoolVarP(&a.samples, "show-nr-samples", "n", false, "show counts of samples")
	flags.BoolVar(&a.period, "show-total-period", false, "show sums of periods")
	flags.BoolVarP(&a.style.LineSums, "print-line", "l", false, "sum by source line, with inlined cost rolled up")
	flags.BoolVar(&a.group, "group", false, "show all events side by side, not only those recorded as a group")
	flags.BoolVar(&a.style.SkipEmpty, "skip-empty", false, "leave out events that have no samples")
	flags.BoolVar(&a.query.Calls, "children", false, "add a column with the time spent under each call")
	flags.StringVar(&a.query.Caller, "caller", "", "only samples taken under this `function`")
	parsed(flags, &a.skid, "skid", "", "blame the instruction before the sampled one: `N` is 0 (never), 1 (always) or auto (for timers)", oneOf[annotate.Skid]("auto", "0", "1"))
	a.types.register(flags)
	ignore(flags, "skip-missing", "", "")
	refuse(flags, "gtk", "", "use --html for a graphical view")
	refuse(flags, "insn-stat", "", "use --type-stat")
}

func (a *annotateFlags) run(flags *pflag.FlagSet) error {
	opts, err := a.options(a.naming)
	if err != nil {
		return err
	}
	opts.Hot, opts.Skid = a.hot, a.skid
	if !a.style.Source && (a.page.path != "" || a.pprof != "") {
		opts.Source = nil // -l asks for lines, but these files have no sums by line to put them in
	}
	a.settleBrowser(flags.Changed("tui"))
	a.settleStyle(flags)
	a.query.Data = a.query.Data || a.types.wanted() || a.page.path != "" && a.style.Source
	a.query.Stacks = a.pprof != ""

	p := annotate.New(opts)
	if len(a.paths) == 0 {
		a.paths = []string{defaultInput()}
	}
	for i, path := range a.paths {
		a.query.More = i < len(a.paths)-1
		if err := a.gather(p, path, a.query); err != nil {
			return err
		}
	}
	notFound := p.Select(a.symbol, a.limit)
	if a.page.path != "" {
		return a.writePage(p, notFound)
	}
	if a.pprof != "" {
		return a.writePprof(p, notFound)
	}
	if notFound == nil && a.types.wanted() {
		return a.writeTypes(p)
	}
	if notFound == nil && a.browse && len(p.Entries) > 0 {
		return a.runBrowser(p)
	}
	shown, err := a.write(a.progress, p)
	if err != nil {
		return err
	}
	a.sumUp(p)
	if shown == 0 {
		return cmp.Or(notFound, a.whyNothing(p))
	}
	return nil
}

func (a *annotateFlags) settleStyle(flags *pflag.FlagSet) {
	a.style.ShowOrigin = a.verbose > 0 && !a.quiet
	switch {
	case a.period:
		a.style.Value = spell.Period
	case a.samples:
		a.style.Value = spell.Samples
	}
	a.style.Grouping = groupingOf(flags, a.group)
	a.style.Compact = a.style.Compact || !a.plain && isTerminal(os.Stdout)
}

// whyNothing explains an empty listing.
func (a *annotateFlags) whyNothing(p *annotate.Profile) error {
	switch names := strings.Join(a.paths, ", "); {
	case p.Samples() == 0:
		return noSamples(names)
	case len(p.Misses()) > 0 && a.symbol != "":
		return fmt.Errorf("the code of %s was not found", a.symbol)
	case len(p.Misses()) > 0:
		return fmt.Errorf("the code of none of the samples in %s was found", names)
	}
	return errors.New("no function passes --dsos and --percent-limit; `hotasm report` lists the binaries and functions that have samples")
}

// title names the recordings.
func (a *annotateFlags) title() string {
	var names []string
	for _, path := range a.paths {
		names = append(names, filepath.Base(path))
	}
	return strings.Join(names, ", ")
}
