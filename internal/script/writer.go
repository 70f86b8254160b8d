package script

import (
	"io"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/input"
)

// A writer does what depends on the order of samples.
type writer struct {
	resolver
	w      io.Writer
	text   []byte
	listed uint64
	origin uint64
	lines  map[int32]line // by thread
}

// flushAt is large enough to make system calls rare, and small enough to stay in the processor's cache.
const flushAt = 128 << 10

func (o *writer) write(b *batch) error {
	o.resolve(b)
	unnamed := map[*input.Object]uint64{}
	for i := range b.samples {
		s := &b.samples[i]
		if s.At.hidden {
			continue
		}
		if s.At.wantsName() && s.At.Symbol.Size == 0 {
			unnamed[s.At.Object]++
		}
		o.finish(s)
		if o.text = o.view.Append(o.text, s); len(o.text) >= flushAt {
			if err := o.flush(); err != nil {
				return err
			}
		}
	}
	for object, samples := range unnamed {
		o.names.Missed(object, samples)
	}
	return o.flush()
}

func (o *writer) finish(s *Sample) {
	if o.listed++; o.Clock != Recorded {
		now := s.Time
		if o.listed == 1 {
			o.origin = now
		}
		if s.Time -= min(o.origin, now); o.Clock == SincePrevious {
			o.origin = now
		}
	}
	if len(o.StopAt) > 0 {
		if at := slices.IndexFunc(s.Chain, func(r Ref) bool { return r.stops }); at >= 0 {
			s.Chain = s.Chain[:at+1]
		}
	}
	if s.Fields.Has(SrcCode) && s.At.Source != "" {
		if o.lines == nil {
			o.lines = map[int32]line{}
		}
		now := line{s.At.Frames[0].File.Path, s.At.Frames[0].Line}
		s.NewLine, o.lines[s.TID] = o.lines[s.TID] != now, now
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
