package perfdata_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
	"github.com/hotasm/hotasm/perfdata"
)

// contents is a whole recording, decoded.
type contents struct {
	*perfdata.Reader
	samples []perfdata.Sample
	bodies  []perfdata.Body
	origins []perfdata.Origin
	bad     int
}

func decode(t testing.TB, r *perfdata.Reader) contents {
	t.Helper()
	defer r.Close()
	c := contents{Reader: r}
	for record, err := range r.Records() {
		if err != nil {
			t.Fatal(err)
		}
		if record.Type == perfdata.TypeSample {
			var s perfdata.Sample
			if err = r.DecodeSample(bytes.Clone(record.Data), perfdata.AllFields, &s); err == nil {
				c.samples = append(c.samples, s)
			} else {
				c.bad++
			}
		} else if body, origin, err := r.Decode(record); err != nil {
			c.bad++
		} else if body != nil {
			c.bodies, c.origins = append(c.bodies, body), append(c.origins, origin)
		}
	}
	return c
}

func read(t testing.TB, src io.Reader) contents {
	t.Helper()
	r, err := perfdata.NewReader(src)
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, r)
}

func open(t testing.TB, path string) contents {
	t.Helper()
	r, err := perfdata.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, r)
}

func load(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// checkCount reads a recording both as a file and in the small pieces that a pipe gives.
func checkCount(t *testing.T, path string, want int) {
	t.Helper()
	for _, c := range []contents{open(t, path), read(t, iotest.HalfReader(bytes.NewReader(load(t, path))))} {
		if len(c.samples) != want || c.bad != 0 || len(c.Damage()) != 0 {
			t.Errorf("%s: %d samples, want %d; %d bad records; damage %q", path, len(c.samples), want, c.bad, c.Damage())
		}
	}
}

func TestOwnRecordings(t *testing.T) {
	for name, want := range map[string]int{
		"x86_64/perf.data": 4631, "ppc64le/perf.data": 2055, "arm64/perf.data": 3190, "armhf/perf.data": 3613,
		"s390x/perf.data": 4415, "s390x/perf-pipe.data": 2078, "s390x/perf-g.data": 1894,
	} {
		checkCount(t, testenv.Recording(name), want)
	}
}

func TestCorpus(t *testing.T) {
	corpus.Each(t, func(t *testing.T, r corpus.Recording) { checkCount(t, r.Path, r.Samples) })
}

// The flags of a branch and the parts of a weight are as perf prints them.
func TestFieldsAgainstPerf(t *testing.T) {
	corpus.Each(t, func(t *testing.T, r corpus.Recording) {
		path := r.Path
		var got []string
		for _, s := range open(t, path).samples {
			for _, b := range s.Branches {
				got = append(got, fmt.Sprintf("0x%x/0x%x/%c/-/-/%d", b.From, b.To, "-MPP"[b.Flags&3], b.Flags.Cycles()))
			}
		}
		want := regexp.MustCompile(`0x\w+/0x\w+/././.\/\d+`).FindAllString(testenv.Run(t, "perf", "script", "-f", "-i", path, "-F", "brstack"), -1)
		if len(got) == 0 || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("our %d branches are not perf's %d", len(got), len(want))
		}
	}, corpus.Branches, corpus.BranchIndex)
	corpus.Each(t, func(t *testing.T, r corpus.Recording) {
		text := strings.Join(strings.Fields(testenv.Run(t, "perf", "script", "-f", "-i", r.Path, "-F", "addr,weight,ins_lat")), " ")
		for _, s := range open(t, r.Path).samples {
			if want := fmt.Sprintf("%x %d %d", s.Addr, s.Weight, s.Weight2); !strings.Contains(text, want) {
				t.Errorf("perf does not print %s", want)
			}
		}
	}, corpus.Weights)
}

func TestHeadersAgainstPerf(t *testing.T) {
	corpus.Each(t, func(t *testing.T, r corpus.Recording) {
		path := r.Path
		h := open(t, path)
		wants := []string{"os release : " + h.OSRelease + "\n", "arch : " + h.Arch + "\n", "cmdline : " + strings.Join(h.Cmdline, " ")}
		for _, e := range h.Events {
			wants = append(wants, "name = "+e.Name+",")
		}
		for _, g := range h.Groups {
			wants = append(wants, h.Events[g.Leader].Name+","+h.Events[g.Leader+g.Size-1].Name+"}")
		}
		for _, k := range h.Hybrid {
			wants = append(wants, k.PMU+" cpu list : "+k.CPUs)
		}
		for _, f := range h.BuildIDs {
			wants = append(wants, f.ID.String()+" "+f.Path)
		}
		text := testenv.Run(t, "perf", "report", "-f", "-i", path, "--header-only", "-I") + testenv.Run(t, "perf", "buildid-list", "-f", "-i", path)
		for _, want := range wants {
			if !strings.Contains(regexp.MustCompile(` +`).ReplaceAllString(text, " "), want) {
				t.Errorf("perf does not print %q", want)
			}
		}
		same(t, []bool{len(h.Groups) > 0, len(h.Hybrid) > 0}, []bool{strings.Contains(text, "# group:"), strings.Contains(text, "hybrid cpu")})
	}, corpus.Hybrid, corpus.Group, corpus.Old, corpus.Trace)
}
