package perf_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/perfdata"
)

const usualFields = perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime | perfdata.FieldPeriod

// header describes one timer event with the usual fields and some more.
func header(more perfdata.Fields) *perfdata.Header {
	return &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{
		Attr: perfdata.Attr{Type: perfdata.PMUSoftware, SamplePeriod: 1, SampleType: usualFields | more, Flags: perfdata.AttrSampleIDAll},
	}}}
}

// recorder writes a made-up recording.
type recorder struct{ *perfdata.Writer }

func (r recorder) at(time uint64, body perfdata.Body) { r.Write(body, perfdata.Origin{Time: time}) }

func (r recorder) round() { r.at(0, new(perfdata.FinishedRound)) }

func (r recorder) sample(time uint64, pid int32, ip uint64) {
	r.WriteSample(&perfdata.Sample{Mode: modeOf(ip), PID: pid, TID: pid, Time: time, IP: ip, Period: 1})
}

const kernelBase = 0xffffffff80000000

func modeOf(addr uint64) perfdata.CPUMode {
	if addr >= kernelBase {
		return perfdata.ModeKernel
	}
	return perfdata.ModeUser
}

func mmap(pid int32, start, size, offset uint64, path string) *perfdata.Mmap {
	return &perfdata.Mmap{Mode: modeOf(start), PID: pid, TID: pid, Start: start, Size: size, Offset: offset, Path: path}
}

func writeFile(t testing.TB, h *perfdata.Header, fill func(recorder)) string {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	w := perfdata.NewWriter(f, h)
	fill(recorder{w})
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return f.Name()
}

type fataler interface{ Fatal(...any) }

func pipeBytes(t fataler, h *perfdata.Header, fill func(recorder)) []byte {
	var b bytes.Buffer
	w := perfdata.NewPipeWriter(&b, h)
	fill(recorder{w})
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func from(t fataler, src io.Reader) *perf.Recording {
	r, err := perfdata.NewReader(src)
	if err != nil {
		t.Fatal(err)
	}
	return perf.New("made up", r)
}

func made(t testing.TB, h *perfdata.Header, fill func(recorder)) *perf.Recording {
	return from(t, bytes.NewReader(pipeBytes(t, h, fill)))
}

// collect replays a recording, and returns what describe makes of each sample.
func collect[T any](t fataler, rec *perf.Recording, opts input.Pass, describe func(*input.Sample) T) (all []T) {
	opts.Fields = perfdata.AllFields
	if err := rec.Replay(opts, func(s *input.Sample) error {
		all = append(all, describe(s))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return all
}

func objectOf(s *input.Sample) *input.Object { return s.Site.Object }

// scan gives every sample to visit, one at a time.
func scan(rec *perf.Recording, pass input.Pass, visit func(*input.Sample)) error {
	var mu sync.Mutex
	return rec.Scan(pass, func() func(*input.Sample) {
		return func(s *input.Sample) {
			mu.Lock()
			defer mu.Unlock()
			visit(s)
		}
	})
}

// count returns the number of samples in each object.
func count(rec *perf.Recording, pass input.Pass) (map[*input.Object]uint64, error) {
	samples := map[*input.Object]uint64{}
	return samples, scan(rec, pass, func(s *input.Sample) { samples[s.Site.Object]++ })
}
