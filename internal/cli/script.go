package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/script"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/samples"
	"github.com/hotasm/hotasm/internal/view/text"
)

type scriptFlags struct {
	sampleFlags
	chainFlags
	fields script.Choice
	opts   script.Options
	style  samples.Style
	finder source.Finder

	hideChains, relative, delta bool
}

func scriptCommand() *cobra.Command {
	var s scriptFlags
	cmd := &cobra.Command{
		Use:   "script [RECORDING]",
		Short: "List samples in time order, with their instructions, source and call chains",
		Long: "List each sample in time order, in the layout of perf script, whose flags it takes.\n\nThe fields are: " +
			script.FieldNames + ".",
		Example: "  hotasm script -F ip,sym,insn,disasm\n  hotasm script -F +srcline,-period -i server.data\n  perf record -g -o - ./program | hotasm script --json",
		RunE: func(_ *cobra.Command, args []string) error {
			if err := s.takeArguments(args, nil); err != nil {
				return err
			}
			return s.run()
		},
	}
	s.register(cmd.Flags())
	cmd.MarkFlagsMutuallyExclusive("reltime", "deltatime")
	cmd.MarkFlagsMutuallyExclusive("json", "header")
	cmd.MarkFlagsMutuallyExclusive("json", "header-only")
	return cmd
}

func (s *scriptFlags) register(flags *pflag.FlagSet) {
	s.sampleFlags.register(flags, filterShorts{comms: "c"})
	s.chainFlags.register(flags)
	flags.FuncP("fields", "F", "show this `list` of fields, or change the default ones with +field and -field", s.fields.Add)
	flags.BoolVar(&s.json, "json", false, "print one JSON object a line")
	flags.BoolVarP(&s.hideChains, "hide-call-graph", "G", false, "leave out call chains")
	flags.IntVar(&s.opts.MaxStack, "max-stack", 0, "cut call chains after `N` entries")
	parsed(flags, &s.opts.StopAt, "stop-bt", "", "cut call chains at this `list` of functions", parsePatterns)
	flags.IntVar(&s.opts.MaxBlocks, "max-blocks", 0, "show the code of only the newest `N` blocks of a branch stack")
	flags.BoolVar(&s.style.Nanoseconds, "ns", false, "show times in nanoseconds")
	flags.BoolVar(&s.relative, "reltime", false, "count times from the first sample")
	flags.BoolVar(&s.delta, "deltatime", false, "count times from the previous sample")
	flags.BoolVar(&s.style.KernelPath, "show-kernel-path", false, "name the kernel by the file that it was read from")
	addSourceFlags(flags, &s.finder)
	addSkidFlag(flags, &s.skid, "to select the samples of an inlined function, ")
	ignore(flags, "all-cpus", "a", "")
	refuseAll(flags, "no scripts are run; pipe --json into your own", "script/s gen-script/g list/l dlfilter dlarg list-dlfilters")
	refuseAll(flags, "hardware traces are not decoded; convert them with perf inject --itrace -i FILE -o NEW", "call-trace call-ret-trace insn-trace graph-function")
	refuseAll(flags, "use -F +disasm", "xed")
	refuseAll(flags, "use --symbols with the names of functions", "addr-range")
	refuseAll(flags, "use --event once for each event", "per-event-dump")
	refuseAll(flags, "record inside the guest", "guest-code guestkallsyms guestmodules guestmount guestvmlinux")
	refuseAll(flags, "only samples are listed, as they were recorded; use perf script for the rest",
		"debug-mode/d Latency/L dump-unsorted-raw-trace merge-callchains show-bpf-events show-cgroup-events show-lost-events "+
			"show-mmap-events show-namespace-events show-round-events show-switch-events show-task-events show-text-poke-events")
}

// run lists the recordings one after another.
func (s *scriptFlags) run() error {
	if s.headerOnly {
		return s.writeHeaders()
	}
	opts, err := s.scriptOptions()
	if err != nil {
		return err
	}
	var listed uint64
	for _, path := range s.inputs() {
		samples, err := s.list(path, opts)
		if err != nil {
			return err
		}
		listed += samples
	}
	s.warnAll(append(s.unusedBinaries(), s.names.Notes()...))
	if listed == 0 {
		return s.noSamples(s.paths...)
	}
	return nil
}

func (s *scriptFlags) scriptOptions() (opts script.Options, err error) {
	opts = s.opts
	opts.DSOs = s.dsos
	opts.Symbols = s.symbols
	opts.Caller = s.caller
	opts.Skid = s.skid
	opts.Inline = s.inline
	opts.Source = &s.finder
	if s.relative {
		opts.Clock = script.SinceFirst
	} else if s.delta {
		opts.Clock = script.SincePrevious
	}
	opts.Chain, err = s.chain()
	return opts, err
}

// list lists one recording, and returns the number of samples.
func (s *scriptFlags) list(path string, opts script.Options) (uint64, error) {
	opened, err := s.open(path)
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	defer s.progress.clear()
	rec, timed := opened.Recording.(*perf.Recording)
	switch {
	case !timed:
		return 0, fmt.Errorf("%s holds sums, and no samples to list in time order; use hotasm report", path)
	case s.caller != "" && !rec.HasChains():
		return 0, input.NoChains(path)
	}

	s.style.FullPaths = s.fullPaths
	view, extra := script.View(samples.NewText(rec.Events, s.style)), script.Fields(0)
	if s.json {
		view, extra = samples.JSON{Events: rec.Events}, script.PID
	}
	opts.Pass = opened.pass
	if opts.Fields, err = s.fields.Settle(rec, extra, !s.hideChains); err != nil {
		return 0, err
	}
	if _, err := io.WriteString(s.progress, s.headerText(rec)); err != nil {
		return 0, err
	}
	result, err := script.Write(s.progress, rec, opened.resolver, view, opts)
	if err := s.excuse(err); err != nil {
		return 0, err
	}
	s.countUses(opened)
	s.sumUp(opened.resolver.Notes(rec), result.Misses, result.Samples, text.NoFunction)
	return result.Samples, nil
}
