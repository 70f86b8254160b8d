package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/resolve"
)

// fileFlags say where binaries and their debug files are, and how their names are spelled.
type fileFlags struct {
	load.Options
	names resolve.Names
}

func (f *fileFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Symfs, "symfs", "", "look for files under this `directory`; add ,flat to match them by file name alone")
	flags.StringArrayVar(&f.DebugDirs, "debug-dir", nil, "look for debug files in this `directory` too (repeatable)")
	flags.StringVar(&f.BuildIDDir, "buildid-dir", "", "the `directory` of perf's build-id cache (default ~/.debug)")
	flags.BoolVar(&f.names.Demangle, "demangle", true, "demangle C++, Rust, D and OCaml names")
	flags.BoolVar(&f.names.DemangleKernel, "demangle-kernel", false, "demangle the kernel's names too")
}

// inputFlags are those of every command that reads a recording.
type inputFlags struct {
	fileFlags
	filter   input.Filter
	dsos     resolve.DSOs
	caller   string
	skid     resolve.Skid
	modules  bool
	quiet    bool
	verbose  int
	progress *progress
	onRead   func(*opened) // if set, it is told of each recording that has been read
	notFound error         // for a name that some recording lacks
	unused   []error       // for each --binary, why no recording so far has had a use for it, or nil
}

// filterShorts holds the short forms of filters, in which perf's commands differ.
type filterShorts struct{ dsos, comms string }

// register adds the flags, but for the one that names the input.
func (in *inputFlags) register(flags *pflag.FlagSet, shorts filterShorts) {
	in.registerFiles(flags)
	parsed(flags, &in.filter.CPUs, "cpu", "C", "only samples on this `list` of CPUs, such as 0,2-5", input.ParseIDs)
	parsed(flags, (*[]string)(&in.dsos), "dsos", shorts.dsos, "only samples in this `list` of binaries", parseNames)
	parsed(flags, &in.filter.Comms, "comms", shorts.comms, "only samples of this `list` of commands", parseNames)
	flags.StringVar(&in.caller, "caller", "", "only samples taken in or under this `function`")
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
	refuse(flags, "itrace", "", "hardware traces are not decoded; convert them with perf inject --itrace -i FILE -o NEW")
	refuse(flags, "dump-raw-trace", "D", "use perf report -D")
}

// registerFiles adds the flags that say which files go with a recording.
func (in *inputFlags) registerFiles(flags *pflag.FlagSet) {
	in.fileFlags.register(flags)
	flags.StringArrayVar(&in.Binaries, "binary", nil, "use this `file` for the recorded binary of its build id or name (repeatable)")
	flags.StringVarP(&in.Kernel.Vmlinux, "vmlinux", "k", "", "the kernel's ELF `file`, in place of a search for it")
	flags.BoolVar(&in.Kernel.IgnoreVmlinux, "ignore-vmlinux", false, "use no vmlinux, only kallsyms and kcore")
	flags.StringVar(&in.Kernel.Kallsyms, "kallsyms", "", "name the kernel's functions from this `file`, a copy of /proc/kallsyms")
	flags.BoolVarP(&in.modules, "modules", "m", true, "read the symbols and code of kernel modules")
	flags.BoolVar(&in.TrustFiles, "trust-files", false, "use a file that has no recorded build id even if it looks like another build")
}

// opened is an open recording with the means to find its code.
type opened struct {
	input.Recording
	loader   *load.Loader
	resolver *resolve.Resolver
	files    load.Options // those of the resolver
	// pass holds the filters and the rest of the options for reading it.
	pass input.Pass
}

// open opens a recording, or an archive of one.
func (in *inputFlags) open(path string) (*opened, error) {
	if in.progress == nil && !in.quiet {
		in.progress = newProgress()
	}
	in.Kernel.NoModules = !in.modules
	in.Kernel.Warn = func(err error) { in.warnAll([]string{err.Error()}) }
	rec, files, err := in.openOrUnpack(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; make a recording with `hotasm record -- COMMAND` or `perf record`, or give the path of one", err)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; perf lets only the user who recorded read it, so run as that user or chown it", err)
	case err != nil:
		return nil, err
	}
	pass := input.Pass{Filter: in.filter, Files: files.Search()}
	if in.progress != nil {
		files.Progress = in.progress.update
		pass.Progress = func(done, total int64) { in.progress.update("reading "+path, done, total) }
	}
	loader := load.New(rec, files)
	if err := loader.CheckNamed(); err != nil {
		rec.Close()
		return nil, err
	}
	return &opened{rec, loader, resolve.New(loader, &in.names), files, pass}, nil
}

// countUses notes which files of --binary a recording had a use for, once it has been read.
func (in *inputFlags) countUses(rec *opened) {
	reasons := rec.loader.Unused(func(object *input.Object) error {
		// Where the recording's own names stand in, no sample lacks a function, so nothing else need tell of it.
		if object.Locations == nil {
			return nil
		}
		if b := rec.resolver.Binary(object); b.Image.Listed {
			return errors.New(b.WhyUnnamed())
		}
		return nil
	})
	for i, earlier := range in.unused {
		if reasons[i] != nil {
			reasons[i] = earlier
		}
	}
	in.unused = reasons
}

// unusedBinaries is for when every recording has been read, since a file need serve only one.
func (in *inputFlags) unusedBinaries() (notes []string) {
	for i, reason := range in.unused {
		if reason != nil {
			notes = append(notes, fmt.Sprintf("--binary %s is not used: %v", in.Binaries[i], reason))
		}
	}
	return notes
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
