package load

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
	"github.com/hotasm/hotasm/perfdata"
)

// elsewhere returns options that find nothing on this machine.
func elsewhere(t *testing.T) Options {
	t.Setenv("DEBUGINFOD_URLS", "")
	opts := Options{BuildIDDir: t.TempDir()}
	opts.Kernel.Root, opts.Kernel.IgnoreVmlinux = t.TempDir(), true
	return opts
}

// replayPlaces returns the address and the symbol of each sample in some kinds of object, as perf script has them.
func replayPlaces(t *testing.T, path string, kinds ...input.Kind) (places []string) {
	t.Helper()
	rec, err := perf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer rec.Close()
	images := New(rec, elsewhere(t))
	err = rec.Replay(input.Pass{}, func(s *input.Sample) error {
		if s.Mode != perfdata.ModeKernel || !slices.Contains(kinds, s.Site.Object.Kind) {
			return nil
		}
		img, err := images.Image(s.Site.Object)
		if err != nil {
			return err
		}
		addr, _ := img.Address(s.Site.Offset)
		f, _ := img.Function(addr)
		places = append(places, fmt.Sprintf("%x %s+%#x", s.IP, f.Name, addr-f.Addr))
		_, err = img.Code(addr, addr+1)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return places
}

func comparePlaces(t *testing.T, got, want []string) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d samples, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("sample %d is at %s, want %s", i, got[i], want[i])
		}
	}
}

func TestPlacesInKcoreRecordings(t *testing.T) {
	corpus.EachKcore(t, func(t *testing.T, k corpus.Kcore) {
		var want []string
		for _, p := range k.Places {
			want = append(want, fmt.Sprintf("%x %s+%#x", p.IP, p.Function, p.Offset))
		}
		comparePlaces(t, replayPlaces(t, k.Dir, input.Kernel, input.Module), want)
	})
}
