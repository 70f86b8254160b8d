package resolve_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

type noImages struct{}

func (noImages) Image(*input.Object) (*image.Image, error) { return nil, errors.ErrUnsupported }

// repeating returns a recording of the same few chains, in processes that fork, exec and map other files under them.
func repeating(t *testing.T) *perf.Recording {
	const page, pages, processes = 0x1000, 3, 3
	var pipe bytes.Buffer
	w := perfdata.NewPipeWriter(&pipe, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{Attr: perfdata.Attr{
		SampleType: perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime | perfdata.FieldCallchain,
		Flags:      perfdata.AttrSampleIDAll,
	}}}})
	random := rand.New(rand.NewPCG(1, 2))
	address := func() uint64 { return page*(1+random.Uint64N(pages)) + 8 }
	for time := uint64(1); time < 20000; time++ {
		pid, parent := 1+random.Int32N(processes), 1+random.Int32N(processes)
		origin := perfdata.Origin{PID: pid, TID: pid, Time: time}
		switch n := random.IntN(1000); {
		case n == 0:
			w.Write(&perfdata.Comm{PID: pid, TID: pid, Exec: true}, origin)
		case n == 1:
			w.Write(&perfdata.Fork{PID: pid, TID: pid, ParentPID: parent, ParentTID: parent}, origin)
		case n < 10:
			path := "/" + string('a'+random.Int32N(4))
			w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: address() - 8, Size: page, Path: path}, origin)
		default:
			s := perfdata.Sample{Mode: perfdata.ModeUser, PID: pid, TID: pid, Time: time, IP: address()}
			s.Callchain = []uint64{perfdata.ContextUser, s.IP, address()}
			if n < 100 {
				s.Mode, s.IP = perfdata.ModeKernel, 1<<63+address()
			}
			if n < 50 { // the others are as with --user-callchains
				s.Callchain = slices.Insert(s.Callchain, 0, perfdata.ContextKernel, s.IP, 1<<63)
			}
			w.WriteSample(&s)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	rec := perf.New("made", testenv.Must(perfdata.NewReader(&pipe)))
	t.Cleanup(rec.Close)
	return rec
}

func TestRememberedChainsAreThoseOfANewWalker(t *testing.T) {
	r := resolve.New(noImages{}, nil)
	walker := r.NewWalker()
	var numbered [][]input.PC
	recalled := 0
	err := repeating(t).Replay(input.Pass{Fields: input.ChainFields}, func(s *input.Sample) error {
		want := resolve.CallersOf(s, r.NewWalker().AppendChain(nil, s))
		got, number := walker.Callers(s)
		if !slices.Equal(got, want) {
			t.Fatalf("at time %d: got %v, want %v", s.Time, got, want)
		}
		switch {
		case number == nil:
		case *number == 0:
			numbered = append(numbered, want)
			*number = int32(len(numbered))
		case !slices.Equal(numbered[*number-1], want):
			t.Fatalf("at time %d: %v has the number of %v", s.Time, want, numbered[*number-1])
		default:
			recalled++
		}
		return nil
	})
	if err != nil || recalled < 5000 {
		t.Errorf("%d numbers were recalled: %v", recalled, err)
	}
}

// unlinked is a process as if its link register had not been recorded.
type unlinked struct {
	input.Context
	input.Process
}

func (p unlinked) SplitChain(chain []input.PC, t *input.Thread) []input.PC {
	chain = p.Process.SplitChain(chain, t)
	t.Registers.Clear()
	return chain
}

func TestRememberedChainsDependOnTheLinkRegister(t *testing.T) {
	rec := testenv.Must(perf.Open(testenv.Recording("stacks/arm64", "perf-fp.data.xz")))
	defer rec.Close()
	r := resolve.New(load.New(rec, load.Options{Symfs: testenv.Recording("stacks/arm64", "symfs"), BuildIDDir: t.TempDir()}), new(resolve.Names))
	walker := r.NewWalker()
	check := func(s *input.Sample) []input.PC {
		got, want := walker.AppendChain(nil, s), r.NewWalker().AppendChain(nil, s)
		if !slices.Equal(got, want) {
			t.Fatalf("at time %d: got %v, want %v", s.Time, got, want)
		}
		return got
	}
	differing := 0
	err := rec.Replay(input.Pass{Fields: input.ChainFields}, func(s *input.Sample) error {
		other := *s
		other.Context = unlinked{s.Context, s.Context.(input.Process)}
		with, without := check(s), check(&other)
		if !slices.Equal(with, without) {
			differing++
		}
		return nil
	})
	if err != nil || differing == 0 {
		t.Errorf("the register made a difference to %d chains: %v", differing, err)
	}
}
