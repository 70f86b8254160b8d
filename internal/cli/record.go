package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/record"
	"github.com/hotasm/hotasm/perfdata"
)

type recordFlags struct {
	record.Options
	cacheDir string

	chains, anyBranch, allUser, allKernel, noCache, quiet bool
}

func recordCommand() *cobra.Command {
	f := recordFlags{Options: record.Options{Output: "perf.data"}}
	cmd := &cobra.Command{
		Use:   "record [flags] -- COMMAND [ARG...]",
		Short: "Sample a command, running processes or the whole system, and write a perf.data",
		Long: "Sample all the threads and children of a command, or running processes, or whole CPUs, and write a perf.data that\n" +
			"perf reads too. The kernel is sampled where that is allowed. It takes perf record's everyday flags, and exits with\n" +
			"the command's status.",
		Example: "  hotasm record -- ./server --bench\n  hotasm record -g -p 1234 -- sleep 10\n  hotasm record --repeat 5 -o before.data -- ./bench",
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	cmd.Flags().SetInterspersed(false) // flags after the command's name are its own
	f.register(cmd.Flags())
	cmd.MarkFlagsMutuallyExclusive("freq", "count")
	cmd.MarkFlagsMutuallyExclusive("all-user", "all-kernel")
	return cmd
}

func (f *recordFlags) options(args []string) (record.Options, error) {
	opts := f.Options
	switch {
	case len(args) == 0 && opts.FollowsCommand():
		return opts, errors.New("nothing to record: give a command after --, a process with -p, or -a")
	case len(args) == 0 && opts.Repeat > 0:
		return opts, errors.New("--repeat needs a command")
	case opts.Attaches() && opts.Cgroups != nil:
		return opts, errors.New("-G samples whole CPUs, so it does not go with -p, -t or -u")
	}
	opts.Cmdline = os.Args
	opts.Version = "hotasm " + version()
	opts.Command = args
	opts.Stdin, opts.Stdout, opts.Stderr = os.Stdin, os.Stdout, os.Stderr
	if f.chains && opts.CallGraph.Method == record.NoChains {
		opts.CallGraph.Method = record.Unwound
	}
	if f.anyBranch {
		opts.Branches |= perfdata.BranchAny
	}
	switch {
	case f.allUser:
		opts.Only = "u"
	case f.allKernel:
		opts.Only = "k"
	}
	// As in perf, a cache at /dev/null is none. Nor is there one under a HOME of that name.
	cache := cmp.Or(locate.Cache(f.cacheDir), locate.DefaultCache())
	if !f.noCache && !strings.HasPrefix(string(cache)+"/", os.DevNull+"/") {
		opts.Cache = cache
	}
	return opts, nil
}

func (f *recordFlags) run(ctx context.Context, args []string) error {
	opts, err := f.options(args)
	if err != nil {
		return usageError{err}
	}
	resume := output.YieldSignals()
	// A script's background job starts with SIGINT ignored, but a recorder is stopped with that all the same.
	ctx, stop := signal.NotifyContext(ctx, append(output.EndingSignals(), os.Interrupt)...)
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
	if result.FellBack && f.Events != nil {
		warn("this machine cannot sample cycles, so the timer cpu-clock stood in")
	}
	if result.Lost > 0 {
		warn(fmt.Sprintf("%d samples (%.1f%%) were lost; use a lower -F, or a larger -m and ulimit -l",
			result.Lost, 100*float64(result.Lost)/float64(result.Lost+result.Samples)))
	}
	if result.Throttled > 0 {
		warn(fmt.Sprintf("the kernel paused sampling %d times because it took too long; use a lower -F", result.Throttled))
	}
	if f.quiet {
		return
	}
	warn(strings.Join(result.Notes, "\n"))
	summary := fmt.Sprintf("wrote %d samples of %s", result.Samples, strings.Join(result.Events, " and "))
	if len(result.Runs) > 1 {
		summary += fmt.Sprintf(" in %d runs", len(result.Runs))
	}
	if result.Size > 0 {
		summary += fmt.Sprintf(" to %s (%.2f MB)", f.Output, float64(result.Size)/1e6)
	}
	warn(summary)
}
