package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/image/jit/jittest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// elsewhere runs hotasm with a cache directory of its own.
func elsewhere(t *testing.T, args ...string) result {
	t.Helper()
	cmd := command(t, args...)
	cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+t.TempDir())
	return finish(t, cmd)
}

func TestPackedFixtures(t *testing.T) {
	for _, arch := range []string{"x86_64", "s390x"} {
		archive := filepath.Join(t.TempDir(), "archive")
		r := hotasm(t, append(append([]string{"pack", "-o", archive}, fixture(arch)...), workloadSource...)...)
		mustHold(t, r.stdout, "no source")
		mustHold(t, r.stderr, "[vdso]: build id")
		want := hotasm(t, append([]string{"annotate", "--stdio", "-d", "workload"}, fixture(arch)...)...).stdout
		if got := elsewhere(t, "annotate", "--stdio", "-d", "workload", "--source-map", "/usr=/usr", "-i", archive); got.stdout != want || strings.Contains(want, "sum += n->key") {
			t.Errorf("%s: the archive's listing differs, or has source: %s", arch, got.stderr)
		}

		hotasm(t, append(append([]string{"pack", "--with-source", "-o", archive}, fixture(arch)...), workloadSource...)...)
		mustHold(t, elsewhere(t, "annotate", "--stdio", "-i", archive).stdout, "sum += n->key")
	}
}

func TestPackOutlivesItsFiles(t *testing.T) {
	const spin = `__attribute__((constructor)) static void spin(void) { for (volatile int i = 0; i < 30000000; i++); }`
	for name, c := range map[string]struct {
		build, record []string
		after         func(program string)
	}{
		"split DWARF in a directory": {[]string{"-gsplit-dwarf"}, []string{"--threads"}, func(string) {}},
		"debug link and no build id": {[]string{"-Wl,--build-id=none"}, nil, func(program string) { elftest.Split(t, program, program+".dbg") }},
		"dwz": {nil, []string{"-g"}, func(program string) {
			elftest.Write(t, program+".twin", elftest.Read(t, program))
			testenv.Run(t, "dwz", "-m", program+".common", program, program+".twin")
			elftest.Split(t, program, program+".dbg")
		}},
	} {
		dir := t.TempDir()
		elftest.Write(t, dir+"/spin.c", []byte(spin))
		program := elftest.Build(t, dir+"/program", append(c.build, dir+"/spin.c")...)
		c.after(program)
		recording := perfRecord(t, append(c.record, "--", "sh", "-c", program+" || true")...)
		want := hotasm(t, "annotate", "--json", "-d", "program", "-i", recording)
		mustHold(t, want.stdout, `"function":"spin"`, "volatile int")

		archive := filepath.Join(t.TempDir(), "archive")
		hotasm(t, "pack", "--with-source", "-o", archive, recording)
		os.RemoveAll(dir)
		os.RemoveAll(recording)
		if got := elsewhere(t, "annotate", "--json", "-d", "program", "-i", archive); got != want {
			t.Errorf("%s: got %.2000v\nwant %.2000v", name, got, want)
		}
	}
}

func TestPackOverwritesNothingElse(t *testing.T) {
	precious := filepath.Join(t.TempDir(), "perf.data")
	elftest.Write(t, precious, []byte("precious"))
	r := finish(t, command(t, append([]string{"pack", "-o", precious}, fixture("x86_64")...)...))
	mustHold(t, r.stderr, precious, "not a hotasm archive")
	if r.code != 1 || string(elftest.Read(t, precious)) != "precious" {
		t.Errorf("the exit code is %d, and the file holds %.20q", r.code, elftest.Read(t, precious))
	}
}

func TestArchiveTakesMissingJITFilesFromSymfs(t *testing.T) {
	dump := jittest.New(jittest.Header{})
	dump.Load(1, 0x1000, "from_the_dump", []byte{0x90, 0xc3})
	symfs := filepath.Dir(dump.Save(t))
	const pid = 1 << 30 // which no process has
	elftest.Write(t, fmt.Sprintf("%s/perf-%d.map", symfs, pid), []byte("1800 10 from_the_map\n"))

	var data bytes.Buffer
	w := perfdata.NewPipeWriter(&data, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{
		Attr: perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTID, SamplePeriod: 1},
	}}})
	for start, path := range map[uint64]string{0x1000: "//anon", 0x9000: "/gone/jit-1.dump"} {
		w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: start, Size: 0x1000, Path: path}, perfdata.Origin{})
	}
	for _, ip := range []uint64{0x1000, 0x1800} {
		w.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, PID: pid, TID: pid, IP: ip})
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	recording := filepath.Join(t.TempDir(), "perf.data")
	elftest.Write(t, recording, data.Bytes())
	hotasm(t, "pack", "-o", recording+".tar.zst", recording)
	mustHold(t, elsewhere(t, "report", "--symfs", symfs+",flat", "-i", recording+".tar.zst").stdout, "from_the_dump", "from_the_map")
}
