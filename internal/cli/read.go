package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/text"
)

// sources is the recordings that a command reads, and how.
type sources struct {
	inputFlags
	paths []string
}

func (s *sources) register(flags *pflag.FlagSet, shorts filterShorts) {
	s.inputFlags.register(flags, shorts)
	flags.StringArrayVarP(&s.paths, "input", "i", nil, "the `recording`, or - for standard input; repeat it for several (default perf.data)")
}

// inputs returns the paths of the recordings.
func (s *sources) inputs() []string {
	if len(s.paths) == 0 {
		s.paths = []string{defaultInput()}
	}
	return s.paths
}

// title names the recordings.
func (s *sources) title() string {
	var names []string
	for _, path := range s.inputs() {
		names = append(names, filepath.Base(path))
	}
	return strings.Join(names, ", ")
}

// read is [inputFlags.merge] for all of a command's recordings.
func (in *inputFlags) read(paths []string, request profile.Request, inspect func(input.Recording) error) (*profile.Profile, error) {
	p, err := in.merge(paths, request, inspect)
	if err != nil {
		return nil, err
	}
	for _, note := range in.unusedBinaries() {
		in.names.Note(note)
	}
	return p, nil
}

// merge resolves each recording against its own images, and merges them. If it is set, inspect sees each one first, and
// may refuse it.
func (in *inputFlags) merge(paths []string, request profile.Request, inspect func(input.Recording) error) (*profile.Profile, error) {
	if len(paths) == 1 {
		return in.readOne(paths[0], request, inspect)
	}
	var err error
	merged := profile.Merge(func(yield func(*profile.Profile) bool) {
		for _, path := range paths {
			var p *profile.Profile
			if p, err = in.readOne(path, request, inspect); err != nil || !yield(p) {
				return
			}
		}
	})
	return merged, err
}

func (in *inputFlags) readOne(path string, request profile.Request, inspect func(input.Recording) error) (*profile.Profile, error) {
	rec, err := in.open(path)
	if err != nil {
		return nil, err
	}
	defer rec.Close()
	defer in.progress.clear()
	if inspect != nil {
		if err := inspect(rec.Recording); err != nil {
			return nil, err
		}
	}
	request.Pass = rec.pass
	request.Caller = in.caller
	request.Skid = in.skid
	p, err := profile.Read(rec.Recording, rec.resolver, request)
	in.countUses(rec)
	if in.onRead != nil {
		in.onRead(rec)
	}
	return p, in.excuse(err)
}

// excuse keeps back the error for a name that one recording lacks, since another may have it.
func (in *inputFlags) excuse(err error) error {
	if errors.As(err, new(*resolve.NotFoundError)) {
		in.notFound = err
		return nil
	}
	return err
}

// noSamples explains why some recordings gave nothing to show.
func (in *inputFlags) noSamples(paths ...string) error {
	names := strings.Join(paths, ", ")
	if in.notFound != nil {
		return fmt.Errorf("%s: %w", names, in.notFound)
	}
	return fmt.Errorf("%s has no samples, or none that pass the filters; record for longer, or filter less", names)
}

// needChains refuses a recording that does not say who called.
func needChains(rec input.Recording) error {
	if d := rec.Describe(); !d.HasChains() {
		return input.NoChains(d.Path)
	}
	return nil
}

// sumUp tells of what was skipped, and of the samples, out of a total, that lack something.
func (in *inputFlags) sumUp(notes []string, misses []profile.Miss, total uint64, lack string) {
	in.warnAll(notes)
	if !in.quiet {
		text.WriteMisses(os.Stderr, misses, total, lack, in.verbose > 0)
	}
}
