package profile_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
)

func expect(t interface{ Fatalf(string, ...any) }, got []string, want ...string) {
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func merge(profiles ...*profile.Profile) *profile.Profile {
	return profile.Merge(slices.Values(profiles))
}

func TestProfileHoldsOnlyWhatWasAskedFor(t *testing.T) {
	samples := []profiletest.Sample{{Stack: "main;step+1", Period: 5, Comm: "a", TID: 7}, {Stack: "run;step+1", Period: 6, Comm: "b", TID: 7}}
	expect(t, profiletest.Describe(profiletest.Read(profile.Request{}, samples...)), "cycles  0 step+1: 2 of 11")
	expect(t, profiletest.Describe(profiletest.Read(profiletest.Everything, samples...)), "cycles a 7 main+8;step+1: 1 of 5", "cycles b 7 run+8;step+1: 1 of 6")
	unopened := profiletest.Read(profile.Request{Opens: func(*input.Object) bool { return false }}, samples...)
	expect(t, profiletest.Describe(unopened), "cycles  0 prog[15]: 2 of 11")
}

func TestMergeIsReadingThemTogetherInAnyOrder(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		a, b, c := profiletest.Draw(t), profiletest.Draw(t), profiletest.Draw(t)
		x, y, z := profiletest.Read(profiletest.Everything, a...), profiletest.Read(profiletest.Everything, b...), profiletest.Read(profiletest.Everything, c...)
		whole := profiletest.Read(profiletest.Everything, slices.Concat(a, b, c)...)
		for _, merged := range []*profile.Profile{merge(x, y, z), merge(z, merge(y, x))} {
			expect(t, profiletest.Describe(merged), profiletest.Describe(whole)...)
			if !slices.Equal(merged.Events, whole.Events) || len(merged.Functions()) != len(whole.Functions()) {
				t.Fatalf("events %v, want %v; %d functions, want %d", merged.Events, whole.Events, len(merged.Functions()), len(whole.Functions()))
			}
		}
	})
}

type noCode struct{}

func (noCode) Image(*input.Object) (*image.Image, error) { return nil, errors.New("not here") }

// One recording's lack of a build neither hides the other's code, nor is made up for by it.
func TestMergeKeepsWhatEachRecordingFound(t *testing.T) {
	found := profiletest.Read(profiletest.Everything, profiletest.Of("main 3")...)
	var b profile.Builder
	b.Events(found.Events[0].Event)
	missing := resolve.New(noCode{}, profiletest.Names()).Binary(found.Locations()[0].Binary.Object)
	b.Add(profile.Count{Key: profile.Key{Location: b.Location(missing, 3), Labels: b.Labels(profile.Labels{})}, Sum: profile.Sum{Cost: profile.Cost{Samples: 2, Period: 2}}})
	for _, merged := range []*profile.Profile{merge(found, b.Profile()), merge(b.Profile(), found)} {
		expect(t, profiletest.Describe(merged), "cycles  0 main+3: 3 of 3", "cycles  0 prog[3]: 2 of 2")
	}
}

func TestFilterAndItsComplementAddUp(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		p := profiletest.Read(profiletest.Everything, profiletest.Draw(t)...)
		before := profiletest.Describe(p)
		tid := rapid.Int32Range(1, 3).Draw(t, "kept")
		in := p.Filter(func(c *profile.Count) bool { return p.Labels[c.Labels].TID == tid })
		out := p.Filter(func(c *profile.Count) bool { return p.Labels[c.Labels].TID != tid })
		expect(t, profiletest.Describe(merge(in, out)), before...)
		expect(t, profiletest.Describe(p), before...)
		if in.Samples()+out.Samples() != p.Samples() {
			t.Fatalf("%d and %d samples of %d", in.Samples(), out.Samples(), p.Samples())
		}
	})
}

func TestCaller(t *testing.T) {
	samples := profiletest.Of("main;run;step+0 1", "main;spin<long>;malloc 2", "main;parse 4", "spin<long> 8")
	for name, want := range map[string]uint64{"main": 7, "spin": 10, "_Z4spinIlEvT_": 10, "mix": 1} {
		if got := profiletest.Read(profile.Request{Caller: name}, samples...).Samples(); got != want {
			t.Errorf("%d samples under %s, want %d", got, name, want)
		}
	}
	_, err := profiletest.TryRead(profile.Request{Caller: "parze"}, samples...)
	if notFound, ok := errors.AsType[*resolve.NotFoundError](err); !ok || !slices.Equal(notFound.Closest, []string{"parse"}) {
		t.Errorf("got %v", err)
	}
}

func TestRecursionCountsOnceForACall(t *testing.T) {
	p := profiletest.Read(profiletest.Everything, profiletest.Of("main;run;run;run;step 2", "main;run;gone 1")...)
	var calls []string
	for _, call := range p.SumCalls() {
		calls = append(calls, fmt.Sprint(p.Locations()[call.At].Name(), ">", p.Locations()[call.Callee].Name(), " ", call.Costs.Samples()))
	}
	expect(t, calls, "main>run 3", "run>run 2", "run>step 2", "run> 1")
}

func TestOnlySamplesMakeHardwarePrecise(t *testing.T) {
	for exact, want := range map[uint64]bool{0: false, 50: false, 99: true} {
		e := profile.EventSum{Event: input.Event{Trigger: input.Hardware}, Total: profile.Cost{Samples: 100}, Exact: exact}
		if e.Precise() != want {
			t.Errorf("with %d exact samples of 100, precise is %v", exact, !want)
		}
	}
}

func TestSetsOfEvents(t *testing.T) {
	event := func(group string, samples uint64) profile.EventSum {
		return profile.EventSum{Event: input.Event{Group: input.Group{Name: group}}, Total: profile.Cost{Samples: samples}}
	}
	events := []profile.EventSum{event("", 1), event("", 1), event("g", 1), event("g", 0), event("g", 1)}
	expect(t, []string{
		fmt.Sprint(profile.AsRecorded.Sets(events, false)), fmt.Sprint(profile.Together.Sets(events, true)), fmt.Sprint(profile.Apart.Sets(events, true)),
	}, "[[0] [1] [2 3 4]]", "[[0 1 2 4]]", "[[0] [1] [2] [4]]")
}
