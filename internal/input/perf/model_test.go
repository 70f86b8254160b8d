package perf_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// step is a record of a made-up machine: a sample if it has no body.
type step struct {
	time uint64
	cpu  int
	body perfdata.Body
	pid  int32
	ip   uint64
	id   uint64 // a sample's period, which tells it from the others
}

const page = 0x1000

// story makes up what a few processes do in a small address space, so that they often collide. Times often repeat.
func story(rng *rand.Rand, n int, tick uint64) []step {
	steps := make([]step, n)
	time := uint64(1)
	for i := range steps {
		time += tick * rng.Uint64N(2)
		pid, addr := 1+rng.Int32N(4), page*rng.Uint64N(24)
		s := step{time: time, cpu: rng.IntN(3), pid: pid, ip: addr + rng.Uint64N(4), id: uint64(i + 1)}
		switch n := rng.IntN(100); {
		case n < 10:
			s.body = mmap(pid, addr, page*rng.Uint64N(8), page*rng.Uint64N(4), fmt.Sprint("/lib", rng.IntN(5)))
		case n < 12:
			s.body = &perfdata.Comm{PID: pid, TID: pid, Name: fmt.Sprint("name", i), Exec: n == 10}
		case n < 14:
			parent := 1 + pid%4
			s.body = &perfdata.Fork{PID: pid, TID: pid, ParentPID: parent, ParentTID: parent, Synthesized: rng.IntN(4) == 0}
		case n < 15:
			s.body = &perfdata.Exit{PID: pid, TID: pid}
		}
		steps[i] = s
	}
	return steps
}

// shuffle stores the steps as perf does. Each round takes, from each CPU in turn, what it has written by then.
// A nil step marks the end of a round.
func shuffle(rng *rand.Rand, steps []step, round int) (stored []*step) {
	var buffers [3][]*step
	for next := 0; next < len(steps) || len(buffers[0])+len(buffers[1]) > 0; stored = append(stored, nil) {
		for cpu := range buffers {
			for end := min(len(steps), next+1+rng.IntN(round)); next < end; next++ {
				buffers[steps[next].cpu] = append(buffers[steps[next].cpu], &steps[next])
			}
			stored, buffers[cpu] = append(stored, buffers[cpu]...), nil
		}
	}
	return stored
}

func store(r recorder, stored []*step, rounds bool) {
	for _, s := range stored {
		switch {
		case s == nil && rounds:
			r.round()
		case s == nil:
		case s.body != nil:
			r.at(s.time, s.body)
		default:
			r.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, PID: s.pid, TID: s.pid, Time: s.time, IP: s.ip, Period: s.id, Raw: padding[:]})
		}
	}
}

var padding [500]byte

type landing struct {
	id     uint64
	comm   string
	path   string
	offset uint64
}

func landed(s *input.Sample) landing {
	return landing{s.Period, s.Comm(), s.Site.Object.Path, uint64(s.Site.Offset)}
}

// plainReplay sorts everything, and keeps each process's mappings in a list that it copies and searches.
func plainReplay(stored []*step, timed bool) (all []landing) {
	steps := slices.DeleteFunc(slices.Clone(stored), func(s *step) bool { return s == nil })
	if timed {
		slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.time, b.time) })
	}
	spaces, comms := map[int32][]*perfdata.Mmap{}, map[int32]string{}
	for _, s := range steps {
		switch body := s.body.(type) {
		case *perfdata.Mmap:
			spaces[s.pid] = append(spaces[s.pid], body)
		case *perfdata.Comm:
			if comms[s.pid] = body.Name; body.Exec {
				spaces[s.pid] = nil
			}
		case *perfdata.Fork:
			if spaces[s.pid], comms[s.pid] = slices.Clone(spaces[body.ParentPID]), comms[body.ParentPID]; body.Synthesized {
				spaces[s.pid] = nil
			}
		case nil:
			l := landing{s.id, cmp.Or(comms[s.pid], fmt.Sprint(":", s.pid)), "[unknown]", s.ip}
			for _, m := range spaces[s.pid] {
				if m.Start <= s.ip && s.ip < m.Start+m.Size {
					l.path, l.offset = m.Path, s.ip-m.Start+m.Offset
				}
			}
			all = append(all, l)
		}
	}
	return all
}

