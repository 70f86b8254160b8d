package html

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
)

var request = profile.Request{Stacks: true, Labels: Labels, Slices: Slices}

func catalogOf(p *profile.Profile) *listing.Catalog {
	chain := disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}}
	return listing.New(p, nil, listing.Options{Chain: chain, Names: profiletest.Names(), Totals: true})
}

func element[Data any](t *testing.T, page, id string) (data Data) {
	t.Helper()
	_, text, _ := strings.Cut(page, `id="`+id+`">`)
	text, _, _ = strings.Cut(text, "<")
	unpacked := testenv.Must(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))))
	if err := json.NewDecoder(unpacked).Decode(&data); err != nil {
		t.Fatalf("%s: %v", id, err)
	}
	return data
}

func TestAnyTextIsEncodedAsTheStandardLibraryWould(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"</script>", "<!--", `"`, `\`, "\u2028", "\x00", "\xff", "\xe2\x80", "\xed\xa0\x80"}))
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(r, "text"), "")
		data := map[string]string{text: text}
		var want map[string]string
		if err := json.Unmarshal(testenv.Must(json.Marshal(data)), &want); err != nil {
			r.Fatal(err)
		}
		page := string(appendPacked(nil, "text", data))
		if got := element[map[string]string](t, page, "text"); !maps.Equal(got, want) || !utf8.Valid(appendJSON(nil, data)) {
			r.Fatalf("got %q, want %q", got, want)
		}
		if strings.Count(page, "<") != 2 {
			r.Fatalf("the element is %s", page)
		}
	})
}

func TestPageKeepsToItsLimitAndSaysHow(t *testing.T) {
	t.Setenv("DEBUGINFOD_URLS", "")
	rec := testenv.Must(perf.Open(testenv.Recording("x86_64", "perf.data")))
	defer rec.Close()
	images := load.New(rec, load.Options{Symfs: testenv.Recording("x86_64", "symfs"), BuildIDDir: t.TempDir()})
	c := catalogOf(testenv.Must(profile.Read(rec, resolve.New(images, profiletest.Names()), request)))
	write := func(limit int) string {
		var page bytes.Buffer
		testenv.Must(Write(&page, c, Options{Cover: 100, Limit: limit}))
		return page.String()
	}

	whole := write(0)
	all := element[index](t, whole, "index")
	if all.Trimmed+all.Dropped != 0 {
		t.Errorf("with no limit, %d functions are trimmed and %d dropped", all.Trimmed, all.Dropped)
	}
	fixed := len(profilePage.appendHead(nil))
	var trimmed, dropped int
	for _, limit := range []int{fixed + fixed/8, (fixed + len(whole)) / 2, len(whole)} {
		page := write(limit)
		x := element[index](t, page, "index")
		if len(page) > limit || len(x.Functions)+x.Dropped != len(all.Functions) {
			t.Fatalf("within %d bytes, the page has %d, with %d functions and %d dropped", limit, len(page), len(x.Functions), x.Dropped)
		}
		for _, f := range x.Functions {
			var samples float64
			for _, row := range element[struct{ Extra map[int]extra }](t, page, fmt.Sprint("f", f.ID)).Extra {
				if row.Cost != nil && row.Gap == 0 {
					samples += row.Cost[0][0]
				}
			}
			if samples != f.Cost[0][0] {
				t.Errorf("within %d bytes, the instructions of %s have %v of its %v samples", limit, f.Name, samples, f.Cost[0][0])
			}
		}
		trimmed += x.Trimmed
		dropped += x.Dropped
	}
	if trimmed == 0 || dropped == 0 {
		t.Errorf("the limits trimmed %d functions and dropped %d", trimmed, dropped)
	}
}

func TestPrunedTreeKeepsEachFunctionsSamples(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := profiletest.Draw(t)
		c := catalogOf(profiletest.Read(request, samples...))
		w := &writer{catalog: c}
		w.choose(w.byPriority(c.Entries))
		graph := calltree.New(c.Profile, 0, calltree.Options{Inlined: true})
		tree := w.tree(graph, rapid.IntRange(0, 30).Draw(t, "nodes"))

		want, got := map[int]uint64{}, map[int]uint64{}
		want[-1] = c.Events[0].Total.Samples
		got[-1] = 0
		for id, e := range w.entries {
			if n := e.Costs.At(0).Samples; n > 0 {
				want[id] = n
				want[-1] -= n
			}
		}
		for i, node := range tree.Cells.Node {
			got[tree.Function[node]] += tree.Cells.Samples[i]
			if int(tree.Cells.Thread[i]) >= len(tree.Threads) || int(tree.Cells.Slice[i]) >= tree.Slices {
				t.Fatalf("cell %d is outside the time lines", i)
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("the functions have %v, want %v", got, want)
		}
	})
}

func TestThreadsBeyondTheRowsShareTheLast(t *testing.T) {
	var samples []profiletest.Sample
	for tid := range int32(100) {
		samples = append(samples, profiletest.Sample{Stack: "main", Comm: "worker", TID: tid + 1, Period: uint64(tid + 1)})
	}
	var page bytes.Buffer
	testenv.Must(Write(&page, catalogOf(profiletest.Read(request, samples...)), Options{Cover: 100}))
	threads := element[timeline](t, page.String(), "tree0").Threads
	if len(threads) != 64 || threads[0].Name != "worker 100" || threads[63].Name != "37 other threads" {
		t.Errorf("the rows are %v", threads)
	}
}
