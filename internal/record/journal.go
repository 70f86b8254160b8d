package record

import (
	"encoding/binary"
	"time"

	"github.com/hotasm/hotasm/perfdata"
)

// journal passes records on to the file, and notes on the way what the header and the summary need.
type journal struct {
	header   *perfdata.Header
	writer   *perfdata.Writer
	binaries *binaries
	result   *Result
	buf      []byte
	sample   perfdata.Sample

	overflowed uint64 // records that the kernel has said it had no room for
}

// round empties every buffer once.
func (j *journal) round(rings []*ring) error {
	written := false
	for _, r := range rings {
		if j.buf = r.drain(j.buf[:0]); len(j.buf) == 0 {
			continue
		}
		written = true
		for rest := j.buf; len(rest) > 0; {
			size := binary.NativeEndian.Uint16(rest[6:])
			record := perfdata.Record{
				Type: perfdata.RecordType(binary.NativeEndian.Uint32(rest)), Misc: binary.NativeEndian.Uint16(rest[4:]), Data: rest[:size],
			}
			if err := j.note(record); err != nil {
				return err
			}
			rest = rest[size:]
		}
	}
	if !written {
		return nil
	}
	return j.writer.Write(&perfdata.FinishedRound{}, perfdata.Origin{})
}

func (j *journal) note(record perfdata.Record) error {
	switch record.Type {
	case perfdata.TypeSample:
		if err := j.noteSample(record.Data); err != nil {
			return err
		}
	case perfdata.TypeThrottle:
		j.result.Throttled++
	case perfdata.TypeMmap2, perfdata.TypeLost, perfdata.TypeLostSamples:
		body, origin, err := j.header.Decode(record)
		if err != nil {
			return err
		}
		switch body := body.(type) {
		case *perfdata.Mmap:
			clock := j.header.Clock
			j.binaries.mapped(body, time.Unix(0, int64(clock.Wall+origin.Time-clock.Time)))
			return j.writer.Write(body, origin)
		case *perfdata.Lost:
			j.overflowed += body.Count
			j.result.Lost += body.Count
		case *perfdata.LostSamples:
			j.result.Lost += body.Count
		}
	}
	return j.writer.WriteRaw(record.Data)
}

func (j *journal) noteSample(data []byte) error {
	s, h := &j.sample, j.header
	if err := h.DecodeSample(data, perfdata.FieldCallchain, s); err != nil {
		return err
	}
	if j.result.Samples++; j.result.Samples == 1 {
		h.FirstSample = s.Time
	}
	h.FirstSample, h.LastSample = min(h.FirstSample, s.Time), max(h.LastSample, s.Time)
	j.binaries.sampled(s.IP)
	for _, addr := range s.Callchain {
		j.binaries.sampled(addr)
	}
	return nil
}

// existing writes the threads and mappings of a running process. Having no time, they come before all else.
func (j *journal) existing(pid int) error {
	bodies, err := describe(pid)
	for _, body := range bodies {
		if m, ok := body.(*perfdata.Mmap); ok {
			j.binaries.mapped(m, time.Now())
		}
		if err := j.writer.Write(body, perfdata.Origin{PID: int32(pid), TID: int32(pid)}); err != nil {
			return err
		}
	}
	return err
}

// settleLost records the losses that the kernel has not told of. It does that only with the next record that
// fits, and at the end there may be none.
func (j *journal) settleLost(total uint64) error {
	if total <= j.overflowed {
		return nil
	}
	j.result.Lost += total - j.overflowed
	lost := &perfdata.Lost{ID: j.header.Events[0].IDs[0], Count: total - j.overflowed}
	return j.writer.Write(lost, perfdata.Origin{PID: -1, TID: -1, Time: j.header.LastSample})
}
