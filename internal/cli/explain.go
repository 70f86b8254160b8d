package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/text"
)

type explainFlags struct {
	sources
	chainFlags
	style            text.Style
	color            colorMode
	finder           source.Finder
	symbol           string
	printAsJSON, asm bool
}

func explainCommand() *cobra.Command {
	var x explainFlags
	cmd := &cobra.Command{
		Use:   "explain [RECORDING] [SYMBOL]",
		Short: "Say why the hot code is slow",
		Long: "Rank the causes of a profile's time, such as cache misses, divisions and false sharing, each with its line,\n" +
			"its evidence and what to try. Timer samples are enough; `hotasm record -g` gives it most to go on.",
		Example: "  hotasm explain\n  hotasm explain --json -i server.data parse_header\n  hotasm explain --asm multiply | llvm-mca",
		RunE: func(_ *cobra.Command, args []string) error {
			if err := x.takeArguments(args, &x.symbol); err != nil {
				return err
			}
			return x.run()
		},
	}
	flags := cmd.Flags()
	x.sources.register(flags, filterShorts{dsos: "d"})
	x.chainFlags.register(flags)
	flags.StringVarP(&x.symbol, "symbol", "s", "", "explain only this `function`, and its inlined copies")
	flags.BoolVar(&x.printAsJSON, "json", false, "print JSON")
	flags.BoolVar(&x.asm, "asm", false, "print the hottest loop as assembly for llvm-mca")
	x.color.register(flags)
	flags.BoolVarP(&x.style.FullPaths, "full-paths", "P", false, "show whole paths")
	addSourceFlags(flags, &x.finder)
	cmd.MarkFlagsMutuallyExclusive("json", "asm")
	return cmd
}

func (x *explainFlags) run() error {
	c, err := x.catalog()
	if err != nil {
		return err
	}
	if x.asm {
		err = x.writeLoop(c)
	} else {
		err = x.write(explain.Explain(c))
	}
	// The kernel's time is explained by its names and its callers.
	misses := slices.DeleteFunc(slices.Clone(c.Misses()), func(m profile.Miss) bool { return strings.HasPrefix(m.Image, "[kernel") })
	x.sumUp(c.Notes(), misses, c.Samples(), "have no code to explain them by")
	return err
}

func (x *explainFlags) catalog() (*listing.Catalog, error) {
	chain, err := x.chain()
	if err != nil {
		return nil, err
	}
	p, err := x.read(x.inputs(), explain.Request(), nil)
	if err != nil {
		return nil, err
	}
	if p.Samples() == 0 {
		x.warnAll(x.names.Notes())
		return nil, x.noSamples(x.paths...)
	}
	c := listing.New(p, x.dsos, listing.Options{Chain: chain, Names: &x.names, Source: &x.finder, Totals: x.symbol != ""})
	if x.symbol != "" {
		return c.Named(x.symbol)
	}
	if len(c.Entries)+len(c.Misses()) == 0 {
		return nil, errors.New("no sample passes --dsos; `hotasm report` lists the binaries that have samples")
	}
	return c, nil
}

func (x *explainFlags) write(explanation *explain.Explanation) error {
	if x.printAsJSON {
		return json.WriteExplanation(x.progress, explanation)
	}
	x.style.Color = x.color.enabled()
	err := text.WriteExplanation(x.progress, explanation, x.style, x.verbose > 0)
	// Registers would say nothing of what a runtime counts, such as allocations.
	sampled := slices.ContainsFunc(explanation.Events, func(e profile.EventSum) bool { return e.Trigger != input.Runtime })
	if sampled && !explanation.HasRegisters() {
		x.warnAll([]string{"the samples have no registers, so less can be said of memory and branches; record with `hotasm record -g` or `perf record -g --user-regs`"})
	}
	return err
}

// showsFindings reports whether annotate's view has findings beside the instructions.
func (a *annotateFlags) showsFindings() bool {
	return a.browse || a.page.path != "" || a.hot && a.pprof == ""
}

// explained adds the findings to a catalog, if annotate's view shows them. The browser finds them once it is open.
func (a *annotateFlags) explained(c *listing.Catalog) *listing.Catalog {
	if !a.showsFindings() || a.browse {
		return c
	}
	return c.WithFindings(func() []*listing.Finding { return explain.Explain(c).Findings })
}

func (x *explainFlags) writeLoop(c *listing.Catalog) error {
	loop := explain.HottestLoop(c)
	if loop == nil {
		return errors.New("no loop has samples; `hotasm annotate --hot` shows where they are")
	}
	return text.WriteLoop(x.progress, loop, c.Chain.Syntax)
}
