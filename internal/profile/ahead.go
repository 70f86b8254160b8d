package profile

import (
	"cmp"
	"math"
	"slices"
	"sort"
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
	case s.ahead:
	case s.rec.reader.Rereadable():
		if s.held > maxHeldFromFile {
			return s.readAhead()
		}
	case s.held > maxHeldFromPipe:
		s.forced = true
		s.settle(s.last - (s.last-min(s.last, max(s.settled, s.first)))/2) // the earlier half of what is held
	}
	return nil
}

// readAhead goes through the whole recording once, keeping no samples. After it, any sample can be resolved at
// once, and a replay knows exactly how long to hold each.
func (s *source) readAhead() error {
	scout := newSource(s.rec, nil)
	floors := make([][]floor, len(scout.streams))
	for !scout.done() {
		b, err := scout.readFrom(scout.streams[0])
		if err != nil {
			return err
		}
		if b != nil {
			i := b.base.stream()
			floors[i] = append(floors[i], floor{b.base + position(len(b.Data)), b.Earliest})
			scout.recycle(b)
		}
	}
	for _, in := range s.streams {
		in.floors = floors[in.next.stream()]
		for i := len(in.floors) - 2; i >= 0; i-- {
			in.floors[i].time = min(in.floors[i].time, in.floors[i+1].time)
		}
	}
	s.machine, s.first, s.last = scout.machine, scout.first, scout.last
	s.ahead, s.pending = true, nil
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
