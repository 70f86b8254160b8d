package load_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/jit/jittest"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// jitSite is the site of a sample, with its image or the reason for there being none.
type jitSite struct {
	input.Site
	image    *image.Image
	err      error
	function image.Symbol
}

func jitSites(t *testing.T, path, symfs string) (all []jitSite) {
	t.Helper()
	rec, err := perf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer rec.Close()
	var sites []input.Site
	err = rec.Replay(input.Pass{Files: locate.Options{Symfs: symfs}}, func(s *input.Sample) error {
		sites = append(sites, s.Site)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	loader := load.New(rec, load.Options{Symfs: symfs})
	for _, c := range sites {
		if c.Object.Kind != input.JIT && c.Object.Kind != input.Anonymous && !strings.Contains(c.Object.Path, "/jitted-") {
			continue
		}
		s := jitSite{Site: c}
		if s.image, s.err = loader.Image(c.Object); s.err == nil {
			addr, _ := s.image.Address(c.Offset)
			s.function, _ = s.image.Function(addr)
		}
		all = append(all, s)
	}
	return all
}

// byInstruction sums samples by function and place in it, with the first byte there.
func byInstruction(t *testing.T, sites []jitSite) map[string]uint64 {
	t.Helper()
	sums := map[string]uint64{}
	for _, s := range sites {
		if s.err != nil {
			t.Fatal(s.err)
		}
		addr, _ := s.image.Address(s.Offset)
		code, err := s.image.Code(s.function.Addr, s.function.End())
		if err != nil {
			t.Fatal(err)
		}
		sums[fmt.Sprintf("%s+%x %x", s.function.Name, uint64(addr-s.function.Addr), code.Bytes[addr-code.Addr])]++
	}
	return sums
}

func TestNode(t *testing.T) {
	dir, script := t.TempDir(), testenv.Repo("internal", "load", "testdata", "hot.js")
	recording, injected := filepath.Join(dir, "perf.data"), filepath.Join(dir, "injected.data")
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "perf"), "record", "-qN", "--no-bpf-event", "-k", "mono", "-e", "cpu-clock:u",
		"-o", recording, testenv.Tool(t, "node"), "--perf-prof", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		testenv.Missing(t, fmt.Sprintf("leave to run perf record: %v: %s", err, out))
	}

	sites := jitSites(t, recording, "")
	var all, inLoop uint64
	for _, s := range sites {
		all++
		if s.err != nil || !strings.Contains(s.function.Name, "spin") {
			continue
		}
		spans, _ := s.image.Spans(disasm.Addr(s.Offset), disasm.Addr(s.Offset)+1)
		if len(spans) == 1 && spans[0].File.Path == script && spans[0].Line >= 3 && spans[0].Line <= 4 {
			inLoop++
		}
	}
	if inLoop <= all/2 {
		t.Errorf("%d of %d samples in compiled code are on the lines of the loop", inLoop, all)
	}

	// perf's own conversion must lead to the same instructions. It keeps a copy of each function in its cache.
	testenv.Run(t, "perf", "--buildid-dir", filepath.Join(dir, "cache"), "inject", "--jit", "-i", recording, "-o", injected)
	want := byInstruction(t, jitSites(t, injected, ""))
	for instruction, n := range byInstruction(t, sites) {
		if want[instruction] != n {
			t.Errorf("%s has %d samples, and %d after perf inject", instruction, n, want[instruction])
		}
	}
}

func TestReasonsForJITCode(t *testing.T) {
	dump := jittest.New(jittest.Header{})
	dump.Load(1, 0x1000, "old", []byte{1})
	dump.Load(2, 0x1000, "new", []byte{2})
	symfs := filepath.Dir(dump.Save(t))
	if err := os.WriteFile(filepath.Join(symfs, "perf-2.map"), []byte("1000 10 named\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := os.Create(filepath.Join(symfs, "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	w := perfdata.NewWriter(f, &perfdata.Header{Events: []*perfdata.Event{{Attr: perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTID}}}})
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, Size: 1, Path: "/jit-1.dump"}, perfdata.Origin{})
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 3, Size: 1, Path: "/jit-3.dump"}, perfdata.Origin{})
	wants := []string{1: "clock is not the jitdump's; record with -k mono", "named: " + symfs + "/perf-2.map gives names but holds no code", "jit-3.dump does not exist", "anonymous memory"}
	for pid := int32(1); int(pid) < len(wants); pid++ {
		w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, Start: 0x1000, Size: 0x1000, Path: "//anon"}, perfdata.Origin{})
		w.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, PID: pid, IP: 0x1000})
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	sites := jitSites(t, f.Name(), symfs+",flat")
	for _, s := range sites {
		if s.err == nil {
			_, s.err = s.image.Code(s.function.Addr, s.function.End())
		}
		if got := fmt.Sprint(s.function.Name, ": ", s.err); !strings.Contains(got, wants[s.Object.PID]) {
			t.Errorf("got %q, want %q", got, wants[s.Object.PID])
		}
	}
	if len(sites) != len(wants)-1 {
		t.Errorf("got %d sites", len(sites))
	}
}
