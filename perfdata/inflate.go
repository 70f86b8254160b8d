package perfdata

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxWindow is the most history that zstd keeps at its highest level.
	maxWindow = 128 << 20
	// maxRatio caps the output for each byte of input. Even samples with the same dump of a large stack differ in
	// their times, and shrink less than this.
	maxRatio = 4096
	// freeOutput is allowed beyond that.
	freeOutput = 16 << 20
)

func isCompressed(t RecordType) bool { return t == typeCompressed || t == typeCompressed2 }

// An inflater turns a mix of plain and compressed records into plain ones, without payloads.
//
// The compressed records together hold one zstd stream that never ends, and a record inside it can straddle two of
// them, with plain records between. The decoder pulls its input, so it runs as a coroutine that stops when it has
// used up one record's worth.
type inflater struct {
	stream *Stream
	in     *bufio.Reader
	outer  []byte // the record last read
	input  []byte // the part of it that the decoder has yet to take
	next   func() ([]byte, bool)
	busy   bool // the decoder may have more to give without more input

	allowance int64 // how much more output maxRatio permits

	ready   bytes.Buffer // whole records
	partial []byte       // the start of a record from the decoder
	err     error
}

func newInflater(s *Stream, src io.Reader) *inflater {
	f := &inflater{stream: s, allowance: freeOutput, in: bufio.NewReaderSize(src, maxRecordSize)}
	var stop func()
	f.next, stop = iter.Pull(f.decode)
	s.r.closers = append(s.r.closers, stop)
	return f
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// decode yields pieces of output, and nil whenever it needs input.
func (f *inflater) decode(yield func([]byte) bool) {
	stopped := false
	decoder, err := zstd.NewReader(readerFunc(func(p []byte) (int, error) {
		for len(f.input) == 0 && !stopped {
			stopped = !yield(nil)
		}
		if stopped {
			return 0, io.EOF
		}
		n := copy(p, f.input)
		f.input = f.input[n:]
		return n, nil
	}), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false))
	if err == nil {
		defer decoder.Close()
	}
	for out := make([]byte, 128<<10); err == nil && !stopped; {
		var n int
		if n, err = decoder.Read(out); n > 0 && !stopped {
			stopped = !yield(out[:n])
		}
	}
	if !stopped {
		f.fail(err)
	}
}

// fail ends the stream. Each part of it depends on those before, so there is no picking it up again.
func (f *inflater) fail(cause error) {
	f.stream.damaged(fmt.Sprintf("damaged: the compressed records could be read only in part (%v)", cause))
	f.err = io.EOF
}

func (f *inflater) Read(p []byte) (int, error) {
	// Once there is something to give, stop short of a read that could wait on a pipe.
	for f.err == nil && f.ready.Len() < len(p) && (f.ready.Len() == 0 || f.busy || f.stream.size > 0) {
		if f.busy {
			out, _ := f.next()
			f.busy = out != nil
			f.split(out)
		} else {
			f.readOuter()
		}
	}
	if f.ready.Len() == 0 {
		return 0, f.err
	}
	return f.ready.Read(p)
}

func (f *inflater) readOuter() {
	r := f.stream.r
	record, _, err := r.readRecord(f.in, f.outer)
	f.outer = record.Data
	switch {
	case errors.Is(err, errBadRecord):
		f.fail(err)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF) && len(f.partial) > 0:
		f.stream.cutShort()
		f.err = io.EOF
	case err != nil:
		f.err = err
	case isCompressed(record.Type):
		c := r.reading(record.Data[recordHeaderSize:])
		f.input = c.buf
		if record.Type == typeCompressed2 {
			f.input = c.span(c.count(8, 0, 1))
		}
		f.allowance += maxRatio * int64(len(f.input))
		f.busy = true
		if c.short {
			f.fail(ErrShortRecord)
		}
	default:
		f.ready.Write(record.Data)
	}
}

// split passes on the whole records of the decoder's output, so that a plain record never lands inside one.
func (f *inflater) split(out []byte) {
	f.allowance -= int64(len(out))
	if f.allowance < 0 {
		f.fail(fmt.Errorf("they grow more than %d times", maxRatio))
		return
	}
	o := f.stream.r.order()
	buf := append(f.partial, out...) //nolint:gocritic // what is left of buf goes back to partial
	end := 0
	for len(buf)-end >= recordHeaderSize {
		size := int(o.u16(buf[end+6:]))
		if size < recordHeaderSize {
			f.fail(errBadRecord)
			break
		}
		if size > len(buf)-end {
			break
		}
		end += size
	}
	f.ready.Write(buf[:end])
	f.partial = buf[:copy(buf, buf[end:])]
}
