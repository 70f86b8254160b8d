package record

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// someUnits describes two kinds of core, as sysfs would.
func someUnits(t testing.TB) pmus {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"cpu/type": "4", "cpu/cpus": "0-1", "atom/type": "10", "atom/cpus": "2", "ibs/type": "11",
		"cpu/format/event": "config:0-7,32-35", "cpu/format/umask": "config:8-15", "cpu/format/inv": "config:23", "cpu/format/ldlat": "config1:0-15",
		"cpu/events/mem-loads": "event=0xcd,umask=0x1,ldlat=3",
	} {
		elftest.Write(t, filepath.Join(dir, name), []byte(text+"\n"))
	}
	return pmus(dir)
}

func TestParseEvents(t *testing.T) {
	units := someUnits(t)
	for list, want := range map[string]string{
		"cycles":                          "[cycles 0:0:0 p0-3]",
		"CPU-cycles:upp, cs":              "[cycles:u 0:0:0 p2-2][context-switches 1:3:0 p0-0]",
		"branch-misses:P":                 "[branch-misses 0:5:0 p0-3]",
		"task-clock:pp":                   "[task-clock 1:1:0 p0-0]",
		"llc-load-misses":                 "[LLC-load-misses 3:10002:0 p0-3]",
		"r01d1:k":                         "[r01d1:k 4:1d1:0 p0-3]",
		"{cycles:p,faults}:Su,r3c":        "[cycles:Su 0:0:0 p1-1 page-faults:Su 1:2:0 p0-0][r3c 4:3c:0 p0-3]",
		"cpu/event=0x1c2,umask=2,inv/u":   "[cpu/event=0x1c2,umask=2,inv/u 4:1008002c2:0 p0-3]",
		"mem-loads:pp":                    "[mem-loads 4:1cd:3 p2-2]",
		"cpu/mem-loads,ldlat=30,name=ld/": "[ld 4:1cd:1e p0-3]",
		"faults/period=9/,ibs//":          "[page-faults/period=9/ 1:2:0 p0-0 every 9][ibs// 11:0:0 p0-0]",

		"cycles:pppp":        "known modifiers",
		"sched:sched_switch": "use perf record",
		"cycels":             "not a generic event",
		"cpu/umask=256/":     "too large",
		"cpu/colour=1/":      "not period, freq",
		"{cycles":            "not a group",
		"cpu/event=1":        "two slashes",
	} {
		groups, err := units.parseEvents(list)
		var got strings.Builder
		for _, group := range groups {
			var members []string
			for _, e := range group {
				a := &e.attr
				text := fmt.Sprintf("%s %d:%x:%x p%d-%d every %d", e.label(a), a.Type, a.Config, a.Config1, e.minPrecise, e.maxPrecise, a.SamplePeriod)
				members = append(members, strings.TrimSuffix(text, " every 0"))
			}
			fmt.Fprint(&got, members)
		}
		if got.String() != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %s, %v", list, &got, err)
		}
	}
	if got := units.ofCores(); !maps.Equal(got, map[int]uint64{0: 4, 1: 4, 2: 10}) {
		t.Errorf("the cores' units are %v", got)
	}
}

func FuzzParseEvents(f *testing.F) {
	units := someUnits(f)
	f.Add("{cycles:p,cpu/mem-loads,ldlat=30/}:u,r3c")
	f.Fuzz(func(t *testing.T, list string) {
		groups, err := units.parseEvents(list)
		if err == nil && (len(groups) == 0 || slices.ContainsFunc(groups, func(g Group) bool { return len(g) == 0 || g[0].name == "" })) {
			t.Errorf("got %+v", groups)
		}
	})
}

func TestParseStat(t *testing.T) {
	got, ok := parseStat("7 (a) R 9 (b) S 3 7 7 0 -1 4194304 80 0 0 0 110 20 3 4 20 0 1 0")
	const ms = time.Millisecond
	if want := (stat{"S", 3, usage{1100 * ms, 200 * ms}, usage{30 * ms, 40 * ms}}); !ok || got != want {
		t.Errorf("got %+v", got)
	}
}

func TestRegionsAgreeWithAnArray(t *testing.T) {
	const size = 40
	testenv.Property(t, func(t *rapid.T) {
		var all regions[int]
		var model [size]int
		for what := 1; what < 12; what++ {
			start := rapid.Uint64Range(0, size-1).Draw(t, "start")
			end := rapid.Uint64Range(start+1, size).Draw(t, "end")
			value := 0
			if rapid.Bool().Draw(t, "clear") {
				all.clear(start, end)
			} else {
				all.set(start, end, what)
				value = what
			}
			copy(model[start:end], slices.Repeat([]int{value}, size))
			for addr, want := range model {
				if got, _ := all.find(uint64(addr)); got != want {
					t.Fatalf("%d is in %d, not %d: %v", addr, got, want, all)
				}
			}
		}
	})
}

func TestRefusalNamesTheSetting(t *testing.T) {
	for _, c := range []struct {
		err            error
		paranoid, want string
	}{
		{unix.EACCES, "4", "sysctl kernel.perf_event_paranoid=2"},
		{unix.EPERM, "2", "--cap-add PERFMON"},
		{unix.ENOSYS, "-1", "seccomp"},
		{unix.ENOSYS, "", "CONFIG_PERF_EVENTS"},
		{unix.EMFILE, "2", "ulimit -n"},
		{unix.ENOENT, "2", "-e cpu-clock"},
	} {
		if got := refusal(c.err, c.paranoid).Error(); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestParseCPUs(t *testing.T) {
	if got := parseCPUs("0-2,5,8-9"); !slices.Equal(got, []int{0, 1, 2, 5, 8, 9}) || parseCPUs("") != nil {
		t.Errorf("got %v", got)
	}
}

const someMaps = `1000-2000 r--p 00000000 fe:01 77        /bin/a
2000-5000 r-xp 00001000 fe:01 77        /bin/a  b (deleted)
7000-8000 rwxs 00000000 00:00 0 
`

func TestParseMaps(t *testing.T) {
	want := []perfdata.Mmap{
		{
			Mode: perfdata.ModeUser, Start: 0x1000, Size: 0x1000, Path: "/bin/a", Data: true,
			Inode: perfdata.Inode{Major: 0xfe, Minor: 1, Number: 77}, Prot: 1, Flags: unix.MAP_PRIVATE,
		},
		{
			Mode: perfdata.ModeUser, Start: 0x2000, Size: 0x3000, Offset: 0x1000, Path: "/bin/a  b (deleted)",
			Inode: perfdata.Inode{Major: 0xfe, Minor: 1, Number: 77}, Prot: 5, Flags: unix.MAP_PRIVATE,
		},
		{Mode: perfdata.ModeUser, Start: 0x7000, Size: 0x1000, Path: "//anon", Prot: 7, Flags: unix.MAP_SHARED},
	}
	if got := parseMaps(someMaps); !slices.EqualFunc(got, want, func(a *perfdata.Mmap, b perfdata.Mmap) bool { return *a == b }) {
		t.Errorf("got %+v", got)
	}
}

func FuzzParseMaps(f *testing.F) {
	f.Add(someMaps)
	f.Fuzz(func(t *testing.T, text string) {
		parseStat(text)
		for _, m := range parseMaps(text) {
			if m.Path == "" || m.Start+m.Size <= m.Start {
				t.Errorf("got %+v", m)
			}
		}
	})
}
