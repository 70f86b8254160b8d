package record

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// usage is processor time.
type usage struct{ user, system time.Duration }

func (u usage) plus(v usage) usage { return usage{u.user + v.user, u.system + v.system} }

// stat is what /proc/PID/stat says.
type stat struct {
	state       string
	parent      int
	own, reaped usage // the latter is of the children that it has waited for
}

func parseStat(text string) (s stat, ok bool) {
	const (
		tick = time.Second / 100 // USER_HZ
		// Fields, counted from the one after the name.
		state, ppid, utime, stime, cutime, cstime = 0, 1, 11, 12, 13, 14
	)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if len(fields) <= cstime {
		return s, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field])
		return n
	}
	span := func(field int) time.Duration { return time.Duration(number(field)) * tick }
	return stat{fields[state], number(ppid), usage{span(utime), span(stime)}, usage{span(cutime), span(cstime)}}, true
}

func threadStat(tid int) (stat, bool) {
	return parseStat(setting(fmt.Sprintf("/proc/%d/task/%[1]d/stat", tid)))
}

func isRunning(tid int) bool {
	s, ok := threadStat(tid)
	return ok && s.state != "Z"
}

// statusField returns the first number of a line in /proc/ID/status, or -1.
func statusField(id int, name string) (number int) {
	_, rest, _ := strings.Cut(setting(fmt.Sprintf("/proc/%d/status", id)), "\n"+name+":")
	if _, err := fmt.Sscan(rest, &number); err != nil {
		return -1
	}
	return number
}

// processOf returns the process of a thread, or 0.
func processOf(tid int) int { return max(statusField(tid, "Tgid"), 0) }

// tree is the machine's processes at about one moment.
type tree struct {
	stats    map[int]stat
	children map[int][]int
}

func readTree() tree {
	t := tree{map[int]stat{}, map[int][]int{}}
	for _, pid := range numbersIn("/proc") {
		if s, ok := parseStat(setting(fmt.Sprintf("/proc/%d/stat", pid))); ok {
			t.stats[pid] = s
			t.children[s.parent] = append(t.children[s.parent], pid)
		}
	}
	return t
}

// family returns some processes and their descendants, sorted. The recorder is no descendant of its shell.
func (t tree) family(roots ...int) []int {
	found := map[int]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		if !found[pid] && (pid != os.Getpid() || slices.Contains(roots, pid)) {
			found[pid] = true
			queue = append(queue, t.children[pid]...)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// ownedBy returns a user's processes, other than the recorder.
func (t tree) ownedBy(uid int) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.stats)), func(pid int) bool {
		return pid == os.Getpid() || statusField(pid, "Uid") != uid
	})
}

// meter follows the processor time of processes that are not ours to wait for.
type meter struct {
	roots, threads []int // no root descends from another
	// latest holds the time of each, with a root's descendants. It stays when they end.
	latest map[int]usage
	start  usage
	next   time.Time
}

func newMeter(roots, threads []int) *meter {
	m := &meter{threads: threads, latest: map[int]usage{}}
	t := readTree()
	family := t.family(roots...)
	m.roots = slices.DeleteFunc(slices.Clone(roots), func(pid int) bool { return slices.Contains(family, t.stats[pid].parent) })
	m.start = m.read()
	return m
}

// read returns all the time that has ever been used.
func (m *meter) read() (total usage) {
	began := time.Now()
	note := func(id int, u usage) {
		old := m.latest[id]
		m.latest[id] = usage{max(old.user, u.user), max(old.system, u.system)}
		total = total.plus(m.latest[id])
	}
	t := readTree()
	for _, root := range m.roots {
		var sum usage
		for _, pid := range t.family(root) {
			sum = sum.plus(t.stats[pid].own).plus(t.stats[pid].reaped)
		}
		note(root, sum)
	}
	for _, tid := range m.threads {
		s, _ := threadStat(tid)
		note(-tid, s.own)
	}
	m.next = time.Now().Add(100 * time.Since(began))
	return total
}

// keepUp reads as often as takes a hundredth of the time, since a process that ends takes its figures with it.
func (m *meter) keepUp() {
	if time.Now().After(m.next) {
		m.read()
	}
}

// used returns the time since the meter was made.
func (m *meter) used() usage { return m.read().plus(usage{-m.start.user, -m.start.system}) }
