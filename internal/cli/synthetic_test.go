package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// synthesize writes a recording of a process that has a program's file mapped, whole, at base. It stands in for
// hardware that the test machine need not have.
func synthesize(t *testing.T, program string, base uint64, attr perfdata.Attr, samples []perfdata.Sample) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "perf.data")
	f, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	attr.SampleType |= perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldPeriod
	w := perfdata.NewWriter(f, &perfdata.Header{Events: []*perfdata.Event{{Attr: attr}}})
	_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: base, Size: 0x4000, Path: program}, perfdata.Origin{})
	for _, s := range samples {
		s.Mode, s.PID, s.TID, s.Period = perfdata.ModeUser, 1, 1, 1
		_ = w.WriteSample(&s)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDataTypesOnThreeArchitectures(t *testing.T) {
	for _, arch := range []string{"x86_64", "arm64", "ppc64le"} {
		doc := annotated(t, fixture(arch, "--code-with-type", "--disassembler", "builtin")...)
		for name, want := range map[string][]string{
			"walk_list":     {"struct node flags", "struct node key", "struct node next", "struct node visits", "struct node weight"},
			"update_global": {"long unsigned int ", "struct stats calls", "struct stats max"},
		} {
			var got []string
			for _, in := range doc.function(t, name).Instructions {
				got = append(got, in.Data.Type+" "+in.Data.Field)
			}
			for _, field := range want {
				if !slices.Contains(got, field) {
					t.Errorf("%s: %s touches %q, but not %s", arch, name, got, field)
				}
			}
		}
	}
}

func TestMemorySamples(t *testing.T) {
	const base, loadKey, testFlags = 0x555555554000, 0x13b0, 0x13b4
	program := testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")
	var stats uint64
	for _, in := range parseDocument(t, hotasm(t, "disasm", "--json", program, "update_global").stdout).Functions[0].Instructions {
		if in.Target.Name == "stats" {
			stats = uint64(in.Target.Address)
		}
	}
	// The data address overrules the instruction, which here has been handed a global as if it were a node.
	recording := synthesize(t, program, base, perfdata.Attr{Type: perfdata.PMURaw, SampleType: perfdata.FieldAddr | perfdata.FieldWeight}, []perfdata.Sample{
		{IP: base + loadKey, ExactIP: true, Addr: 0x7f0000000008, Weight: 100},
		{IP: base + loadKey, ExactIP: true, Addr: 0x7f0000000048, Weight: 300},
		{IP: base + testFlags, ExactIP: true, Addr: 0x7f0000000014, Weight: 5},
		{IP: base + testFlags, Addr: 0x7f0000000014, Weight: 50},
		{IP: base + loadKey, ExactIP: true, Addr: base + stats + 8, Weight: 7},
	})
	for skid, want := range map[string]string{"auto": "key 2 200, flags 2 27.5, sum 1 7", "1": "key 3 150, flags 1 5, sum 1 7"} {
		var doc struct {
			Types []struct {
				Members []struct {
					Name    string
					Samples []json.Number
					Latency float64
				}
			}
		}
		if err := json.Unmarshal([]byte(hotasm(t, "-i", recording, "--data-type", "--json", "--skid", skid).stdout), &doc); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, use := range doc.Types {
			for _, m := range use.Members {
				if m.Latency > 0 {
					got = append(got, fmt.Sprint(m.Name, " ", m.Samples[0], " ", m.Latency))
				}
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("--skid=%s: got %q, want %s", skid, got, want)
		}
	}
	mustHold(t, hotasm(t, "-i", recording, "--data-type").stdout, "approximate", "latency 200")
}

func TestEachTypeAtOneAddressHasItsOwnGraph(t *testing.T) {
	const base, testFlags = 0x555555554000, 0x13b4
	program := testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")
	// The exact sample stays on the access to flags, and the other is blamed on that to key.
	late := perfdata.Sample{IP: base + testFlags, Callchain: []uint64{base + testFlags}}
	exact := late
	exact.ExactIP = true
	recording := synthesize(t, program, base, perfdata.Attr{SampleType: perfdata.FieldCallchain}, []perfdata.Sample{late, exact})
	out := hotasm(t, "report", "-i", recording, "--trust-files", "--stdio", "--skid=1", "--no-inline", "-s", "typeoff", "-g", "folded,0,count").stdout
	mustHold(t, out, "(key)\n1 walk_list\n", "(flags)\n1 walk_list\n")
}

func TestTypesThatDifferOnlyInTheirMembersHaveOneOrder(t *testing.T) {
	const base, units = 0x555555554000, 6
	program := filepath.Join(t.TempDir(), "program")
	args := []string{"-O1", "-g", "-fcf-protection=none", "-fpie", "-pie", "-o", program}
	var want []string
	for n := range units {
		path := fmt.Sprintf("%s%d.c", program, n)
		text := fmt.Sprintf("struct s { long m%d; }; long get%d(struct s *p) { return p->m%[1]d; } __attribute__((weak)) int main(void) {}\n", n, n)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
		want = append(want, fmt.Sprintf("m%d;", n))
	}
	testenv.Run(t, "gcc", args...)
	var samples []perfdata.Sample
	for _, f := range parseDocument(t, hotasm(t, "disasm", "--json", program).stdout).Functions {
		if strings.HasPrefix(f.Name, "get") {
			samples = append(samples, perfdata.Sample{IP: base + uint64(f.Instructions[0].Address)})
		}
	}
	out := hotasm(t, "--data-type", "--stdio", "--trust-files", "-i", synthesize(t, program, base, perfdata.Attr{}, samples)).stdout
	if got := regexp.MustCompile(`m\d;`).FindAllString(out, -1); !slices.Equal(got, want) {
		t.Errorf("the members come as %q:\n%s", got, out)
	}
}