func checkAgainstModel(t fataler, open func() *perf.Recording, want []landing) {
	rec := open()
	defer rec.Close()
	if got := collect(t, rec, input.Pass{}, landed); !slices.Equal(got, want) {
		t.Fatal("the replay differs: ", firstDifference(got, want))
	}
	rec = open()
	defer rec.Close()
	var got []landing
	err := scan(rec, input.Pass{}, func(s *input.Sample) { got = append(got, landed(s)) })
	if err != nil || len(rec.Notes()) > 0 {
		t.Fatal(err, rec.Notes())
	}
	byID := func(a, b landing) int { return cmp.Compare(a.id, b.id) }
	want = slices.SortedFunc(slices.Values(want), byID)
	if slices.SortFunc(got, byID); !slices.Equal(got, want) {
		t.Fatal("the counts differ: ", firstDifference(got, want))
	}
}

func firstDifference(got, want []landing) string {
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return fmt.Sprintf("sample %d is %+v, want %+v", i, got[i], want[i])
		}
	}
	return fmt.Sprintf("%d samples, want %d", len(got), len(want))
}

// dribble reads in small pieces, which makes many blocks of a short recording.
type dribble struct {
	io.Reader
	size int
}

func (d dribble) Read(p []byte) (int, error) { return d.Reader.Read(p[:min(len(p), d.size)]) }

func TestAgreesWithPlainReplay(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		// With long ticks, the past is forgotten as the recording goes on.
		tick := rapid.SampledFrom([]uint64{1, 1e9}).Draw(t, "tick")
		stored := shuffle(rng, story(rng, rapid.IntRange(0, 1500).Draw(t, "steps"), tick), rapid.IntRange(1, 100).Draw(t, "round"))
		h := header(perfdata.FieldRaw)
		h.BigEndian, h.Compressed = rapid.Bool().Draw(t, "big"), rapid.IntRange(0, 4).Draw(t, "zstd") == 4
		timed, rounds := rapid.IntRange(0, 4).Draw(t, "untimed") < 4, rapid.IntRange(0, 4).Draw(t, "unmarked") < 4
		if !timed {
			h.Events[0].Attr.SampleType &^= perfdata.FieldTime
		}
		data, piece := pipeBytes(t, h, func(r recorder) { store(r, stored, rounds) }), rapid.IntRange(300, 50000).Draw(t, "piece")
		checkAgainstModel(t, func() *perf.Recording { return from(t, dribble{bytes.NewReader(data), piece}) }, plainReplay(stored, timed))
	})
}

// These are too large to hold back, so without short rounds they are read ahead.
func TestLargeFilesAgreeWithPlainReplay(t *testing.T) {
	for _, c := range []struct {
		round  int
		marked bool
	}{{300, true}, {300, false}, {30000, true}} {
		rng := rand.New(rand.NewPCG(1, 2))
		stored := shuffle(rng, story(rng, 50000, 1e7), c.round)
		path := writeFile(t, header(perfdata.FieldRaw), func(r recorder) { store(r, stored, c.marked) })
		checkAgainstModel(t, func() *perf.Recording { return open(t, path) }, plainReplay(stored, true))
	}
}

func TestDirectoryAgreesWithPlainReplay(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	steps := story(rng, 6000, 1e7)
	var byCPU [3][]*step
	for i := range steps {
		steps[i].time += uint64(i) // between files, equal times have no order
		byCPU[steps[i].cpu] = append(byCPU[steps[i].cpu], &steps[i], nil)
	}
	main := writeFile(t, header(perfdata.FieldRaw), func(recorder) {})
	dir := filepath.Dir(main)
	if err := os.Rename(main, filepath.Join(dir, "data")); err != nil {
		t.Fatal(err)
	}
	prelude := len(pipeBytes(t, header(perfdata.FieldRaw), func(recorder) {}))
	for cpu, stored := range byCPU {
		records := pipeBytes(t, header(perfdata.FieldRaw), func(r recorder) { store(r, stored, true) })[prelude:]
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("data.", cpu)), records, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	checkAgainstModel(t, func() *perf.Recording { return open(t, dir) }, plainReplay(slices.Concat(byCPU[:]...), true))
}
