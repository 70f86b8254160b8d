package cli

import (
	"debug/elf"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/addr2line"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/view/answers"
)

type addr2lineFlags struct {
	files         load.Options
	path          string
	style         answers.Style
	opts          addr2line.Options
	json, version bool
}

func addr2lineCommand() *cobra.Command {
	var a addr2lineFlags
	cmd := &cobra.Command{
		Use:   "addr2line -e FILE [ADDR...]",
		Short: "Turn addresses into functions, source lines and inline frames",
		Long: "Print the source line of each address, given in hexadecimal or as function+offset. With none, answer each\n" +
			"line of standard input as it arrives. It takes the flags of binutils' addr2line, and so does a link of that name.",
		Example: "  hotasm addr2line -e ./program -fip 0x1290\n  hotasm addr2line -e ./program --data 0x4048",
		RunE:    func(_ *cobra.Command, args []string) error { return a.run(args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&a.path, "exe", "e", "a.out", "the ELF `file`")
	flags.BoolVarP(&a.style.Addresses, "addresses", "a", false, "print each address before its answer")
	flags.BoolVarP(&a.style.Functions, "functions", "f", false, "print the names of functions")
	flags.BoolVarP(&a.opts.Inlines, "inlines", "i", false, "print the functions that the code was inlined into")
	flags.BoolVarP(&a.style.Pretty, "pretty-print", "p", false, "print each frame on one line")
	flags.BoolVarP(&a.style.BaseNames, "basenames", "s", false, "leave out the directories of source files")
	parsed(flags, &a.opts.Demangle, "demangle", "C", "demangle C++, Rust, D and OCaml names, unless the `style` is none", func(style string) (bool, error) {
		at, err := oneOf[uint8]("none", "auto", "gnu-v3", "rust")(style)
		return at > 0, err
	})
	flags.Lookup("demangle").NoOptDefVal = "auto"
	flags.BoolVar(&a.opts.Data, "data", false, "name the variable that holds each address, as symbol+offset")
	flags.BoolVar(&a.json, "json", false, "print one JSON object a line, with every frame")
	flags.StringArrayVar(&a.files.DebugDirs, "debug-dir", nil, "look for debug files in this `directory` too (repeatable)")
	flags.BoolVarP(&a.version, "version", "v", false, "print the version")
	ignore(flags, "target", "b", "format")
	ignore(flags, "recurse-limit", "R", "")
	ignore(flags, "no-recurse-limit", "r", "")
	refuse(flags, "section", "j", "add the section's address to each offset, or write function+offset")
	return cmd
}

func (a *addr2lineFlags) run(questions []string) error {
	if a.version {
		_, err := fmt.Println("hotasm addr2line", version())
		return err
	}
	img, err := load.OpenFile(a.path, a.files)
	if err != nil {
		return err
	}
	a.style.Data = a.opts.Data
	a.style.Digits = 16
	if img.Arch.Class == elf.ELFCLASS32 {
		a.style.Digits = 8
	}
	a.opts.Format = a.style.Append
	if a.json {
		a.opts.Format = answers.AppendJSON
		a.opts.Inlines = true
	}
	a.opts.Warn = func(err error) { warn(a.path + ": some source lines are missing: " + err.Error()) }
	server := addr2line.New(img, a.opts)
	if len(questions) > 0 {
		return server.Answer(questions, os.Stdout)
	}
	return server.Serve(os.Stdin, os.Stdout)
}
