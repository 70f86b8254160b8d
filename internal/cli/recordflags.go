package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/record"
	"github.com/hotasm/hotasm/perfdata"
)

func (f *recordFlags) register(flags *pflag.FlagSet) {
	gathered(flags, &f.Events, "event", "e", "sample this `list` of events, in perf's syntax (default cycles, or else cpu-clock)", record.ParseEvents)
	parsed(flags, &f.Frequency, "freq", "F", fmt.Sprintf("take this `number` of samples a second, or max (default %d)", record.DefaultFrequency), parseFrequency)
	parsed(flags, &f.Period, "count", "c", "take a sample after each `number` of events", parsePositive[uint64])
	flags.BoolVar(&f.allUser, "all-user", false, "sample only user code")
	flags.BoolVar(&f.allKernel, "all-kernel", false, "sample only the kernel")

	gathered(flags, &f.PIDs, "pid", "p", "sample these running `processes` and their children, until they end, the command ends or Ctrl-C", parseNumbers)
	gathered(flags, &f.TIDs, "tid", "t", "sample these running `threads`", parseNumbers)
	parsed(flags, &f.UID, "uid", "u", "sample the processes of this `user`", parseUser)
	flags.BoolVarP(&f.AllCPUs, "all-cpus", "a", false, "sample the whole system")
	gathered(flags, &f.CPUs, "cpu", "C", "sample whatever runs on this `list` of CPUs, such as 0,2-5", parseNumbers)
	flags.StringSliceVarP(&f.Cgroups, "cgroup", "G", nil, "sample whatever runs in this control `group`")
	parsed(flags, &f.Repeat, "repeat", "", "run the command `N` times, and know the runs apart", parsePositive[int])
	parsed(flags, &f.Delay, "delay", "D", "start to sample after so many `milliseconds`", parseMilliseconds)

	flags.BoolVarP(&f.chains, "call-chains", "g", false, "record call chains, with or without frame pointers")
	parsed(flags, &f.CallGraph, "call-graph", "", "record call chains by one of perf's `methods`: fp[,DEPTH] or dwarf[,SIZE]", parseCallGraph)
	flags.BoolVarP(&f.anyBranch, "branch-any", "b", false, "record the last branches before each sample")
	parsed(flags, &f.Branches, "branch-filter", "j", "record only this `list` of kinds of branch, such as any_call,u", parseBranchFilter)
	flags.BoolVarP(&f.DataAddresses, "data", "d", false, "record the addresses of data")
	flags.BoolVar(&f.SampleCPU, "sample-cpu", false, "record each sample's CPU")
	parsed(flags, &f.Clock, "clockid", "k", "take times from this `clock`: mono (the default), raw, real, boot or tai", parseClock)
	parsed(flags, &f.RingSize, "mmap-pages", "m", "give each CPU a buffer of so many `pages`, or of a size such as 8M", parseRingSize)

	outputFlag(flags, &f.Output, "output", "o", "write this `file`, and keep an existing one as .old; - is standard output (default perf.data)")
	flags.BoolFuncP("compression-level", "z", "compress the records with zstd, whose fastest level serves for any", func(level string) error {
		f.Compress = level != "0" && level != "false"
		return nil
	})
	flags.BoolVar(&f.Kcore, "kcore", false, "write a directory that holds the kernel's code too")
	flags.StringVar(&f.cacheDir, "buildid-dir", "", "keep the sampled binaries and your source in this `directory` (default ~/.debug)")
	flags.BoolVarP(&f.noCache, "no-buildid-cache", "N", false, "keep no binaries and no source")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no summary")

	for _, always := range [...][2]string{{"timestamp", "T"}, {"period", "P"}, {"buildid-mmap", ""}, {"no-bpf-event", ""}, {"verbose", "v"}} {
		ignore(flags, always[0], always[1], "")
	}
	refuseAll(flags, "use perf record for it", "no-inherit/i raw-samples/R weight/W switch-events switch-output off-cpu overwrite threads")
}

// gathered adds a flag that holds a list, and that can be repeated.
func gathered[T any](flags *pflag.FlagSet, list *[]T, name, short, usage string, parse func(string) ([]T, error)) {
	parsed(flags, list, name, short, usage, func(text string) ([]T, error) {
		more, err := parse(text)
		return append(*list, more...), err
	})
}

