package perfdata_test

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hotasm/hotasm/internal/testenv"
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

func TestPublicRecordings(t *testing.T) {
	table := strings.Fields(string(load(t, testenv.Outside(t, "public", "samples.tsv"))))[2:]
	for ; len(table) > 0; table = table[2:] {
		want, _ := strconv.Atoi(table[1])
		checkCount(t, testenv.Outside(t, "public", table[0]), want)
	}
}
