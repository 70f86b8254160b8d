package perfdata

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
)

// maxPrelude caps how much of a pipe is held back while looking for the records that stand for a header.
const maxPrelude = 16 << 20

// readPrelude reads the records at the start of a pipe that describe the recording. They are mixed with others,
// and end by the first sample.
func (r *Reader) readPrelude(src io.Reader) error {
	in := bufio.NewReader(src)
	buf := make([]byte, 0, 1024)
	names := renames{make(map[uint64]string), make(map[uint64]string)}
	for r.described = pipeHeaderSize; r.described < maxPrelude; {
		record, payload, err := r.readRecord(in, buf)
		if err != nil {
			break // the stream meets the same fault, and reports it
		}
		if t := record.Type; t == TypeSample || t == typeFinishedInit || t == TypeAuxtrace || isCompressed(t) {
			break
		}
		r.describe(record)
		if record.Type == typeEventUpdate || record.Type == typeEventType {
			names.add(r.reading(record.Data[recordHeaderSize:]), record.Type)
		}
		buf = record.Data
		r.described += int64(len(buf)) + payload
	}
	for _, e := range r.Events {
		names.apply(e)
	}
	return r.Prepare()
}

var errBadRecord = errors.New("a record has an impossible header")

// readRecord reads one record into buf, and skips the payload after it.
func (h *Header) readRecord(in *bufio.Reader, buf []byte) (r Record, payload int64, err error) {
	header, err := in.Peek(recordHeaderSize)
	if err != nil {
		if len(header) > 0 && errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return r, 0, err
	}
	if !h.plausible(header) {
		return r, 0, errBadRecord
	}
	buf = append(buf[:0], make([]byte, h.order().u16(header[6:]))...)
	if _, err := io.ReadFull(in, buf); err != nil {
		return r, 0, err
	}
	r = h.record(buf)
	payload = h.payloadSize(r)
	if payload > 0 {
		_, err = io.CopyN(io.Discard, in, payload)
	}
	return r, payload, err
}

// payloadSize returns how many bytes follow a record without being counted in its size.
func (h *Header) payloadSize(r Record) int64 {
	var size uint64
	c := codec{order: h.order(), buf: r.Data[recordHeaderSize:]}
	switch r.Type {
	case TypeAuxtrace:
		u64(&c, &size)
	case typeTracingData:
		u32(&c, &size)
	}
	return int64(min(size, math.MaxInt64/4))
}

// describe adds what a record says about the recording to the header. Once the events are settled, it takes only
// what adds to a list.
func (r *Reader) describe(record Record) {
	c := r.reading(record.Data[recordHeaderSize:])
	settled := r.byID != nil
	switch t := record.Type; {
	case t == TypeBuildID:
		r.addBuildID(record)
	case t == typeFeature:
		var n feature
		u64(c, &n)
		if len(c.buf) == 0 || n == featureBranchStack || settled && n != featureBPFPrograms && n != featureBTF {
			return
		}
		if layout, _ := r.section(n); layout != nil {
			layout(r.reading(bytes.Clone(c.buf)))
		}
	case t == typeEventUpdate:
		var n feature
		u64(c, &n)
		c.span(8)
		if n == featureKallsyms || n == featureRuns {
			layout, _ := r.section(n)
			layout(c)
		}
	case t == typeAttr && !settled:
		e := new(Event)
		(*attrBody)(e).code(c, &record)
		if !c.short {
			r.Events = append(r.Events, e)
		}
	}
}

// renames collects the names that a pipe gives to events apart from their descriptions.
type renames struct{ byID, byTracepoint map[uint64]string }

func (n renames) add(c *codec, t RecordType) {
	const updateName = 2
	var kind, key uint64
	var name string
	names := n.byTracepoint
	if t == typeEventUpdate {
		u64(c, &kind)
		names = n.byID
	}
	u64(c, &key)
	c.name(&name)
	if t == typeEventType || kind == updateName {
		names[key] = name
	}
}

func (n renames) apply(e *Event) {
	if e.Attr.Type == PMUTracepoint {
		e.Name = cmp.Or(e.Name, n.byTracepoint[e.Attr.Config])
	}
	for _, id := range e.IDs {
		e.Name = cmp.Or(n.byID[id], e.Name)
	}
}

// attrBody is an event as a pipe describes it.
type attrBody Event

func (e *attrBody) code(c *codec, r *Record) {
	r.is(c, typeAttr)
	size, ids := e.Attr.size(), len(e.IDs)
	if !c.writing && len(c.buf) >= 8 {
		size = max(int(c.u32(c.buf[4:])), attrSizeFirst)
	}
	e.Attr.code(c, size)
	if !c.writing {
		ids = len(c.buf) / 8
	}
	c.words(&e.IDs, ids)
}

// featureBody is a section of the header on its way into a pipe.
type featureBody struct {
	feature feature
	layout  func(*codec)
	event   uint64 // the id of any
}

func (f featureBody) code(c *codec, r *Record) {
	r.is(c, typeFeature)
	u64(c, &f.feature)
	// In a pipe perf stops at a feature that it does not know, but skips an unknown kind of update to an event.
	if f.feature >= featureKallsyms {
		r.is(c, typeEventUpdate)
		u64(c, &f.event)
	}
	f.layout(c)
	c.span(align8(len(c.buf)) - len(c.buf))
}
