package profile_test

import (
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/profile"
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
		filter profile.Filter
		want   []uint64
	}{
		{profile.Filter{CPUs: testenv.Must(profile.ParseIDs("0, 2-3"))}, []uint64{0, 2, 3}},
		{profile.Filter{PIDs: testenv.Must(profile.ParseIDs("1,2")), TIDs: testenv.Must(profile.ParseIDs("0-4"))}, []uint64{2, 3, 4}},
		{profile.Filter{Comms: profile.ParseNames("kworker/0:1,other")}, []uint64{3}},
		{profile.Filter{Events: []string{"cycles"}}, []uint64{0, 1, 3, 4}},
		{profile.Filter{Events: profile.ParseEvents("cpu/event=1,umask=2/,cpu_atom/cycles/")}, []uint64{1, 2, 4, 5}},
		{profile.Filter{Times: testenv.Must(profile.ParseTimes("2,3.0 5.000000001,"))}, []uint64{1, 2, 5}},
		{profile.Filter{Times: testenv.Must(profile.ParseTimes("20%/2,80%-100%"))}, []uint64{1, 4, 5}}, // with no times in the header
	} {
		var got []uint64
		err := profile.Replay(rec, profile.Options{Filter: c.filter}, 0, func(s *profile.Sample) error {
			got = append(got, s.Period)
			return nil
		})
		expect(t, got, c.want...)
		var all, kept uint64
		for _, e := range rec.Events {
			all, kept = all+e.All.Samples, kept+e.Kept.Samples
		}
		if err != nil || all != 6 || kept != uint64(len(c.want)) {
			t.Errorf("%+v: kept %d of %d; %v", c.filter, kept, all, err)
		}
	}
}

func TestFiltersThatCannotApply(t *testing.T) {
	for want, filter := range map[string]profile.Filter{
		"--sample-cpu":                {CPUs: profile.IDs{{}}},
		"the recording has cpu-clock": {Events: []string{"cpu"}},
	} {
		_, err := profile.Count(made(t, header(0), func(recorder) {}), profile.Options{Filter: filter}, 0, profile.NewSites)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadSpellings(t *testing.T) {
	for _, s := range []string{"x", "3-1", "-1", "1-", "99999999999"} {
		if _, err := profile.ParseIDs(s); err == nil {
			t.Errorf("took %q for numbers", s)
		}
	}
	for _, s := range []string{"x", "2,1", "1,2,3", "-1,", "1.0123456789,", "10%/0", "10%/11", "50%-20%", "NaN%", "10-20%", "99999999999999,"} {
		if _, err := profile.ParseTimes(s); err == nil {
			t.Errorf("took %q for a time", s)
		}
	}
}
