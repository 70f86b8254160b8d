package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/html"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/text"
)

// How many functions are aligned by default. A page has room for more.
const alignedInText, alignedInPage = 3, 10

type diffFlags struct {
	inputFlags
	chainFlags
	style                   text.DiffStyle
	color                   colorMode
	symbol, page            string
	finder                  source.Finder
	oldPrefix               string
	rows, aligned           uint
	withSource, printAsJSON bool
}

func diffCommand() *cobra.Command {
	var d diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two recordings, by function, source line and instruction",
		Long: "Rank functions by how much their cost changed between two recordings of the same work, and show the two\n" +
			"builds of those that changed most, line against line. Changes within sampling noise are marked with ~.",
		Example: "  hotasm diff perf.data.old perf.data\n  hotasm diff -s parse_header before.data after.data\n  hotasm diff --html change.html before.data after.data",
		Args:    cobra.ExactArgs(2),
		RunE:    func(cmd *cobra.Command, paths []string) error { return d.run(cmd.Flags(), paths) },
	}
	flags := cmd.Flags()
	d.inputFlags.register(flags, filterShorts{dsos: "d"})
	d.chainFlags.register(flags)
	flags.StringVarP(&d.symbol, "symbol", "s", "", "compare only this `function`, and show all of its lines")
	flags.UintVar(&d.rows, "rows", 20, "list `N` functions in the text's table, or with 0, all")
	flags.UintVar(&d.aligned, "top", alignedInText, "align the `N` functions that changed most; 10 with --html")
	flags.BoolVar(&d.printAsJSON, "json", false, "print JSON")
	outputFlag(flags, &d.page, "html", "", "write one self-contained page to this `file`")
	parsed(flags, &d.color, "stdio-color", "", "`when` to use colour: auto, always or never", parseColorMode)
	flags.BoolVarP(&d.style.FullPaths, "full-paths", "P", false, "show whole paths")
	flags.BoolVar(&d.withSource, "source", true, "align by source line; --no-source aligns instructions alone")
	addSourceFlags(flags, &d.finder)
	flags.StringVar(&d.oldPrefix, "old-prefix", "", "the old build's source is under this `directory`, whatever the age of its files")
	cmd.MarkFlagsMutuallyExclusive("json", "html")
	return cmd
}

func (d *diffFlags) run(flags *pflag.FlagSet, paths []string) error {
	if paths[0] == "-" && paths[1] == "-" {
		return usageError{errors.New("only one recording can come from standard input")}
	}
	before, err := d.side(paths[0], cmp.Or(d.oldPrefix, d.finder.Prefix))
	if err != nil {
		return err
	}
	after, err := d.side(paths[1], d.finder.Prefix)
	if err != nil {
		return err
	}
	before.Vouched = d.oldPrefix != ""
	result, err := diff.Compare(before, after, d.symbol)
	if err != nil {
		return err
	}
	if d.page != "" && !flags.Changed("top") {
		d.aligned = alignedInPage
	}
	if d.symbol != "" {
		result.Align(result.Functions)
	} else {
		result.Align(result.Changed(int(min(d.aligned, uint(len(result.Functions))))))
	}
	if err := d.write(result, paths); err != nil {
		return err
	}
	d.warnAll(result.Notes())
	if !slices.ContainsFunc(result.Functions, func(f *diff.Function) bool { return f.Reason == "" }) {
		return fmt.Errorf("no function of %s and %s could be compared", paths[0], paths[1])
	}
	return nil
}

// side reads a recording whose source is under prefix.
func (d *diffFlags) side(path, prefix string) (diff.Side, error) {
	chain, err := d.chain()
	if err != nil {
		return diff.Side{}, err
	}
	opts := listing.Options{Chain: chain, Names: &d.names}
	if d.withSource {
		opts.Source = &source.Finder{Prefix: prefix, Moves: d.finder.Moves, OwnDirs: d.finder.OwnDirs}
		// With --old-prefix alone, the new build's source is still where it was compiled.
		if prefix != "" || d.oldPrefix == "" {
			opts.Source.Strip = d.finder.Strip
		}
	}
	var mapped []diff.Mapping
	d.onRead = func(rec *opened) {
		for _, object := range rec.Objects(input.File) {
			mapped = append(mapped, diff.Mapping{Object: object, Resolver: rec.resolver})
		}
	}
	request := explain.Request()
	request.Opens = d.dsos.Include
	p, err := d.read([]string{path}, request, nil)
	if err != nil {
		return diff.Side{}, err
	}
	if p.Samples() == 0 {
		return diff.Side{}, d.noSamples(path)
	}
	return diff.Side{Name: path, Catalog: explain.Explain(listing.New(p, d.dsos, opts)).Catalog, Mapped: mapped}, nil
}

func (d *diffFlags) write(result *diff.Diff, paths []string) error {
	switch {
	case d.page != "":
		return writeFile(d.page, pageFile, paths, func(w io.Writer) error { return html.WriteDiff(w, result) })
	case d.printAsJSON:
		return json.WriteDiff(d.progress, result)
	}
	d.style.Color, d.style.Whole, d.style.Rows = d.color.enabled(), d.symbol != "", int(d.rows)
	return text.WriteDiff(d.progress, result, d.style)
}
