package perf

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/internal/input"
)

// How many bytes of samples may wait for the records that could precede them. A file can be read ahead instead. A
// pipe cannot, so its limit is above what two rounds of a large machine take.
const (
	maxHeldFromFile = 12 << 20
	maxHeldFromPipe = 512 << 20
)

// floor gives the earliest time of the samples in the block that ends at a position, and in all after it.
type floor struct {
	end  position
	time uint64
}

// bound does something about blocks that pile up because rounds are long or not marked.
func (s *source) bound() error {
	switch {
	case s.scout != nil:
	case s.rec.reader.Rereadable():
		if s.held <= maxHeldFromFile {
			return nil
		}
		if s.ordered {
			return s.readAhead()
		}
		return s.sendScout(s.last, nil)
	case s.held > maxHeldFromPipe:
		s.forced = true
		s.settle(s.last - (s.last-min(s.last, max(s.settled, s.first)))/2) // the earlier half of what is held
	}
	return nil
}

// sendScout has a second reader, which keeps no samples, bring the machine up to a time. Without round markers that
// takes it to the end.
func (s *source) sendScout(until uint64, note func(*block)) error {
	if s.scout == nil {
		s.scout = newSource(s.rec, nil)
		s.machine, s.pending = s.scout.machine, nil
	}
	for scout := s.scout; !scout.done() && scout.settled <= until; {
		b, err := scout.readFrom(scout.streams[0])
		if err != nil {
			return err
		}
		if b == nil {
			continue
		}
		if note != nil {
			note(b)
		}
		scout.recycle(b)
	}
	return nil
}

// readAhead sends the scout through the whole recording, to learn exactly how long each sample must be held.
func (s *source) readAhead() error {
	floors := make(map[int][]floor)
	if err := s.sendScout(math.MaxUint64, func(b *block) {
		i := b.base.stream()
		floors[i] = append(floors[i], floor{b.base + position(len(b.Data)), b.Earliest})
	}); err != nil {
		return err
	}
	for _, in := range s.streams {
		in.floors = floors[in.next.stream()]
		for i := len(in.floors) - 2; i >= 0; i-- {
			in.floors[i].time = min(in.floors[i].time, in.floors[i+1].time)
		}
	}
	s.floored, s.first, s.last = true, s.scout.first, s.scout.last
	return nil
}

// floor returns the earliest time that an unread sample of the stream can have.
func (in *stream) floor() uint64 {
	i := sort.Search(len(in.floors), func(i int) bool { return in.floors[i].end > in.next })
	if i == len(in.floors) {
		return math.MaxUint64
	}
	return in.floors[i].time
}

func (s *source) hindmost() *stream {
	return slices.MinFunc(s.streams, func(a, b *stream) int { return cmp.Compare(a.floor(), b.floor()) })
}

// extent returns the times of the first sample and the last.
func (s *source) extent() (input.Interval, error) {
	switch h := s.rec.Header; {
	case h.LastSample != 0:
		return input.Interval{First: h.FirstSample, Last: h.LastSample}, nil
	case !s.rec.reader.Rereadable():
		return input.Interval{}, errors.New("a pipe's length is not known beforehand; give the time in seconds, or save it to a file")
	case !s.floored:
		if err := s.readAhead(); err != nil {
			return input.Interval{}, err
		}
	}
	return input.Interval{First: s.first, Last: s.last}, nil
}
