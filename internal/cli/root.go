// Package cli is the hotasm command: its flags, perf's configuration, and its exit codes. Each subcommand has a
// file. They wire the other packages together and compute nothing themselves.
package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/printable"
)

// Root returns the command with all of its subcommands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "hotasm",
		Short: "Show where a profile's time went, instruction by instruction",
		Long: "hotasm shows where a profile's time went, instruction by instruction, with source and inlining.\n" +
			"It reads any perf.data from any architecture. With no command it runs annotate.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Cobra would add -v too, which with no command is annotate's --verbose.
	root.Flags().Bool("version", false, "say which build this is")
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		annotateCommand(),
		explainCommand(),
		reportCommand(),
		scriptCommand(),
		diffCommand(),
		disasmCommand(),
		addr2lineCommand(),
		packCommand(),
		recordCommand(),
		backendsCommand(),
	)
	for _, cmd := range root.Commands() {
		acceptPerfSpellings(cmd)
		addCompletions(cmd)
		cmd.RunE = configured(cmd.RunE)
	}
	return root
}

// Main runs a command line, given with the program's name, and returns the exit code.
func Main(argv []string) int {
	defer output.RemoveTemporary()
	root := Root()
	args := withCommand(root, argv)
	if remedy := perfCommandRemedy(args[0]); remedy != "" {
		warn(args[0] + " is a command of perf's that hotasm lacks; " + remedy)
		return 2
	}
	root.SetArgs(args)
	// Cobra drops some errors of writing its help and completions, and returns others as mistakes in the command line.
	var help bytes.Buffer
	root.SetOut(&help)
	cmd, err := root.ExecuteC()
	if help.Len() > 0 {
		if _, writeErr := help.WriteTo(os.Stdout); writeErr != nil {
			err = &failure{1, writeErr}
		}
	}
	var failed *failure
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE): // the reader has seen enough
		return 128 + int(syscall.SIGPIPE)
	case !errors.As(err, &failed):
		warn(err.Error())
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	case failed.err != nil:
		warn(err.Error())
	}
	return failed.code
}

// withCommand returns the arguments, naming the command where it is implied.
func withCommand(root *cobra.Command, argv []string) []string {
	args := withGraphStyle(withColorMode(argv[1:]))
	switch {
	case filepath.Base(argv[0]) == "addr2line":
		return append([]string{"addr2line"}, args...)
	case len(args) == 0, strings.HasPrefix(args[0], "-") && !slices.Contains([]string{"-h", "--help", "--version"}, args[0]):
		return append([]string{"annotate"}, args...)
	case strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) && len(args) > 2:
		return append(args[:1:1], withCommand(root, append([]string{"hotasm"}, args[1:]...))...)
	}
	isCommand := slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == args[0] })
	if !isCommand && (isRecording(args[0]) || isMistypedRecording(args[0])) {
		return append([]string{"annotate"}, args...)
	}
	return args
}

// failure ends a command that was used rightly. With no error, all has been said already.
type failure struct {
	code int
	err  error
}

func (f *failure) Error() string { return fmt.Sprint(f.err) }
func (f *failure) Unwrap() error { return f.err }

// usageError is a mistake in the command line that only running the command reveals.
type usageError struct{ error }

// configured runs a command under perf's configuration, and tells the errors of running it from those of parsing
// it, which cobra returns alike.
func configured(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		prepareHeap()
		notes := applyConfig(cmd.Name(), cmd.Flags())
		if quiet, _ := cmd.Flags().GetBool("quiet"); !quiet {
			warn(strings.Join(notes, "\n"))
		}
		err := run(cmd, args)
		if err == nil || errors.As(err, new(usageError)) || errors.As(err, new(*failure)) {
			return err
		}
		return &failure{1, err}
	}
}

// warn writes a message, parts of which may have come from a file, to standard error.
func warn(message string) {
	for line := range strings.SplitSeq(strings.TrimSpace(message), "\n") {
		if line != "" {
			fmt.Fprintln(os.Stderr, "hotasm:", printable.String(line))
		}
	}
}
