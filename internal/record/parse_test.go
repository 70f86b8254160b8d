package record

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

func TestParseEvent(t *testing.T) {
	for text, want := range map[string]Event{
		"cycles":           {name: "cycles", maxPrecise: 3},
		"CPU-cycles:upp":   {name: "cycles", minPrecise: 2, maxPrecise: 2},
		"branch-misses:P":  {name: "branch-misses", config: unix.PERF_COUNT_HW_BRANCH_MISSES, maxPrecise: 3},
		"cache-misses:u":   {name: "cache-misses", config: unix.PERF_COUNT_HW_CACHE_MISSES, maxPrecise: 3},
		"task-clock:pp":    {name: "task-clock", pmu: perfdata.PMUSoftware, config: unix.PERF_COUNT_SW_TASK_CLOCK},
		"cycles:k":         {},
		"cycles:pppp":      {},
		"sched:sched_wake": {},
	} {
		if got, err := ParseEvent(text); got != want || want.name == "" && !strings.Contains(err.Error(), "perf record") {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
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
		for _, m := range parseMaps(text) {
			if m.Path == "" || m.Start+m.Size <= m.Start {
				t.Errorf("got %+v", m)
			}
		}
	})
}
