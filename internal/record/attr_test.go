package record

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestModifiersMeanWhatTheyDoToPerf(t *testing.T) {
	testenv.Root(t) // to sample the kernel
	const (
		events   = "cpu-clock:u,cpu-clock:k,cpu-clock:uk,cpu-clock:h,cpu-clock:uI,cpu-clock:uD,faults/period=7/u,software/config=1,freq=50/u"
		compared = userOnly | perfdata.AttrExcludeUser | perfdata.AttrExcludeIdle | perfdata.AttrPinned | perfdata.AttrFreq
	)
	opts := setup(t)
	opts.Events = mustParse(events)
	path := filepath.Join(t.TempDir(), "perf.data")
	testenv.Run(t, "perf", "record", "-q", "-N", "--no-bpf-event", "-F", "1000", "-o", path, "-e", events, "true")
	for i, want := range readBack(t, path).Events[:len(opts.Events)] {
		got, w := opts.attr(opts.Events[i][0], true), want.Attr
		if got.Type != w.Type || got.Config != w.Config || got.SamplePeriod != w.SamplePeriod || got.Flags&compared != w.Flags&compared {
			t.Errorf("%s: got %+v, perf has %+v", want.Name, got, w)
		}
	}
}

// A timer stands in for the processor, which must have been asked for the right thing.
func TestBranchStacksAreAskedFor(t *testing.T) {
	for _, has := range []bool{true, false} {
		opts := setup(t)
		opts.Events, opts.Branches, opts.Command = mustParse("r01c4:upp"), perfdata.BranchAnyCall, []string{"true"}
		opts.open = func(a *perfdata.Attr, at place) (int, error) {
			asked := a.Config == 0x1c4 && a.Precise() == 2 && a.SampleType&perfdata.FieldBranchStack != 0 && a.BranchSampleType == opts.Branches
			timer := *a
			if a.Type == perfdata.PMURaw {
				timer = perfdata.Attr{Type: perfdata.PMUSoftware, Flags: perfdata.AttrDisabled | userOnly | perfdata.AttrUseClockID, ClockID: a.ClockID}
				if !asked || !has {
					timer.Config = 1 << 20 // there is no such event
				}
			}
			return perfEventOpen(&timer, at)
		}
		result, err := Run(t.Context(), opts)
		if result.Wait(); has != (err == nil) || !has && !strings.Contains(err.Error(), "LBR") {
			t.Errorf("with branch stacks %v: got %v", has, err)
		}
	}
}
