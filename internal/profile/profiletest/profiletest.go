// Package profiletest makes profiles of a made-up machine, so that a test of a query needs no file and no subprocess.
//
// The machine has these functions:
//
//	/bin/prog      main run step parse spin<long>   the first two instructions of step are an inlined mix
//	/lib/libc.so   memcpy malloc
//	[kernel]       schedule read                    with names, but no code
//	/lib/gone.so   gone                             not found at all
package profiletest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
)

// Sample is some samples that are alike.
type Sample struct {
	// Stack has the functions, root first, as in main;run;step. The last may say which of its first four
	// instructions was sampled, as in step+2. The default is the last of those.
	Stack  string
	Count  uint64 // zero is one
	Period uint64 // of them all
	Event  int
	Comm   string
	TID    int32
	Time   uint64
}

// Of returns a sample for each line of the form "main;run;step 12", with a period of one each.
func Of(lines ...string) (samples []Sample) {
	for _, line := range lines {
		stack, count, _ := strings.Cut(line, " ")
		n := testenv.Must(strconv.ParseUint(cmp.Or(count, "1"), 10, 64))
		samples = append(samples, Sample{Stack: stack, Count: n, Period: n})
	}
	return samples
}

// Everything is a request for all that the samples hold.
var Everything = profile.Request{Stacks: true, Labels: profile.ByComm | profile.ByThread}

// Read returns the profile of some samples. Their events are cycles, and misses if any has the number 1.
func Read(request profile.Request, samples ...Sample) *profile.Profile {
	return testenv.Must(TryRead(request, samples...))
}

// TryRead is [Read] for a request that may fail.
func TryRead(request profile.Request, samples ...Sample) (*profile.Profile, error) {
	rec := newRecording(samples)
	return profile.Read(rec, resolve.New(rec, Names()), request)
}

// Names returns the usual way to spell names.
func Names() *resolve.Names { return &resolve.Names{Naming: image.Naming{Demangle: true}} }

// Draw returns arbitrary samples of two events.
func Draw(t *rapid.T) []Sample {
	var functions []string
	for _, b := range binaries {
		functions = append(functions, b.functions...)
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Sample {
		stack := rapid.SliceOfN(rapid.SampledFrom(functions), 1, 6).Draw(t, "stack")
		return Sample{
			Stack:  fmt.Sprintf("%s+%d", strings.Join(stack, ";"), rapid.IntRange(0, 3).Draw(t, "instruction")),
			Count:  rapid.Uint64Range(1, 3).Draw(t, "count"),
			Period: rapid.Uint64Range(0, 1000).Draw(t, "period"),
			Event:  rapid.IntRange(0, 1).Draw(t, "event"),
			Comm:   rapid.SampledFrom([]string{"server", "worker"}).Draw(t, "comm"),
			TID:    rapid.Int32Range(1, 3).Draw(t, "tid"),
		}
	}), 1, 40).Draw(t, "samples")
}

// Describe returns a line for each count of a profile, sorted, such as "cycles worker 2 main+8;run+3: 4 of 400".
func Describe(p *profile.Profile) (lines []string) {
	name := func(id profile.LocationID) string {
		l := &p.Locations()[id]
		if l.Function == nil {
			return l.Bare()
		}
		return fmt.Sprintf("%s+%d", l.Name(), l.Within())
	}
	for _, count := range p.Counts {
		stack := name(count.Location)
		for call := range p.Calls(count.Callers) {
			stack = name(call) + ";" + stack
		}
		labels := p.Labels[count.Labels]
		lines = append(lines, fmt.Sprintf("%s %s %d %s: %d of %d", p.Events[count.Event].Name, labels.Comm, labels.TID, stack, count.Samples, count.Period))
	}
	slices.Sort(lines)
	return lines
}
