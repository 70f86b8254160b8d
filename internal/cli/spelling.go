package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// acceptPerfSpellings lets a command's flags be written in the other ways that perf takes: any switch with no-
// before it, and any long name cut short as long as it stays unique.
func acceptPerfSpellings(cmd *cobra.Command) {
	flags := cmd.Flags()
	var names, switches []string
	flags.VisitAll(func(f *pflag.Flag) {
		names = append(names, f.Name)
		if f.Value.Type() == "bool" && !strings.HasPrefix(f.Name, "no-") && flags.Lookup("no-"+f.Name) == nil {
			switches = append(switches, f.Name)
		}
	})
	for _, name := range switches {
		negation := flags.VarPF(negated{flags, name}, "no-"+name, "", "")
		negation.NoOptDefVal, negation.Hidden = "true", true
		names = append(names, negation.Name)
	}
	slices.Sort(names)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		at, exact := slices.BinarySearch(names, name)
		completes := func(i int) bool { return i < len(names) && strings.HasPrefix(names[i], name) }
		if !exact && completes(at) && !completes(at+1) {
			name = names[at]
		}
		return pflag.NormalizedName(name)
	})
}

// negated is the flag that turns a switch off.
type negated struct {
	flags *pflag.FlagSet
	name  string
}

func (n negated) String() string { return "false" }
func (n negated) Type() string   { return "bool" }

func (n negated) Set(value string) error {
	on, err := strconv.ParseBool(value)
	if err != nil {
		return err
	}
	return n.flags.Set(n.name, strconv.FormatBool(!on))
}

// withColorMode gives --stdio-color its value where perf lets that be left out: at the end, or before a flag.
func withColorMode(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if arg == "--stdio-color" && (i+1 == len(args) || strings.HasPrefix(args[i+1], "-")) {
			args[i] += "=always"
		}
	}
	return args
}

// ignore accepts a flag of perf's that has no work to do here. An empty kind makes it a switch.
func ignore(flags *pflag.FlagSet, name, short, kind string) {
	if kind == "" {
		flags.BoolP(name, short, false, "")
	} else {
		flags.StringP(name, short, "", kind)
	}
	flags.Lookup(name).Hidden = true
}
