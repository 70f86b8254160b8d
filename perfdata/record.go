package perfdata

import (
	"errors"
	"math/bits"
)

// RecordType says what a record holds. Readers should skip those that they do not know.
type RecordType uint32

// The types that the kernel writes.
const (
	TypeMmap RecordType = iota + 1
	TypeLost
	TypeComm
	TypeExit
	TypeThrottle
	TypeUnthrottle
	TypeFork
	TypeRead
	TypeSample
	TypeMmap2
	TypeAux
	TypeItraceStart
	TypeLostSamples
	TypeSwitch
	TypeSwitchCPUWide
	TypeNamespaces
	TypeKsymbol
	TypeBPFEvent
	TypeCgroup
	TypeTextPoke
	TypeAuxOutputHWID
	TypeCallchainDeferred
)

// The types that perf adds.
const (
	typeAttr        RecordType = 64
	typeEventType   RecordType = 65
	typeTracingData RecordType = 66
	TypeBuildID     RecordType = 67
	// TypeFinishedRound marks the end of a pass over every CPU's buffer. No record after it is earlier than the
	// latest one before the previous mark.
	TypeFinishedRound RecordType = 68
	TypeAuxtraceInfo  RecordType = 70
	TypeAuxtrace      RecordType = 71
	typeEventUpdate   RecordType = 78
	TypeTimeConv      RecordType = 79
	typeFeature       RecordType = 80
	typeCompressed    RecordType = 81
	typeFinishedInit  RecordType = 82
	typeCompressed2   RecordType = 83

	// Types from here on are taken for damage rather than for something new.
	typeLimit RecordType = 256
)

// CPUMode says what the processor was running.
type CPUMode uint8

// The modes.
const (
	ModeUnknown CPUMode = iota
	ModeKernel
	ModeUser
	ModeHypervisor
	ModeGuestKernel
	ModeGuestUser
)

const (
	recordHeaderSize = 8
	maxRecordSize    = 1<<16 - 1

	miscMode        = 7
	miscMmapData    = 1 << 13
	miscCommExec    = 1 << 13
	miscForkExec    = 1 << 13
	miscExactIP     = 1 << 14
	miscMmapBuildID = 1 << 14
	miscBuildIDSize = 1 << 15
	miscLostByBPF   = 1 << 15
)

// Errors in single records. The records after such a one can still be read.
var (
	ErrShortRecord  = errors.New("a record is too short for its fields")
	ErrUnknownEvent = errors.New("a sample belongs to no event of the recording")
)

// Record is a record that has not been decoded.
type Record struct {
	Type RecordType
	Misc uint16
	Data []byte // all of it, from its header on
}

func (h *Header) record(data []byte) Record {
	o := h.order()
	return Record{RecordType(o.u32(data)), o.u16(data[4:]), data}
}

// Body is the content of a record other than a sample: a pointer to one of this package's types, such as [Mmap].
type Body interface {
	// code moves the content. When writing, it also sets the record's type and flags.
	code(c *codec, r *Record)
}

// Origin says where and when the kernel wrote a record. It holds those fields that the event's samples have, and
// none without [AttrSampleIDAll].
type Origin struct {
	PID, TID     int32
	Time         uint64
	ID, StreamID uint64
	CPU          int32
}

const originFields = FieldTID | FieldTime | FieldID | FieldStreamID | FieldCPU | FieldIdentifier

func (o *Origin) code(c *codec, fields Fields) {
	if fields&FieldTID != 0 {
		u32(c, &o.PID)
		u32(c, &o.TID)
	}
	optional(c, fields&FieldTime != 0, &o.Time)
	optional(c, fields&FieldID != 0, &o.ID)
	optional(c, fields&FieldStreamID != 0, &o.StreamID)
	if fields&FieldCPU != 0 {
		u32(c, &o.CPU)
		c.span(4)
	}
	optional(c, fields&FieldIdentifier != 0, &o.ID)
}

func optional[T ~uint64](c *codec, present bool, v *T) {
	if present {
		u64(c, v)
	} else if !c.writing {
		*v = 0
	}
}

// trailer returns the fields that follow the content of the event's records.
func trailer(a *Attr) Fields {
	if a.Flags&AttrSampleIDAll == 0 {
		return 0
	}
	return a.SampleType & originFields
}

func trailerIDBack(a *Attr) int {
	switch fields := trailer(a); {
	case fields&FieldIdentifier != 0:
		return 8
	case fields&FieldID != 0:
		return sizeOf(fields & (FieldID | FieldStreamID | FieldCPU))
	}
	return 0
}

// sizeOf returns the size of fields that take a word each.
func sizeOf(f Fields) int { return 8 * bits.OnesCount64(uint64(f)) }

// Decode decodes a record other than a sample. For a type that it has no [Body] for, it gives only the origin.
// The result does not point into the record.
func (h *Header) Decode(r Record) (Body, Origin, error) {
	var origin Origin
	if len(r.Data) < recordHeaderSize {
		return nil, origin, ErrShortRecord
	}
	content := r.Data[recordHeaderSize:]
	if r.Type < typeAttr && r.Type != TypeSample {
		event := h.Events[0]
		if h.idBack != 0 && h.idBack <= len(content) {
			if e := h.EventByID(h.order().u64(content[len(content)-h.idBack:])); e != nil {
				event = e
			}
		}
		fields := trailer(&event.Attr)
		end := len(content) - sizeOf(fields)
		if end < 0 {
			return nil, origin, ErrShortRecord
		}
		origin.code(h.reading(content[end:]), fields)
		content = content[:end]
	}
	body := newBody(r.Type)
	if body != nil {
		c := h.reading(content)
		body.code(c, &r)
		if c.short {
			return nil, origin, ErrShortRecord
		}
	}
	return body, origin, nil
}

// appendRecord encodes a record. Its size field is right only if it fits [maxRecordSize].
func (h *Header) appendRecord(buf []byte, body Body, origin Origin) []byte {
	c := &codec{order: h.order(), writing: true, buf: buf}
	c.span(recordHeaderSize)
	var r Record
	body.code(c, &r)
	if r.Type < typeAttr && r.Type != TypeSample {
		event := h.EventByID(origin.ID)
		if event == nil {
			event = h.Events[0]
		}
		origin.code(c, trailer(&event.Attr))
	}
	header := &codec{order: c.order, writing: true, buf: c.buf[:len(buf)]}
	size := len(c.buf) - len(buf)
	u32(header, &r.Type)
	u16(header, &r.Misc)
	u16(header, &size)
	return c.buf
}

// is sets the type of a record that is being written.
func (r *Record) is(c *codec, t RecordType) {
	if c.writing {
		r.Type = t
	}
}

// flag moves one of the flags in a record's header.
func (r *Record) flag(c *codec, bit uint16, v *bool) {
	if !c.writing {
		*v = r.Misc&bit != 0
	} else if *v {
		r.Misc |= bit
	}
}

func (r *Record) mode(c *codec, v *CPUMode) {
	if c.writing {
		r.Misc |= uint16(*v) & miscMode
	} else {
		*v = CPUMode(r.Misc & miscMode)
	}
}
