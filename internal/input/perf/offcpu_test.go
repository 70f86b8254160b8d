package perf_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func offCPUHeader() *perfdata.Header {
	h := header(perfdata.FieldRaw)
	h.Events[0].Name, h.Events[0].Attr.Config = "offcpu-time", 10
	return h
}

// waited returns the payload for thread 8 of process 7.
func waited(period uint64, chain ...uint64) []byte {
	words := slices.Concat([]uint64{7 | 8<<32, period, uint64(len(chain))}, chain, []uint64{0})
	return testenv.Must(binary.Append(nil, binary.LittleEndian, words))
}

func TestOffCPU(t *testing.T) {
	path := writeFile(t, offCPUHeader(), func(r recorder) {
		r.at(1, &perfdata.Comm{PID: 7, TID: 8, Name: "sleeper"})
		r.at(1, mmap(7, 0x1000, 0x1000, 0, "/program"))
		r.WriteSample(&perfdata.Sample{Mode: perfdata.ModeKernel, IP: kernelBase, Time: 2, Period: 1, Raw: waited(600e6, perfdata.ContextUser, 0x1010, 0x1020)})
		r.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, Time: 1<<64 - 1<<32, Raw: waited(3e6, perfdata.ContextUser, 0x1030)})
	})
	rec := testenv.Must(perf.Open(path))
	defer rec.Close()
	got := collect(t, rec, input.Pass{}, func(s *input.Sample) string {
		text := fmt.Appendf(nil, "%s %d/%d %d", s.Comm(), s.PID, s.TID, s.Period)
		for _, pc := range s.AppendChain(nil) {
			text = fmt.Appendf(text, " %x", pc.Offset)
		}
		return fmt.Sprintf("%s %s+%x", text, s.Site.Object.Path, s.Site.Offset)
	})
	want := []string{"sleeper 7/8 600000000 10 20 /program+10", "sleeper 7/8 3000000 30 /program+30"}
	if !slices.Equal(got, want) || !rec.HasChains() || rec.Duration != 0 {
		t.Errorf("got %q over %v, want %q", got, rec.Duration, want)
	}

	t.Run("perf", func(t *testing.T) {
		theirs := strings.Fields(testenv.Run(t, "perf", "script", "-i", path, "-F", "comm,pid,tid,period"))
		if theirs[0] == "swapper" {
			t.Skip("needs perf 6.16 or later")
		}
		if want := strings.Fields("sleeper 7/8 600000000 sleeper 7/8 3000000"); !slices.Equal(theirs, want) {
			t.Errorf("perf reads %q", theirs)
		}
	})
}

func TestShortOffCPUPayload(t *testing.T) {
	rec := made(t, offCPUHeader(), func(r recorder) {
		r.WriteSample(&perfdata.Sample{Time: 1, Raw: slices.Repeat([]byte{0xff}, 36)})
	})
	if got := collect(t, rec, input.Pass{}, objectOf); len(got) > 0 || !strings.Contains(fmt.Sprint(rec.Notes()), "1 samples were skipped") {
		t.Errorf("got %v, with the notes %q", got, rec.Notes())
	}
}
