package script

import (
	"io"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// A writer does what depends on the order of samples.
type writer struct {
	filler
	inside, under *resolve.Selection // by Symbols and by Caller

	w       io.Writer
	text    []byte
	listed  uint64
	stopped bool // some chain has met StopAt
	misses  profile.Misses
	origin  uint64
	lines   map[int32]line // by thread
}

// flushAt is large enough to make system calls rare, and small enough to stay in the processor's cache.
const flushAt = 128 << 10

func (o *writer) write(b *batch) error {
	o.fill(b)
	for _, s := range b.fresh {
		if s.Use != Sampled && s.Use != Accessed {
			o.misses.Unnamed(s.Binary, 0, profile.Cost{})
		}
	}
	for i := range b.samples {
		s := &b.samples[i]
		if s.At.Function == nil && s.At.wantsName() {
			o.misses.Unnamed(s.At.Binary, s.Event, profile.Cost{Samples: 1, Period: s.Period})
		}
		o.finish(s)
		o.text = o.view.Append(o.text, s)
		if len(o.text) >= flushAt {
			if err := o.flush(); err != nil {
				return err
			}
		}
	}
	return o.flush()
}

func (o *writer) finish(s *Sample) {
	o.listed++
	if o.Clock != Recorded {
		now := s.Time
		if o.listed == 1 {
			o.origin = now
		}
		s.Time -= min(o.origin, now)
		if o.Clock == SincePrevious {
			o.origin = now
		}
	}
	if len(o.StopAt) > 0 {
		if at := slices.IndexFunc(s.Chain, func(r Ref) bool { return r.stops }); at >= 0 {
			s.Chain = s.Chain[:at+1]
			o.stopped = true
		}
	}
	if s.Fields.Has(SrcCode) && s.At.Source != "" {
		if o.lines == nil {
			o.lines = map[int32]line{}
		}
		now := line{s.At.Frames[0].File.Path, s.At.Frames[0].Line}
		s.NewLine = o.lines[s.TID] != now
		o.lines[s.TID] = now
	}
}

func (o *writer) flush() error {
	_, err := o.w.Write(o.text)
	o.text = o.text[:0]
	return err
}

type line struct {
	path   string
	number debuginfo.Line
}
