package cli

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
)

func TestKcoreRecording(t *testing.T) {
	dir := t.TempDir()
	testenv.Run(t, "tar", "-xf", testenv.Outside(t, "x86_64", "perf-kcore.data.tar.xz"), "-C", dir)
	recording := filepath.Join(dir, "perf-kcore.data")
	report, err := os.ReadFile(testenv.Outside(t, "x86_64", "report-kcore.txt"))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]uint64{}
	for _, row := range regexp.MustCompile(`(\d+) +\S+ +\[k\] (\S+)`).FindAllStringSubmatch(string(report), -1) {
		n, _ := strconv.ParseUint(row[1], 10, 64)
		want[row[2]] += n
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
	if len(want) < 400 || !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}

	// One module calls another, and the kernel.
	mustHold(t, hotasm(t, "annotate", "--stdio", "-i", recording, "-d", "[zram]").stdout, "call   zs_malloc\n", "call   __stack_chk_fail\n")
	// A per-CPU variable is not moved by KASLR.
	mustHold(t, hotasm(t, "annotate", "--stdio", "-i", recording, "_raw_spin_unlock_irq").stdout, "__preempt_count")
	mustHold(t, hotasm(t, "annotate", "-i", recording, "--no-modules").stderr, "1593 in [lz4_compress]: modules are turned off")
	mustHold(t, hotasm(t, "annotate", "-i", recording, "-k", fixture("x86_64")[3]+"/opt/demo/workload").stderr,
		"workload is another build", "53a8cc44b80a737d9a8db8f60d38dd04cc7892f7")

	// Without the copy of kcore, samples are still summed by function.
	bare := filepath.Join(dir, "perf.data")
	if err := os.Rename(filepath.Join(recording, "data"), bare); err != nil {
		t.Fatal(err)
	}
	r := finish(t, command(t, "annotate", "-i", bare, "--ignore-vmlinux", "--kallsyms", filepath.Join(recording, "kcore_dir", "kallsyms")))
	mustHold(t, r.stderr, "linux-image-6.1.0-60-cloud-amd64-dbg", "292 _raw_spin_unlock_irqrestore")
}
