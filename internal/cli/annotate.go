package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/html"
	"github.com/hotasm/hotasm/internal/view/pprof"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/internal/view/text"
	"github.com/hotasm/hotasm/internal/view/tui"
)

type annotateFlags struct {
	sources
	listingFlags
	page   pageFlags
	pprof  string
	symbol string
	limit  float64
	types  typeFlags

	hot, children, group, samples, period, browse bool
}

func annotateCommand() *cobra.Command {
	var a annotateFlags
	cmd := &cobra.Command{
		Use:   "annotate [RECORDING] [SYMBOL]",
		Short: "Show samples on instructions, with source and inlining",
		Long: "Show each sampled function's instructions with their share of samples, their source lines and the\n" +
			"inlined functions that they came from, hottest function first. It takes perf annotate's flags.",
		Example: "  hotasm annotate --hot\n  hotasm annotate -i server.data -s parse_header --stdio2\n  perf record -o - ./program | hotasm annotate --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.takeArguments(args, &a.symbol); err != nil {
				return err
			}
			return a.run(cmd.Flags())
		},
	}
	a.register(cmd.Flags())
	cmd.MarkFlagsMutuallyExclusive("json", "stdio2", "html", "pprof")
	return cmd
}

func (a *annotateFlags) register(flags *pflag.FlagSet) {
	a.sources.register(flags, filterShorts{dsos: "d"})
	a.listingFlags.register(flags)
	a.page.register(flags)
	flags.BoolVar(&a.browse, "tui", false, "browse the profile, which is the default on a terminal")
	outputFlag(flags, &a.pprof, "pprof", "", "export the samples to this `file`, for go tool pprof")
	flags.StringVarP(&a.symbol, "symbol", "s", "", "show only this `function`, and its inlined copies")
	flags.BoolVar(&a.hot, "hot", false, "say where the profile went and show its hot regions, in 300 lines at most")
	flags.Float64Var(&a.limit, "percent-limit", 0, "leave out functions under this `percentage`")
	parsed(flags, &a.style.Measure, "percent-type", "", "what percentages are of: `kind` is local-period (the default), local-hits, global-period or global-hits", profile.ParseMeasure)
	flags.BoolVarP(&a.samples, "show-nr-samples", "n", false, "show counts of samples")
	flags.BoolVar(&a.period, "show-total-period", false, "show sums of periods")
	flags.BoolVarP(&a.style.LineSums, "print-line", "l", false, "sum by source line, with inlined cost rolled up")
	flags.BoolVar(&a.group, "group", false, "show all events side by side, not only those recorded as a group")
	flags.BoolVar(&a.style.SkipEmpty, "skip-empty", false, "leave out events that have no samples")
	flags.BoolVar(&a.children, "children", false, "add a column with the time spent under each call")
	addSkidFlag(flags, &a.skid, "")
	a.types.register(flags)
	ignore(flags, "skip-missing", "", "")
	refuse(flags, "gtk", "", "use --html FILE for a graphical view")
	refuse(flags, "insn-stat", "", "use --type-stat")
}

func (a *annotateFlags) run(flags *pflag.FlagSet) error {
	a.settleBrowser(flags.Changed("tui"))
	a.settleStyle(flags)
	opts, err := a.listingOptions()
	if err != nil {
		return err
	}
	var inspect func(input.Recording) error
	if a.children {
		inspect = needChains
	}
	p, err := a.read(a.inputs(), a.request(opts), inspect)
	if err != nil {
		return err
	}
	c, notFound := a.choose(listing.New(p, a.dsos, opts))
	if a.page.path != "" {
		return a.writePage(c, notFound)
	}
	if a.pprof != "" {
		return a.writePprof(c, notFound)
	}
	if notFound == nil && a.types.wanted() {
		return a.writeTypes(c)
	}
	if notFound == nil && a.browse && len(c.Entries) > 0 {
		return a.runBrowser(c, tui.Options{Style: a.style, Direct: a.symbol != "", Finder: &a.finder})
	}
	shown, err := a.write(a.progress, c)
	if err != nil {
		return err
	}
	a.account(c)
	if shown == 0 {
		return cmp.Or(notFound, a.whyNothing(c))
	}
	return nil
}

