package perfdata

// SummedOffCPUTime is the first of the made-up times that perf record --off-cpu gives to the samples which sum up
// short waits, so that they come after all others.
const SummedOffCPUTime uint64 = 1<<64 - 1<<32

// OffCPU reports whether the event's samples need [Header.DecodeOffCPU]. Those of older versions of perf do not.
func (e *Event) OffCPU() bool {
	const bpfOutput = 10
	return e.Attr.Type == PMUSoftware && e.Attr.Config == bpfOutput && e.Attr.SampleType&FieldRaw != 0 && e.Name == "offcpu-time"
}

// DecodeOffCPU is [Header.DecodeSample] for a sample of perf record --off-cpu. A BPF program writes that as a waiting
// thread gets the CPU back, so the record's own fields describe the thread that ran before. The raw payload has the one
// that waited, for how many nanoseconds, and its call chain in user space.
func (h *Header) DecodeOffCPU(data []byte, s *Sample) error {
	if err := h.DecodeSample(data, FieldRaw, s); err != nil {
		return err
	}
	c := codec{order: h.order(), buf: s.Raw}
	u32(&c, &s.PID)
	u32(&c, &s.TID)
	u64(&c, &s.Period)
	c.words(&s.Callchain, c.count(8, 0, 8))
	u64(&c, &s.Cgroup)
	if c.short {
		return ErrShortRecord
	}
	s.Mode, s.IP = ModeUser, 0
	if len(s.Callchain) > 1 { // the first entry is ContextUser
		s.IP = s.Callchain[1]
	}
	return nil
}
