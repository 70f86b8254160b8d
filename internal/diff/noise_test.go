package diff

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/perfdata"
)

func TestStudentT(t *testing.T) {
	// From the usual tables of the two-sided test.
	for _, c := range []struct {
		level   float64
		freedom int
		want    float64
	}{{0.05, 1, 12.706}, {0.01, 2, 9.925}, {0.01, 8, 3.355}, {0.05, 30, 2.042}, {partLevel, 1e6, deviations}} {
		if got := studentT(c.level, c.freedom); math.Abs(got-c.want) > 0.001 {
			t.Errorf("%+v: got %.3f", c, got)
		}
	}
}

// poisson returns the samples that a run takes of a cost, if they come at random with a mean period.
func poisson(r *rand.Rand, cost, period float64) (a Amount) {
	for at := r.ExpFloat64(); at < cost/period; at += r.ExpFloat64() {
		a.add(Amount{Samples: 1, Period: period, squares: period * period})
	}
	return a
}

func TestSamplingNoise(t *testing.T) {
	const trials, oldPeriod = 4000, 1000
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		before, after, newPeriod float64
		least, most              float64 // the share of trials that may be called significant
	}{
		{200_000, 200_000, 1000, 0.0005, 0.007}, // 0.27% lie beyond three deviations
		{200_000, 200_000, 250, 0.0005, 0.007},
		{3000, 3000, 4000, 0, 0.01},
		{200_000, 100_000, 1000, 0.99, 1},
		{200_000, 300_000, 250, 0.99, 1},
		{0, 0, 1000, 0, 0},
	} {
		d := Diff{noise: noise{runs: [2]int{1, 1}, weights: [2]float64{oldPeriod, c.newPeriod}}}
		var significant float64
		for range trials {
			change := d.change(poisson(r, c.before, oldPeriod), poisson(r, c.after, c.newPeriod))
			if change.Significant() || math.IsNaN(change.Noise) {
				significant++
			}
		}
		if share := significant / trials; share < c.least || share > c.most {
			t.Errorf("%+v: %.2f%% of trials are significant", c, 100*share)
		}
	}
}

const samplePeriod = 250_000

// profileOf returns a profile of runs that a timer sampled for some milliseconds each.
func profileOf(runs []profile.CommandRun, sampled ...float64) *profile.Profile {
	b := profile.Builder{Metadata: profile.Metadata{CommandRuns: runs}}
	event := b.Events(input.Event{Name: "cpu-clock", Trigger: input.Timer})[0]
	location := b.Location(&resolve.Binary{Object: &input.Object{Kind: input.File, Path: "/prog"}}, 0)
	for run, ms := range sampled {
		samples := uint64(ms * 1e6 / samplePeriod)
		key := profile.Key{Location: location, Labels: b.Labels(profile.Labels{Run: int32(run + 1)}), Event: event}
		b.Add(profile.Count{Key: key, Sum: profile.Sum{Cost: profile.Cost{Samples: samples, Period: samples * samplePeriod}}})
	}
	return b.Profile()
}

