package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/table"
	"github.com/hotasm/hotasm/internal/view/text"
	"github.com/hotasm/hotasm/perfdata"
)

type reportFlags struct {
	sampleFlags
	opts         report.Query
	style        table.Style
	graphs       graphFlags
	sort, fields []report.Column

	finder source.Finder

	samples, period, group, skipEmpty, plain, tui bool
}

func reportCommand() *cobra.Command {
	var r reportFlags
	cmd := &cobra.Command{
		Use:   "report [RECORDING] [PART-OF-SYMBOL]",
		Short: "Sum samples by function, source line, data type and other keys",
		Long: "Sum samples by keys, hottest first, in the layout of perf report --stdio, whose flags it takes.\n\nThe keys are: " +
			report.KeyNames + ".",
		Example: "  hotasm report -n --sort dso,sym\n  hotasm report --sort inline,srcline --percent-limit 1\n  hotasm report --sort typeoff --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.takeArguments(args, &r.opts.SymbolPart); err != nil {
				return err
			}
			return r.run(cmd.Flags())
		},
	}
	r.register(cmd.Flags())
	cmd.MarkFlagsMutuallyExclusive("json", "header", "folded")
	cmd.MarkFlagsMutuallyExclusive("json", "header-only")
	for _, ofTables := range []string{"json", "sort", "folded", "fields", "symbols"} {
		cmd.MarkFlagsMutuallyExclusive("tui", ofTables)
	}
	return cmd
}

func (r *reportFlags) register(flags *pflag.FlagSet) {
	r.sampleFlags.register(flags, filterShorts{dsos: "d", comms: "c"})
	parsed(flags, &r.sort, "sort", "s", "sum by this `list` of keys (default comm,dso,symbol)", report.ParseColumns)
	parsed(flags, &r.fields, "fields", "F", "show this `list` of columns: keys, and overhead, overhead_children, sample and period", report.ParseColumns)
	flags.BoolVar(&r.json, "json", false, "print JSON")
	flags.BoolVar(&r.plain, "stdio", false, "print every row and whole names, as into a pipe")
	addSourceFlags(flags, &r.finder)
	flags.BoolVarP(&r.samples, "show-nr-samples", "n", false, "add a column with counts of samples")
	flags.BoolVar(&r.period, "show-total-period", false, "add a column with sums of periods")
	flags.Float64Var(&r.opts.Limit, "percent-limit", 0, "leave out rows under this `percentage`")
	flags.BoolVar(&r.opts.Children, "children", true, "with call chains, add a column that includes what was called")
	parsed(flags, &r.opts.Relative, "percentage", "", "what percentages are of: `kind` is absolute (all samples, the default) or relative (those that pass the filters)",
		func(kind string) (bool, error) {
			at, err := oneOf[uint8]("absolute", "relative")(kind)
			return at == 1, err
		})
	flags.StringVar(&r.opts.SymbolPart, "symbol-filter", "", "only functions whose names contain this `text`")
	flags.BoolVarP(&r.opts.HideUnresolved, "hide-unresolved", "U", false, "leave out samples that are in no function")
	flags.BoolVar(&r.group, "group", false, "show the events side by side, even if none were recorded as a group")
	flags.BoolVar(&r.skipEmpty, "skip-empty", true, "leave out events that have no samples")
	flags.StringVarP(&r.style.Separator, "field-separator", "t", "", "part the columns with this `text`")
	parsed(flags, &r.style.Widths, "column-widths", "w", "fix the columns to this `list` of widths", parseWidths)
	addSkidFlag(flags, &r.skid, "for source lines and data types, ")
	r.graphs.register(flags)
	flags.BoolVar(&r.opts.Folded, "folded", false, "print a line for each distinct stack, for flame graph tools")
	r.opts.Quantum = 100 * time.Millisecond
	parsed(flags, &r.opts.Quantum, "time-quantum", "", "the `length` of a slice for the key time (default 100ms)", parseQuantum)
	for name := range strings.FieldsSeq("asm-raw source ns raw-trace disable-order show-ref-call-graph") {
		ignore(flags, name, "", "")
	}
	for name := range strings.FieldsSeq("stdio-color addr2line-style objdump percent-type pretty samples") {
		ignore(flags, name, "", "value")
	}
	ignore(flags, "disassembler-style", "M", "value")
	flags.BoolVar(&r.tui, "tui", false, "browse the call trees, the flame graph and the code")
	refuse(flags, "gtk", "", "use --tui, or annotate --html")
	refuseAll(flags, "use hotasm annotate, or hotasm script -F brstacksym", "branch-stack/b branch-history total-cycles")
	refuseAll(flags, "use --caller FUNCTION, or -g", "parent/p exclude-other/x ignore-callees max-stack")
	refuseAll(flags, "use --sort type,typeoff", "mem-mode")
	refuseAll(flags, "use --sort with several keys", "hierarchy/H threads/T")
	refuseAll(flags, "use perf report for it", "group-sort-idx latency mmaps parallelism show-cpu-utilization showcpuutilization socket-filter stats tasks")
}

