package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// opener is perf_event_open, for one thread on one CPU.
type opener func(a *perfdata.Attr, tid, cpu int) (fd int, err error)

func perfEventOpen(a *perfdata.Attr, tid, onCPU int) (int, error) {
	attr := unix.PerfEventAttr{
		Type: uint32(a.Type), Config: a.Config, Sample: a.SamplePeriod, Sample_type: uint64(a.SampleType),
		Read_format: uint64(a.ReadFormat), Bits: uint64(a.Flags), Wakeup: a.Wakeup, Clockid: int32(a.ClockID),
	}
	attr.Size = uint32(unsafe.Sizeof(attr))
	if cpu.IsBigEndian {
		// C fills bit fields from the top there. The two bits of the precision keep their order.
		const precise = perfdata.AttrPrecise1 | perfdata.AttrPrecise2
		attr.Bits = bits.Reverse64(uint64(a.Flags&^precise)) | uint64(a.Precise())*bits.Reverse64(uint64(perfdata.AttrPrecise2))
	}
	return unix.PerfEventOpen(&attr, tid, onCPU, -1, unix.PERF_FLAG_FD_CLOEXEC)
}

// openOn opens an event on one CPU. On a processor with several kinds of core, a hardware event names the unit
// of that CPU's kind in the top half of its config, or else counts on one kind only.
func (open opener) openOn(a perfdata.Attr, tid, cpu int, units map[int]uint64) (int, error) {
	if unit, hybrid := units[cpu]; hybrid && a.Type == perfdata.PMUHardware {
		named := a
		named.Config |= unit << 32
		if fd, err := open(&named, tid, cpu); err == nil {
			return fd, nil
		}
	}
	return open(&a, tid, cpu)
}

// coreUnits returns the type of each CPU's counting unit, where the kernel tells them apart.
func coreUnits() map[int]uint64 {
	units := make(map[int]uint64)
	lists, _ := filepath.Glob("/sys/bus/event_source/devices/*/cpus") // the pattern is well formed
	for _, list := range lists {
		unit, err := strconv.ParseUint(setting(filepath.Join(filepath.Dir(list), "type")), 10, 32)
		for _, cpu := range parseCPUs(setting(list)) {
			if err == nil && len(lists) > 1 {
				units[cpu] = unit
			}
		}
	}
	return units
}

// negotiate returns the best form of an event that the kernel accepts on every CPU.
func (open opener) negotiate(e Event, opts *Options, tracking bool, cpus []int, units map[int]uint64) (perfdata.Attr, error) {
	var err error
	for precise := e.maxPrecise; precise >= e.minPrecise; precise-- {
		a := e.attr(opts, precise, tracking)
		for _, concede := range []func(){
			func() {},
			func() { a.ReadFormat &^= perfdata.ReadLost }, // Linux 6.0
			func() { a.Flags &^= perfdata.AttrBuildID },   // Linux 5.12
			func() { a.Flags &^= perfdata.AttrExcludeGuest },
		} {
			concede()
			if !slices.ContainsFunc(cpus, func(cpu int) bool {
				var fd int
				if fd, err = open.openOn(a, 0, cpu, units); err == nil {
					unix.Close(fd)
				}
				return err != nil
			}) {
				return a, nil
			}
		}
	}
	return perfdata.Attr{}, fmt.Errorf("event %s: %w", e.name, refusal(err, setting(paranoidFile)))
}

const (
	paranoidFile = "/proc/sys/kernel/perf_event_paranoid"
	maxRateFile  = "/proc/sys/kernel/perf_event_max_sample_rate"
)

// refusal explains an error of perf_event_open, given the value of kernel.perf_event_paranoid.
func refusal(err error, paranoid string) error {
	level, _ := strconv.Atoi(paranoid)
	denied := errors.Is(err, unix.EACCES) || errors.Is(err, unix.EPERM)
	switch {
	case denied && level > 2:
		return fmt.Errorf("%w: kernel.perf_event_paranoid is %d; allow users to profile their own programs with: sudo sysctl kernel.perf_event_paranoid=2", err, level)
	case denied, errors.Is(err, unix.ENOSYS) && paranoid != "":
		return fmt.Errorf("%w: kernel.perf_event_paranoid is %s, which allows it, so a seccomp or SELinux policy forbids perf_event_open; in a container, add --cap-add PERFMON", err, paranoid)
	case errors.Is(err, unix.ENOSYS):
		return fmt.Errorf("%w: the kernel was built without CONFIG_PERF_EVENTS", err)
	case errors.Is(err, unix.EMFILE):
		return fmt.Errorf("%w: each thread needs one on each CPU; raise the limit with ulimit -n", err)
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENODEV), errors.Is(err, unix.EOPNOTSUPP), errors.Is(err, unix.EINVAL):
		return fmt.Errorf("this machine cannot sample it (%w); virtual machines often have no hardware counters, but -e cpu-clock works everywhere", err)
	}
	return err
}

func eventID(fd int) (id uint64, err error) {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.PERF_EVENT_IOC_ID, uintptr(unsafe.Pointer(&id))); errno != 0 {
		return 0, errno
	}
	return id, nil
}

// lostBy returns how many of an event's records the kernel dropped, or zero if it is too old to say.
func lostBy(fd int) uint64 {
	var reading [16]byte // the count of events, then that of lost records
	if n, _ := unix.Read(fd, reading[:]); n < len(reading) {
		return 0
	}
	return binary.NativeEndian.Uint64(reading[8:])
}

// setting returns the line in a file of /proc or /sys, or "".
func setting(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}

// parseCPUs reads the kernel's form of a list, such as 0-3,8.
func parseCPUs(list string) []int {
	var cpus []int
	for part := range strings.SplitSeq(list, ",") {
		var first, last int
		n, _ := fmt.Sscanf(part, "%d-%d", &first, &last)
		for cpu := first; n > 0 && cpu <= max(first, last); cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
