package perf

import "github.com/hotasm/hotasm/perfdata"

// summedOffCPUTime is the first of the made-up times that perf record --off-cpu gives to the samples which sum up
// short waits, so that they come after all others.
const summedOffCPUTime uint64 = 1<<64 - 1<<32

// isOffCPU reports whether an event's samples need decodeOffCPU. Those of older versions of perf do not.
func isOffCPU(e *perfdata.Event) bool {
	const bpfOutput = 10
	attr := &e.Attr
	return attr.Type == perfdata.PMUSoftware && attr.Config == bpfOutput && attr.SampleType&perfdata.FieldRaw != 0 && e.Name == "offcpu-time"
}

// decodeOffCPU decodes a sample of perf record --off-cpu. A BPF program writes that as a waiting thread gets the CPU
// back, so the record's own fields describe the thread that ran before. The raw payload has the one that waited, for
// how many nanoseconds, its call chain in user space, and its cgroup.
func decodeOffCPU(h *perfdata.Header, record []byte, s *perfdata.Sample) error {
	const tidAt, periodAt, lengthAt, chainAt, word = 4, 8, 16, 24, 8
	if err := h.DecodeSample(record, perfdata.FieldRaw, s); err != nil {
		return err
	}
	order, raw := h.ByteOrder(), s.Raw
	if len(raw) < chainAt || order.Uint64(raw[lengthAt:]) >= uint64(len(raw)-chainAt)/word {
		return perfdata.ErrShortRecord
	}
	s.PID = int32(order.Uint32(raw))
	s.TID = int32(order.Uint32(raw[tidAt:]))
	s.Period = order.Uint64(raw[periodAt:])
	s.Callchain = s.Callchain[:0]
	for i := range order.Uint64(raw[lengthAt:]) {
		s.Callchain = append(s.Callchain, order.Uint64(raw[chainAt+word*i:]))
	}
	s.Mode, s.IP = perfdata.ModeUser, 0
	if len(s.Callchain) > 1 { // the first entry is ContextUser
		s.IP = s.Callchain[1]
	}
	return nil
}
