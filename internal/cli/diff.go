package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/html"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/internal/view/text"
)

// alignedInText is how many functions are aligned by default. A page has all that changed.
const alignedInText = 3

// exitSlower is the exit code of a comparison that fails --fail-above.
const exitSlower = 3

type diffFlags struct {
	inputFlags
	chainFlags
	opts                  diff.Options
	style                 text.DiffStyle
	color                 colorMode
	finder                source.Finder
	page, oldPrefix       string
	rows, aligned         uint
	limit                 float64 // of --fail-above
	withSource            bool
	printAsJSON, markdown bool
}

func diffCommand() *cobra.Command {
	d := diffFlags{limit: math.Inf(1)}
	cmd := &cobra.Command{
		Use:   "diff [OLD NEW | OLD... -- NEW...]",
		Short: "Compare recordings, by function, source line and instruction",
		Long: "Rank functions by how much their cost changed between recordings of the same work, and show the two\n" +
			"builds of those that changed most, line against line. Changes within noise are marked with ~.\n" +
			"With no arguments it compares perf.data.old with perf.data.",
		Example: "  hotasm diff\n  hotasm diff -s parse_header before.data after.data\n  hotasm diff --html change.html before.data after.data\n" +
			"  hotasm diff --fail-above 5 --markdown old-*.data -- new-*.data",
		RunE: d.run,
	}
	flags := cmd.Flags()
	d.inputFlags.register(flags, filterShorts{dsos: "d"})
	d.chainFlags.register(flags)
	flags.StringVarP(&d.opts.Symbol, "symbol", "s", "", "compare only this `function`, and show all of its lines")
	flags.BoolVar(&d.opts.Children, "children", false, "give each function and line the cost of what it called too")
	flags.UintVar(&d.rows, "rows", 20, "list `N` functions in the table, or with 0, all")
	flags.UintVar(&d.aligned, "top", alignedInText, "align the `N` functions that changed most; with --html, all that changed")
	parsed(flags, &d.limit, "fail-above", "", "exit with 3 if the total grew beyond noise, and by more than this `percent`", parseLimit)
	flags.BoolVar(&d.printAsJSON, "json", false, "print JSON")
	flags.BoolVar(&d.markdown, "markdown", false, "print a Markdown table of the changes that are more than noise")
	outputFlag(flags, &d.page, "html", "", "write one self-contained page to this `file`")
	d.color.register(flags)
	flags.BoolVarP(&d.style.FullPaths, "full-paths", "P", false, "show whole paths")
	flags.BoolVar(&d.withSource, "source", true, "align by source line; --no-source aligns instructions alone")
	addSkidFlag(flags, &d.skid, "for source lines, ")
	addSourceFlags(flags, &d.finder)
	flags.StringVar(&d.oldPrefix, "old-prefix", "", "the old build's source is under this `directory`, whatever the age of its files")
	cmd.MarkFlagsMutuallyExclusive("json", "html", "markdown")
	return cmd
}

func parseLimit(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil || percent < 0 || math.IsNaN(percent) {
		return 0, errors.New("use a percentage such as 5 or 2.5")
	}
	return percent, nil
}

// sidesOf parts the arguments, of which some may have come before a --, into the old recordings and the new.
func sidesOf(args []string, dash int) (before, after []string, err error) {
	switch {
	case len(args) == 0:
		return []string{"perf.data.old"}, []string{"perf.data"}, nil
	case slices.Contains(args[slices.Index(args, "-")+1:], "-"):
		return nil, nil, errors.New("only one recording can come from standard input")
	case len(args) == 2:
		return args[:1], args[1:], nil
	case dash > 0 && dash < len(args):
		return args[:dash], args[dash:], nil
	}
	return nil, nil, errors.New("give an old and a new recording, or for several a side, put -- between the old and the new")
}

func (d *diffFlags) run(cmd *cobra.Command, args []string) error {
	oldPaths, newPaths, err := sidesOf(args, cmd.ArgsLenAtDash())
	if err != nil {
		return usageError{err}
	}
	result, err := d.compare(oldPaths, newPaths)
	if err != nil {
		return err
	}
	if d.page != "" && !cmd.Flags().Changed("top") {
		d.aligned = html.MostAligned
	}
	if !d.markdown {
		d.examine(result)
	}
	if err := d.write(result, slices.Concat(oldPaths, newPaths)); err != nil {
		return err
	}
	d.warnAll(append(d.unusedBinaries(), result.Notes()...))
	switch {
	case result.Exceeds(d.limit):
		return &failure{exitSlower, fmt.Errorf("the total changed by %s, which is above the limit of %g%%", spell.Relative(result.Total), d.limit)}
	case math.IsInf(d.limit, 1) && !slices.ContainsFunc(result.Functions, func(f *diff.Function) bool { return f.Reason == "" }):
		return fmt.Errorf("no function of %s and %s could be compared", result.Old.Name(), result.New.Name())
	}
	return nil
}

