package cli

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	stored := func(name string) string { return testenv.Recording("released", name) }
	want := parseDocument(t, string(elftest.Read(t, stored("annotate.json"))))

	r := elsewhere(t, "annotate", "--json", "-i", stored("archive-1.tar.zst"))
	if got := parseDocument(t, r.stdout); !reflect.DeepEqual(got, want) || r.stderr != "" {
		t.Errorf("the archive gives %+v\n%s", got, r.stderr)
	}

	// The bare recording has its binary in the cache, and no source.
	cache := t.TempDir()
	elftest.Write(t, filepath.Join(cache, ".build-id/53/d9fc2f4e525a5323a283bc9708019ab3389ea9/elf"), elftest.Read(t, stored("tiny")))
	for _, in := range want.Functions[0].Instructions {
		in.Frames[0].Source = ""
	}
	if got := annotated(t, "-i", stored("recorded.data"), "--buildid-dir", cache); !reflect.DeepEqual(got, want) {
		t.Errorf("the recording gives %+v", got)
	}
}

func TestWarningsNameTheArchiveAndCountEachChainOnce(t *testing.T) {
	archive := testenv.Recording("released", "archive-1.tar.zst")
	// For a name that no symbol has, the recording is read twice.
	r := finish(t, command(t, "script", "-S", "absent", "-i", archive))
	mustHold(t, r.stderr, archive+": 312 of 312 call chains")
}
