package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/bpf"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/load"
)

type disasmFlags struct {
	fileFlags
	listingFlags
	program uint32
}

func disasmCommand() *cobra.Command {
	var d disasmFlags
	cmd := &cobra.Command{
		Use:   "disasm FILE [SYMBOL...]",
		Short: "List the functions of an ELF file, with source and no recording",
		Long: "List the named functions of an ELF file of any architecture, or with no names, all of them.\n" +
			"With --bpf-prog there is no FILE, and the functions are those of a loaded BPF program.",
		Example: "  hotasm disasm ./program main\n  hotasm disasm --no-source -M intel /usr/lib/x86_64-linux-gnu/libz.so.1\n  hotasm disasm --bpf-prog 42",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("bpf-prog") {
				d.Kernel.Warn = func(err error) { warn(err.Error()) }
				return d.run(func() (*image.Image, error) { return load.LoadedBPF(bpf.ID(d.program), d.Options) }, args)
			}
			if len(args) == 0 {
				return usageError{errors.New("name an ELF file, or a BPF program with --bpf-prog")}
			}
			return d.run(func() (*image.Image, error) { return load.OpenFile(args[0], d.Options) }, args[1:])
		},
	}
	d.fileFlags.register(cmd.Flags())
	d.listingFlags.register(cmd.Flags())
	cmd.Flags().BoolVarP(&d.style.ShowOrigin, "verbose", "v", false, "name the disassembler of each instruction")
	cmd.Flags().Uint32Var(&d.program, "bpf-prog", 0, "list the loaded BPF program with this `id`, as bpftool prog shows it")
	cmd.MarkFlagsMutuallyExclusive("json", "stdio2")
	return cmd
}

func (d *disasmFlags) run(open func() (*image.Image, error), names []string) error {
	opts, err := d.options(&d.names)
	if err != nil {
		return err
	}
	img, err := open()
	if err != nil {
		return err
	}
	p, err := listing.Plain(img, names, opts)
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
