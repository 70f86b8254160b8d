package perfdata

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
)

// Header is what a recording says about itself. Whatever the recorder left out is zero.
type Header struct {
	BigEndian bool
	Events    []*Event
	Groups    []Group
	BuildIDs  []FileID

	Hostname, OSRelease, PerfVersion string
	Arch                             string // as uname -m prints it
	CPUDesc, CPUID                   string
	CPUsAvailable, CPUsOnline        uint32
	Cmdline                          []string
	PMUs                             []PMU
	Hybrid                           []CoreKind
	FirstSample, LastSample          uint64 // the times of those samples
	Clock                            Clock
	// Compressed says that records are compressed with zstd. A [Writer] compresses those that it is given once this is set.
	Compressed bool

	// BPFPrograms holds each program as stored, in the recording's byte order: the 32-bit lengths of its
	// bpf_prog_info and of its data, a 64-bit set of the arrays that the data holds, the info, and the data.
	// The info's pointers are offsets in the data.
	BPFPrograms [][]byte
	BTF         []BTF

	// Only hotasm record writes these, in sections that perf skips. A pipe has them at its end.
	Runs []Run
	// Kallsyms holds the lines of /proc/kallsyms that name the sampled functions. A line of the type "-" ends the
	// symbol before it.
	Kallsyms []byte

	byID   map[uint64]*Event
	idAt   int // where a sample has its id, or 0
	timeAt int // where every sample has its time, or 0 if none has, or -1 if that depends on the event
	idBack int // how far from its end another record has its id, or 0
}

// Event is one of the things that were sampled.
type Event struct {
	Name string
	Attr Attr
	IDs  []uint64 // what records call it: the kernel gives it one id for each CPU or thread

	index int
	at    sampleOffsets
}

// Index returns the event's place in [Header.Events].
func (e *Event) Index() int { return e.index }

// Group is a run of [Header.Events] that were scheduled together.
type Group struct {
	Name         string
	Leader, Size int
}

// BuildID holds the bytes that identify one build of a binary. It is empty where none was recorded.
type BuildID string

// String returns the id in hexadecimal.
func (id BuildID) String() string { return hex.EncodeToString([]byte(id)) }

// PMU names a type of event.
type PMU struct {
	Type PMUType
	Name string
}

// CoreKind is one of the kinds of core in a hybrid processor.
type CoreKind struct {
	PMU  string
	CPUs string // a list such as 0-15
}

// Clock ties the clock of the records to the time of day. The two times, in nanoseconds, were read together.
type Clock struct {
	ID         ClockID
	Wall, Time uint64
}

// BTF is the type information of BPF programs.
type BTF struct {
	ID   uint32
	Data []byte
}

// ByteOrder returns the byte order of the machine that made the recording.
func (h *Header) ByteOrder() binary.ByteOrder { return h.order().binary() }

func (h *Header) order() order { return order{h.BigEndian} }

func (h *Header) reading(b []byte) *codec { return &codec{order: h.order(), buf: b} }

// EventByID returns the event that records call by an id, or nil.
func (h *Header) EventByID(id uint64) *Event {
	// Records that perf makes up have the id 0.
	if e := h.byID[id]; e != nil || id != 0 && len(h.Events) > 1 {
		return e
	}
	return h.Events[0]
}

// Prepare works out how to find the event and the fields of a record. Readers and writers call it. Call it on a
// header that describes records from elsewhere, such as the kernel.
func (h *Header) Prepare() error {
	if len(h.Events) == 0 {
		return errors.New("the recording describes no events")
	}
	h.byID = make(map[uint64]*Event)
	for i, e := range h.Events {
		e.index, e.at = i, offsetsOf(e.Attr.SampleType)
		if e.Name == "" {
			e.Name = e.Attr.Name()
		}
		for _, id := range e.IDs {
			h.byID[id] = e
		}
	}
	first := h.Events[0]
	h.timeAt = int(first.at.time)
	if len(h.Events) == 1 {
		return nil
	}
	h.idAt, h.idBack = int(first.at.id), trailerIDBack(&first.Attr)
	for _, e := range h.Events {
		if e.at.time != first.at.time {
			h.timeAt = -1
		}
		if e.at.id != first.at.id || h.idAt == 0 && e.Attr.SampleType != first.Attr.SampleType {
			return errors.New("the recording's events disagree on where a sample names its event")
		}
	}
	return nil
}
