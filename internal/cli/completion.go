package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/record"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/script"
)

// vocabulary returns the words that may come next on a command line.
type vocabulary func(cmd *cobra.Command, args []string) []string

// addCompletions lets a shell complete a command's arguments and the values of its flags.
func addCompletions(cmd *cobra.Command) {
	functions, fields, events := recorded(functionNames), fixed(report.ColumnNames), recorded(eventNames)
	switch cmd.Name() {
	case "script":
		fields = fixed(script.FieldNames)
	case "record":
		events = func(*cobra.Command, []string) []string { return record.EventNames() }
	case "annotate", "explain", "report":
		cmd.ValidArgsFunction = completeArgument(functions)
	case "disasm":
		cmd.ValidArgsFunction = completeArgument(functionsOfFile)
	}
	for _, flag := range []struct {
		name  string
		words vocabulary
	}{
		{"symbol", functions}, {"symbols", functions}, {"caller", functions}, {"stop-bt", functions},
		{"dsos", recorded(binaryNames)}, {"comms", recorded(commandNames)}, {"event", events},
		{"sort", fixed(report.KeyNames)}, {"fields", fields},
	} {
		if cmd.Flags().Lookup(flag.name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.name, completeList(flag.words)) // it fails only for no such flag
		}
	}
}

// completeArgument leaves it to the shell to complete a file, where no word fits.
func completeArgument(words vocabulary) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return matching(words(cmd, args), "", typed), cobra.ShellCompDirectiveDefault
	}
}

// completeList completes the last item of a list, which may have a sign before it.
func completeList(words vocabulary) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		last := strings.TrimLeft(typed[strings.LastIndexByte(typed, ',')+1:], "+-")
		return matching(words(cmd, args), strings.TrimSuffix(typed, last), last), cobra.ShellCompDirectiveNoFileComp
	}
}

// matching returns the words that start with some text, each after a prefix. The shell gets none that could act on it.
func matching(words []string, prefix, start string) (matches []string) {
	for _, word := range words {
		if word != "" && strings.HasPrefix(word, start) && printable.String(word) == word && !strings.ContainsAny(word, "$`\\\"';|") {
			matches = append(matches, prefix+word)
		}
	}
	slices.Sort(matches)
	return slices.Compact(matches)
}

func fixed(list string) vocabulary {
	return func(*cobra.Command, []string) []string { return strings.Fields(list) }
}

// recorded takes words from the recordings that the command line names so far.
func recorded(words func(*profile.Profile) []string) vocabulary {
	return func(cmd *cobra.Command, args []string) []string {
		os.Unsetenv("DEBUGINFOD_URLS") // a key must not wait for a download
		var s sources
		s.quiet = true
		s.names.Demangle = true
		s.Symfs, _ = cmd.Flags().GetString("symfs")
		s.Binaries, _ = cmd.Flags().GetStringArray("binary")
		paths, _ := cmd.Flags().GetStringArray("input")
		paths = append(paths, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isRecording(arg) })...)
		if len(paths) == 0 {
			paths = []string{"perf.data"}
		}
		p, err := s.read(slices.DeleteFunc(paths, isStream), profile.Request{Labels: profile.ByComm}, nil)
		if err != nil {
			return nil
		}
		return words(p)
	}
}

func functionNames(p *profile.Profile) (names []string) {
	for _, f := range p.Functions() {
		names = append(names, f.Name())
	}
	return names
}

func binaryNames(p *profile.Profile) (names []string) {
	for _, l := range p.Locations() {
		names = append(names, resolve.ShortName(l.Binary.Object))
	}
	return names
}

func commandNames(p *profile.Profile) (names []string) {
	for _, labels := range p.Labels {
		names = append(names, labels.Comm)
	}
	return names
}

func eventNames(p *profile.Profile) (names []string) {
	for _, e := range p.Events {
		names = append(names, e.Name)
	}
	return names
}

// functionsOfFile returns the functions of the binary that is the first argument.
func functionsOfFile(_ *cobra.Command, args []string) (names []string) {
	if len(args) == 0 {
		return nil
	}
	file, err := elf.Open(args[0])
	if err != nil {
		return nil
	}
	for _, sym := range elf.NewImage(args[0], file, nil).NamedFunctions() {
		names = append(names, image.Demangle(sym.Name))
	}
	return names
}
