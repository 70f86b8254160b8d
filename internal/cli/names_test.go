package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestCommandsAgreeOnNames(t *testing.T) {
	program := build(t, "g++", "-O2", "-g", "-fno-omit-frame-pointer", "testdata/names.cc")
	input := []string{"-i", perfRecord(t, "-g", "-F", "9999", "--", program)}
	with := func(args ...string) []string { return slices.Concat(args, input) }
	listed := func(flags ...string) uint64 {
		return uint64(strings.Count(hotasm(t, with(append([]string{"script", "-G"}, flags...)...)...).stdout, "\n"))
	}
	reported := func(flags ...string) (samples uint64) {
		self, _ := byFunction(t, with(flags...)...)
		for _, n := range self {
			samples += n
		}
		return samples
	}
	annotate := func(flags ...string) (samples uint64) {
		for _, f := range annotated(t, with(flags...)...).Functions {
			samples += f.Samples[0]
		}
		return samples
	}

	bySymbol, _ := byFunction(t, input...)
	if bySymbol["grab"] == 0 || bySymbol["Arena::grab"] == 0 || bySymbol["Arena::reserve"] == 0 || bySymbol["work"] == 0 {
		t.Fatalf("too few samples: %v", bySymbol)
	}
	step := annotate("-s", "step")
	if unblamed := annotate("-s", "step", "--skid=0"); step == unblamed || listed("--caller", "step", "--skid=0") != unblamed {
		t.Errorf("step causes %d samples, and %d land in it", step, unblamed)
	}
	for name, want := range map[string]uint64{"grab": bySymbol["grab"], "Arena::grab": bySymbol["Arena::grab"], "reserve": bySymbol["Arena::reserve"], "step": step} {
		got := []uint64{annotate("-s", name), reported("-S", name), listed("-S", name), reported("--caller", name), listed("--caller", name)}
		if slices.Min(got) != want || slices.Max(got) != want {
			t.Errorf("%s has %d samples, but annotate -s, -S in report and script, and --caller in both, have %d", name, want, got)
		}
	}

	// -S keeps to a symbol that has samples, as in perf.
	if copies := annotate("-s", "work"); copies <= bySymbol["work"] || listed("--caller", "work") != copies || listed("-S", "work") != bySymbol["work"] {
		t.Errorf("work has %d samples, and %d with its copies", bySymbol["work"], copies)
	}
	if want := bySymbol["grab"] + bySymbol["Arena::reserve"] + step; listed("-S", "grab,reserve,step") != want || reported("-S", "grab,reserve,step") != want {
		t.Errorf("a list of names does not have the %d samples of its parts", want)
	}

	// Under host, work has only copies.
	under := annotate("-s", "work") - bySymbol["work"] + step
	if flags := []string{"--caller", "host", "-S", "work,step"}; listed(flags...) != under || reported(flags...) != under {
		t.Errorf("script has %d samples of work and step under host, and report %d, want %d", listed(flags...), reported(flags...), under)
	}
	elsewhere := finish(t, command(t, with("script", "--caller", "grab", "--dsos", "ld-linux-x86-64.so.2,libc.so.6")...))
	mustHold(t, elsewhere.stderr, "none that pass the filters")

	for chain := range strings.SplitSeq(hotasm(t, with("script", "--stop-bt", "step")...).stdout, "\n\n") {
		if strings.Contains(chain, " step") && strings.Contains(chain, " main") {
			t.Fatalf("this goes on past an inlined function:\n%s", chain)
		}
	}
	mustHold(t, hotasm(t, with("script", "--stop-bt", "stpe")...).stderr, "no listed call chain reaches stpe")

	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{
		"script -S grab -i", "script --caller grab -i", "report -S grab -i", "report --caller grab -i", "-s grab -i", "--caller grab -i",
		"explain --caller grab -i", "diff --caller grab " + input[1],
	} {
		mustHold(t, finish(t, command(t, append(strings.Fields(args), input[1])...)).stderr, program+" does not exist")
	}
}
