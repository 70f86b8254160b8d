package perfdata

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Writer writes a recording that perf can read. After an error it writes nothing more and every method returns
// that error, so it is enough to check Close.
type Writer struct {
	h    *Header
	out  *bufio.Writer
	file io.WriteSeeker // nil for a pipe
	head fileHeader
	at   uint64
	buf  []byte
	err  error

	encoder    *zstd.Encoder
	compressed bytes.Buffer
	unflushed  int // bytes given to the encoder
}

// NewWriter starts a recording in the form of a file. The events and the byte order must be
// settled. The rest of h, such as the build ids, is written by Close and can change until then.
//
// With several events, each needs an id, and [FieldIdentifier] or [FieldID] among its fields.
func NewWriter(file io.WriteSeeker, h *Header) *Writer {
	w := newWriter(file, h)
	w.file = file
	w.head = fileHeader{size: fileHeaderSize, attrSize: uint64(h.attrSize() + sectionSize)}
	c, table := w.writing(), w.writing()
	c.span(fileHeaderSize)
	for _, e := range h.Events {
		ids := section{uint64(len(c.buf)), 8 * uint64(len(e.IDs))}
		c.words(&e.IDs, len(e.IDs))
		e.Attr.code(table, h.attrSize())
		ids.code(table)
	}
	w.head.attrs = section{uint64(len(c.buf)), uint64(len(table.buf))}
	w.head.data.offset = w.head.attrs.offset + w.head.attrs.size
	// Until Close the header claims no records, which is how readers know a recorder that was killed.
	copy(c.buf, w.encode(w.head.code))
	w.write(c.buf)
	w.write(table.buf)
	return w
}

// NewPipeWriter starts a recording in the form of a pipe. All of h must be settled, but for its runs and kallsyms,
// which Close writes.
func NewPipeWriter(pipe io.Writer, h *Header) *Writer {
	w := newWriter(pipe, h)
	w.head.size = pipeHeaderSize
	w.write(w.encode(w.head.code))
	for _, e := range h.Events {
		w.Write((*attrBody)(e), Origin{})
	}
	for n := featureBuildID + 1; n < featureKallsyms; n++ {
		if layout, filled := h.section(n); filled {
			w.Write(featureBody{feature: n, layout: layout}, Origin{})
		}
	}
	for i := range h.BuildIDs {
		w.Write(&h.BuildIDs[i], Origin{})
	}
	return w
}

func newWriter(out io.Writer, h *Header) *Writer {
	// In a program that mostly sleeps, each system call sets the runtime's monitor polling for a millisecond.
	const buffer = 1 << 20
	return &Writer{h: h, out: bufio.NewWriterSize(out, buffer), err: h.Prepare()}
}

func (w *Writer) writing() *codec { return &codec{order: w.h.order(), writing: true} }

func (w *Writer) encode(layout func(*codec)) []byte {
	c := w.writing()
	layout(c)
	return c.buf
}

func (w *Writer) write(b []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(b)
		w.at += uint64(len(b))
	}
}

// Write writes a record other than a sample. The origin's id selects the event, and 0 the first.
func (w *Writer) Write(body Body, origin Origin) error {
	if w.err != nil {
		return w.err
	}
	w.buf = w.h.appendRecord(w.buf[:0], body, origin)
	if len(w.buf) > maxRecordSize {
		w.err = fmt.Errorf("a record of %d bytes is too long for the format", len(w.buf))
	}
	if w.h.record(w.buf).Type < typeAttr {
		return w.WriteRaw(w.buf)
	}
	w.flushCompressed()
	w.write(w.buf)
	return w.err
}

// WriteSample writes those fields of a sample that its event records. An id of 0 stands for the event's first.
func (w *Writer) WriteSample(s *Sample) error {
	if s.Event < 0 || s.Event >= len(w.h.Events) {
		w.err = cmp.Or(w.err, ErrUnknownEvent)
		return w.err
	}
	return w.Write(sampleBody{s, w.h.Events[s.Event]}, Origin{})
}

// WriteRaw writes records that are already encoded, such as the contents of the kernel's ring buffer. A record
// may be split between successive calls.
func (w *Writer) WriteRaw(records []byte) error {
	if w.h.Compressed && w.encoder == nil && w.err == nil {
		w.encoder, w.err = zstd.NewWriter(&w.compressed, zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(512<<10))
	}
	if w.encoder == nil {
		w.write(records)
		return w.err
	}
	// This much fits one record even if it does not shrink.
	const batch = maxRecordSize - 1024
	for len(records) > 0 && w.err == nil {
		n := min(len(records), batch-w.unflushed)
		_, w.err = w.encoder.Write(records[:n])
		records, w.unflushed = records[n:], w.unflushed+n
		if w.unflushed == batch {
			w.flushCompressed()
		}
	}
	return w.err
}

// compressedBody has the first form of the record, which every perf with zstd reads.
type compressedBody []byte

func (b compressedBody) code(c *codec, r *Record) {
	r.is(c, typeCompressed)
	c.array(b)
}

func (w *Writer) flushCompressed() {
	if w.unflushed > 0 && w.err == nil {
		w.err = w.encoder.Flush()
		w.write(w.h.appendRecord(nil, compressedBody(w.compressed.Bytes()), Origin{}))
		w.compressed.Reset()
		w.unflushed = 0
	}
}

// Flush passes on the records written so far.
func (w *Writer) Flush() error {
	w.flushCompressed()
	if w.err == nil {
		w.err = w.out.Flush()
	}
	return w.err
}

// Close finishes the recording. It does not close the file or the pipe.
func (w *Writer) Close() error {
	if w.file == nil {
		w.endPipe()
	}
	if w.Flush() != nil || w.file == nil {
		return w.err
	}
	if w.at == w.head.data.offset {
		w.Write(new(FinishedRound), Origin{}) // perf takes a file with no records for an unfinished one
	}
	w.head.data.size = w.at - w.head.data.offset
	w.writeFeatures()
	if w.Flush() == nil {
		_, w.err = w.file.Seek(0, io.SeekStart)
	}
	w.write(w.encode(w.head.code))
	return w.Flush()
}

// endPipe writes the sections that are known only at the end, in pieces that fit a record.
func (w *Writer) endPipe() {
	if w.err != nil {
		return
	}
	var id uint64
	if ids := w.h.Events[0].IDs; len(ids) > 0 {
		id = ids[0]
	}
	write := func(n feature, piece *Header) {
		layout, _ := piece.section(n)
		w.Write(featureBody{n, layout, id}, Origin{})
	}
	const room = 32 << 10
	for text := range slices.Chunk(w.h.Kallsyms, room) {
		write(featureKallsyms, &Header{Kallsyms: text})
	}
	for runs := range slices.Chunk(w.h.Runs, room/runSize) {
		write(featureRuns, &Header{Runs: runs})
	}
}

func (w *Writer) writeFeatures() {
	var contents [][]byte
	for n := range featureLimit {
		if layout, filled := w.h.section(n); filled {
			w.head.features[n/64] |= 1 << (n % 64)
			contents = append(contents, w.encode(layout))
		}
	}
	at := section{offset: w.at + sectionSize*uint64(len(contents))}
	for _, content := range contents {
		at = section{at.offset + at.size, uint64(len(content))}
		w.write(w.encode(at.code))
	}
	for _, content := range contents {
		w.write(content)
	}
}
