package perfdata

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
)

// blockSize holds any record, and lets a block stay in the processor's cache between being read and being used.
const blockSize = 256 << 10

// Block is a run of whole records, decompressed, with an index. The zero value is ready for [Stream.Next].
type Block struct {
	Data             []byte
	Samples          []uint32 // the offsets of the samples
	Others           []Mark
	Earliest, Latest uint64 // the range of the samples' times

	order order
}

// Mark places a record that is not a sample.
type Mark struct {
	Offset uint32
	Latest uint64 // the latest time of the block's samples before it
}

// Bytes returns the [Record.Data] of the record at an offset.
func (b *Block) Bytes(offset uint32) []byte {
	data := b.Data[offset:]
	return data[:b.order.u16(data[6:8])]
}

// Record returns the record at an offset.
func (b *Block) Record(offset uint32) Record {
	data := b.Bytes(offset)
	return Record{RecordType(b.order.u32(data)), b.order.u16(data[4:]), data}
}

// Stream is one pass over one sequence of records. The streams of a reader are not for concurrent use.
type Stream struct {
	r      *Reader
	name   string
	src    io.Reader
	size   int64  // as stored, or 0 if unknown
	offset int64  // of the first byte of rest
	rest   []byte // read, but not yet given out
	atEnd  bool   // src has no more

	inflater *inflater // src, from the first compressed record on
	consumed int64

	lost      bool // looking for the next record after damage
	skipped   int64
	firstSkip int64
}

// Consumed returns how much of [Reader.Size] this stream has read.
func (s *Stream) Consumed() int64 { return s.consumed }

// Next fills b with the next records, reusing its memory. After the last it returns [io.EOF]. Damage is no error.
// On a pipe it waits for no more than one record.
func (s *Stream) Next(b *Block) error {
	*b = Block{Data: b.Data[:0], Samples: b.Samples[:0], Others: b.Others[:0], Earliest: math.MaxUint64, order: s.r.order()}
	for {
		if size := s.room(); cap(b.Data) < size {
			b.Data = make([]byte, size)
		}
		b.Data = append(b.Data[:0], s.rest...)
		buf := b.Data
		if !s.atEnd && len(buf) < cap(buf) {
			n, err := s.src.Read(buf[len(buf):cap(buf)])
			s.atEnd = errors.Is(err, io.EOF)
			if err != nil && !s.atEnd {
				return err
			}
			buf = buf[:len(buf)+n]
			if s.inflater == nil {
				s.consumed += int64(n)
			}
		}
		if s.lost {
			buf = s.recover(buf)
		}
		end := 0
		if !s.lost {
			end = s.index(b, buf)
		}
		b.Data = buf[:end]
		s.offset += int64(end)
		moved, err := s.keep(b, buf[end:])
		switch {
		case err != nil:
			return err
		case end > 0:
			return nil
		case s.atEnd && !moved:
			s.finish()
			return io.EOF
		}
	}
}

// room returns the size for a block. What is left of a small file needs less, unless it turns out to be compressed.
func (s *Stream) room() int {
	if s.size == 0 || s.inflater != nil {
		return blockSize
	}
	return int(min(blockSize, s.size-s.consumed+int64(len(s.rest))+1))
}

// index lists the records at the start of buf, and returns where they end: at a record that is incomplete, damaged
// or compressed, or after one that a payload follows.
func (s *Stream) index(b *Block, buf []byte) (end int) {
	r := s.r
	for {
		end = r.indexSamples(b, buf, end)
		rest := buf[end:]
		if len(rest) < recordHeaderSize || !r.plausible(rest) || int(b.order.u16(rest[6:])) > len(rest) {
			return end
		}
		record := r.record(rest[:b.order.u16(rest[6:])])
		if isCompressed(record.Type) && s.inflater == nil {
			return end
		}
		b.Others = append(b.Others, Mark{uint32(end), b.Latest})
		end += len(record.Data)
		if record.Type < typeAttr {
			continue
		}
		if at := s.offset + int64(end); r.described != 0 && at > r.described {
			r.describe(record)
			r.described = at
		}
		if s.inflater == nil && r.payloadSize(record) > 0 {
			return end
		}
	}
}

// indexSamples lists a run of samples. Nearly every byte of a large recording passes through this loop.
func (h *Header) indexSamples(b *Block, buf []byte, at int) int {
	o, timeAt := b.order, h.timeAt
	samples := b.Samples
	earliest := b.Earliest
	latest := b.Latest
	for len(buf)-at >= recordHeaderSize {
		header := buf[at : at+recordHeaderSize]
		size := int(o.u16(header[6:]))
		if RecordType(o.u32(header)) != TypeSample || size < recordHeaderSize || size%4 != 0 || size > len(buf)-at {
			break
		}
		var time uint64
		if timeAt > 0 && timeAt+8 <= size {
			time = o.u64(buf[at+timeAt:])
		} else {
			time = h.SampleTime(buf[at : at+size])
		}
		earliest, latest = min(earliest, time), max(latest, time)
		samples = append(samples, uint32(at))
		at += size
	}
	b.Samples, b.Earliest, b.Latest = samples, earliest, latest
	return at
}

// keep deals with what stopped the index, and saves the bytes after it for the next block. It reports whether
// another look could now find a record.
func (s *Stream) keep(b *Block, rest []byte) (moved bool, err error) {
	if n := len(b.Others); n > 0 && s.inflater == nil {
		if payload := s.r.payloadSize(b.Record(b.Others[n-1].Offset)); payload > 0 {
			rest, err = s.skipPayload(rest, payload)
		}
	}
	s.rest = append(s.rest[:0], rest...)
	switch {
	case s.lost || len(rest) < recordHeaderSize:
		return false, err
	case !s.r.plausible(rest):
		s.lost = true
		if s.skipped == 0 {
			s.firstSkip = s.offset
		}
		return true, err
	case isCompressed(s.r.record(rest).Type) && s.inflater == nil:
		s.inflater = newInflater(s, io.MultiReader(bytes.NewReader(s.rest), counting{s.src, &s.consumed}))
		s.src, s.rest, s.atEnd = s.inflater, nil, false
		return true, err
	}
	return false, err
}

func (s *Stream) skipPayload(rest []byte, size int64) ([]byte, error) {
	s.offset += size
	if size <= int64(len(rest)) {
		return rest[size:], nil
	}
	_, err := io.CopyN(io.Discard, counting{s.src, &s.consumed}, size-int64(len(rest)))
	if errors.Is(err, io.EOF) {
		s.atEnd, err = true, nil
		s.cutShort()
	}
	return nil, err
}

// finish reports the damage that the stream met.
func (s *Stream) finish() {
	if s.lost {
		s.skipped += int64(len(s.rest))
	} else if len(s.rest) > 0 {
		s.cutShort()
	}
	s.rest = nil
	if s.skipped > 0 {
		s.damaged(fmt.Sprintf("damaged: %d bytes were skipped, the first at offset %#x", s.skipped, s.firstSkip))
	}
}

func (s *Stream) cutShort() {
	if !s.r.cut {
		s.damaged("cut short in the middle of a record")
	}
}

func (s *Stream) damaged(what string) {
	if s.name != "" {
		what = s.name + ": " + what
	}
	s.r.damaged(what)
}

// counting adds up the bytes that are read through it.
type counting struct {
	io.Reader
	total *int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	*c.total += int64(n)
	return n, err
}
