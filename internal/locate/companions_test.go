package locate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// checkLines reports whether the test program's static function has its name, its line and its scope.
func checkLines(b *Binary) error {
	img := b.Image("")
	for _, f := range img.Functions() {
		if f.Name == "hidden" {
			spans, err := img.Spans(f.Addr, f.End())
			if err == nil && len(spans) > 0 && spans[0].Line == 1 && spans[0].Scope != nil && spans[0].Scope.Name == "hidden" {
				return nil
			}
			return cmp.Or(err, fmt.Errorf("hidden has the spans %v", spans))
		}
	}
	_, err := img.Spans(0, 1)
	return cmp.Or(err, fmt.Errorf("%s has no symbols", b.Path))
}

func openAndCheck(path string, opts Options) error {
	b, err := New(opts).Open(path)
	if err != nil {
		return err
	}
	return checkLines(b)
}

func TestDebugFiles(t *testing.T) {
	for _, id := range []elf.BuildID{recordedID, ""} {
		dir, extra := t.TempDir(), t.TempDir()
		path := build(t, filepath.Join(dir, "program"), id)
		debug := filepath.Join(dir, "program.dbg")
		elftest.Split(t, path, debug)
		opts := Options{DebugDirs: []string{extra + "/debug"}, Symfs: extra + "/symfs", BuildIDDir: extra + "/cache"}
		places := []string{debug, dir + "/.debug/program.dbg", extra + "/debug" + debug, extra + "/debug/program.dbg", extra + "/symfs/usr/lib/debug" + debug}
		if id != "" {
			places = append(places, byBuildID(extra+"/debug", id, ".debug"), byBuildID(extra+"/symfs/usr/lib/debug", id, ".debug"),
				byBuildID(extra+"/cache", id, "/debug"), byBuildID(extra+"/cache", id, "/elf"), extra+"/debug"+path+".debug")
		}
		at := debug
		for _, place := range places {
			if place != at {
				at = elftest.Move(t, at, place)
			}
			if err := openAndCheck(path, opts); err != nil {
				t.Errorf("id %q, at %s: %v", id, place, err)
			}
		}

		os.Remove(at)
		if id == "" {
			build(t, debug, "", "-O2")
			mentions(t, openAndCheck(path, opts), debug, "checksum", "--debug-dir")
		} else {
			build(t, debug, otherID)
			mentions(t, openAndCheck(path, opts), debug, string(otherID), string(recordedID))
		}
	}
}

func TestDwz(t *testing.T) {
	for _, flags := range [][]string{nil, {"--relative"}, {"--dwarf-5"}} {
		dir, extra := t.TempDir(), t.TempDir()
		path, common := build(t, dir+"/program", recordedID), dir+"/common.debug"
		testenv.Run(t, "dwz", append(flags, "-m", common, path, build(t, dir+"/twin", otherID))...)
		if err := openAndCheck(path, Options{}); err != nil {
			t.Errorf("%v: %v", flags, err)
		}
		elftest.Move(t, common, extra+"/common.debug")
		mentions(t, openAndCheck(path, Options{}), "common.debug", "does not exist")
		elftest.Move(t, dir+"/twin", common)
		mentions(t, openAndCheck(path, Options{}), "common.debug", "another build")
		if err := openAndCheck(path, Options{DebugDirs: []string{extra}}); err != nil {
			t.Errorf("%v, moved: %v", flags, err)
		}
	}
}

func TestSplitDWARF(t *testing.T) {
	for _, flags := range [][]string{{"-gdwarf-4"}, {"-gdwarf-5"}, {"-gdwarf-5", "-fdebug-types-section"}} {
		dir, moved := t.TempDir(), t.TempDir()
		flags = append(flags, "-gsplit-dwarf")
		path := build(t, dir+"/program", recordedID, flags...)
		dwo := testenv.File(t, dir+"/*.dwo")
		if err := openAndCheck(path, Options{}); err != nil {
			t.Errorf("%v: %v", flags, err)
		}

		path = elftest.Move(t, path, moved+"/program")
		right := elftest.Read(t, dwo)
		build(t, dir+"/program", otherID, append(flags, "-Dpair=couple")...)
		mentions(t, openAndCheck(path, Options{}), dwo, "another build")
		dwo = filepath.Join(moved, filepath.Base(dwo))
		elftest.Write(t, dwo, right)
		if err := openAndCheck(path, Options{}); err != nil {
			t.Errorf("%v, beside the binary: %v", flags, err)
		}

		if flags[0] != "-gdwarf-4" {
			continue // no packager takes all that gcc writes for version 5
		}
		testenv.Run(t, "llvm-dwp-19", "-o", path+".dwp", dwo)
		os.Remove(dwo)
		if err := openAndCheck(path, Options{}); err != nil {
			t.Errorf("%v, packaged: %v", flags, err)
		}
	}
}

func BenchmarkLibc(b *testing.B) {
	path := testenv.File(b, "/usr/lib/x86_64-linux-gnu/libc.so.6")
	for b.Loop() {
		binary, err := New(Options{}).Open(path)
		if err != nil {
			b.Fatal(err)
		}
		binary.Image("").Function(0x90000)
	}
}
