package perf_test

import (
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestFilter(t *testing.T) {
	h := header(perfdata.FieldCPU | perfdata.FieldIdentifier | perfdata.FieldCallchain)
	attr := h.Events[0].Attr
	h.Events = []*perfdata.Event{
		{Name: "cycles:u", Attr: attr, IDs: []uint64{1}}, {Name: "cpu_atom/cycles/P", Attr: attr, IDs: []uint64{2}},
		{Name: "cpu/event=1,umask=2/", Attr: attr, IDs: []uint64{3}},
	}
	rec := made(t, h, func(r recorder) {
		r.at(0, &perfdata.Comm{PID: 1, TID: 3, Name: "kworker/0:1"})
		for i := range int32(6) {
			r.WriteSample(&perfdata.Sample{Event: int(i % 3), CPU: i, PID: i / 2, TID: i, Time: uint64(1+i) * 1e9, Period: uint64(i), Callchain: make([]uint64, i)})
		}
	})
	for _, c := range []struct {
		filter input.Filter
		want   []uint64
	}{
		{input.Filter{CPUs: testenv.Must(input.ParseIDs("0, 2-3"))}, []uint64{0, 2, 3}},
		{input.Filter{PIDs: testenv.Must(input.ParseIDs("1,2")), TIDs: testenv.Must(input.ParseIDs("0-4"))}, []uint64{2, 3, 4}},
		{input.Filter{Comms: input.ParseNames("kworker/0:1,other")}, []uint64{3}},
		{input.Filter{Events: []string{"cycles"}}, []uint64{0, 1, 3, 4}},
		{input.Filter{Events: input.ParseEvents("cpu/event=1,umask=2/,cpu_atom/cycles/")}, []uint64{1, 2, 4, 5}},
		{input.Filter{Times: testenv.Must(input.ParseTimes("2,3.0 5.000000001,"))}, []uint64{1, 2, 5}},
		{input.Filter{Times: testenv.Must(input.ParseTimes("20%/2,80%-100%"))}, []uint64{1, 4, 5}}, // with no times in the header
	} {
		var got []uint64
		err := rec.Replay(input.Pass{Filter: c.filter}, func(s *input.Sample) error {
			got = append(got, s.Period)
			return nil
		})
		expect(t, got, c.want...)
		if err != nil {
			t.Errorf("%+v: %v", c.filter, err)
		}
	}
}

func TestFiltersThatCannotApply(t *testing.T) {
	for want, filter := range map[string]input.Filter{
		"--sample-cpu":                {CPUs: input.IDs{{}}},
		"the recording has cpu-clock": {Events: []string{"cpu"}},
	} {
		_, err := count(made(t, header(0), func(recorder) {}), input.Pass{Filter: filter})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
