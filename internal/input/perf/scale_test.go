package perf_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// busy writes samples with call chains, about 100 bytes each, from two CPUs over 4096 addresses in 8 libraries.
func busy(r recorder, samples int, rounds bool) {
	const perCPU, libraries, size = 2500, 8, 1 << 20
	for lib := range uint64(libraries) {
		r.at(0, mmap(1, lib*size, size, 0, fmt.Sprint("/lib", lib)))
	}
	rng := rand.New(rand.NewPCG(1, 2))
	s := perfdata.Sample{Mode: perfdata.ModeUser, PID: 1, TID: 1, Period: 1, Callchain: []uint64{perfdata.ContextUser, 0, 1, 2, 3, 4, 5}}
	for i := range uint64(samples) {
		s.Time = 1000 * (1 + i/(2*perCPU)*2*perCPU + i%perCPU*2 + i/perCPU%2)
		s.IP = rng.Uint64N(1+rng.Uint64N(libraries))*size + 4*rng.Uint64N(512)
		s.Callchain[1] = s.IP
		if r.WriteSample(&s); rounds && (i+1)%(2*perCPU) == 0 {
			r.round()
		}
	}
}

func countObjects(t testing.TB, rec *perf.Recording) map[*input.Object]uint64 {
	t.Helper()
	defer rec.Close()
	counts, err := count(rec, input.Pass{})
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryDoesNotFollowSamples(t *testing.T) {
	const samples, limit = 600_000, 24 << 20 // of a recording of 58 MB
	for _, rounds := range []bool{true, false} {
		data := pipeBytes(t, header(perfdata.FieldCallchain), func(r recorder) { busy(r, samples, rounds) })
		inputs := []func() io.Reader{func() io.Reader { return bytes.NewReader(data) }}
		if rounds {
			inputs = append(inputs, func() io.Reader { return dribble{bytes.NewReader(data), 64 << 10} })
		}
		for i, reader := range inputs {
			counting := allocated(func() { countObjects(t, from(t, reader())) })
			replaying := allocated(func() {
				if err := from(t, reader()).Replay(input.Pass{Fields: input.ChainFields}, func(*input.Sample) error { return nil }); err != nil {
					t.Error(err)
				}
			})
			if max(counting, replaying) > limit {
				t.Errorf("rounds %v, input %d: allocated %d MB to count and %d MB to replay", rounds, i, counting>>20, replaying>>20)
			}
		}
	}
}

func TestSmallRecordingAllocatesLittle(t *testing.T) {
	if n := allocated(func() { countObjects(t, open(t, testenv.Recording("x86_64", "perf.data"))) }); n > 400<<10 {
		t.Errorf("allocated %d KB for a recording of 190 KB", n>>10)
	}
}

// build writes what a parallel build does: a parent with many mappings forks, and each child maps a little more.
func build(r recorder, n int32) {
	for i := range n {
		r.at(uint64(1+i), mmap(1, uint64(i)*page, uint64(n-i)*page, 0, "/bin/make"))
	}
	for pid := int32(2); pid < n; pid++ {
		time := uint64(n + pid)
		r.at(time, &perfdata.Fork{PID: pid, TID: pid, ParentPID: 1, ParentTID: 1})
		r.at(time, mmap(pid, uint64(pid)*page+16, 16, 0, "/bin/cc"))
		r.sample(time, pid, uint64(pid)*page+16)
	}
}

func TestForkDoesNotCopyMappings(t *testing.T) {
	const n = 10000
	rec := made(t, header(0), func(r recorder) { build(r, n) })
	var counts map[*input.Object]uint64
	if each := allocated(func() { counts = countObjects(t, rec) }) / n; each > 10<<10 {
		t.Errorf("allocated %d bytes for each process", each)
	}
	for object, samples := range counts {
		if object.Path != "/bin/cc" || samples != n-2 {
			t.Errorf("%d samples in %s", samples, object.Path)
		}
	}
}

func BenchmarkLarge(b *testing.B) {
	for _, rounds := range []bool{true, false} {
		path := writeFile(b, header(perfdata.FieldCallchain), func(r recorder) { busy(r, 2_000_000, rounds) })
		b.Run(fmt.Sprint("count/rounds=", rounds), func(b *testing.B) {
			for b.Loop() {
				countObjects(b, open(b, path))
			}
		})
		b.Run(fmt.Sprint("replay/rounds=", rounds), func(b *testing.B) {
			for b.Loop() {
				var chain []input.PC
				if err := open(b, path).Replay(input.Pass{Fields: input.ChainFields}, func(s *input.Sample) error {
					chain = s.AppendChain(chain[:0])
					return nil
				}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSmall(b *testing.B) {
	for b.Loop() {
		countObjects(b, open(b, testenv.Recording("x86_64", "perf.data")))
	}
}

func BenchmarkBuild(b *testing.B) {
	path := writeFile(b, header(0), func(r recorder) { build(r, 50000) })
	for b.Loop() {
		countObjects(b, open(b, path))
	}
}
