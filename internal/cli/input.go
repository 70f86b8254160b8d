package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/pack"
	"github.com/hotasm/hotasm/internal/view/text"
	"github.com/hotasm/hotasm/perfdata"
)

// fileFlags say where binaries and their debug files are, and how their names are spelled.
type fileFlags struct {
	load.Options
	naming image.Naming
}

func (f *fileFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Symfs, "symfs", "", "look for files under this `directory`; add ,flat to match them by file name alone")
	flags.StringArrayVar(&f.DebugDirs, "debug-dir", nil, "look for debug files in this `directory` too (repeatable)")
	flags.StringVar(&f.BuildIDDir, "buildid-dir", "", "the `directory` of perf's build-id cache (default ~/.debug)")
	flags.BoolVar(&f.naming.Demangle, "demangle", true, "demangle C++, Rust, D and OCaml names")
	flags.BoolVar(&f.naming.DemangleKernel, "demangle-kernel", false, "demangle the kernel's names too")
}

// inputFlags are those of every command that reads a recording.
type inputFlags struct {
	fileFlags
	filter   input.Filter
	dsos     []string
	modules  bool
	quiet    bool
	verbose  int
	progress *progress
}

// register adds the flags, but for the one that names the input. perf's commands differ in the short forms of
// their filters, so those are given: one letter each for --cpu, --dsos and --comms, with a space for none.
func (in *inputFlags) register(flags *pflag.FlagSet, shorts string) {
	in.registerFiles(flags)
	short := func(i int) string { return strings.TrimSpace(shorts[i : i+1]) }
	parsed(flags, &in.filter.CPUs, "cpu", short(0), "only samples on this `list` of CPUs, such as 0,2-5", input.ParseIDs)
	parsed(flags, &in.dsos, "dsos", short(1), "only samples in this `list` of binaries", parseNames)
	parsed(flags, &in.filter.Comms, "comms", short(2), "only samples of this `list` of commands", parseNames)
	parsed(flags, &in.filter.PIDs, "pid", "", "only samples of this `list` of processes", input.ParseIDs)
	parsed(flags, &in.filter.TIDs, "tid", "", "only samples of this `list` of threads", input.ParseIDs)
	parsed(flags, &in.filter.Times, "time", "", "only samples in this `range`: START,END in seconds, or shares such as 10%-50%", input.ParseTimes)
	flags.Func("event", "only samples of this `list` of events", func(list string) error {
		in.filter.Events = append(in.filter.Events, input.ParseEvents(list)...)
		return nil
	})
	flags.BoolVarP(&in.quiet, "quiet", "q", false, "print no warnings")
	flags.CountVarP(&in.verbose, "verbose", "v", "say more")
	ignore(flags, "force", "f", "")
	ignore(flags, "addr2line", "", "path")
	ignore(flags, "no-itrace", "", "")
	refuse(flags, "itrace", "", "hardware traces are not decoded; convert them with perf inject --itrace")
	refuse(flags, "dump-raw-trace", "D", "use perf report -D")
}

// registerFiles adds the flags that say which files go with a recording.
func (in *inputFlags) registerFiles(flags *pflag.FlagSet) {
	in.fileFlags.register(flags)
	flags.StringVarP(&in.Kernel.Vmlinux, "vmlinux", "k", "", "the kernel's ELF `file`, in place of a search for it")
	flags.BoolVar(&in.Kernel.IgnoreVmlinux, "ignore-vmlinux", false, "use no vmlinux, only kallsyms and kcore")
	flags.StringVar(&in.Kernel.Kallsyms, "kallsyms", "", "name the kernel's functions from this `file`, a copy of /proc/kallsyms")
	flags.BoolVarP(&in.modules, "modules", "m", true, "read the symbols and code of kernel modules")
	flags.BoolVar(&in.TrustFiles, "trust-files", false, "use a file that has no recorded build id even if it looks like another build")
}

// opened is an open recording with the means to find its code.
type opened struct {
	*perf.Recording
	images *load.Loader
	files  load.Options // those of images
	// pass holds the filters and the rest of the options for reading it.
	pass input.Pass
}

// open opens a recording, or an archive of one. An empty path is perf's default.
func (in *inputFlags) open(path string) (*opened, error) {
	if path == "" {
		path = defaultInput()
	}
	if in.progress == nil && !in.quiet {
		in.progress = newProgress()
	}
	in.Kernel.NoModules, in.Kernel.Warn = !in.modules, func(err error) { in.warnAll([]string{err.Error()}) }
	files := in.Options
	rec, err := perf.Open(path)
	if errors.Is(err, perfdata.ErrNotRecording) && pack.IsArchive(path) {
		var dir pack.Unpacked
		if dir, err = pack.Open(path, func(done, total int64) { in.progress.update("unpacking "+path, done, total) }); err != nil {
			return nil, err
		}
		files = dir.Options(files)
		rec, err = perf.Open(dir.Recording())
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; make a recording with `hotasm record -- COMMAND` or `perf record`, or give the path of one", err)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; perf lets only the user who recorded read it, so run as that user or chown it", err)
	case err != nil:
		return nil, err
	}
	pass := input.Pass{Filter: in.filter, Symfs: files.Symfs}
	if in.progress != nil {
		files.Progress = in.progress.update
		pass.Progress = func(done, total int64) { in.progress.update("reading "+path, done, total) }
	}
	return &opened{rec, load.New(rec, files), files, pass}, nil
}

// warnAll prints notes, unless the user asked for quiet.
func (in *inputFlags) warnAll(notes []string) {
	in.progress.clear()
	for _, note := range notes {
		if !in.quiet && !in.progress.diverts(note) {
			warn(note)
		}
	}
}

func noSamples(path string) error {
	return fmt.Errorf("%s has no samples, or none that pass the filters; record for longer, or filter less", path)
}

// gather adds a recording to a profile.
func (in *inputFlags) gather(p *annotate.Profile, path string, query annotate.Query) error {
	rec, err := in.open(path)
	if err != nil {
		return err
	}
	defer rec.Close()
	defer in.progress.clear()
	query.Pass, query.DSOs = rec.pass, in.dsos
	return p.Add(rec.Recording, rec.images, query)
}

// sumUp tells of what was skipped, and of the samples that are on no instruction.
func (in *inputFlags) sumUp(p *annotate.Profile) {
	if in.warnAll(p.Notes()); !in.quiet {
		text.WriteMisses(os.Stderr, p, in.verbose > 0)
	}
}
