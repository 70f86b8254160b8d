package perfdata

// Sample is a decoded sample. Fields that its event does not record are zero, except as noted.
type Sample struct {
	Event    int // the index in [Header.Events]
	Mode     CPUMode
	ExactIP  bool // IP is the instruction that caused the event, with no skid
	IP       uint64
	PID, TID int32 // -1 if not recorded
	CPU      int32 // -1 if not recorded
	Time     uint64
	Period   uint64 // if not recorded, the event's fixed period
	Addr     uint64 // of the data
	ID       uint64
	StreamID uint64

	Read Reading
	// Callchain lists the innermost frame first, with [Context] markers between its parts.
	Callchain   []uint64
	Raw         []byte
	Branches    []Branch // the newest first
	BranchIndex uint64   // with [BranchHWIndex]
	RegsUser    Registers
	RegsIntr    Registers
	Stack       []byte // the user stack, from the stack pointer up
	// Weight is usually the latency of an access. With [FieldWeightStruct] it has 32 bits, and Weight2 and
	// Weight3 hold what the processor adds, such as the latency of the instruction.
	Weight           uint64
	Weight2, Weight3 uint16
	DataSrc          uint64 // the kernel's perf_mem_data_src
	Transaction      uint64
	PhysAddr         uint64
	Cgroup           uint64
	DataPageSize     uint64
	CodePageSize     uint64
	Aux              []byte
}

// The markers in a call chain, which say where the addresses after them are.
const (
	ContextHypervisor   uint64 = 1<<64 - 32
	ContextKernel       uint64 = 1<<64 - 128
	ContextUser         uint64 = 1<<64 - 512
	ContextUserDeferred uint64 = 1<<64 - 640 // a cookie follows, which a later record has too
	ContextGuest        uint64 = 1<<64 - 2048
	ContextGuestKernel  uint64 = 1<<64 - 2176
	ContextGuestUser    uint64 = 1<<64 - 2560
)

// Context reports whether an entry of a call chain is a marker, and if so the mode of the entries after it.
func Context(entry uint64) (mode CPUMode, marker bool) {
	if entry < 1<<64-4095 {
		return ModeUnknown, false
	}
	switch entry {
	case ContextHypervisor:
		mode = ModeHypervisor
	case ContextKernel:
		mode = ModeKernel
	case ContextUser:
		mode = ModeUser
	case ContextGuest, ContextGuestKernel:
		mode = ModeGuestKernel
	case ContextGuestUser:
		mode = ModeGuestUser
	}
	return mode, true
}

// sampleOffsets places the fields at the start of a sample, which have fixed sizes. An absent field is at 0.
type sampleOffsets struct{ id, ip, tid, time, addr, plainID, streamID, cpu, period, end uint8 }

const fixedFields = FieldIdentifier | FieldIP | FieldTID | FieldTime | FieldAddr | FieldID | FieldStreamID | FieldCPU | FieldPeriod

func offsetsOf(fields Fields) sampleOffsets {
	end := uint8(recordHeaderSize)
	place := func(f Fields) uint8 {
		if fields&f == 0 {
			return 0
		}
		end += 8
		return end - 8
	}
	at := sampleOffsets{
		id: place(FieldIdentifier), ip: place(FieldIP), tid: place(FieldTID), time: place(FieldTime),
		addr: place(FieldAddr), plainID: place(FieldID), streamID: place(FieldStreamID), cpu: place(FieldCPU),
		period: place(FieldPeriod),
	}
	at.end = end
	if at.id == 0 {
		at.id = at.plainID
	}
	return at
}

// eventOf returns the event of a sample, or nil.
func (h *Header) eventOf(data []byte) *Event {
	if h.idAt == 0 || len(data) < h.idAt+8 {
		return h.Events[0]
	}
	return h.EventByID(h.order().u64(data[h.idAt:]))
}

// SampleTime returns the time of a sample, given its [Record.Data], or 0.
func (h *Header) SampleTime(data []byte) uint64 {
	at := h.timeAt
	if at < 0 {
		e := h.eventOf(data)
		if e == nil {
			return 0
		}
		at = int(e.at.time)
	}
	if at == 0 || len(data) < at+8 {
		return 0
	}
	return h.order().u64(data[at:])
}

// DecodeSample decodes a sample, given its [Record.Data]. It always sets the fields from Event to StreamID. Of the
// others it sets those in want, and may leave the rest as they were. It reuses the slices of s, and those of
// bytes point into data. It is safe for concurrent use.
func (h *Header) DecodeSample(data []byte, want Fields, s *Sample) error {
	e := h.Events[0]
	if h.idAt != 0 {
		e = h.eventOf(data)
		if e == nil {
			return ErrUnknownEvent
		}
	}
	at, o := &e.at, h.order()
	if len(data) < int(at.end) {
		return ErrShortRecord
	}
	word := func(at uint8, absent uint64) uint64 {
		if at == 0 {
			return absent
		}
		return o.u64(data[at : int(at)+8])
	}
	misc := o.u16(data[4:6])
	s.Event = e.index
	s.Mode = CPUMode(misc & miscMode)
	s.ExactIP = misc&miscExactIP != 0
	s.IP = word(at.ip, 0)
	s.Time = word(at.time, 0)
	s.Period = word(at.period, e.Attr.SamplePeriod)
	s.Addr = word(at.addr, 0)
	s.ID = word(at.id, 0)
	s.StreamID = word(at.streamID, 0)
	ids, cpu := word(at.tid, 1<<64-1), word(at.cpu, 1<<64-1)
	if o.big {
		ids, cpu = ids<<32|ids>>32, cpu>>32
	}
	s.PID = int32(ids)
	s.TID = int32(ids >> 32)
	s.CPU = int32(cpu)
	want &^= fixedFields
	if want == 0 {
		return nil
	}
	c := codec{order: o, buf: data[at.end:]}
	s.codeRest(&c, &e.Attr, want)
	if c.short {
		return ErrShortRecord
	}
	return nil
}

// sampleBody is a sample on its way out.
type sampleBody struct {
	*Sample
	event *Event
}

func (s sampleBody) code(c *codec, r *Record) {
	r.is(c, TypeSample)
	r.mode(c, &s.Mode)
	r.flag(c, miscExactIP, &s.ExactIP)
	fields := s.event.Attr.SampleType
	origin := Origin{PID: s.PID, TID: s.TID, Time: s.Time, ID: s.ID, StreamID: s.StreamID, CPU: s.CPU}
	if origin.ID == 0 && len(s.event.IDs) > 0 {
		origin.ID = s.event.IDs[0]
	}
	origin.code(c, fields&FieldIdentifier)
	optional(c, fields&FieldIP != 0, &s.IP)
	origin.code(c, fields&(FieldTID|FieldTime))
	optional(c, fields&FieldAddr != 0, &s.Addr)
	origin.code(c, fields&(FieldID|FieldStreamID|FieldCPU))
	optional(c, fields&FieldPeriod != 0, &s.Period)
	s.codeRest(c, &s.event.Attr, AllFields)
}
