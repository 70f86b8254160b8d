package record

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// openProcess returns a descriptor that becomes readable when the process ends.
func openProcess(pid int) (int, error) {
	fd, err := unix.PidfdOpen(pid, 0)
	switch {
	case errors.Is(err, unix.EINVAL), errors.Is(err, unix.ENOENT):
		return 0, fmt.Errorf("%d is not the id of a process; for a thread, use -t", pid)
	case errors.Is(err, unix.ENOSYS):
		return 0, errors.New("recording a running process needs Linux 5.3 or later")
	case err != nil:
		return 0, fmt.Errorf("process %d: %w", pid, err)
	}
	return fd, nil
}

// threadsOf returns the threads of a process. One that has ended has none.
func threadsOf(pid int) []int { return numbersIn(fmt.Sprintf("/proc/%d/task", pid)) }

// numbersIn returns the names in a directory that are numbers, in order.
func numbersIn(dir string) []int {
	var numbers []int
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// describe returns the records that the kernel would have written for a process that is older than the recording.
func describe(pid int, withData bool) ([]perfdata.Body, error) {
	var bodies []perfdata.Body
	var maps []byte
	for _, tid := range threadsOf(pid) {
		dir := fmt.Sprintf("/proc/%d/task/%d/", pid, tid)
		bodies = append(bodies, &perfdata.Comm{PID: int32(pid), TID: int32(tid), Name: setting(dir + "comm")})
		if len(maps) > 0 {
			continue
		}
		// A thread that has ended has no mappings, even if it is the first and others live on.
		var err error
		maps, err = os.ReadFile(dir + "maps")
		if errors.Is(err, os.ErrPermission) {
			return bodies, err
		}
	}
	for _, m := range parseMaps(string(maps)) {
		m.PID, m.TID = int32(pid), int32(pid)
		if withData || !m.Data {
			bodies = append(bodies, m)
		}
	}
	return bodies, nil
}

// parseMaps returns the mappings in the text of /proc/PID/maps.
func parseMaps(text string) []*perfdata.Mmap {
	var all []*perfdata.Mmap
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
		if len(fields) < 5 || len(fields[1]) != 4 {
			continue
		}
		m := &perfdata.Mmap{Mode: perfdata.ModeUser, Path: "//anon", Data: fields[1][2] != 'x', Flags: unix.MAP_PRIVATE}
		var end uint64
		var perms string
		_, err := fmt.Sscanf(line, "%x-%x %s %x %x:%x %d", &m.Start, &end, &perms, &m.Offset, &m.Inode.Major, &m.Inode.Minor, &m.Inode.Number)
		if err != nil || end <= m.Start {
			continue
		}
		m.Size = end - m.Start
		if fields[1][0] == 'r' {
			m.Prot |= unix.PROT_READ
		}
		if fields[1][1] == 'w' {
			m.Prot |= unix.PROT_WRITE
		}
		if !m.Data {
			m.Prot |= unix.PROT_EXEC
		}
		if fields[1][3] == 's' {
			m.Flags = unix.MAP_SHARED
		}
		if path := strings.TrimLeft(strings.Join(fields[5:], ""), " "); path != "" && !strings.HasPrefix(path, "[anon:") {
			m.Path = path
		}
		all = append(all, m)
	}
	return all
}

// readClock ties a clock to the time of day.
func readClock(id perfdata.ClockID) perfdata.Clock {
	var now unix.Timespec
	_ = unix.ClockGettime(int32(id), &now) // the kernel has accepted the clock for the events
	return perfdata.Clock{ID: id, Wall: uint64(time.Now().UnixNano()), Time: uint64(now.Nano())}
}

// describeMachine fills in what a header says of the recording machine.
func describeMachine(h *perfdata.Header, online int) {
	var u unix.Utsname
	if unix.Uname(&u) == nil {
		h.Hostname = unix.ByteSliceToString(u.Nodename[:])
		h.OSRelease = unix.ByteSliceToString(u.Release[:])
		h.Arch = unix.ByteSliceToString(u.Machine[:])
	}
	h.PMUs = systemPMUs.described()
	h.CPUsOnline = uint32(online)
	h.CPUsAvailable = max(h.CPUsOnline, uint32(len(parseCPUs(setting("/sys/devices/system/cpu/present")))))
	info := setting("/proc/cpuinfo")
	field := func(name string) string {
		_, rest, _ := strings.Cut(info, "\n"+name+"\t: ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	h.CPUDesc = field("model name")
	if vendor := field("vendor_id"); vendor != "" {
		h.CPUID = strings.Join([]string{vendor, field("cpu family"), field("model\t"), field("stepping")}, ",")
	}
}