func (a *annotateFlags) listingOptions() (listing.Options, error) {
	opts, err := a.options(&a.names)
	opts.Skid = a.skid
	if a.pprof != "" {
		opts.Skid = resolve.SkidNone // pprof gives a sample the lines of its own address
	}
	opts.Children = a.children
	opts.Totals = a.children || a.browse || a.page.path != ""
	if a.page.path != "" {
		opts.Types = opts.Types || a.style.Source || a.types.wanted()
		if !a.style.Source {
			opts.Source = nil // -l asks for lines, but the page has no sums by line to put them in
		}
	}
	return opts, err
}

// request returns what the profile must hold for the view that was asked for.
func (a *annotateFlags) request(opts listing.Options) profile.Request {
	if a.pprof != "" {
		return profile.Request{Stacks: true, Labels: pprof.Labels}
	}
	request := profile.Request{Stacks: opts.Totals, Branches: true, Snapshots: a.showsFindings()}
	if a.types.wanted() || a.page.path != "" && a.style.Source {
		request.Labels = profile.ByVariable
	}
	if a.page.path != "" {
		request.Labels |= html.Labels
		request.Slices = html.Slices
	}
	if !opts.Totals {
		request.Opens = a.dsos.Include
	}
	return request
}

// choose narrows a catalog as the flags say. The error is why a symbol selected nothing.
func (a *annotateFlags) choose(c *listing.Catalog) (_ *listing.Catalog, notFound error) {
	if a.symbol != "" {
		c, notFound = c.Named(a.symbol)
	}
	c = a.explained(c)
	if a.limit > 0 {
		c = c.AtLeast(a.limit)
	}
	if a.hot {
		c = c.HotParts()
	}
	return c, notFound
}

// chooses reports whether the flags leave any functions out.
func (a *annotateFlags) chooses() bool { return a.symbol != "" || a.limit > 0 || a.hot }

// account tells of the samples that are on no instruction.
func (a *annotateFlags) account(c *listing.Catalog) {
	misses := slices.Clone(c.Misses())
	for i := range misses {
		if c.Hot && a.verbose == 0 {
			misses[i].Functions = nil // the overview has those that matter
		}
	}
	a.sumUp(c.Notes(), misses, c.Samples(), text.NotAnnotated)
}

func (a *annotateFlags) settleStyle(flags *pflag.FlagSet) {
	a.style.ShowOrigin = a.verbose > 0 && !a.quiet
	a.style.Value = valueOf(a.period, a.samples)
	a.style.Grouping = groupingOf(flags, a.group)
	a.style.Compact = a.style.Compact || !a.plain && !a.hot && isTerminal(os.Stdout)
}

// valueOf reads --show-total-period and --show-nr-samples.
func valueOf(period, samples bool) spell.Value {
	switch {
	case period:
		return spell.Period
	case samples:
		return spell.Samples
	}
	return spell.Percent
}

// whyNothing explains an empty listing.
func (a *annotateFlags) whyNothing(p *listing.Catalog) error {
	switch names := strings.Join(a.paths, ", "); {
	case p.Samples() == 0:
		return a.noSamples(names)
	case len(p.Misses()) > 0 && a.symbol != "":
		return fmt.Errorf("the code of %s was not found", a.symbol)
	case len(p.Misses()) > 0 && p.Account(nil).LeftOut.Samples() == 0:
		return fmt.Errorf("the code of none of the samples in %s was found", names)
	}
	return errors.New("no function passes --dsos and --percent-limit; `hotasm report` lists the binaries and functions that have samples")
}
