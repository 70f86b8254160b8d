package cli

import (
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// The tests of how a page behaves are in the browsertest module. These are of what it holds.

// pageIndex is the page's list of functions. A cost has the samples and the percentage of each event.
type pageIndex struct {
	Events    []struct{ Samples float64 }
	Functions []struct {
		ID          int
		Name, Whole string
		Cost        [][2]float64
	}
	Shown, Missed, LeftOut [][2]float64
	HasSource, HasTypes    bool
}

func pageData[T any](t *testing.T, page, id string) (data T) {
	t.Helper()
	_, text, _ := strings.Cut(page, `<script type="application/json" id="`+id+`">`)
	text, _, _ = strings.Cut(text, "</script>")
	if err := json.Unmarshal([]byte(text), &data); err != nil {
		t.Fatalf("%s: %v", id, err)
	}
	return data
}

// unpacked returns a page with its compressed elements as JSON.
func unpacked(t *testing.T, page string) string {
	t.Helper()
	element := regexp.MustCompile(`gzip(" id="\w+">)([^<]*)`)
	return element.ReplaceAllStringFunc(page, func(match string) string {
		parts := element.FindStringSubmatch(match)
		packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(parts[2])))
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(packed)
		if err != nil {
			t.Fatal(err)
		}
		return "json" + parts[1] + string(text)
	})
}

func workloadPage(t *testing.T, flags ...string) string {
	t.Helper()
	return unpacked(t, hotasm(t, slices.Concat([]string{"annotate", "--html", "-"}, fixture("x86_64", flags...), workloadSource)...).stdout)
}

func TestPageAccountsForEverySample(t *testing.T) {
	doc := annotated(t, fixture("x86_64")...)
	var annotatedSamples float64
	for _, f := range doc.Functions {
		annotatedSamples += float64(f.Samples[0])
	}
	for _, cover := range []float64{50, 99, 100} {
		page := workloadPage(t, "--html-cover", strconv.Itoa(int(cover)))
		x := pageData[pageIndex](t, page, "index")
		var shown, coldest float64
		for _, f := range x.Functions {
			var sum float64
			for _, row := range pageData[struct {
				Extra map[string]struct{ Cost [][2]float64 }
			}](t, page, "f"+strconv.Itoa(f.ID)).Extra {
				if row.Cost != nil {
					sum += row.Cost[0][0]
				}
			}
			if want := float64(doc.function(t, cmp.Or(f.Whole, f.Name)).Samples[0]); sum != want || f.Cost[0][0] != want {
				t.Errorf("%s has %v samples and its rows %v, want %v", f.Name, f.Cost[0][0], sum, want)
			}
			shown, coldest = shown+sum, sum
		}
		if need := cover / 100 * annotatedSamples; shown < need || shown-coldest >= need {
			t.Errorf("covering %v%% of %v samples takes %v, with %v in the last function", cover, annotatedSamples, shown, coldest)
		}
		if x.Shown[0][0] != shown || x.LeftOut[0][0] != annotatedSamples-shown || x.Missed[0][0] != x.Events[0].Samples-annotatedSamples {
			t.Errorf("shown %v, left out %v and missed %v, of %v", x.Shown, x.LeftOut, x.Missed, x.Events)
		}
	}
}

func TestPageHoldsOnlyTheSourceThatItNeeds(t *testing.T) {
	page := workloadPage(t, "-s", "hash_loop")
	mustHold(t, page, "h = mix(h, i);", "static inline unsigned rotate(unsigned x, int r)")
	for _, other := range []string{"return sum;", "update_global", "atof("} {
		if strings.Contains(page, other) {
			t.Errorf("the page of hash_loop holds %q", other)
		}
	}
	if x := pageData[pageIndex](t, workloadPage(t), "index"); !x.HasSource || !x.HasTypes {
		t.Errorf("by default, source is %v and types are %v", x.HasSource, x.HasTypes)
	}
	for _, flags := range [][]string{{"--no-source"}, {"--no-source", "-l"}} {
		page = workloadPage(t, flags...)
		if x := pageData[pageIndex](t, page, "index"); x.HasSource || x.HasTypes || strings.Contains(page, "mix(h") || strings.Contains(page, "struct node") {
			t.Errorf("with %s the page holds source or types", flags)
		}
	}
}

func TestPageHasBranchStatistics(t *testing.T) {
	const base, loopStart, loopEnd = 0x555555554000, 0x13b0, 0x13cc // of walk_list
	back := perfdata.Branch{From: base + loopEnd, To: base + loopStart, Flags: perfdata.Mispredicted}
	recording := synthesize(t, testenv.Recording("x86_64", "symfs", "opt", "demo", "workload"), base,
		perfdata.Attr{SampleType: perfdata.FieldBranchStack, BranchSampleType: perfdata.BranchAny},
		[]perfdata.Sample{{IP: back.To, Branches: []perfdata.Branch{back, back, back}}})
	mustHold(t, unpacked(t, hotasm(t, "-i", recording, "--html", "-").stdout), `"branch":"block ran 2×`, "taken 100.0%, mispredicted 100.0%")
}

func TestPageIsWrittenWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	recording, link, page := filepath.Join(dir, "perf.data"), filepath.Join(dir, "link"), filepath.Join(dir, "page.html")
	copyText(t, testenv.Recording("x86_64", "perf.data"), recording)
	original, _ := os.ReadFile(recording)
	if err := os.Symlink(recording, link); err != nil {
		t.Fatal(err)
	}
	run := func(flags ...string) result {
		cmd := command(t, append([]string{"annotate", "--symfs", testenv.Recording("x86_64", "symfs")}, flags...)...)
		stdin, _ := os.Open(recording)
		defer stdin.Close()
		cmd.Stdin = stdin
		return finish(t, cmd)
	}
	if r := run("-i", recording, "--html", page); r.code != 0 || r.stdout != "" {
		t.Fatalf("%+v", r)
	}
	written, _ := os.ReadFile(page)
	mustHold(t, unpacked(t, string(written)), "walk_list")

	for want, flags := range map[string][]string{
		"perf.data is a recording": {"-i", recording, "--html", recording},
		"is a recording":           {"-i", recording, "--html", link},
		"is being read":            {"-i", "-", "--html", recording},
		"not a regular file":       {"-i", recording, "--html", dir},
		"cannot write":             {"-i", recording, "--html", filepath.Join(dir, "absent", "page.html")},
		"is named absent":          {"-i", recording, "--html", page, "-s", "absent"},
	} {
		if r := run(flags...); r.code != 1 || !strings.Contains(r.stderr, want) {
			t.Errorf("%v: %+v, want %q", flags, r, want)
		}
	}
	recordingNow, _ := os.ReadFile(recording)
	pageNow, _ := os.ReadFile(page)
	if left, _ := os.ReadDir(dir); !slices.Equal(recordingNow, original) || !slices.Equal(pageNow, written) || len(left) != 3 {
		t.Errorf("failed runs changed the files: %v", left)
	}
}