func parsePositive[T int | uint64](text string) (T, error) {
	n, err := strconv.ParseUint(text, 10, strconv.IntSize-1)
	if err != nil || n == 0 {
		return 0, errors.New("use a number above zero")
	}
	return T(n), nil
}

func parseFrequency(text string) (uint64, error) {
	if text == "max" {
		return math.MaxUint64, nil
	}
	return parsePositive[uint64](text)
}

func parseMilliseconds(text string) (time.Duration, error) {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, errors.New("use a number of milliseconds")
	}
	return time.Duration(n) * time.Millisecond, nil
}

// parseNumbers reads a list such as 0,2-5.
func parseNumbers(list string) (numbers []int, err error) {
	const most = 1 << 16
	ranges, err := input.ParseIDs(list)
	for _, r := range ranges {
		for n := int(r.First); n <= int(r.Last) && len(numbers) <= most; n++ {
			numbers = append(numbers, n)
		}
	}
	if err == nil && (len(numbers) == 0 || len(numbers) > most) {
		err = fmt.Errorf("give from 1 to %d numbers", most)
	}
	return numbers, err
}

func parseUser(name string) (*int, error) {
	if account, err := user.Lookup(name); err == nil {
		name = account.Uid
	}
	uid, err := strconv.Atoi(name)
	if err != nil || uid < 0 {
		return nil, errors.New("no such user; give a name from /etc/passwd, or the number that id -u prints")
	}
	return &uid, nil
}

func parseCallGraph(text string) (graph record.CallGraph, err error) {
	name, size, sized := strings.Cut(text, ",")
	switch name {
	case "fp":
		graph.Method = record.FramePointers
	case "dwarf":
		graph.Method = record.StackDumps
	default:
		return graph, errors.New("use fp or dwarf, or -g, which needs neither frame pointers nor large files")
	}
	if !sized {
		return graph, nil
	}
	const perfsMost = 65528
	n, err := strconv.ParseUint(size, 0, 16)
	if err != nil || n == 0 || n > perfsMost {
		return graph, fmt.Errorf("use a size from 1 to %d", perfsMost)
	}
	if graph.Method == record.StackDumps {
		n = min((n+7)&^7, record.MaxDump)
	}
	graph.Size = uint32(n)
	return graph, nil
}

func parseBranchFilter(list string) (filter perfdata.BranchFilter, err error) {
	// In the order of the kernel's bits.
	names := strings.Fields("u k hv any any_call any_ret ind_call abort_tx in_tx no_tx cond stack ind_jmp call no_flags no_cycles save_type")
	for _, name := range input.ParseNames(strings.ToLower(list)) {
		bit := slices.Index(names, name)
		if bit < 0 {
			return 0, errors.New("use some of " + strings.Join(names, ", "))
		}
		filter |= 1 << bit
	}
	if filter&^(perfdata.BranchUser|perfdata.BranchKernel|perfdata.BranchHV) == 0 {
		filter |= perfdata.BranchAny
	}
	return filter, nil
}

func parseClock(text string) (*perfdata.ClockID, error) {
	clocks := map[string]perfdata.ClockID{
		"mono": unix.CLOCK_MONOTONIC, "monotonic": unix.CLOCK_MONOTONIC, "raw": unix.CLOCK_MONOTONIC_RAW, "monotonic_raw": unix.CLOCK_MONOTONIC_RAW,
		"real": unix.CLOCK_REALTIME, "realtime": unix.CLOCK_REALTIME, "boot": unix.CLOCK_BOOTTIME, "boottime": unix.CLOCK_BOOTTIME, "tai": unix.CLOCK_TAI,
	}
	for name, id := range clocks {
		if name == strings.TrimPrefix(strings.ToLower(text), "clock_") || text == strconv.Itoa(int(id)) {
			return &id, nil
		}
	}
	return nil, errors.New("use one of mono, raw, real, boot, tai")
}

// parseRingSize reads perf's pages or size, and returns bytes.
func parseRingSize(text string) (int, error) {
	const most = 1 << 30
	text, _, _ = strings.Cut(strings.ToUpper(text), ",") // the rest is for hardware traces
	digits := strings.TrimRight(text, "BKMG")
	unit := map[string]int{"": os.Getpagesize(), "B": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}[text[len(digits):]]
	n, err := parsePositive[int](digits)
	if err != nil || unit == 0 || n > most/unit {
		return 0, errors.New("use a number of pages, or a size such as 512K or 8M, up to 1G")
	}
	return n * unit, nil
}
