package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/input/pprof"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/pack"
	"github.com/hotasm/hotasm/perfdata"
)

// openOrUnpack returns a recording and where to look for its files, which for an archive is in that.
func (in *inputFlags) openOrUnpack(path string) (input.Recording, load.Options, error) {
	rec, err := openRecording(path)
	if !errors.Is(err, perfdata.ErrNotRecording) || !pack.IsArchive(path) {
		return rec, in.Options, err
	}
	dir, err := pack.Open(path, func(done, total int64) { in.progress.update("unpacking "+path, done, total) })
	if err != nil {
		return nil, in.Options, err
	}
	rec, err = openRecording(dir.Recording())
	if err != nil {
		return nil, in.Options, fmt.Errorf("%s: %w", path, err)
	}
	d := rec.Describe()
	d.Path, d.Unpacked = path, d.Path
	return rec, dir.Options(in.Options), nil
}

// openRecording opens a file in whichever format it has. A new format is one more step here, and in readPipe.
func openRecording(path string) (input.Recording, error) {
	file := path
	if path == "-" {
		file = os.Stdin.Name()
		if info, err := os.Stdin.Stat(); err != nil || !info.Mode().IsRegular() {
			return readPipe(path, "standard input", os.Stdin)
		}
	} else if isStream(path) {
		pipe, err := os.Open(path) // it is read for as long as the command runs
		if err != nil {
			return nil, err
		}
		return readPipe(path, path, pipe)
	}
	rec, notPerf := perf.Open(path)
	switch {
	case notPerf == nil:
		return rec, nil
	case !errors.Is(notPerf, perfdata.ErrNotRecording), pack.IsArchive(path):
		return nil, notPerf
	}
	sums, err := pprof.Open(file)
	switch {
	case err == nil:
		return sums, nil
	case errors.Is(err, pprof.ErrNotProfile):
		return nil, notPerf
	}
	return nil, err
}

// readPipe keeps the start of a pipe, since telling that it is not of one format uses some of it up.
func readPipe(path, name string, pipe io.Reader) (input.Recording, error) {
	const enough = 1 << 20
	var start bytes.Buffer
	reader, err := perfdata.NewReader(io.MultiReader(io.TeeReader(io.LimitReader(pipe, enough), &start), pipe))
	if err == nil {
		return perf.New(path, reader), nil
	}
	if errors.Is(err, perfdata.ErrNotRecording) {
		sums, notSums := pprof.Read(path, io.MultiReader(&start, pipe))
		if notSums == nil {
			return sums, nil
		}
		if !errors.Is(notSums, pprof.ErrNotProfile) {
			err = notSums
		}
	}
	return nil, fmt.Errorf("%s: %w", name, err)
}

// isStream reports whether reading a path would use it up.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}
