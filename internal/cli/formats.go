package cli

import (
	"errors"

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
	return rec, dir.Options(in.Options), err
}

// openRecording opens a file in whichever format it has. A new format is one more step here.
func openRecording(path string) (input.Recording, error) {
	rec, notPerf := perf.Open(path)
	switch {
	case notPerf == nil:
		return rec, nil
	case !errors.Is(notPerf, perfdata.ErrNotRecording), pack.IsArchive(path):
		return nil, notPerf
	}
	sums, err := pprof.Open(path)
	switch {
	case err == nil:
		return sums, nil
	case errors.Is(err, pprof.ErrNotProfile):
		return nil, notPerf
	}
	return nil, err
}
