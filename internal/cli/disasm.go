package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/load"
)

type disasmFlags struct {
	fileFlags
	listingFlags
}

func disasmCommand() *cobra.Command {
	var d disasmFlags
	cmd := &cobra.Command{
		Use:     "disasm FILE [SYMBOL...]",
		Short:   "List the functions of an ELF file, with source and no recording",
		Long:    "List the named functions of an ELF file of any architecture, or with no names, all of them.",
		Example: "  hotasm disasm ./program main\n  hotasm disasm --no-source -M intel /usr/lib/x86_64-linux-gnu/libz.so.1",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return d.run(func() (*image.Image, error) { return load.OpenFile(args[0], d.Options) }, args[1:])
		},
	}
	d.fileFlags.register(cmd.Flags())
	d.listingFlags.register(cmd.Flags())
	cmd.Flags().BoolVarP(&d.style.ShowOrigin, "verbose", "v", false, "name the disassembler of each instruction")
	cmd.MarkFlagsMutuallyExclusive("json", "stdio2")
	return cmd
}

func (d *disasmFlags) run(open func() (*image.Image, error), names []string) error {
	opts, err := d.options(d.naming)
	if err != nil {
		return err
	}
	img, err := open()
	if err != nil {
		return err
	}
	p, err := annotate.Plain(img, names, opts)
	if err != nil {
		return fmt.Errorf("%s: %w", img.Name, err)
	}
	shown, err := d.write(os.Stdout, p)
	if err != nil {
		return err
	}
	for _, note := range p.Notes() {
		warn(note)
	}
	for _, miss := range p.Misses() {
		warn(fmt.Sprintf("%d functions are not listed: %s", len(miss.Functions), miss.Reason))
	}
	if shown == 0 {
		return fmt.Errorf("%s has no code to list; if it is a debug file, name the binary that it belongs to", img.Name)
	}
	return nil
}
