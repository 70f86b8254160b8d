package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/record"
)

type recordFlags struct {
	record.Options
	events         []string
	cacheDir       string
	noCache, quiet bool
}

func recordCommand() *cobra.Command {
	f := recordFlags{Options: record.Options{Output: "perf.data"}}
	cmd := &cobra.Command{
		Use:   "record [flags] -- COMMAND [ARG...]",
		Short: "Sample a command or a running process, and write a perf.data",
		Long: "Sample user code in all the threads and children of a command, or with -p of a running process,\n" +
			"and write a perf.data that perf reads too. It exits with the command's status.",
		Example: "  hotasm record -- ./server --bench\n  hotasm record -g -p 1234 -- sleep 10",
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // flags after the command's name are its own
	flags.StringSliceVarP(&f.events, "event", "e", nil,
		"sample these `events`: "+strings.Join(record.EventNames(), ", ")+" (default cycles, or else cpu-clock)")
	parsed(flags, &f.Frequency, "freq", "F", fmt.Sprintf("take this `number` of samples a second, or max (default %d)", record.DefaultFrequency), parseFrequency)
	flags.BoolVarP(&f.CallChains, "call-chains", "g", false, "record call chains, by frame pointers")
	parsed(flags, &f.CallChains, "call-graph", "", "the same as -g, if the `method` is fp", func(method string) (bool, error) {
		if method != "fp" {
			return false, errors.New("only fp is supported; use perf record for the others")
		}
		return true, nil
	})
	flags.IntSliceVarP(&f.PIDs, "pid", "p", nil, "sample these running `processes`, until they end, the command ends or Ctrl-C")
	outputFlag(flags, &f.Output, "output", "o", "write this `file`, and keep an existing one as .old; - is standard output (default perf.data)")
	flags.StringVar(&f.cacheDir, "buildid-dir", "", "keep the sampled binaries in this `directory` (default ~/.debug)")
	flags.BoolVarP(&f.noCache, "no-buildid-cache", "N", false, "do not keep the sampled binaries")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no summary")
	refuse(flags, "all-cpus", "a", "use perf record for the whole system")
	return cmd
}

func parseFrequency(text string) (uint64, error) {
	if text == "max" {
		return math.MaxUint64, nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && n > 0 {
		return n, nil
	}
	return 0, errors.New("use a number above zero, or max")
}

func (f *recordFlags) options(args []string) (record.Options, error) {
	opts := f.Options
	opts.Cmdline, opts.Version = os.Args, "hotasm "+version()
	switch {
	case len(args) == 0 && len(opts.PIDs) == 0:
		return opts, errors.New("nothing to record: give a command after --, or a process with -p")
	case len(args) > 0:
		opts.Command = exec.Command(args[0], args[1:]...)
		opts.Command.Stdin, opts.Command.Stdout, opts.Command.Stderr = os.Stdin, os.Stdout, os.Stderr
	}
	// As in perf, a cache at /dev/null is none. Nor is there one under a HOME of that name.
	cache := cmp.Or(locate.Cache(f.cacheDir), locate.DefaultCache())
	if !f.noCache && !strings.HasPrefix(string(cache)+"/", os.DevNull+"/") {
		opts.Cache = cache
	}
	for _, name := range f.events {
		event, err := record.ParseEvent(name)
		if err != nil {
			return opts, err
		}
		opts.Events = append(opts.Events, event)
	}
	return opts, nil
}

func (f *recordFlags) run(ctx context.Context, args []string) error {
	opts, err := f.options(args)
	if err != nil {
		return usageError{err}
	}
	resume := output.YieldSignals()
	ctx, stop := signal.NotifyContext(ctx, append(output.EndingSignals(), os.Interrupt)...) // a script's background job ignores that
	result, err := record.Run(ctx, opts)
	stop() // the file is safe, so another Ctrl-C may end the wait for a stubborn command
	resume()
	if err != nil {
		warn(err.Error())
		result.Wait()
		return &failure{code: 1}
	}
	f.sumUp(result)
	if status := result.Wait(); status != 0 {
		return &failure{code: status}
	}
	return nil
}

func (f *recordFlags) sumUp(result *record.Result) {
	warn(strings.Join(result.Warnings, "\n"))
	if result.Lost > 0 {
		warn(fmt.Sprintf("%d samples (%.1f%%) were lost; use a lower -F, or a faster disk",
			result.Lost, 100*float64(result.Lost)/float64(result.Lost+result.Samples)))
	}
	if result.Throttled > 0 {
		warn(fmt.Sprintf("the kernel paused sampling %d times because it took too long; use a lower -F", result.Throttled))
	}
	if !f.quiet {
		warn(fmt.Sprintf("wrote %d samples of %s to %s (%.2f MB)", result.Samples, strings.Join(result.Events, " and "), f.Output, float64(result.Size)/1e6))
	}
}
