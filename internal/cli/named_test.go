package cli

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

func TestNamedBinaryIsHeldToTheMappings(t *testing.T) {
	ran, patched := filepath.Join(t.TempDir(), "stacks"), filepath.Join(t.TempDir(), "patched")
	testenv.Run(t, "gcc", "-O2", "-no-pie", "-Wl,--build-id", "-o", ran, testenv.Recording("src", "stacks.c"))
	testenv.Run(t, "patchelf", "--set-rpath", "/opt/some/where/lib", "--output", patched, ran)
	recording := perfRecord(t, "-g", ran, "200000")
	want := chainsOf(t, "-i", recording)
	if got := chainsOf(t, "-i", recording, "--binary", patched); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %.200q, want %.200q", slices.Compact(got), slices.Compact(want))
	}
}
