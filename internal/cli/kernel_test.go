package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv/corpus"
)

func TestKcoreRecording(t *testing.T) { corpus.EachKcore(t, testKcoreRecording) }

func testKcoreRecording(t *testing.T, kcore corpus.Kcore) {
	recording := kcore.Dir
	want := map[string]uint64{}
	byModule := map[string]int{}
	for _, p := range kcore.Places {
		want[p.Function]++
		byModule[p.Module]++
	}

	doc := annotated(t, "-i", recording, "--ignore-vmlinux", "-m")
	doc.mustAddUp(t)
	got := map[string]uint64{}
	for _, f := range doc.Functions {
		if f.Image != "[vdso]" && strings.HasPrefix(f.Image, "[") {
			got[f.Name] += f.Samples[0]
		}
		for _, in := range f.Instructions {
			if strings.HasPrefix(in.Text, "call") && !strings.Contains(in.Text, "*") && in.Target.Name == "" {
				t.Errorf("%s: %s has no name", f.Name, in.Text)
			}
		}
	}
	if len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}

	// One module calls another, and the kernel.
	mustHold(t, hotasm(t, "annotate", "--stdio", "-i", recording, "-d", "[zram]").stdout, "call   zs_malloc\n", "call   __stack_chk_fail\n")
	// A per-CPU variable is not moved by KASLR.
	mustHold(t, hotasm(t, "annotate", "--stdio", "-i", recording, "_raw_spin_unlock_irq").stdout, "__preempt_count")
	mustHold(t, hotasm(t, "annotate", "-i", recording, "--no-modules").stderr, fmt.Sprint(byModule["lz4_compress"], " in [lz4_compress]: modules are turned off"))
	mustHold(t, hotasm(t, "annotate", "-i", recording, "-k", fixture("x86_64")[3]+"/opt/demo/workload").stderr,
		"workload is another build", kcore.BuildID)

	// Without the copy of kcore, samples are still summed by function.
	bare := filepath.Join(t.TempDir(), "perf.data")
	if err := os.Rename(filepath.Join(recording, "data"), bare); err != nil {
		t.Fatal(err)
	}
	r := finish(t, command(t, "annotate", "-i", bare, "--ignore-vmlinux", "--kallsyms", filepath.Join(recording, "kcore_dir", "kallsyms")))
	mustHold(t, r.stderr, "linux-image-"+kcore.Release+"-dbg", fmt.Sprint(want["_raw_spin_unlock_irqrestore"], " _raw_spin_unlock_irqrestore"))
}
