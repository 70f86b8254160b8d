package pprof

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/testenv"
)

// made returns a profile with one sample in /bin/prog, called from there.
func made(periodType string, types string, values ...int64) []byte {
	m := &pprof.Mapping{ID: 1, Start: 0x401000, Limit: 0x402000, Offset: 0x1000, File: "/bin/prog", BuildID: "abcd"}
	f := &pprof.Function{ID: 1, Name: "main.work"}
	leaf := &pprof.Location{ID: 1, Mapping: m, Address: 0x401010, Line: []pprof.Line{{Function: f}}}
	caller := &pprof.Location{ID: 2, Mapping: m, Address: 0x401234}
	p := &pprof.Profile{
		PeriodType: &pprof.ValueType{Type: periodType},
		Mapping:    []*pprof.Mapping{m}, Function: []*pprof.Function{f}, Location: []*pprof.Location{leaf, caller},
		Sample: []*pprof.Sample{{Location: []*pprof.Location{leaf, caller}, Value: values}},
	}
	for kind := range strings.FieldsSeq(types) {
		name, unit, _ := strings.Cut(kind, "/")
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: name, Unit: unit})
	}
	var out bytes.Buffer
	_ = p.Write(&out) // a buffer takes it all
	return out.Bytes()
}

// gperftools returns a profile in that library's own format: machine words, and then the process's mappings.
func gperftools() []byte {
	words := slices.Concat(
		[]uint64{0, 3, 0, 10000, 0},
		[]uint64{7, 2, 0x401010, 0x401235},
		[]uint64{0, 2, 0x401010, 0x401300}, // a second frame that all records share is taken for the profiler's own
		[]uint64{0, 1, 0})
	return append(testenv.Must(binary.Append(nil, binary.LittleEndian, words)), "00401000-00402000 r-xp 00001000 08:01 42 /bin/prog\n"...)
}

func samplesOf(rec *Recording) (lines []string, err error) {
	err = rec.Scan(input.Pass{}, func() func(*input.Sample) {
		return func(s *input.Sample) {
			e := rec.Events[s.Event]
			line := fmt.Appendf(nil, "%s(%d) %s %d of %d at", e.Name, e.Trigger, s.Comm(), s.Count, s.Period)
			for _, pc := range s.AppendChain(nil) {
				line = fmt.Appendf(line, " %s+%x", pc.Object.Path, pc.Instruction().Offset)
			}
			lines = append(lines, string(line))
		}
	})
	return lines, err
}

func TestKindsOfProfile(t *testing.T) {
	sample := func(event string, trigger input.Trigger, count, period int) string {
		return fmt.Sprintf("%s(%d) prog %d of %d at /bin/prog+1010 /bin/prog+1234", event, trigger, count, period)
	}
	for name, c := range map[string]struct {
		data []byte
		want []string
	}{
		"Go":         {made("cpu", "samples/count cpu/nanoseconds", 7, 70), []string{sample("cpu", input.Timer, 7, 70)}},
		"gperftools": {gperftools(), []string{sample("cpu", input.Timer, 7, 70e6)}},
		"heap": {
			made("space", "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes", 2, 64, 0, 0),
			[]string{sample("alloc_space", input.Runtime, 2, 64)},
		},
		"mutex":      {made("contentions", "contentions/count delay/nanoseconds", 3, 9), []string{sample("delay", input.Runtime, 3, 9)}},
		"goroutines": {made("goroutine", "goroutine/count", 5), []string{sample("goroutine", input.Runtime, 5, 5)}},
		"wall time and CPU": {
			made("wall", "wall/nanoseconds cpu/nanoseconds", 90, 20),
			[]string{sample("wall", input.Timer, 1, 90), sample("cpu", input.Timer, 1, 20)},
		},
		"our own": {
			made("cpu", "samples/count cycles/count clock_samples/count clock/nanoseconds cpu/nanoseconds", 1, 900, 2, 20, 20),
			[]string{sample("cycles", input.Hardware, 1, 900), sample("clock", input.Timer, 2, 20)},
		},
	} {
		rec, err := Read(name, bytes.NewReader(c.data))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := samplesOf(rec); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	whole := made("cpu", "samples/count cpu/nanoseconds", 7, 70)
	for want, data := range map[string][]byte{
		"hotasm diff":         made("cpu", "samples/count cpu/nanoseconds", -7, -70),
		"cut short":           whole[:len(whole)-10],
		"not a pprof profile": []byte("#!/bin/sh\n"),
	} {
		if _, err := Read("x", bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSumsThatOverflowAreRefused(t *testing.T) {
	large := &pprof.Sample{Value: []int64{1 << 62}}
	p := &pprof.Profile{SampleType: []*pprof.ValueType{{}}, Sample: []*pprof.Sample{large, large}}
	if err := checkValues(p); err == nil {
		t.Error("no error")
	}
}

func TestIsExport(t *testing.T) {
	message := func(change func(*pprof.Profile)) []byte {
		p := testenv.Must(pprof.ParseData(made("cpu", "samples/count cycles/count", 7, 70)))
		p.DefaultSampleType = "cycles"
		change(p)
		var out bytes.Buffer
		_ = p.WriteUncompressed(&out) // a buffer takes it all
		return out.Bytes()
	}
	export := message(func(*pprof.Profile) {})
	if !IsExport(bytes.NewReader(export)) {
		t.Error("an export is not known")
	}
	others := map[string][]byte{
		"a profiler's":          message(func(p *pprof.Profile) { p.TimeNanos = 1 }),
		"another default":       message(func(p *pprof.Profile) { p.DefaultSampleType = "samples" }),
		"gperftools'":           gperftools(),
		"text":                  []byte("samples cycles\n"),
		"one with text after":   slices.Concat(export, []byte("notes\n")),
		"one with a cut sample": slices.Concat(export, []byte("\x12\x05ab")),
	}
	for size := range export {
		others[fmt.Sprint("the first ", size, " bytes of one")] = export[:size]
	}
	for name, data := range others {
		if IsExport(bytes.NewReader(data)) {
			t.Errorf("%s is taken for an export", name)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(testenv.Must(unpack(bufio.NewReader(bytes.NewReader(made("cpu", "samples/count cpu/nanoseconds", 7, 70))))))
	f.Add(gperftools())
	f.Fuzz(func(t *testing.T, data []byte) {
		IsExport(bytes.NewReader(data))
		rec, err := Read("fuzz", bytes.NewReader(data))
		if err != nil {
			return
		}
		if _, err := samplesOf(rec); err != nil || len(rec.Events) == 0 {
			t.Errorf("%d events; %v", len(rec.Events), err)
		}
	})
}
