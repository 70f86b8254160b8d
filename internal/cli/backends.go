package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/backends"
	"github.com/hotasm/hotasm/internal/printable"
)

// chainFlags choose the disassemblers.
type chainFlags struct {
	order, afterBuiltin     string
	objdump, objdumpProgram string
	syntax                  disasm.Syntax
}

func (c *chainFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&c.order, "disassembler", "", "try this `list` of disassemblers for each instruction (default builtin,capstone,llvm,libasm,objdump)")
	flags.StringVar(&c.objdump, "objdump", "", "try the objdump at this `path` before all else")
	parsed(flags, &c.syntax, "disassembler-style", "M", "x86 `syntax`: att or intel", oneOf[disasm.Syntax]("att", "intel"))
	// perf's settings have no flags of their own.
	flags.StringVar(&c.afterBuiltin, "after-builtin", "", "")
	flags.Lookup("after-builtin").Hidden = true
	flags.StringVar(&c.objdumpProgram, "objdump-program", "", "")
	flags.Lookup("objdump-program").Hidden = true
}

func (c *chainFlags) options() backends.Options {
	opts := backends.Options{Objdump: cmp.Or(c.objdump, c.objdumpProgram), ObjdumpFirst: c.objdump != "", Syntax: c.syntax}
	if c.order != "" {
		opts.Order = strings.Split(c.order, ",")
	} else if c.afterBuiltin != "" {
		opts.Order = strings.Split("builtin,"+c.afterBuiltin, ",")
	}
	return opts
}

func (c *chainFlags) chain() (disasm.Chain, error) {
	chain, err := backends.Chain(c.options())
	if err != nil {
		return chain, usageError{err}
	}
	return chain, nil
}

func backendsCommand() *cobra.Command {
	var chain chainFlags
	cmd := &cobra.Command{
		Use:   "backends",
		Short: "List the disassemblers, and how to get those that are missing",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if _, err := chain.chain(); err != nil {
				return err
			}
			var out strings.Builder
			for _, status := range backends.Survey(chain.options()) {
				summary, detail := "not found", status.Remedy
				if status.Found {
					summary, detail = strings.Join(strings.Fields("found "+status.Version+" "+status.Path), " "), strings.Join(status.Archs, " ")
				}
				fmt.Fprintf(&out, "%-9s %s\n%9s %s\n", status.Name, printable.String(summary), "", printable.String(detail))
			}
			_, err := os.Stdout.WriteString(out.String())
			return err
		},
	}
	chain.register(cmd.Flags())
	return cmd
}
