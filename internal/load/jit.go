package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/mapped"
)

// compiled opens one function of a jitdump. The dump was found while counting, since it decides where samples land.
func (l *Loader) compiled(object *input.Object) (*image.Image, error) {
	dump := object.Dump
	l.noteJIT(object.Path, dump.File)
	switch {
	case object.Code != nil:
		img, err := object.Code.Image(object.Path)
		if err == nil {
			img.Debug = scripts{img.Debug, l.finder}
			img.Foreign = l.opts.Foreign
		}
		return img, err
	case dump.CounterTime:
		return nil, errors.New("several functions held these addresses, and the recording cannot be related to the " +
			"jitdump's processor timestamps; record with -k mono, and without JITDUMP_USE_ARCH_TIMESTAMP")
	}
	return nil, errors.New("several functions held these addresses, and the recording's clock is not the jitdump's; record with -k mono")
}

// scripts finds the copies of a JIT compiler's source that were kept with the recording.
type scripts struct {
	image.Debug
	finder *locate.Finder
}

func (s scripts) Source(file *debuginfo.File, download bool) string {
	if download {
		return ""
	}
	return s.finder.Source(file.Path)
}

// anonymous names the code in a process's anonymous memory that no jitdump describes.
func (l *Loader) anonymous(object *input.Object) (*image.Image, error) {
	if object.PerfMap == "" {
		return nil, errors.New("no file holds this memory, so its code was not kept")
	}
	unlisted := l.rec.Unlisted(object)
	remedy := l.runtimeRemedy(object.PID)
	if errors.Is(unlisted, jit.ErrDamaged) {
		unlisted = fmt.Errorf("%w, and %s", unlisted, remedy)
	}
	life := l.rec.Life(object)
	path := l.finder.Copy(object.PerfMap)
	if path == "" && life.Ended.IsZero() {
		path = locate.PerfMapOf(int(object.PID))
	}
	file, err := mapped.Open(cmp.Or(path, object.PerfMap))
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the code was in anonymous memory, as a JIT compiler's is; " + remedy)
	}
	if err == nil && l.opts.Symfs == "" && !l.opts.TrustFiles {
		err = checkAge(file, life, remedy)
	}
	if err != nil {
		return nil, cmp.Or(unlisted, err)
	}
	symbols, err := jit.ReadMap(file)
	if err != nil {
		return nil, err
	}
	l.noteJIT(object.PerfMap, file)
	return &image.Image{
		Name: object.Path, Arch: l.rec.Arch, Layout: image.Shifted(0), Symbols: symbols, Debug: image.NoDebug{},
		Text: image.NoText{Reason: cmp.Or(unlisted, fmt.Errorf("%s gives names but holds no code; %s", file.Path, remedy))},
	}, nil
}

// checkAge rejects a perf map that another process with the same pid left.
func checkAge(file *mapped.File, life perf.Life, remedy string) error {
	// The recording's times are related to the calendar only roughly.
	const slack = 5 * time.Minute
	var when string
	switch written := file.Info.ModTime(); {
	case written.Before(life.Began.Add(-slack)):
		when = "before the process began"
	case !life.Ended.IsZero() && written.After(life.Ended.Add(slack)):
		when = "long after the process was last seen"
	default:
		return nil
	}
	return fmt.Errorf("%s was last written %s, so it is taken for another process's; %s, or if it is a copy of the right map, pass --trust-files",
		file.Path, when, remedy)
}

func (l *Loader) noteJIT(recorded string, file *mapped.File) {
	if _, seen := l.noted.LoadOrStore(file, nil); !seen {
		l.finder.Note(locate.Use{Path: locate.Undeleted(recorded), Content: file, ModTime: file.Info.ModTime()})
	}
}
