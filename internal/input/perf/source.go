package perf

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/perfdata"
)

// block is a run of records, and where it lies in the recording.
type block struct {
	perfdata.Block
	base position
	runs int // that a replay has yet to finish
}

// A source reads a recording a block at a time. It keeps the machine up to date, and knows which samples can no
// longer be preceded by anything unread: those up to the time settled.
type source struct {
	rec      *Recording
	progress func(done, total int64)
	streams  []*stream // those with more to read
	machine  *machine
	pending  queue[perfdata.Body]
	settled  uint64
	held     int // bytes in the blocks that have not been released
	free     []*block
	consumed int64

	latest, latestAtMark uint64 // of all records so far, and of those before the last round marker
	rounds               bool   // whether round markers promise anything
	forced               bool   // settled has been moved on to save memory

	// compiling says that a jitdump has been announced. It is whole only once its program has ended, since
	// compilers buffer what they write, so no sample after that is placed before the recorder has finished.
	compiling bool

	ordered     bool    // samples are wanted in time order, so they wait for one another too
	scout       *source // if set, it feeds the machine, which is past every sample that has been read
	floored     bool    // the scout has finished, and the streams have their floors
	first, last uint64  // the times of the earliest and the latest sample so far
}

type stream struct {
	*perfdata.Stream
	next   position
	floors []floor
}

func newSource(rec *Recording, progress func(done, total int64)) *source {
	s := &source{rec: rec, progress: progress, machine: &machine{rec: rec}, first: math.MaxUint64}
	for i, in := range rec.reader.Streams() {
		s.streams = append(s.streams, &stream{Stream: in, next: position(i) << streamShift})
	}
	s.rounds = len(s.streams) == 1
	return s
}

func (s *source) done() bool { return len(s.streams) == 0 }

// read returns the next block, or nil if it has come to the end of a stream instead. Either can settle more.
func (s *source) read() (*block, error) {
	if err := s.bound(); err != nil {
		return nil, err
	}
	in := s.streams[0]
	if s.floored {
		in = s.hindmost()
	}
	b, err := s.readFrom(in)
	if err == nil && s.scout != nil {
		err = s.sendScout(max(s.last, s.settled), nil) // at the end, that takes it through the last records
	}
	return b, err
}

func (s *source) readFrom(in *stream) (*block, error) {
	b := new(block)
	if n := len(s.free); n > 0 {
		b, s.free = s.free[n-1], s.free[:n-1]
	}
	before := in.Consumed()
	err := in.Next(&b.Block)
	s.consumed += in.Consumed() - before
	if s.progress != nil {
		s.progress(s.consumed, s.rec.reader.Size())
	}
	switch {
	case errors.Is(err, io.EOF):
		s.streams = slices.DeleteFunc(s.streams, func(other *stream) bool { return other == in })
		s.free = append(s.free, b)
		b = nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", s.rec.Path, err)
	default:
		b.base = in.next
		in.next += position(len(b.Data))
		s.take(b)
		if s.compiling {
			if err := s.rec.reader.AwaitEnd(); err != nil {
				return nil, fmt.Errorf("%s: %w", s.rec.Path, err)
			}
		}
	}
	switch {
	case s.done():
		s.settle(math.MaxUint64)
	case s.floored:
		s.settled = s.hindmost().floor()
	}
	return b, nil
}

func (s *source) take(b *block) {
	if len(b.Samples) > 0 {
		s.first, s.last = min(s.first, b.Earliest), max(s.last, b.Latest)
		if b.Latest < summedOffCPUTime {
			s.rec.latest.Store(max(s.rec.latest.Load(), b.Latest))
		}
	}
	if !s.rec.timed {
		b.Earliest, b.Latest = uint64(b.base), uint64(b.base)+uint64(len(b.Data))-1
	}
	if !s.floored {
		s.scan(b)
	}
	if len(b.Data) < cap(b.Data)/8 && !s.rec.reader.Rereadable() {
		// A pipe can come in dribs, and each would otherwise hold on to a whole buffer.
		whole := b.Data
		b.Data = slices.Clone(whole)
		s.free = append(s.free, &block{Block: perfdata.Block{Data: whole}})
	}
	s.held += cap(b.Data)
}

// scan takes in the records other than samples.
func (s *source) scan(b *block) {
	rec, settled := s.rec, s.settled
	rec.catchUp()
	for _, mark := range b.Others {
		record, at := b.Record(mark.Offset), b.base+position(mark.Offset)
		if record.Type == perfdata.TypeFinishedRound {
			s.reach(b, mark.Latest)
			if s.rounds && rec.timed {
				settled = max(settled, s.latestAtMark)
				s.latestAtMark = s.latest
			}
			continue
		}
		if s.scout != nil {
			continue
		}
		body, origin, err := rec.Header.Decode(record)
		if !changesMachine(body) {
			rec.learn(at, record.Type, body, origin, err)
			continue
		}
		if m, ok := body.(*perfdata.Mmap); ok && jit.IsDump(m.Path) {
			s.compiling = true
		}
		time := origin.Time
		if !rec.timed {
			time = uint64(at)
		} else if time == math.MaxUint64 {
			time = 0
		}
		if s.forced && time < settled {
			rec.mu.Lock()
			rec.facts.disordered = true
			rec.mu.Unlock()
		}
		// A record that comes later than was promised takes effect as early as it still can.
		s.pending.push(moment{max(time, settled), at}, body)
	}
	s.reach(b, b.Latest)
	if !rec.timed {
		settled = b.Latest
	}
	s.settle(settled)
}

// reach notes the time of one of a block's samples. One damaged time far in the future would settle everything for
// good, whereas to ignore a true one only makes samples wait longer.
func (s *source) reach(b *block, time uint64) {
	const hour = 3600e9
	if time-b.Earliest < hour {
		s.latest = max(s.latest, time)
	}
}

// settle applies the records up to a time.
func (s *source) settle(time uint64) {
	s.settled = max(s.settled, time)
	if s.pending.due(s.settled) {
		s.machine.apply(&s.pending, s.settled)
	}
}

func (s *source) recycle(b *block) {
	s.release(b)
	s.reuse(b)
}

// release says that a block's samples wait no longer.
func (s *source) release(b *block) { s.held -= cap(b.Data) }

func (s *source) reuse(b *block) {
	if s.rec.reader.Rereadable() || len(s.free) < 8 && cap(b.Data) > 128<<10 {
		s.free = append(s.free, b)
	}
}