func compareProfiles(t *testing.T, before, after *profile.Profile, opts Options) *Diff {
	t.Helper()
	side := func(p *profile.Profile) Side {
		return Side{Catalog: listing.New(p, nil, listing.Options{Names: new(resolve.Names)})}
	}
	d, err := Compare(side(before), side(after), opts)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// Of 100 comparisons with five runs a side, at most five may flag the total of identical programs, and 90 must find
// a change of a tenth in a steady one.
func TestSpreadBetweenRuns(t *testing.T) {
	const trials = 500
	r := rand.New(rand.NewPCG(5, 6))
	steady := func() float64 { return 1 + 0.02*r.NormFloat64() }
	wild := func() float64 { return math.Exp(0.3 * r.NormFloat64()) }
	interrupted := func() float64 { return steady() + float64(r.IntN(8)/7) }
	for _, c := range []struct {
		name        string
		speed       func() float64
		runs        [2]int
		ms, ratio   float64
		least, most float64 // the percentage of trials that may be called significant
	}{
		{"steady", steady, [2]int{5, 5}, 1000, 1, 0, 5},
		{"wild", wild, [2]int{5, 5}, 1000, 1, 0, 5},
		{"now and then interrupted", interrupted, [2]int{5, 5}, 1000, 1, 0, 5},
		{"a few samples", steady, [2]int{5, 5}, 2, 1, 0, 5},
		{"two runs", wild, [2]int{2, 2}, 1000, 1, 0, 5},
		{"uneven", wild, [2]int{3, 20}, 1000, 1, 0, 5},
		{"a lone run", wild, [2]int{1, 8}, 1000, 1, 0, 5},
		{"slower", steady, [2]int{5, 5}, 1000, 1.1, 90, 100},
		{"faster", steady, [2]int{5, 5}, 1000, 0.9, 90, 100},
		{"slower and short", steady, [2]int{5, 5}, 50, 1.1, 90, 100},
	} {
		side := func(runs int, ms float64) *profile.Profile {
			times := make([]float64, runs)
			for i := range times {
				times[i] = ms * c.speed()
			}
			return profileOf(make([]profile.CommandRun, runs), times...)
		}
		var flagged float64
		for range trials {
			if compareProfiles(t, side(c.runs[0], c.ms), side(c.runs[1], c.ms*c.ratio), Options{}).Total.Significant() {
				flagged++
			}
		}
		percent := 100 * flagged / trials
		t.Logf("%s: %.1f%%", c.name, percent)
		if percent < c.least || percent > c.most {
			t.Errorf("%s: %.1f%% of trials are significant", c.name, percent)
		}
	}
}

func TestSystemTimeStandsInForTheKernel(t *testing.T) {
	userOnly := func(run perfdata.Run) *profile.Profile {
		return profileOf([]profile.CommandRun{{Run: run, UserOnly: true}}, 500)
	}
	quick := userOnly(perfdata.Run{Timed: true, System: 10e6})
	slow := userOnly(perfdata.Run{Timed: true, System: 1000e6})
	d := compareProfiles(t, quick, slow, Options{})
	if first := d.Functions[0]; first.Name != Kernel || first.Delta() != 990e6 || d.Total.New.Period != 1500e6 || !d.Exceeds(190) || d.Exceeds(200) {
		t.Errorf("the total is %+v, and the first row %+v", d.Total, first)
	}
	for name, d := range map[string]*Diff{
		"filtered": compareProfiles(t, quick, slow, Options{Filtered: true}),
		"untimed":  compareProfiles(t, userOnly(perfdata.Run{}), slow, Options{}),
	} {
		if d.Total.Delta() != 0 || len(d.Functions) != 1 {
			t.Errorf("%s: the total is %+v", name, d.Total)
		}
	}
}

func TestEventsThatMayCountOtherThings(t *testing.T) {
	for _, c := range []struct {
		before, after string
		userOnly      bool // none of the new run's events sampled the kernel
		warns         bool
	}{
		{"cpu-clock", "cpu-clock:u", true, false},
		{"cycles:P", "cycles:Pu", true, false},
		{"cpu_core/cycles/", "cpu_core/cycles/u", true, false},
		{"cpu-clock", "cpu-clock:u", false, true},
		{"cpu-clock:k", "cpu-clock:u", true, true},
		{"cpu-clock:k", "cpu-clock:uk", false, true},
		{"cycles:G", "cycles:u", true, true},
		{"task-clock", "cpu-clock:u", true, true},
	} {
		before := profileOf(make([]profile.CommandRun, 1), 500)
		after := profileOf([]profile.CommandRun{{UserOnly: c.userOnly}}, 500)
		before.Events[0].Name, after.Events[0].Name = c.before, c.after
		if notes := strings.Join(compareProfiles(t, before, after, Options{}).Notes(), "\n"); strings.Contains(notes, "may not count") != c.warns {
			t.Errorf("%+v: got the notes %q", c, notes)
		}
	}
}

func TestLikeRuns(t *testing.T) {
	run := func(status int32) profile.CommandRun {
		return profile.CommandRun{Run: perfdata.Run{End: 1, Status: status}}
	}
	whole := profileOf([]profile.CommandRun{run(130), run(0), run(0)}, 1, 100, 102)
	whole.Snapshots = map[profile.LocationID][]findings.Snapshot{0: {{}}}
	p := LikeRuns(whole, false)
	if len(p.Snapshots) != 1 {
		t.Error("the registers went with the run")
	}
	d := compareProfiles(t, p, p, Options{})
	if d.Old.Runs() != 2 || d.Total.Old.Period != 101e6 || len(p.Notes) != 1 {
		t.Errorf("with a run that was cut short, %d are left, of %v ns, with the notes %q", d.Old.Runs(), d.Total.Old.Period, p.Notes)
	}
	one := profileOf([]profile.CommandRun{run(0), run(0), run(0)}, 100)
	if all, chosen := LikeRuns(one, false), LikeRuns(one, true); len(all.CommandRuns) != 3 || len(chosen.CommandRuns) != 1 {
		t.Errorf("%d and %d runs are left", len(all.CommandRuns), len(chosen.CommandRuns))
	}
}