func (r *reportFlags) run(flags *pflag.FlagSet) error {
	if r.headerOnly {
		return r.writeHeaders()
	}
	if r.tui && !r.plain && canBrowse() {
		return r.browse(flags)
	}
	query := r.query(flags)
	r.filter.Comms, r.filter.PIDs, r.filter.TIDs = nil, nil, nil // the query has taken them
	p, err := r.read(r.inputs(), query.Request(), func(rec input.Recording) error {
		r.style.Header += r.headerText(rec)
		return r.admit(rec, query)
	})
	if err != nil {
		return err
	}
	// perf makes up a group only where none was recorded.
	if r.group && !r.json && slices.ContainsFunc(p.Events, func(e profile.EventSum) bool { return e.Group.Name != "" }) {
		query.Grouping = profile.AsRecorded
	}
	sums, notFound := report.Build(p, query)
	notes := slices.Concat(p.Notes, sums.Notes, r.names.Notes(), ownNotes(sums, p))
	r.style.Screen = r.screen(notes, sums.Misses)
	if err := r.write(sums, query); err != nil {
		return err
	}
	r.sumUp(notes, sums.Misses, sums.Samples, text.NoFunction)
	if !sums.HasRows() {
		return cmp.Or(notFound, r.noSamples(r.paths...))
	}
	return nil
}

// screen returns the room that is left on a terminal by the warnings to come, or nil if the layout is perf's.
func (r *reportFlags) screen(notes []string, misses []profile.Miss) *table.Screen {
	if r.plain || r.style.Separator != "" || r.style.Widths != nil || !isTerminal(os.Stdout) {
		return nil
	}
	width, height, _ := term.GetSize(int(os.Stdout.Fd()))
	if r.opts.Limit > 0 || width == 0 || height == 0 {
		return &table.Screen{Width: width}
	}
	if r.quiet {
		return &table.Screen{Width: width, Height: height}
	}
	var warnings strings.Builder
	for _, note := range notes {
		fmt.Fprintln(&warnings, "hotasm:", note)
	}
	text.WriteMisses(&warnings, misses, 1, text.NoFunction, r.verbose > 0)
	room := height
	for line := range strings.Lines(warnings.String()) {
		room -= (len(line) + width - 1) / width
	}
	return &table.Screen{Width: width, Height: max(room, height/2)}
}

// ownNotes says what would give own lines to the samples that have none, if those are many.
func ownNotes(sums *report.Report, p *profile.Profile) []string {
	var without uint64
	for _, t := range sums.Tables {
		for _, row := range t.Rows {
			if row.Own.File == "" {
				without += row.Self.Samples()
			}
		}
	}
	switch {
	case !sums.Has(report.Own) || 10*without <= sums.Samples:
		return nil
	case without == sums.Samples:
		return []string{"no sample has a line of your own; build with -g, or say where your source is with --own DIR"}
	case !p.HasStacks:
		return []string{"samples in libraries have no line of your own without call chains; record with `hotasm record -g`"}
	}
	return nil
}

