package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/pack"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/source"
)

// packFlags are those of the command that gathers a recording and its files.
type packFlags struct {
	inputFlags
	paths      []string
	output     string
	withSource bool
	sources    source.Finder
}

func packCommand() *cobra.Command {
	var p packFlags
	cmd := &cobra.Command{
		Use:   "pack [RECORDING]",
		Short: "Gather a recording and the files that it needs into one archive",
		Long: "Write one archive of a recording with the binaries, debug files, kernel symbols and JIT files that its samples\n" +
			"need. It opens like a recording, on any machine. Source goes in only with --with-source.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			paths := slices.Concat(p.paths, args)
			switch len(paths) {
			case 0:
				return p.run("perf.data")
			case 1:
				return p.run(paths[0])
			}
			return usageError{errors.New("an archive holds one recording; pack each in turn")}
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&p.paths, "input", "i", nil, "the recording's `path` (default perf.data)")
	outputFlag(flags, &p.output, "output", "o", "the archive's `path`, or - for standard output (default: the recording's name and .tar.zst)")
	flags.BoolVar(&p.withSource, "with-source", false, "add the source files of the sampled functions")
	addSourceFlags(flags, &p.sources)
	flags.BoolVarP(&p.quiet, "quiet", "q", false, "print nothing")
	flags.CountVarP(&p.verbose, "verbose", "v", "list the files")
	p.registerFiles(flags)
	return cmd
}

func (p *packFlags) run(recording string) error {
	path := cmp.Or(p.output, filepath.Base(recording)+".tar.zst")
	archive, err := output.Create(path, pack.Archive)
	if err != nil {
		return err
	}
	defer archive.Discard()
	summary := os.Stdout
	if archive.IsStdout() {
		summary = os.Stderr
	}
	rec, err := p.open(recording)
	if err != nil {
		return err
	}
	defer rec.Close()
	defer p.progress.clear()
	request := pack.Request{Files: rec.files, Pass: rec.pass}
	if p.withSource {
		request.Source = &p.sources
	}
	members, gaps, err := pack.Gather(rec.Recording, request)
	if err != nil {
		return err
	}
	progress := func(done, total int64) { p.progress.update("writing "+path, done, total) }
	err = archive.Fill(func(w io.Writer) error { return pack.Write(w, members, progress) })
	if err != nil {
		return err
	}
	p.countUses(rec)
	p.warnAll(append(p.unusedBinaries(), gaps...))
	if p.quiet {
		return nil
	}

	var out strings.Builder
	var size int64
	for _, m := range members {
		size += m.Size
		if p.verbose > 0 {
			fmt.Fprintf(&out, "%12d  %s\n", m.Size, printable.String(m.Origin))
		}
	}
	contents := "no source"
	if p.withSource {
		contents = "source included"
	}
	fmt.Fprintf(&out, "%s: %d files, %.1f MB before compression, %s\n", printable.String(path), len(members), float64(size)/1e6, contents)
	_, err = summary.WriteString(out.String())
	return err
}
