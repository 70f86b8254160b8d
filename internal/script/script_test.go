package script_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/script"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// names is a view of each sample as the functions of its chain, innermost first.
type names struct{}

func (names) Describe(s *script.Spot) []string { return []string{s.Name()} }

func (names) Append(dst []byte, s *script.Sample) []byte {
	for _, frame := range s.Chain {
		dst = append(append(dst, frame.Words[0]...), ' ')
	}
	return append(dst, '\n')
}

func list(opts script.Options, samples ...profiletest.Sample) (string, error) {
	data, images := profiletest.PerfData(samples...)
	rec := perf.New("made up", testenv.Must(perfdata.NewReader(bytes.NewReader(data))))
	defer rec.Close()
	opts.Fields = []script.Fields{script.IP | script.Sym | script.Chain}
	var text strings.Builder
	_, err := script.Write(&text, rec, resolve.New(images, profiletest.Names()), names{}, opts)
	return text.String(), err
}

func TestChainsAreCut(t *testing.T) {
	samples := profiletest.Of("main;run;step+0", "main;parse;malloc")
	for want, opts := range map[string]script.Options{
		"step run main \nmalloc parse main \n": {},
		"step run \nmalloc parse \n":           {MaxStack: 2},
		"step run \nmalloc parse main \n":      {StopAt: resolve.ParsePatterns("run")},
		"step \nmalloc parse main \n":          {StopAt: resolve.ParsePatterns("mix"), Inline: true},
	} {
		if got, err := list(opts, samples...); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestListsTheSamplesThatReportSums(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		samples := profiletest.Draw(t)
		caller := rapid.SampledFrom([]string{"", "run", "mix", "spin"}).Draw(t, "caller")
		symbols := resolve.ParsePatterns(rapid.SampledFrom([]string{"", "step", "malloc,spin"}).Draw(t, "symbols"))
		dsos := rapid.SampledFrom([]resolve.DSOs{nil, {"prog"}}).Draw(t, "binaries")

		p, _ := profiletest.TryRead(profile.Request{Caller: caller}, samples...)
		sums, _ := report.Build(p, &report.Query{Keys: []report.Column{report.Sym}, Symbols: symbols, DSOs: dsos})
		text, err := list(script.Options{Caller: caller, Symbols: symbols, DSOs: dsos}, samples...)
		if listed := strings.Count(text, "\n"); uint64(listed) != sums.Samples {
			t.Fatalf("%d samples are listed, and %d summed", listed, sums.Samples)
		}
		if err != nil && (text != "" || !errors.As(err, new(*resolve.NotFoundError))) {
			t.Fatal(err)
		}
	})
}
