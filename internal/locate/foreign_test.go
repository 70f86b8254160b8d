package locate

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestForeignNamesReachNoFiles(t *testing.T) {
	private, archive := t.TempDir(), t.TempDir()
	secret := build(t, private+"/secret", otherID, "-gsplit-dwarf", "-gdwarf-5")
	dwo := testenv.File(t, private+"/*.dwo")
	const unitIDAt = 12
	unit := binary.NativeEndian.Uint64(testenv.Must(testenv.Must(elf.Open(dwo)).Section(".debug_info.dwo"))[unitIDAt:])
	elftest.Write(t, private+"/sent.dwp", elftest.Read(t, secret))
	sent := build(t, archive+private+"/sent", "", "-g0")
	testenv.Run(t, "objcopy", "--add-gnu-debuglink="+secret, sent)

	for name, find := range map[string]func(*Finder, *Binary) (*elf.File, error){
		"debug link": func(_ *Finder, b *Binary) (*elf.File, error) { return b.DebugFile() },
		"dwp":        func(_ *Finder, b *Binary) (*elf.File, error) { return b.DWP() },
		"dwo":        func(_ *Finder, b *Binary) (*elf.File, error) { return b.DWO(dwo, "/", unit) },
		"dwz":        func(_ *Finder, b *Binary) (*elf.File, error) { return b.Supplement(b.File, secret, "") },
		"dwz, by dots": func(_ *Finder, b *Binary) (*elf.File, error) {
			return b.Supplement(b.File, strings.Repeat("../", 30)+secret, "")
		},
		"module": func(f *Finder, _ *Binary) (*elf.File, error) {
			b, err := f.First(Want{}, []string{secret}, func(*elf.File) error { return nil })
			if b == nil {
				return nil, err
			}
			return b.File, err
		},
	} {
		for _, c := range []struct {
			opts  Options
			found bool
		}{{Options{}, true}, {Options{Foreign: true}, false}, {Options{Foreign: true, DebugDirs: []string{private}}, true}} {
			c.opts.Symfs = archive
			finder := New(c.opts)
			file, err := find(finder, testenv.Must(finder.Find(Want{Path: private + "/sent"})))
			if (file != nil) != c.found {
				t.Errorf("%s with %+v: found %v: %v", name, c.opts, file != nil, err)
			}
		}
	}

	finder := New(Options{Foreign: true, Symfs: archive})
	if _, err := finder.Find(Want{Path: secret, BuildID: otherID}); err != nil {
		t.Errorf("a build id does not vouch for a file: %v", err)
	}
	for _, id := range []elf.BuildID{"", recordedID} {
		if _, err := finder.Find(Want{Path: secret, BuildID: id}); err == nil || strings.Contains(err.Error(), string(otherID)) {
			t.Errorf("with the id %q: %v", id, err)
		}
	}
}