// admit refuses a recording that lacks what the keys need. It lets -g pass without call chains, as perf does.
func (r *reportFlags) admit(rec input.Recording, query *report.Query) error {
	d := rec.Describe()
	needed := query.Tasks.Fields()
	if slices.Contains(query.Keys, report.Time) {
		needed |= perfdata.FieldTime
	}
	if err := d.Require(needed); err != nil {
		return fmt.Errorf("%s: %w", d.Path, err)
	}
	if r.graphs.wanted && !d.HasChains() {
		r.warnAll([]string{input.NoChains(d.Path).Error()})
	}
	return nil
}

func (r *reportFlags) write(sums *report.Report, query *report.Query) error {
	switch {
	case r.json:
		return table.WriteJSON(r.progress, sums)
	case !sums.HasRows():
		return nil
	case query.Folded:
		return table.WriteFolded(r.progress, sums.Stacks)
	}
	r.style.Graph = r.graphs.style
	r.style.Bare = r.quiet
	r.style.FullPaths = r.fullPaths
	r.style.LongNames = r.verbose > 0
	r.chooseColumns(sums, query)
	return table.Write(r.progress, sums, r.style)
}

func (r *reportFlags) query(flags *pflag.FlagSet) *report.Query {
	opts := r.opts
	opts.Tasks = r.filter
	opts.DSOs = r.dsos
	opts.Symbols = r.symbols
	opts.Skid = r.skid
	opts.Inlined = r.inline
	opts.Source = &r.finder
	opts.KeepEmpty = !r.skipEmpty
	for _, c := range slices.Concat(r.fields, r.sort) {
		if c.IsKey() && !slices.Contains(opts.Keys, c) {
			opts.Keys = append(opts.Keys, c)
		}
	}
	if len(opts.Keys) == 0 {
		opts.Keys = report.DefaultKeys()
	}
	if opts.Folded {
		opts.Keys, opts.Children = nil, false
	} else if !r.json {
		opts.Graphs = r.graphs.query(opts.Children)
	}
	opts.Grouping = groupingOf(flags, r.group)
	if r.json {
		opts.Grouping = profile.Together
	}
	return &opts
}

// chooseColumns puts the figures before the keys, unless --fields has placed them.
func (r *reportFlags) chooseColumns(sums *report.Report, query *report.Query) {
	columns := slices.Clone(r.fields)
	add := func(c report.Column, wanted bool) {
		if wanted && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	add(report.Children, sums.Children && r.fields == nil)
	add(report.Overhead, r.fields == nil)
	add(report.Samples, r.samples || slices.Contains(r.sort, report.Samples))
	add(report.Period, r.period || slices.Contains(r.sort, report.Period))
	for _, key := range sums.Keys {
		add(key, true)
	}
	r.style.Columns = columns

	// As in perf, a filter with one value takes the place of its column, so long as a key is left.
	var symbols []string
	for _, pattern := range r.symbols {
		symbols = append(symbols, pattern.String())
	}
	var fixed strings.Builder
	for _, filter := range []struct {
		column report.Column
		name   string
		values []string
	}{{report.Comm, "comm", query.Tasks.Comms}, {report.DSO, "dso", r.dsos}, {report.Sym, "symbol", symbols}} {
		if at := slices.Index(columns, filter.column); at >= 0 && len(filter.values) == 1 {
			columns = slices.Concat(columns[:at], columns[at+1:])
			fmt.Fprintf(&fixed, "# %s: %s\n", filter.name, printable.String(filter.values[0]))
		}
	}
	if slices.ContainsFunc(columns, report.Column.IsKey) {
		r.style.Columns, r.style.Fixed = columns, fixed.String()
	}
}