// examine aligns functions and finds causes at once, since each has stretches that keep only one processor busy.
func (d *diffFlags) examine(result *diff.Diff) {
	var finding sync.WaitGroup
	defer finding.Wait()
	finding.Go(func() { result.Findings() })
	if d.opts.Symbol != "" {
		result.Align(result.Functions)
	} else {
		result.Align(result.Changed(int(min(d.aligned, math.MaxInt32))))
	}
}

func (d *diffFlags) compare(oldPaths, newPaths []string) (*diff.Diff, error) {
	chain, err := d.chain()
	if err != nil {
		return nil, err
	}
	// The sides are read in turn, since reading takes the most memory.
	var sides [2]diff.Side
	var profiles [2]*profile.Profile
	for i, paths := range [2][]string{oldPaths, newPaths} {
		sides[i].Paths = paths
		profiles[i], err = d.readSide(&sides[i])
		if err != nil {
			return nil, err
		}
	}
	prefixes := [2]string{cmp.Or(d.oldPrefix, d.finder.Prefix), d.finder.Prefix}
	parallel.Each(2, func(i int) {
		opts := listing.Options{Chain: chain, Names: &d.names, Source: d.sourceUnder(prefixes[i]), Skid: d.skid, Totals: d.opts.Children}
		sides[i].Catalog = listing.New(profiles[i], d.dsos, opts)
	})
	sides[0].Vouched = d.oldPrefix != ""
	d.opts.Filtered = d.choosesRuns() || d.caller != "" || len(d.filter.CPUs)+len(d.filter.Comms)+len(d.dsos) > 0
	return diff.Compare(sides[0], sides[1], d.opts)
}

// choosesRuns reports whether the filters can pick out some runs of a recording.
func (d *diffFlags) choosesRuns() bool {
	return len(d.filter.Times)+len(d.filter.PIDs)+len(d.filter.TIDs) > 0
}

// readSide reads a side's recordings, and tells it what they mapped.
func (d *diffFlags) readSide(side *diff.Side) (*profile.Profile, error) {
	d.onRead = func(rec *opened) {
		for _, object := range rec.Objects(input.File) {
			side.Mapped = append(side.Mapped, diff.Mapping{Object: object, Resolver: rec.resolver})
		}
	}
	var inspect func(input.Recording) error
	if d.opts.Children {
		inspect = needChains
	}
	request := explain.Request()
	request.Opens = d.dsos.Include
	request.Labels |= profile.ByRun
	p, err := d.merge(side.Paths, request, inspect)
	if err != nil {
		return nil, err
	}
	p = diff.LikeRuns(p, d.choosesRuns())
	if p.Samples() == 0 {
		d.warnAll(d.names.Notes())
		return nil, d.noSamples(side.Paths...)
	}
	return p, nil
}

func (d *diffFlags) sourceUnder(prefix string) *source.Finder {
	if !d.withSource {
		return nil
	}
	finder := &source.Finder{Prefix: prefix, Moves: d.finder.Moves, OwnDirs: d.finder.OwnDirs}
	// With --old-prefix alone, the new build's source is still where it was compiled.
	if prefix != "" || d.oldPrefix == "" {
		finder.Strip = d.finder.Strip
	}
	return finder
}

func (d *diffFlags) write(result *diff.Diff, inputs []string) error {
	d.style.Color = d.color.enabled()
	d.style.Whole = d.opts.Symbol != ""
	d.style.Rows = int(min(d.rows, math.MaxInt32))
	d.style.Columns = terminalWidth()
	switch {
	case d.page != "":
		return writeFile(d.page, pageFile, inputs, func(w io.Writer) error { return html.WriteDiff(w, result) })
	case d.printAsJSON:
		return json.WriteDiff(d.progress, result)
	case d.markdown:
		return text.WriteDiffMarkdown(d.progress, result, d.style)
	}
	return text.WriteDiff(d.progress, result, d.style)
}
