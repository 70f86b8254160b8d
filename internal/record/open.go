package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// opener is perf_event_open.
type opener func(*perfdata.Attr, place) (fd int, err error)

// place is where an event counts: in a thread or a control group, on one CPU.
type place struct {
	tid, cpu int
	leader   int      // the descriptor of its group's
	cgroup   *os.File // or nil
}

const (
	ownThread = 0
	anyThread = -1
	noLeader  = -1

	isBigEndian = cpu.IsBigEndian
)

func perfEventOpen(a *perfdata.Attr, at place) (int, error) {
	attr := unix.PerfEventAttr{
		Type: uint32(a.Type), Config: a.Config, Ext1: a.Config1, Ext2: a.Config2, Sample: a.SamplePeriod,
		Sample_type: uint64(a.SampleType), Read_format: uint64(a.ReadFormat), Bits: uint64(a.Flags), Wakeup: a.Wakeup,
		Branch_sample_type: uint64(a.BranchSampleType), Sample_regs_user: a.SampleRegsUser, Sample_stack_user: a.SampleStackUser,
		Sample_max_stack: a.SampleMaxStack, Clockid: int32(a.ClockID),
	}
	attr.Size = uint32(unsafe.Sizeof(attr))
	if isBigEndian {
		// C fills bit fields from the top there. The two bits of the precision keep their order.
		const precise = perfdata.AttrPrecise1 | perfdata.AttrPrecise2
		attr.Bits = bits.Reverse64(uint64(a.Flags&^precise)) | uint64(a.Precise())*bits.Reverse64(uint64(perfdata.AttrPrecise2))
	}
	if at.cgroup != nil {
		return unix.PerfEventOpen(&attr, int(at.cgroup.Fd()), at.cpu, at.leader, unix.PERF_FLAG_FD_CLOEXEC|unix.PERF_FLAG_PID_CGROUP)
	}
	return unix.PerfEventOpen(&attr, at.tid, at.cpu, at.leader, unix.PERF_FLAG_FD_CLOEXEC)
}

// onCores is for a processor with several kinds of core, given the unit of each CPU. There a generic event names
// the unit in the top half of its config, or else counts on one kind only.
func (open opener) onCores(units map[int]uint64) opener {
	return func(a *perfdata.Attr, at place) (int, error) {
		unit, hybrid := units[at.cpu]
		if hybrid && (a.Type == perfdata.PMUHardware || a.Type == perfdata.PMUCache) {
			named := *a
			named.Config |= unit << 32
			if fd, err := open(&named, at); err == nil {
				return fd, nil
			}
		}
		return open(a, at)
	}
}

func isDenied(err error) bool { return errors.Is(err, unix.EACCES) || errors.Is(err, unix.EPERM) }

// isAbsent reports whether an error means that the machine lacks an event, or cannot sample it so.
func isAbsent(err error) bool {
	return slices.ContainsFunc([]error{unix.ENOENT, unix.ENODEV, unix.ENXIO, unix.EOPNOTSUPP, unix.EINVAL}, func(cause error) bool {
		return errors.Is(err, cause)
	})
}

const (
	paranoidFile = "/proc/sys/kernel/perf_event_paranoid"
	maxRateFile  = "/proc/sys/kernel/perf_event_max_sample_rate"
)

// refusal explains an error of perf_event_open, given the value of kernel.perf_event_paranoid.
func refusal(err error, paranoid string) error {
	level, _ := strconv.Atoi(paranoid)
	denied := isDenied(err)
	switch {
	case denied && level > 2:
		return fmt.Errorf("%w: kernel.perf_event_paranoid is %d; allow users to profile their own programs with: sudo sysctl kernel.perf_event_paranoid=2", err, level)
	case denied, errors.Is(err, unix.ENOSYS) && paranoid != "":
		return fmt.Errorf("%w: kernel.perf_event_paranoid is %s, which allows it, so a seccomp or SELinux policy forbids perf_event_open; in a container, add --cap-add PERFMON", err, paranoid)
	case errors.Is(err, unix.ENOSYS):
		return fmt.Errorf("%w: the kernel was built without CONFIG_PERF_EVENTS", err)
	case errors.Is(err, unix.EMFILE):
		return fmt.Errorf("%w: each thread needs one on each CPU; raise the limit with ulimit -n", err)
	case errors.Is(err, unix.EOVERFLOW):
		return fmt.Errorf("%w: raise kernel.perf_event_max_stack for so many frames", err)
	case isAbsent(err):
		return fmt.Errorf("this machine cannot sample it (%w); virtual machines often have no hardware counters, but -e cpu-clock works everywhere", err)
	}
	return err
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
